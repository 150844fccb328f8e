// release: 21
// options: -Djdk.virtualThreadScheduler.parallelism=2 -Djdk.trackAllThreads=false
// Virtual threads: frames that survive yields and collections, traces, pinning, locks and their own collection.
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.ref.WeakReference;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.*;

public class VirtualThreads {
    interface Job { void run() throws Exception; }

    static Thread start(Job job) {
        return Thread.startVirtualThread(() -> {
            try { job.run(); } catch (Exception e) { print("unexpected", e); }
        });
    }

    static void print(String label, Object value) { System.out.println(label + ": " + value); }

    static Thread await(Thread thread, Thread.State state) throws InterruptedException {
        while (thread.getState() != state) Thread.sleep(1);
        return thread;
    }

    static List<String> names(StackTraceElement[] trace) {
        return Arrays.stream(trace).map(frame -> frame.getClassName() + "." + frame.getMethodName()).toList();
    }

    static double descend(int depth, long wide, double real, String text, Runnable atBottom) {
        int[] own = {depth};
        if (depth % 100 == 0) Thread.yield();
        if (depth == 0) atBottom.run();
        double below = depth == 0 ? 0 : real + descend(depth - 1, wide * 31 + depth, real / 2 + 1, "t" + depth, atBottom);
        return below + own[0] + (wide & 0xff) + text.length();
    }

