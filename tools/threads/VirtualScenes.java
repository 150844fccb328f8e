// release: 21
// Scenes with virtual threads, for tests and measurements: VirtualScenes SCENE [THREADS [WAY]]
import java.util.*;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

public class VirtualScenes {
    static final Object LOCK = new Object();
    static final AtomicInteger ARRIVED = new AtomicInteger(), LEFT = new AtomicInteger();

    static void stay(String way) {
        ARRIVED.incrementAndGet();
        try {
            switch (way) {
                case "park" -> { while (!Thread.interrupted()) LockSupport.park(); }
                case "sleep" -> Thread.sleep(3_600_000);
                case "wait" -> { synchronized (LOCK) { while (true) LOCK.wait(); } }
                default -> throw new IllegalArgumentException(way);
            }
        } catch (InterruptedException e) {
            // That is how it is told to leave.
        }
        LEFT.incrementAndGet();
    }

    /** All are there at once, and then all leave. */
    static void crowd(int count, String way) throws InterruptedException {
        Thread[] threads = new Thread[count];
        for (int i = 0; i < count; i++) threads[i] = Thread.startVirtualThread(() -> stay(way));
        while (ARRIVED.get() < count) Thread.sleep(10);
        System.gc();
        System.out.println(ARRIVED + " have come, " + LEFT + " have left");
        for (Thread thread : threads) thread.interrupt();
        for (Thread thread : threads) thread.join();
        System.out.println(ARRIVED + " have come, " + LEFT + " have left");
    }

    static long descend(int depth, long a, long b, long c, Runnable atBottom) {
        if (depth == 0) atBottom.run();
        return depth == 0 ? 0 : descend(depth - 1, b, c, a, atBottom) + a;
    }

    /** Each parks for good on a large stack, and nothing refers to it. */
    static void dropped(int count) throws InterruptedException {
        for (int i = 0; i < count; i++) {
            CountDownLatch isDeep = new CountDownLatch(1);
            Thread.startVirtualThread(() -> descend(4000, 1, 2, 3, () -> { isDeep.countDown(); stay("park"); }));
            isDeep.await();
        }
        System.out.println(count + " dropped");
    }

    /** Young objects that only unmounted frames refer to. */
    static void relay() throws InterruptedException {
        List<String> log = new ArrayList<>();
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
            int turn = i;
            threads.add(Thread.startVirtualThread(() -> {
                StringBuilder text = new StringBuilder().append(turn);
                descend(100, 1, 2, 3, Thread::yield);
                while (ARRIVED.get() != 2 - turn) LockSupport.parkNanos(1_000_000);
                synchronized (log) {
                    log.add(text.append('!').toString());
                    ARRIVED.incrementAndGet();
                    log.notifyAll();
                    try { while (log.size() < 3) log.wait(); } catch (InterruptedException e) { throw new AssertionError(e); }
                }
            }));
        }
        for (Thread thread : threads) thread.join();
        System.out.println(log);
    }

    static synchronized void sleepWithMonitor() {
        LockSupport.parkNanos(1_000_000);
    }

    static void spin() {
        synchronized (LOCK) {
            for (ARRIVED.set(1); LEFT.get() == 0; ) {}
        }
    }

    public static void main(String[] args) throws Exception {
        int count = args.length > 1 ? Integer.parseInt(args[1]) : 250_000;
        switch (args[0]) {
            case "crowd" -> crowd(count, args.length > 2 ? args[2] : "park");
            case "dropped" -> dropped(count);
            case "relay" -> relay();
            case "pinned" -> Thread.startVirtualThread(VirtualScenes::sleepWithMonitor).join();
            case "mounted" -> {
                Thread.startVirtualThread(VirtualScenes::spin);
                while (ARRIVED.get() == 0) Thread.sleep(1);
                System.out.println("spinning");
                System.in.read();
            }
            default -> throw new IllegalArgumentException(args[0]);
        }
    }
}
