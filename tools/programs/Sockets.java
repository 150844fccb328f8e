// TCP and Unix-domain sockets on loopback: data, options, timeouts, failures, interruption and asynchronous close.
import static java.net.StandardSocketOptions.*;
import static jdk.net.ExtendedSocketOptions.*;

import java.io.*;
import java.net.*;
import java.nio.ByteBuffer;
import java.nio.channels.*;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.zip.CRC32;

public class Sockets {
    static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
    static final InetSocketAddress ANY_PORT = new InetSocketAddress(LOOPBACK, 0);

    interface Step { Object run() throws Exception; }

    static String outcome(Step step) {
        try {
            return String.valueOf(step.run());
        } catch (Exception e) {
            return e.toString();
        }
    }

    static void show(String label, Step step) { System.out.println(label + ": " + outcome(step)); }

    /** Starts a step on a thread of its own, and returns when that has got into a system call which can block. */
    static class Blocked extends Thread {
        final Step step;
        String outcome;

        Blocked(Step step) throws InterruptedException {
            this.step = step;
            start();
            do sleep(20); while (isAlive() && !Arrays.stream(getStackTrace()).limit(1).anyMatch(Blocked::canBlock));
        }

        static boolean canBlock(StackTraceElement frame) {
            return frame.isNativeMethod() && frame.getClassName().startsWith("sun.nio.ch.")
                && frame.getMethodName().matches("(read|writev?|accept|poll|connect|close|preClose)0?");
        }

        public void run() { outcome = outcome(step); }

        String after(Closeable action) throws Exception {
            action.close();
            join();
            return outcome;
        }
    }

    record Pair(SocketChannel near, SocketChannel far) implements Closeable {
        static Pair open() throws IOException {
            try (var server = ServerSocketChannel.open().bind(ANY_PORT)) {
                return new Pair(SocketChannel.open(server.getLocalAddress()), server.accept());
            }
        }

        long fill() throws IOException {
            long total = 0;
            near.configureBlocking(false);
            for (int count; (count = near.write(ByteBuffer.allocate(1 << 16))) > 0; ) total += count;
            near.configureBlocking(true);
            return total;
        }

        public void close() throws IOException { near.close(); far.close(); }
    }

    interface PairStep { Object run(Pair pair) throws Exception; }

    static void withPair(String label, PairStep step) {
        show(label, () -> { try (var pair = Pair.open()) { return step.run(pair); } });
    }

    static ByteBuffer bytes(String text) { return ByteBuffer.wrap(text.getBytes()); }

    static String read(SocketChannel channel) throws IOException {
        var buffer = ByteBuffer.allocate(100);
        return channel.read(buffer) + " " + new String(buffer.array(), 0, buffer.position());
    }

    public static void main(String[] args) throws Exception {
        streams();
        failures();
        options();
        cutShort();
        unixDomain();
        System.out.println("inherited: " + System.inheritedChannel());
    }