    static void framesSurvive() throws Exception {
        Semaphore arrived = new Semaphore(0), gate = new Semaphore(0);
        List<Future<Double>> sums = new ArrayList<>();
        try (ExecutorService pool = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int depth : new int[] {0, 1, 30, 400, 1500}) {
                sums.add(pool.submit(() -> descend(depth, -7, 0.25, "top", () -> {
                    arrived.release();
                    gate.acquireUninterruptibly();
                })));
            }
            arrived.acquire(sums.size());
            System.gc();
            gate.release(sums.size());
        }
        print("sums", sums.stream().map(Future::resultNow).toList());
    }

    static int overflow(int depth) {
        if (depth % 1000 == 0 && depth <= 3000) Thread.yield();
        return overflow(depth + 1) + 1;
    }

    static void thrower(int depth, StringBuilder log) {
        try {
            Thread.yield();
            if (depth == 0) throw new IllegalStateException("from below");
            thrower(depth - 1, log);
        } finally {
            LockSupport.parkNanos(1000);
            log.append(depth);
        }
    }

    static void exceptions() throws Exception {
        start(() -> {
            for (int round = 0; round < 2; round++) {
                try { overflow(0); } catch (StackOverflowError e) { print("overflow in", e.getStackTrace()[0].getMethodName()); }
                Thread.sleep(1);
            }
            StringBuilder log = new StringBuilder();
            try { thrower(2, log); } catch (IllegalStateException e) { print("unwound " + log, names(e.getStackTrace())); }
        }).join();
    }

    static volatile boolean isSpinning, mayStop;

    static void spin() {
        while (!mayStop) isSpinning = true;
    }

    static void traces() throws Exception {
        start(() -> {
            print("own trace", names(Thread.currentThread().getStackTrace()));
            print("walk", StackWalker.getInstance().walk(frames -> frames.map(StackWalker.StackFrame::getMethodName).toList()));
        }).join();

        Thread parked = await(start(() -> descend(40, 0, 0, "", LockSupport::park)), Thread.State.WAITING);
        List<String> trace = names(parked.getStackTrace());
        print("parked", trace.size() + " " + new LinkedHashSet<>(trace));
        LockSupport.unpark(parked);
        parked.join();
        print("ended", names(parked.getStackTrace()));

        Thread spinner = start(VirtualThreads::spin);
        while (!isSpinning) Thread.sleep(1);
        print("mounted", names(spinner.getStackTrace()));
        String carrierName = spinner.toString().replaceAll(".*@", "");
        Thread carrier = Thread.getAllStackTraces().keySet().stream().filter(t -> t.getName().equals(carrierName)).findAny().get();
        print("its carrier", names(carrier.getStackTrace()).subList(0, 2));
        ThreadInfo info = ManagementFactory.getThreadMXBean().getThreadInfo(carrier.threadId(), 1);
        print("its carrier's info", info.getThreadState() + " " + (info.getLockOwnerId() == spinner.threadId()) + " " + names(info.getStackTrace()));
        mayStop = true;
        spinner.join();
    }

    static final CountDownLatch initializing = new CountDownLatch(1), mayInitialize = new CountDownLatch(1);

    static class Slow {
        static final String VALUE;

        static {
            initializing.countDown();
            Thread.yield();
            try { mayInitialize.await(); } catch (InterruptedException e) { throw new AssertionError(e); }
            VALUE = "made";
        }
    }

    static void pinning() throws Exception {
        Thread first = start(() -> Objects.requireNonNull(Slow.VALUE));
        initializing.await();
        print("parked in an initialiser keeps its carrier", await(first, Thread.State.WAITING).toString().contains("@"));
        Thread second = start(() -> print("waited for the initialiser", Slow.VALUE));
        mayInitialize.countDown();
        first.join();
        second.join();

        Object lock = new Object();
        Thread holder = await(start(() -> { synchronized (lock) { LockSupport.park(); } }), Thread.State.WAITING);
        print("parked with a monitor keeps its carrier", holder.toString().contains("@"));
        LockSupport.unpark(holder);
        holder.join();

        Thread waiter = await(start(() -> {
            synchronized (lock) {
                try { lock.wait(); } catch (InterruptedException e) { print("wait interrupted", Thread.interrupted() + " " + Thread.holdsLock(lock)); }
            }
        }), Thread.State.WAITING);
        waiter.interrupt();
        waiter.join();
    }

    static int turn;

    static void locks() throws Exception {
        ReentrantLock lock = new ReentrantLock();
        Condition changed = lock.newCondition();
        StringBuilder order = new StringBuilder();
        AtomicInteger interrupted = new AtomicInteger();
        try (ExecutorService pool = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int i = 9; i >= 0; i--) {
                int mine = i;
                pool.submit(() -> {
                    lock.lock();
                    try {
                        while (turn != mine) changed.await();
                        changed.await(1, TimeUnit.MILLISECONDS);
                        order.append(turn++);
                        changed.signalAll();
                    } finally {
                        lock.unlock();
                    }
                    return null;
                });
            }
        }
        print("turns", order);
        CountDownLatch begun = new CountDownLatch(20);
        try (ExecutorService pool = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int i = 0; i < 20; i++) {
                pool.execute(() -> {
                    begun.countDown();
                    try { new SynchronousQueue<>().poll(1, TimeUnit.HOURS); } catch (InterruptedException e) { interrupted.incrementAndGet(); }
                });
            }
            begun.await();
            pool.shutdownNow();
        }
        print("interrupted by shutdownNow", interrupted);
    }

    /** Only its frame refers to its class while it is parked. */
    public static class Guest implements Runnable {
        public void run() {
            LockSupport.park();
            System.out.println("the guest goes on");
        }
    }

    static class GuestLoader extends ClassLoader {
        Runnable guest() throws Exception {
            try (InputStream in = VirtualThreads.class.getResourceAsStream("VirtualThreads$Guest.class")) {
                byte[] bytes = in.readAllBytes();
                return (Runnable) defineClass(null, bytes, 0, bytes.length).getConstructor().newInstance();
            }
        }
    }

    static WeakReference<Object> loader;

    static Thread parkGuest() throws Exception {
        return await(start(() -> {
            GuestLoader own = new GuestLoader();
            loader = new WeakReference<>(own);
            own.guest().run();
        }), Thread.State.WAITING);
    }

    static boolean dies(WeakReference<?> reference, int tries) throws InterruptedException {
        for (int i = 0; i < tries && !reference.refersTo(null); i++) {
            Thread.sleep(5);
            System.gc();
        }
        return reference.refersTo(null);
    }

    static void collection() throws Exception {
        Thread kept = parkGuest();
        print("a parked frame's loader dies", dies(loader, 2));
        LockSupport.unpark(kept);
        kept.join();
        WeakReference<Thread> dropped = new WeakReference<>(parkGuest());
        print("a dropped thread dies", dies(dropped, 50));
        print("and its frame's loader", dies(loader, 50));
    }

    public static void main(String[] args) throws Exception {
        framesSurvive();
        exceptions();
        traces();
        pinning();
        locks();
        collection();
    }
}
