// options: -Xmx1536m
import java.lang.reflect.Method;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.zip.Deflater;

/** No thread keeps the time, or the stack, that another needs. */
@SuppressWarnings({ "deprecation", "removal" })
public class Fairness {
    static volatile boolean isOver;

    static Thread daemon(Runnable body) {
        Thread thread = new Thread(body);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    /** A slice of ticks alone would hold hundreds of rounds. */
    static void slowNatives() throws Exception {
        byte[] input = new byte[1 << 17], output = new byte[1 << 18];
        new Random(1).nextBytes(input);
        AtomicInteger rounds = new AtomicInteger();
        Thread worker = daemon(() -> {
            for (Deflater deflater = new Deflater(); !isOver; deflater.reset(), rounds.incrementAndGet()) {
                deflater.setInput(input);
                deflater.finish();
                deflater.deflate(output);
            }
        });
        while (rounds.get() == 0) Thread.yield();
        isOver = true;
        worker.join();
        System.out.println("the compressing thread shared its time: " + (rounds.get() < 150));
    }

    static int descend(int depth) { return depth == 0 ? 0 : descend(depth - 1) + 1; }

    static void idleStacks() throws Exception {
        AtomicInteger overflows = new AtomicInteger();
        Semaphore idle = new Semaphore(0);
        for (int started = 0; started < 600; started++) {
            daemon(() -> {
                try {
                    descend(7000);
                } catch (StackOverflowError e) {
                    overflows.incrementAndGet();
                }
                idle.release();
                while (true) LockSupport.park();
            });
            idle.acquire();
        }
        System.out.println("overflows: " + overflows);
    }

    static void stopping() throws Exception {
        Thread parked = daemon(() -> {
            try {
                while (!Thread.currentThread().isInterrupted()) LockSupport.park();
                System.out.println("a parked thread ran on");
            } catch (ThreadDeath e) {
                System.out.println("a parked thread stopped");
            }
        });
        while (parked.getState() != Thread.State.WAITING) Thread.sleep(1);
        parked.stop();
        parked.join();

        Thread unstarted = new Thread(() -> System.out.println("a stopped thread ran"));
        unstarted.stop();
        unstarted.start();
        unstarted.join();
    }

    static void suspending() throws Exception {
        // By name, since the javac of 25 knows neither.
        Method suspend = Thread.class.getMethod("suspend"), resume = Thread.class.getMethod("resume");
        isOver = false;
        Thread worker = daemon(() -> { while (!isOver) Thread.yield(); });
        for (int count = 0; count < 3; count++) {
            daemon(() -> {
                try {
                    while (worker.isAlive()) {
                        suspend.invoke(worker);
                        resume.invoke(worker);
                    }
                } catch (ReflectiveOperationException e) {
                    System.out.println(e);
                }
            });
        }
        Thread.sleep(50);
        isOver = true;
        worker.join();
        System.out.println("an often suspended thread ran");
    }

    static void longStrings() {
        String prefix = "x".repeat(17_000);
        List<String> kept = new ArrayList<>();
        for (int index = 0; index < 50; index++) kept.add((prefix + (100 + index)).intern());
        System.gc();
        System.out.println("interned: " + ((prefix + 120).intern() == kept.get(20)) + " " + new HashSet<>(kept).size());
    }

    public static void main(String[] args) throws Exception {
        slowNatives();
        if (Runtime.version().feature() < 20) {
            stopping();
            suspending();
        }
        longStrings();
        idleStacks();
    }
}