    static void streams() {
        for (String host : List.of("127.0.0.1", "::1")) show("echo on " + host, () -> {
            try (var server = new ServerSocket(0, 5, InetAddress.getByName(host));
                    var client = new Socket(server.getInetAddress(), server.getLocalPort()); var peer = server.accept()) {
                client.getOutputStream().write("hello".getBytes());
                client.shutdownOutput();
                return new String(peer.getInputStream().readAllBytes()) + " " + peer.getInetAddress() + " " + peer.getLocalAddress()
                        + " " + (peer.getPort() == client.getLocalPort());
            }
        });
        show("IPv4 only", () -> {
            try (var server = ServerSocketChannel.open(StandardProtocolFamily.INET).bind(ANY_PORT); var client = SocketChannel.open(StandardProtocolFamily.INET)) {
                return client.connect(server.getLocalAddress()) + " " + client.socket().getLocalAddress();
            }
        });
        withPair("one blocking write sends everything", pair -> {
            byte[] data = new byte[12 << 20];
            for (int at = 0; at < data.length; at += 4099) data[at] = (byte) at;
            var writer = new Blocked(() -> pair.near.write(new ByteBuffer[] { bytes("head"), ByteBuffer.wrap(data) }) + " " + pair.near.write(ByteBuffer.wrap(data)));
            var crc = new CRC32();
            crc.update(pair.far.socket().getInputStream().readNBytes(2 * data.length + 4));
            return writer.after(() -> {}) + " " + crc.getValue();
        });
        withPair("long spans, a little at a time", pair -> {
            ByteBuffer[] sent = { bytes("head"), ByteBuffer.allocateDirect(3 << 20), ByteBuffer.allocateDirect(5 << 20) };
            ByteBuffer[] received = { ByteBuffer.allocateDirect(6 << 20), ByteBuffer.allocateDirect((2 << 20) + 4) };
            for (ByteBuffer part : sent) for (int at = 0; at < part.limit(); at += 4099) part.put(at, (byte) at);
            pair.near.configureBlocking(false);
            pair.far.configureBlocking(false);
            for (; received[1].hasRemaining(); pair.far.read(received)) pair.near.write(sent);
            var crc = new CRC32();
            for (ByteBuffer part : received) crc.update(part.flip());
            return crc.getValue();
        });
        withPair("scatter", pair -> {
            pair.near.write(new ByteBuffer[] { bytes("ab"), bytes(""), bytes("cdefg") });
            ByteBuffer[] parts = { ByteBuffer.allocate(3), ByteBuffer.allocateDirect(10) };
            return pair.far.read(parts) + " " + new String(parts[0].array()) + " " + (char) parts[1].get(3);
        });
        withPair("available", pair -> { pair.near.write(bytes("abc")); var in = pair.far.socket().getInputStream(); return in.read() + " " + in.available(); });
        withPair("nothing yet", pair -> read((SocketChannel) pair.far.configureBlocking(false)));
        withPair("input shut down", pair -> new Blocked(() -> read(pair.far)).after(pair.far::shutdownInput));
        for (boolean isInline : new boolean[] { false, true }) withPair("urgent data, inline " + isInline, pair -> {
            pair.far.socket().setOOBInline(isInline);
            pair.near.write(bytes("a"));
            pair.near.socket().sendUrgentData('!');
            pair.near.write(bytes("b"));
            pair.near.shutdownOutput();
            return new String(pair.far.socket().getInputStream().readAllBytes());
        });
        withPair("a file to a socket and back", pair -> {
            Path path = Files.writeString(Files.createTempFile("sockets", ""), "0123456789");
            try (var file = FileChannel.open(path, StandardOpenOption.READ, StandardOpenOption.WRITE, StandardOpenOption.DELETE_ON_CLOSE)) {
                var result = ByteBuffer.allocate(14);
                return file.transferTo(2, 4, pair.near) + " " + file.transferFrom(pair.far, 10, 4) + " " + file.read(result, 0) + " " + new String(result.array());
            }
        });
    }

    static void failures() throws Exception {
        try (var deaf = new Socket(); var server = new ServerSocket(0, 1, LOOPBACK)) {
            deaf.bind(ANY_PORT);
            SocketAddress refusing = deaf.getLocalSocketAddress();
            show("refused", () -> new Socket(LOOPBACK, deaf.getLocalPort()));
            show("refused in time", () -> { new Socket().connect(refusing, 5000); return null; });
            show("refused channel", () -> SocketChannel.open(refusing));
            show("refused later", () -> {
                var channel = SocketChannel.open();
                channel.configureBlocking(false);
                if (!channel.connect(refusing)) while (!channel.finishConnect()) Thread.yield();
                return null;
            });
            show("in use", () -> new ServerSocket(server.getLocalPort(), 1, LOOPBACK));
            show("not an address of ours", () -> new ServerSocket(0, 1, InetAddress.getByName("2001:db8::1")));
            server.setSoTimeout(20);
            show("accept timeout", server::accept);
            var queued = new ArrayList<Socket>();
            show("connect timeout", () -> {
                for (;;) {
                    queued.add(0, new Socket());
                    queued.get(0).connect(server.getLocalSocketAddress(), 100);
                }
            });
            var waiting = new Socket();
            show("close during connect", () -> new Blocked(() -> { waiting.connect(server.getLocalSocketAddress()); return null; }).after(waiting));
            for (Socket socket : queued) socket.close();
        }
        withPair("read timeout", pair -> { pair.far.socket().setSoTimeout(20); return pair.far.socket().getInputStream().read(); });
        withPair("reset", pair -> { pair.near.setOption(SO_LINGER, 0).close(); return outcome(() -> read(pair.far)) + ", " + outcome(() -> pair.far.write(bytes("x"))); });
        show("reset of a Socket", () -> {
            try (var server = new ServerSocket(0, 1, LOOPBACK); var client = new Socket(LOOPBACK, server.getLocalPort())) {
                try (var peer = server.accept()) { peer.setSoLinger(true, 0); }
                return outcome(client.getInputStream()::read) + ", " + outcome(() -> { client.getOutputStream().write(1); return null; });
            }
        });
    }

    static <T> void option(NetworkChannel channel, SocketOption<T> option, T value) {
        show(option + " = " + value, () -> channel.setOption(option, value).getOption(option));
    }

