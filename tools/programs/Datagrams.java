// UDP and multicast on the loopback interface, through DatagramChannel and DatagramSocket; names and interfaces.
import static java.net.StandardProtocolFamily.*;
import static java.net.StandardSocketOptions.*;

import java.net.*;
import java.nio.ByteBuffer;
import java.nio.channels.*;
import java.util.*;

public class Datagrams {
    static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
    static final InetSocketAddress ANY_PORT = new InetSocketAddress(LOOPBACK, 0);

    interface Step { Object run() throws Exception; }

    static void show(String label, Step step) {
        String result;
        try {
            result = String.valueOf(step.run());
        } catch (Exception e) {
            result = e.toString();
        }
        System.out.println(label + ": " + result);
    }

    static ByteBuffer bytes(String text) { return ByteBuffer.wrap(text.getBytes()); }

    static String receive(DatagramChannel channel, int room) throws Exception {
        var buffer = ByteBuffer.allocate(room);
        var sender = (InetSocketAddress) channel.receive(buffer);
        return sender == null ? "nothing" : "[" + new String(buffer.array(), 0, buffer.position()) + "] from " + sender.getAddress();
    }

    public static void main(String[] args) throws Exception {
        channels(INET, "127.0.0.1");
        // A machine may have no IPv6.
        for (String host : List.of("127.0.0.1", "::1")) show("IPv6", () -> { channels(INET6, host); return "done"; });
        sockets();
        NetworkInterface loopback = NetworkInterface.getByInetAddress(LOOPBACK);
        multicast(INET, loopback);
        show("IPv6", () -> { multicast(INET6, loopback); return "done"; });
        names();
    }

    static void channels(ProtocolFamily family, String host) throws Exception {
        System.out.println(family + " on " + host);
        var local = new InetSocketAddress(InetAddress.getByName(host), 0);
        try (var one = DatagramChannel.open(family).bind(local); var other = DatagramChannel.open(family).bind(local)) {
            SocketAddress target = other.getLocalAddress();
            show("sent", () -> one.send(bytes("hello"), target) + " " + receive(other, 10));
            show("cut off", () -> one.send(bytes("too long"), target) + " " + receive(other, 3));
            show("empty", () -> one.send(bytes(""), target) + " " + receive(other, 3));
            show("no room", () -> one.send(bytes("lost"), target) + " " + receive(other, 0));
            show("too large", () -> one.send(ByteBuffer.allocate(70_000), target));
            other.connect(one.getLocalAddress());
            show("an empty read", () -> one.send(bytes(""), target) + " " + other.read(ByteBuffer.allocate(5)));
            one.connect(target);
            ByteBuffer[] parts = { ByteBuffer.allocate(2), ByteBuffer.allocate(5) };
            show("gather and scatter", () -> one.write(new ByteBuffer[] { bytes("abc"), bytes("de") }) + " " + other.read(parts) + " " + (char) parts[1].get(2));
            show("too large a write", () -> one.write(ByteBuffer.allocate(70_000)));
            // A connected socket turns a stranger away as a closed port does.
            try (var stranger = DatagramChannel.open(family).bind(local).connect(target)) {
                show("unreachable read", () -> stranger.write(bytes("x")) + " " + stranger.read(ByteBuffer.allocate(5)));
                show("unreachable receive", () -> stranger.write(bytes("x")) + receive(stranger, 5));
                show("unreachable write", () -> { for (;;) stranger.write(bytes("x")); });
            }
            show("disconnected", () -> other.disconnect().getLocalAddress().equals(target) + " " + one.write(bytes("again")) + " " + receive(other, 9));
            other.configureBlocking(false);
            show("not blocking", () -> receive(other, 5));
            show("defaults", () -> {
                var values = new TreeMap<String, Object>();
                for (var option : one.supportedOptions()) values.put(option.name(), one.getOption(option));
                return values;
            });
            show("options", () -> one.setOption(IP_TOS, 0x13).getOption(IP_TOS) + " " + one.setOption(SO_BROADCAST, true).getOption(SO_BROADCAST)
                    + " " + one.setOption(IP_MULTICAST_TTL, 200).getOption(IP_MULTICAST_TTL) + " " + one.setOption(IP_MULTICAST_LOOP, false).getOption(IP_MULTICAST_LOOP));
            for (var option : one.supportedOptions()) {
                @SuppressWarnings("unchecked") var flag = (SocketOption<Boolean>) option;
                if (option.name().equals("IP_DONTFRAGMENT")) show("whole", () -> one.setOption(flag, true).getOption(flag) + " " + one.setOption(flag, false).getOption(flag));
            }
        }
    }

