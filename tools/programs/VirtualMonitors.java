// release: 25
// options: -Djdk.virtualThreadScheduler.parallelism=1 -Djdk.virtualThreadScheduler.maxPoolSize=1
// Virtual threads that share one carrier own their monitors, wait for them unmounted, and show in dumps.
import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.locks.LockSupport;

public class VirtualMonitors {
    interface Job { void run() throws Exception; }

    static Thread start(String name, Job job) {
        return Thread.ofVirtual().name(name).start(() -> {
            try { job.run(); } catch (Exception e) { print("unexpected", e); }
        });
    }

    static void print(String label, Object value) { System.out.println(label + ": " + value); }

    static Thread await(Thread thread, Thread.State state) throws InterruptedException {
        while (thread.getState() != state) Thread.sleep(1);
        return thread;
    }

    static class Gate {
        synchronized void pass() { print("passed", Thread.holdsLock(this)); }
    }

    static void printDump() throws Exception {
        Path file = Files.createTempDirectory("dump").resolve("threads.txt");
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
            .dumpThreads(file.toString(), HotSpotDiagnosticMXBean.ThreadDumpFormat.TEXT_PLAIN);
        Arrays.stream(Files.readString(file).split("\n\n"))
            .filter(block -> block.contains("\"dumped "))
            .map(block -> block.replaceAll("#\\d+ |@\\p{XDigit}+| \\d{4}-\\S+Z", ""))
            .sorted()
            .forEach(System.out::println);
        Files.delete(file);
        Files.delete(file.getParent());
    }

    static void blocked() throws Exception {
        Gate gate = new Gate();
        StringBuilder bell = new StringBuilder();
        Thread owner = await(start("dumped owner", () -> { synchronized (gate) { LockSupport.park(bell); } }), Thread.State.WAITING);
        Thread caller = await(start("dumped caller", gate::pass), Thread.State.BLOCKED);
        Thread waiter = await(start("dumped waiter", () -> {
            synchronized (bell) { bell.wait(Long.MAX_VALUE); print("woken with", bell); }
        }), Thread.State.TIMED_WAITING);
        print("blocked in", caller.getStackTrace()[0].getMethodName());
        print("waiting in", waiter.getStackTrace()[0].getMethodName());
        start("other", () -> print("another on the carrier holds it", Thread.holdsLock(gate))).join();
        printDump();
        System.gc();
        LockSupport.unpark(owner);
        caller.join();
        synchronized (bell) {
            bell.append("a ring").notify();
            waiter.interrupt();
        }
        waiter.join();
    }

    static int nest(Object lock, int depth) throws InterruptedException {
        synchronized (lock) {
            if (depth > 0) return nest(lock, depth - 1) + 1;
            lock.wait(1);
            return 0;
        }
    }

    static int counter;

    /** Platform threads and virtual ones, pinned and not, fight over a lock. */
    static void mixed() throws Exception {
        Object lock = new Object();
        Job count = () -> {
            for (int round = 0; round < 30; round++) {
                synchronized (lock) {
                    int before = counter;
                    Thread.yield();
                    counter = before + 1;
                    if (round % 3 == 0) lock.notifyAll();
                    if (round % 10 == 0) lock.wait(1);
                }
            }
        };
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < 12; i++) threads.add(start("", count));
        for (int i = 0; i < 3; i++) {
            threads.add(Thread.ofPlatform().start(() -> {
                try { count.run(); } catch (Exception e) { print("unexpected", e); }
            }));
        }
        for (Thread thread : threads) thread.join();
        print("counted", counter);
        start("", () -> print("nested", nest(lock, 600) + " " + Thread.holdsLock(lock))).join();
    }

    static final Object CONTESTED = new Object();

    static class Pinned {
        static { synchronized (CONTESTED) { print("the pinned one has it", true); } }

        static void touch() {}
    }

    /** The first in the queue can have no carrier until the second, which is pinned to it, has had the lock. */
    static void pinnedBehindUnmounted() throws Exception {
        Thread unmounted, pinned;
        synchronized (CONTESTED) {
            unmounted = await(start("", () -> { synchronized (CONTESTED) { counter++; } }), Thread.State.BLOCKED);
            pinned = await(start("", () -> Pinned.touch()), Thread.State.BLOCKED);
        }
        unmounted.join();
        pinned.join();
    }

    static final ScopedValue<String> NAME = ScopedValue.newInstance();

    static int rebind(int depth) { return ScopedValue.where(NAME, "deep").call(() -> rebind(depth + 1)); }

    static void scopedValues() throws Exception {
        Object lock = new Object();
        String[] seen = new String[4];
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < seen.length; i++) {
            int index = i;
            threads.add(start("", () -> ScopedValue.where(NAME, "n" + index).call(() -> {
                String before = NAME.get();
                synchronized (lock) { lock.wait(2); }
                try { rebind(0); } catch (StackOverflowError e) { before += " overflowed"; }
                Thread.yield();
                return seen[index] = before + " " + NAME.get();
            })));
        }
        for (Thread thread : threads) thread.join();
        print("bindings", Arrays.toString(seen));
    }

    public static void main(String[] args) throws Exception {
        blocked();
        mixed();
        pinnedBehindUnmounted();
        scopedValues();
    }
}
