// native: threads.c
// options: -Xmx48m
// C that blocks, spins, keeps thread-locals, holds arrays and makes threads of its own.
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;

public class JniThreads {
    /** Enough short calls that the VM runs the next one on its own thread. */
    static final int WARM = 2000;
    static final int RETURN = 0, CONDITION = 1, SPIN = 2, READ = 3, POLL = 4, SLEEP = 5, SEMAPHORE = 6;
    static final String[] WAYS = {"return", "condition", "spin", "read", "poll", "sleep", "semaphore"};

    /** Waits in one way for `release`, and gives 0 or an errno. */
    static native int await(int way);
    static native boolean isWaiting();
    static native void release(int way);
    static native long count();
    static native long self();
    static native int finishedThreads();
    static native double roundUp(boolean isUp, double a, double b);
    static native long sum(int[] array, int pauseMicros);
    static native void runThreads(int count, int calls, ThreadGroup group, Object lock);
    static native void runForgetful();

    static final AtomicInteger callbacks = new AtomicInteger();
    static final Set<String> seen = new ConcurrentSkipListSet<>();
    static final List<Thread> attached = new CopyOnWriteArrayList<>();
    static int guarded;

    static void arrive() {
        Thread me = Thread.currentThread();
        attached.add(me);
        seen.add(me.getName().replaceAll("-\\d+", "-N") + " in " + me.getThreadGroup().getName()
            + (me.isDaemon() ? ", daemon" : "") + ", " + new Throwable().getStackTrace().length + " frame");
    }

    static void callback() { if (callbacks.incrementAndGet() % 400 == 0) System.gc(); count(); }

    static void inParallel(int count, Callable<Object> task) throws Exception {
        List<FutureTask<Object>> results = new ArrayList<>();
        List<Thread> threads = new ArrayList<>();
        for (int index = 0; index < count; index++) results.add(new FutureTask<>(task));
        for (FutureTask<Object> each : results) threads.add(new Thread(each));
        threads.forEach(Thread::start);
        for (Thread each : threads) each.join();
        for (FutureTask<Object> each : results) System.out.print(each.get() + " ");
        System.out.println();
    }

    public static void main(String[] args) throws Exception {
        System.loadLibrary("threads");
        for (int warm : new int[] {0, WARM}) {
            for (int way = CONDITION; way <= SEMAPHORE; way++) {
                int chosen = way;
                Thread releaser = new Thread(() -> {
                    while (!isWaiting()) Thread.yield();
                    try { Thread.sleep(10); } catch (InterruptedException e) { throw new AssertionError(e); }
                    System.gc();
                    release(chosen);
                });
                for (int index = 0; index < warm; index++) await(RETURN);
                releaser.start();
                System.out.println(WAYS[way] + " after " + warm + " calls: " + await(way));
                releaser.join();
            }
        }

        Set<Long> selves = ConcurrentHashMap.newKeySet();
        CyclicBarrier allAlive = new CyclicBarrier(4);
        inParallel(4, () -> {
            long last = 0;
            for (int index = 0; index < WARM; index++) { last = count(); selves.add(self()); if (index % 100 == 0) Thread.yield(); }
            allAlive.await();
            return last;
        });
        while (finishedThreads() < 4) Thread.sleep(1);
        System.out.println(selves.size() + " threads, whose destructors have run");

        double tiny = Double.parseDouble("1e-30"), sum = 0;
        for (int index = 0; index < WARM; index++) sum = roundUp(false, 1, tiny);
        System.out.println(sum + " " + roundUp(true, 1, tiny));
        roundUp(false, 0, 0);

        // The others make garbage while one holds an array, which must neither move nor run them out of memory.
        AtomicInteger roles = new AtomicInteger();
        inParallel(4, () -> {
            boolean holds = roles.getAndIncrement() < 2;
            long total = 0;
            for (int round = 0; round < 40; round++) {
                int[] array = new int[holds ? 1000 : 1 << 20];
                if (holds) Arrays.fill(array, round);
                if (holds && (sum(array, 1000) != 1000L * round || array[0] != -1)) return "moved";
                total += array.length;
            }
            return total > 0;
        });

        Object lock = new Object();
        runThreads(4, 300, new ThreadGroup("of C"), lock);
        runForgetful();
        for (Thread each : attached) if (!each.isDaemon()) each.join();
        synchronized (lock) { System.out.println(callbacks + " callbacks, " + guarded + " under the lock"); }
        seen.forEach(System.out::println);

        // The VM ends although a daemon is still in C.
        Thread stuck = new Thread(() -> await(CONDITION));
        stuck.setDaemon(true);
        stuck.start();
        while (!isWaiting()) Thread.yield();
    }
}