    static void sockets() throws Exception {
        try (var one = new DatagramSocket(ANY_PORT); var other = new DatagramSocket(ANY_PORT)) {
            var packet = new DatagramPacket(new byte[10], 2, 4);
            one.send(new DatagramPacket("packet".getBytes(), 6, other.getLocalSocketAddress()));
            other.receive(packet);
            show("packet", () -> Arrays.toString(packet.getData()) + " " + packet.getLength() + " " + packet.getSocketAddress().equals(one.getLocalSocketAddress()));
            show("in use", () -> new DatagramSocket(one.getLocalSocketAddress()));
            other.setSoTimeout(20);
            show("timeout", () -> { other.receive(packet); return null; });
            var receiver = new Thread(() -> show("closed meanwhile", () -> { one.receive(packet); return null; }));
            receiver.start();
            Thread.sleep(50);
            one.close();
            receiver.join();
        }
    }

    static void multicast(ProtocolFamily family, NetworkInterface loopback) throws Exception {
        var group = InetAddress.getByName("239.255.7.7");
        try (var member = DatagramChannel.open(family).bind(new InetSocketAddress(group, 0)); var sender = DatagramChannel.open(INET).bind(ANY_PORT)) {
            sender.setOption(IP_MULTICAST_IF, loopback).setOption(IP_MULTICAST_TTL, 0);
            SocketAddress target = member.getLocalAddress();
            show("interface", () -> sender.getOption(IP_MULTICAST_IF) + " " + member.setOption(IP_MULTICAST_IF, loopback).getOption(IP_MULTICAST_IF));
            MembershipKey key = member.join(group, loopback);
            show("joined", () -> sender.send(bytes("all"), target) + " " + receive(member, 9));
            key.block(LOOPBACK);
            sender.send(bytes("blocked"), target);
            Thread.sleep(20);
            key.unblock(LOOPBACK);
            show("unblocked", () -> sender.send(bytes("heard"), target) + " " + receive(member, 9));
            key.drop();
            MembershipKey chosen = member.join(group, loopback, LOOPBACK);
            show("one source", () -> sender.send(bytes("chosen"), target) + " " + receive(member, 9));
            chosen.drop();
            member.configureBlocking(false);
            show("dropped", () -> sender.send(bytes("late"), target) + " " + receive(member, 9));
            if (family == INET6) show("IPv6 groups", () -> {
                var nodeLocal = InetAddress.getByName("ff11::77");
                var source = InetAddress.getByName("::1");
                member.join(nodeLocal, loopback).block(source).unblock(source).drop();
                var specific = member.join(nodeLocal, loopback, source);
                specific.drop();
                return specific;
            });
        }
        try (var socket = new MulticastSocket(ANY_PORT)) {
            var address = new InetSocketAddress(group, 0);
            socket.joinGroup(address, loopback);
            socket.leaveGroup(address, loopback);
            show("left twice", () -> { socket.leaveGroup(address, loopback); return null; });
        }
    }

    static void names() throws Exception {
        show("localhost", () -> Arrays.toString(InetAddress.getAllByName("localhost")) + " " + InetAddress.getByName("127.0.0.1").getCanonicalHostName());
        for (NetworkInterface each : Collections.list(NetworkInterface.getNetworkInterfaces())) show(each.toString(), () -> Arrays.asList(
                each.getIndex(), each.getInterfaceAddresses(), Collections.list(each.getInetAddresses()), Collections.list(each.getSubInterfaces()),
                each.isUp(), each.isLoopback(), each.isPointToPoint(), each.supportsMulticast(), each.isVirtual(), each.getMTU(), Arrays.toString(each.getHardwareAddress()),
                each.equals(NetworkInterface.getByName(each.getName())), each.equals(NetworkInterface.getByIndex(each.getIndex()))));
        show("by address", () -> NetworkInterface.getByInetAddress(InetAddress.getByName("::1")));
        show("scope", () -> ((Inet6Address) InetAddress.getByName("::1%lo")).getScopedInterface());
        show("none", () -> NetworkInterface.getByName("absent") + " " + NetworkInterface.getByIndex(99_999) + " " + NetworkInterface.getByInetAddress(InetAddress.getByName("2001:db8::1")));
    }
}
