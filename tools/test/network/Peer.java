import java.io.*;
import java.net.*;
import java.nio.ByteBuffer;
import java.nio.channels.*;
import java.util.*;
import java.util.concurrent.Callable;

/** The Java side of network.test.ts. The first argument names a method. */
public class Peer {
    static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    public static void main(String[] args) throws Exception {
        Peer.class.getMethod(args[0]).invoke(null);
    }

    static void inBackground(Callable<?> step) {
        var thread = new Thread(new java.util.concurrent.FutureTask<>(step));
        thread.setDaemon(true);
        thread.start();
    }

    /** Sends a line, and gives the answer. */
    public static String ask(int port, String line) throws IOException {
        try (var socket = new Socket("localhost", port)) {
            socket.getOutputStream().write((line + "\n").getBytes());
            return new String(socket.getInputStream().readAllBytes());
        }
    }

    /** Has one effect of each kind on the servers at the ports that properties name. */
    public static void talk() throws Exception {
        System.out.println(ask(Integer.getInteger("tcp"), "stream"));
        try (var selector = Selector.open(); var channel = DatagramChannel.open().bind(new InetSocketAddress(LOOPBACK, 0))) {
            channel.configureBlocking(false).register(selector, SelectionKey.OP_READ);
            channel.send(ByteBuffer.wrap("datagram".getBytes()), new InetSocketAddress(LOOPBACK, Integer.getInteger("udp")));
            selector.select();
            var answer = ByteBuffer.allocate(20);
            channel.receive(answer);
            System.out.println(new String(answer.array(), 0, answer.position()));
        }
    }

    /** Leaves threads waiting on a descriptor of each kind, and a connection to `port` that would linger. Gives a port that listens. */
    public static int waitEverywhere(int port) throws Exception {
        var server = new ServerSocket(0, 1, LOOPBACK);
        var client = new Socket(LOOPBACK, port);
        client.setSoLinger(true, 600);
        inBackground(server::accept);
        inBackground(client.getInputStream()::read);
        inBackground(() -> { for (;;) client.getOutputStream().write(new byte[1 << 20]); });
        inBackground(Selector.open()::select);
        var datagrams = DatagramChannel.open().bind(new InetSocketAddress(LOOPBACK, 0));
        inBackground(() -> datagrams.receive(ByteBuffer.allocate(1)));
        inBackground(AsynchronousServerSocketChannel.open().bind(new InetSocketAddress(LOOPBACK, 0)).accept()::get);
        Thread.sleep(100);
        return server.getLocalPort();
    }

    public static void leaveLookups() throws Exception {
        inBackground(() -> { System.out.println(InetAddress.getByName("localhost")); return null; });
        Thread.sleep(300);
        System.out.println("main goes on");
        System.exit(7);
    }

    public static void answerInherited() throws Exception {
        var channel = (SocketChannel) System.inheritedChannel();
        var line = ByteBuffer.allocate(20);
        channel.read(line);
        channel.write(new ByteBuffer[] { line.flip(), ByteBuffer.wrap((" " + channel.socket().getInetAddress()).getBytes()) });
        channel.close();
    }

    /** Linux refuses when a selector first waits, or, if it has waited before, when the channel is added. */
    public static void selectEverywhere() throws Exception {
        for (boolean hasWaited : new boolean[] { false, true }) {
            var channel = Pipe.open().source().configureBlocking(false);
            int count = 0;
            try {
                for (; count < 200; count++) {
                    var selector = Selector.open();
                    if (hasWaited) selector.select(1);
                    channel.register(selector, SelectionKey.OP_READ);
                    selector.select(1);
                }
            } catch (IOException e) {
                System.out.println(count + " " + e.getMessage());
            }
        }
    }

    public static void selectWithFullArena() throws Exception {
        var field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        var unsafe = (sun.misc.Unsafe) field.get(null);
        for (long bytes = 1 << 26; bytes >= 1024; ) if (unsafe.allocateMemory(bytes) >= 1L << 32) bytes /= 2;
        var selector = Selector.open();
        Pipe.open().sink().configureBlocking(false).register(selector, SelectionKey.OP_WRITE);
        System.out.println(selector.select());
    }

    public static void openEach() {
        for (Callable<?> step : List.<Callable<?>>of(
                () -> new ServerSocket(0, 1, LOOPBACK), SocketChannel::open, () -> new DatagramSocket(0, LOOPBACK),
                () -> SocketChannel.open(StandardProtocolFamily.UNIX), NetworkInterface::getNetworkInterfaces,
                Selector::open, AsynchronousSocketChannel::open, () -> InetAddress.getByName("localhost"))) {
            try {
                System.out.println(step.call());
            } catch (Exception e) {
                System.out.println(e);
            }
        }
    }
}
