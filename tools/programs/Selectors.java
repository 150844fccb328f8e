// Selectors, on epoll and on poll, and asynchronous channels.
import static java.nio.channels.SelectionKey.*;

import java.net.*;
import java.nio.ByteBuffer;
import java.nio.channels.*;
import java.nio.channels.spi.SelectorProvider;
import java.util.*;
import java.util.concurrent.*;

public class Selectors {
    static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

    static void show(String label, Callable<?> step) {
        String result;
        try {
            result = String.valueOf(step.call());
        } catch (Exception e) {
            result = e.toString();
        }
        System.out.println(label + ": " + result);
    }

    static void soon(Callable<?> action) { CompletableFuture.delayedExecutor(30, TimeUnit.MILLISECONDS).execute(new FutureTask<>(action)); }

    static ByteBuffer bytes(String text) { return ByteBuffer.wrap(text.getBytes()); }

    static Object ready(Selector selector) throws Exception {
        var keys = new TreeSet<String>();
        selector.select(key -> keys.add(key.attachment() + "=" + key.readyOps()));
        return keys;
    }

    public static void main(String[] args) throws Exception {
        selectors(SelectorProvider.provider());
        var unsafe = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
        unsafe.setAccessible(true);
        selectors((SelectorProvider) ((sun.misc.Unsafe) unsafe.get(null)).allocateInstance(Class.forName("sun.nio.ch.PollSelectorProvider")));
        asynchronous();
    }

    static void selectors(SelectorProvider provider) throws Exception {
        Selector selector = provider.openSelector();
        show(selector.getClass().getName(), () -> selector.selectNow() + " " + selector.select(10) + " " + selector.wakeup().select());
        soon(selector::wakeup);
        show("woken", selector::select);
        Thread main = Thread.currentThread();
        soon(() -> { main.interrupt(); return null; });
        show("interrupted", () -> selector.select() + " " + Thread.interrupted() + " " + selector.selectNow());

        try (var server = provider.openServerSocketChannel().bind(ANY_PORT); var client = provider.openSocketChannel()) {
            server.configureBlocking(false).register(selector, OP_ACCEPT, "server");
            show("nobody yet", server::accept);
            client.configureBlocking(false);
            client.connect(server.getLocalAddress());
            show("accept", () -> ready(selector));
            SocketChannel peer = server.accept();
            SelectionKey key = client.register(selector, OP_CONNECT, "client");
            show("connect", () -> ready(selector) + " " + client.finishConnect());
            key.interestOps(OP_READ);
            soon(() -> peer.write(bytes("ping")));
            show("read", () -> ready(selector) + " " + ready(selector) + " " + client.read(ByteBuffer.allocate(9)) + " " + selector.selectNow());
            key.interestOps(OP_WRITE);
            var block = ByteBuffer.allocateDirect(1 << 16);
            long total = 0;
            do total += client.write(block.clear()); while (selector.select(any -> {}, 20) > 0);
            int sent = (int) total;
            soon(() -> peer.socket().getInputStream().readNBytes(sent));
            show("room again", () -> ready(selector));
            key.interestOps(OP_READ);
            soon(() -> peer.shutdownOutput());
            show("end", () -> ready(selector) + " " + client.read(ByteBuffer.allocate(9)));
        }
        Pipe pipe = provider.openPipe();
        pipe.source().configureBlocking(false).register(selector, OP_READ, "pipe");
        soon(() -> pipe.sink().write(bytes("x")));
        show("pipe", () -> ready(selector) + " " + pipe.source().read(ByteBuffer.allocate(9)) + " " + selector.keys().size());
        try (var datagrams = provider.openDatagramChannel().bind(ANY_PORT)) {
            datagrams.configureBlocking(false).register(selector, OP_READ, "datagrams");
            soon(() -> datagrams.send(bytes("x"), datagrams.getLocalAddress()));
            show("datagram", () -> ready(selector));
        }
        var selecting = new Thread(() -> { try { for (;;) selector.select(); } catch (Exception e) { System.out.println("closed: " + e); } });
        selecting.start();
        Thread.sleep(30);
        selector.close();
        selecting.join();
    }

    static void asynchronous() throws Exception {
        var group = AsynchronousChannelGroup.withFixedThreadPool(2, Thread::new);
        var server = AsynchronousServerSocketChannel.open(group).bind(ANY_PORT);
        var accepted = server.accept();
        var client = AsynchronousSocketChannel.open(group);
        client.connect(server.getLocalAddress()).get();
        var peer = accepted.get();
        var buffer = ByteBuffer.allocate(9);
        var reading = peer.read(buffer);
        show("asynchronous", () -> reading.isDone() + " " + client.write(bytes("pong")).get() + " " + reading.get() + " " + peer.getRemoteAddress().equals(client.getLocalAddress()));
        var result = new CompletableFuture<Object>();
        peer.read(buffer, 20, TimeUnit.MILLISECONDS, null, new CompletionHandler<Integer, Void>() {
            public void completed(Integer count, Void none) { result.complete(count); }
            public void failed(Throwable cause, Void none) { result.complete(cause); }
        });
        show("timeout", result::get);
        var reset = client.read(buffer);
        peer.close();
        show("end", reset::get);
        try (var deaf = SocketChannel.open().bind(ANY_PORT)) {
            show("refused", () -> AsynchronousSocketChannel.open(group).connect(deaf.getLocalAddress()).get());
        }
        var pending = server.accept();
        group.shutdownNow();
        show("shut down", pending::get);
        show("ended", () -> group.awaitTermination(1, TimeUnit.MINUTES));
    }
}
