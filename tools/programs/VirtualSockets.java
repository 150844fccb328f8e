// release: 21
// options: -Djdk.virtualThreadScheduler.parallelism=1 -Djdk.virtualThreadScheduler.maxPoolSize=1
// Virtual threads leave their one carrier while they wait for sockets and pipes on the loopback address.
import java.io.*;
import java.net.*;
import java.nio.ByteBuffer;
import java.nio.channels.*;
import java.util.*;
import java.util.concurrent.*;

public class VirtualSockets {
    static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
    static final ExecutorService POOL = Executors.newVirtualThreadPerTaskExecutor();

    static void print(String label, Object value) { System.out.println(label + ": " + value); }

    /** Runs a call that blocks, ends it from outside, and prints what came of it. */
    static void end(String label, Callable<?> call, Ending ending) throws Exception {
        Thread thread = Thread.startVirtualThread(() -> {
            try { print(label, call.call()); } catch (Exception e) { print(label, e); }
        });
        while (thread.getState() != Thread.State.WAITING) Thread.sleep(1);
        POOL.submit(() -> { ending.apply(thread); return null; }).get();
        thread.join();
    }

    interface Ending { void apply(Thread thread) throws Exception; }

    static void echo() throws Exception {
        int clients = 40;
        try (ServerSocket server = new ServerSocket(0, clients, LOOPBACK)) {
            POOL.submit(() -> {
                while (true) {
                    Socket peer = server.accept();
                    POOL.submit(() -> { try (peer) { return peer.getInputStream().transferTo(peer.getOutputStream()); } });
                }
            });
            List<Callable<Integer>> calls = new ArrayList<>();
            for (int i = 0; i < clients; i++) {
                // One sends more than the buffers hold, so that writers wait too.
                byte[] sent = new byte[i == 0 ? 12 << 20 : i];
                Arrays.fill(sent, 0, Math.min(sent.length, 999), (byte) i);
                calls.add(() -> {
                    try (Socket socket = new Socket(LOOPBACK, server.getLocalPort())) {
                        POOL.submit(() -> { socket.getOutputStream().write(sent); socket.shutdownOutput(); return null; });
                        return Arrays.equals(sent, socket.getInputStream().readAllBytes()) ? 1 : 0;
                    }
                });
            }
            print("echoed", POOL.invokeAll(calls).stream().mapToInt(Future::resultNow).sum());
        }
    }

    static void endings() throws Exception {
        try (ServerSocket server = new ServerSocket(0, 5, LOOPBACK)) {
            Socket first = new Socket(LOOPBACK, server.getLocalPort()), second = new Socket(LOOPBACK, server.getLocalPort());
            end("interrupted read", () -> first.getInputStream().read(), Thread::interrupt);
            end("closed read", () -> second.getInputStream().read(), thread -> second.close());
        }
        try (ServerSocket server = new ServerSocket(0, 5, LOOPBACK)) {
            server.setSoTimeout(20);
            print("timed accept", failureOf(POOL.submit(server::accept)));
        }
        Pipe pipe = Pipe.open();
        end("pipe", () -> pipe.source().read(ByteBuffer.allocate(9)), thread -> pipe.sink().write(ByteBuffer.allocate(3)));
        end("interrupted pipe", () -> pipe.source().read(ByteBuffer.allocate(9)), Thread::interrupt);
        try (DatagramChannel channel = DatagramChannel.open().bind(new InetSocketAddress(LOOPBACK, 0));
                DatagramChannel sender = DatagramChannel.open()) {
            end("datagram", () -> channel.receive(ByteBuffer.allocate(9)) != null,
                thread -> sender.send(ByteBuffer.allocate(2), channel.getLocalAddress()));
        }
        // Before release 23 a Selector keeps the carrier.
        if (Runtime.version().feature() < 23) return;
        try (Selector selector = Selector.open()) {
            end("selector", selector::select, thread -> selector.wakeup());
        }
    }

    static Throwable failureOf(Future<?> future) throws InterruptedException {
        try { future.get(); } catch (ExecutionException e) { return e.getCause(); }
        return null;
    }

    public static void main(String[] args) throws Exception {
        echo();
        endings();
    }
}
