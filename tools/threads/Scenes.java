import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/** What the VM does to threads that are running elsewhere. Usage: Scenes NAME... */
@SuppressWarnings({"deprecation", "removal"})
public class Scenes {
    static volatile boolean isOver;
    static volatile long progress;

    static Thread start(String name, Runnable body) {
        Thread thread = new Thread(body, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    /** A loop with no call, which holds a reference that collections move. */
    static void spin() {
        int[] held = {42};
        while (!isOver && held[0] == 42) progress++;
    }

    static void awaitProgress() {
        for (long goal = progress + 100_000; progress < goal; ) {}
    }

    static void safepoints() throws Exception {
        Thread spinner = start("spinner", Scenes::spin);
        for (int round = 0; round < 5; round++) {
            awaitProgress();
            System.gc();
        }
        System.out.println("in " + spinner.getStackTrace()[0].getMethodName());
        isOver = true;
        spinner.join();
        isOver = false;
    }

    /** Only release 17 can do these. They are called by name, since the javac of 25 knows only one. */
    static void stopping() throws Exception {
        Thread spinner = start("spinner", Scenes::spin);
        awaitProgress();
        Thread.class.getMethod("suspend").invoke(spinner);
        long before = progress;
        Thread.sleep(20);
        System.out.println("suspended " + (progress == before));
        Thread.class.getMethod("resume").invoke(spinner);
        awaitProgress();
        spinner.stop();
        spinner.join();
        System.out.println("stopped");
    }

    /** Exceptions that the interpreter raises, while another thread collects. */
    static void throwing() throws Exception {
        int[] caught = {0};
        Thread thrower = start("thrower", () -> {
            for (int round = 0; round < 3000; round++) {
                RuntimeException thrown = new RuntimeException(null, null, false, false) {};
                try {
                    if (round % 2 == 0) throw thrown;
                    caught[1]++;
                } catch (RuntimeException error) {
                    if (error == thrown || error instanceof IndexOutOfBoundsException) caught[0]++;
                }
            }
        });
        for (byte[] garbage = null; thrower.isAlive(); ) garbage = new byte[100_000];
        System.out.println("caught " + caught[0]);
    }

    static class Slow {
        static int runs;
        static final int[] TABLE = new int[200_000];

        static {
            runs++;
            for (int index = 0; index < TABLE.length; index++) TABLE[index] = index;
        }
    }

    static void initialization() throws Exception {
        int[] seen = new int[4];
        Thread[] racers = new Thread[seen.length];
        for (int index = 0; index < racers.length; index++) {
            int slot = index;
            racers[index] = start("racer", () -> seen[slot] = Slow.TABLE[199_999]);
        }
        for (Thread racer : racers) racer.join();
        System.out.println("initialised " + Slow.runs + " " + java.util.Arrays.toString(seen));
    }

    static int turn;

    static void handOver() throws Exception {
        Object monitor = new Object();
        Thread main = Thread.currentThread();
        Thread other = start("other", () -> {
            try {
                synchronized (monitor) {
                    while (true) {
                        while (turn % 2 == 0) monitor.wait();
                        turn++;
                        monitor.notify();
                    }
                }
            } catch (InterruptedException expected) {
                while (!Thread.interrupted()) LockSupport.unpark(main);
            }
        });
        synchronized (monitor) {
            while (turn < 2000) {
                turn++;
                monitor.notify();
                while (turn % 2 == 1) monitor.wait();
            }
        }
        other.interrupt();
        for (int round = 0; round < 100; round++) LockSupport.park();
        other.interrupt();
        other.join();
        System.out.println("turns " + turn);
    }

    /** Two busy threads, until standard input ends. */
    static void busy() throws Exception {
        start("left", Scenes::spin);
        start("right", Scenes::spin);
        System.in.read();
        System.out.println("over");
    }

    static void deadlock() throws Exception {
        ReentrantLock lock = new ReentrantLock();
        CountDownLatch held = new CountDownLatch(2);
        Runnable meet = () -> {
            held.countDown();
            while (held.getCount() > 0) Thread.yield();
        };
        Thread one = start("one", () -> {
            synchronized (Scenes.class) {
                meet.run();
                lock.lock();
            }
        });
        Thread two = start("two", () -> {
            lock.lock();
            meet.run();
            synchronized (Scenes.class) {}
        });
        while (one.getState() != Thread.State.WAITING || two.getState() != Thread.State.BLOCKED) Thread.yield();
        start("spinner", Scenes::spin);
        awaitProgress();
        Thread main = Thread.currentThread();
        start("herald", () -> {
            while (!main.getStackTrace()[0].getMethodName().equals("readBytes")) Thread.yield();
            System.out.println("stuck");
        });
        System.in.read();
    }

    static void crowd() throws Exception {
        CountDownLatch started = new CountDownLatch(10_000), released = new CountDownLatch(1);
        Thread[] threads = new Thread[10_000];
        for (int index = 0; index < threads.length; index++) {
            threads[index] = start("member", () -> {
                int[] held = {1};
                started.countDown();
                try {
                    released.await();
                } catch (InterruptedException unexpected) {
                    return;
                }
                synchronized (Scenes.class) {
                    turn += held[0];
                }
            });
        }
        started.await();
        for (int round = 0; round < 1000; round++) progress += new byte[100_000].length;
        turn = 0;
        released.countDown();
        for (Thread thread : threads) thread.join();
        System.out.println("members " + turn);
    }

    public static void main(String[] args) throws Exception {
        for (String name : args) Scenes.class.getDeclaredMethod(name).invoke(null);
    }
}