    static void options() throws Exception {
        for (var family : List.of(StandardProtocolFamily.INET, StandardProtocolFamily.INET6)) {
            if (outcome(() -> SocketChannel.open(family)).contains("not available")) continue;
            try (var channel = SocketChannel.open(family)) {
                show("defaults", () -> {
                    var values = new TreeMap<String, String>();
                    for (var option : channel.supportedOptions()) values.put(option.name(), outcome(() -> channel.getOption(option)));
                    return values;
                });
                for (var flag : List.of(SO_KEEPALIVE, SO_REUSEADDR, SO_REUSEPORT, TCP_NODELAY, TCP_QUICKACK)) for (boolean isOn : new boolean[] { true, false }) option(channel, flag, isOn);
                for (var size : List.of(SO_SNDBUF, SO_RCVBUF)) for (int value : new int[] { 0, 40_000 }) option(channel, size, value);
                for (int value : new int[] { 7, 0, 100_000, -5 }) option(channel, SO_LINGER, value);
                for (var keepAlive : List.of(TCP_KEEPIDLE, TCP_KEEPINTERVAL, TCP_KEEPCOUNT)) for (int value : new int[] { 9, -1 }) option(channel, keepAlive, value);
                option(channel, IP_TOS, 0x13);
            }
        }
        try (var server = ServerSocketChannel.open()) { show("a server reuses its address", () -> server.getOption(SO_REUSEADDR)); }
        withPair("close lingers, and other threads run", pair -> {
            long sent = pair.fill();
            pair.near.setOption(SO_LINGER, 60);
            var closer = new Blocked(() -> { pair.near.close(); return "closed"; });
            Thread.sleep(50);
            return closer.isAlive() + " " + (pair.far.socket().getInputStream().readAllBytes().length == sent) + " " + closer.after(() -> {});
        });
    }

    static void cutShort() throws Exception {
        withPair("close during read", pair -> new Blocked(() -> read(pair.far)).after(pair.far) + ", " + read(pair.near));
        withPair("close during write", pair -> {
            var writer = new Blocked(() -> { for (var data = ByteBuffer.allocateDirect(32 << 20); ; data.clear()) pair.near.write(data); });
            return writer.after(pair.near).contains("Close");
        });
        withPair("interrupted read", pair -> { var reader = new Blocked(() -> read(pair.far)); return reader.after(reader::interrupt) + " " + pair.far.isOpen(); });
        withPair("close during a timed read", pair -> {
            pair.far.socket().setSoTimeout(600_000);
            return new Blocked(pair.far.socket().getInputStream()::read).after(pair.far);
        });
        var channel = ServerSocketChannel.open().bind(ANY_PORT);
        var acceptor = new Blocked(channel::accept);
        show("interrupted accept", () -> acceptor.after(acceptor::interrupt));
        var server = new ServerSocket(0, 1, LOOPBACK);
        try (var client = new Socket(LOOPBACK, server.getLocalPort()); var peer = server.accept()) {
            var reader = new Blocked(client.getInputStream()::read);
            reader.interrupt();
            Thread.sleep(20);
            show("a Socket ignores interrupts", () -> reader.after(() -> peer.getOutputStream().write(42)));
            show("close during a Socket's read", () -> new Blocked(client.getInputStream()::read).after(client));
        }
        show("close during accept", () -> new Blocked(server::accept).after(server));
        show("its port is free at once", () -> { try (var again = new ServerSocket(server.getLocalPort(), 1, LOOPBACK)) { return again.isBound(); } });
    }

    static void unixDomain() throws Exception {
        Path directory = Files.createTempDirectory("sockets");
        var address = UnixDomainSocketAddress.of(directory.resolve("server"));
        var own = UnixDomainSocketAddress.of(directory.resolve("client"));
        show("no such socket", () -> SocketChannel.open(address));
        show("path too long", () -> SocketChannel.open(UnixDomainSocketAddress.of(directory.resolve("x".repeat(110)))));
        try (var server = ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(address, 1); var named = SocketChannel.open(StandardProtocolFamily.UNIX).bind(own)) {
            show("bound twice", () -> ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(address));
            named.connect(address);
            var unnamed = SocketChannel.open(address);
            show("a full queue", () -> ((SocketChannel) SocketChannel.open(StandardProtocolFamily.UNIX).configureBlocking(false)).connect(address));
            var third = new Blocked(() -> SocketChannel.open(address).isConnected());
            var first = server.accept();
            show("waits for room in the queue", () -> third.after(() -> {}));
            named.write(bytes("local"));
            show("named", () -> read(first) + " " + first.getRemoteAddress().equals(own) + " " + server.getLocalAddress().equals(address));
            show("unnamed", () -> "[" + server.accept().getRemoteAddress() + "] [" + unnamed.getLocalAddress() + "]");
            show("peer", () -> first.getOption(SO_PEERCRED).user().equals(Files.getOwner(directory)));
        }
        show("nobody listens", () -> SocketChannel.open(address));
        for (Path path : List.of(address.getPath(), own.getPath(), directory)) Files.delete(path);
    }
}
