import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Future;
import java.util.concurrent.RecursiveTask;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Keeps a ForkJoinPool, a ConcurrentHashMap, contended locks and the collector busy, and checks
 * every sum. Usage: Soak SECONDS. It prints a line after each round, and runs at least two.
 */
public class Soak {
    static final int THREADS = 4, STEPS = 5_000, KEYS = 1_000, LEAVES = 1 << 17;

    record Cell(long value, Cell next) {}

    static final class Sum extends RecursiveTask<Long> {
        final int from, to;

        Sum(int from, int to) {
            this.from = from;
            this.to = to;
        }

        protected Long compute() {
            if (to - from > 8192) {
                Sum left = new Sum(from, (from + to) / 2);
                left.fork();
                return new Sum(left.to, to).compute() + left.join();
            }
            Cell list = null;
            for (int value = from; value < to; value++) list = new Cell(value, list);
            long sum = 0;
            for (; list != null; list = list.next) sum += list.value;
            return sum;
        }
    }

    final ConcurrentHashMap<String, Long> counts = new ConcurrentHashMap<>();
    final ArrayBlockingQueue<long[]> queue = new ArrayBlockingQueue<>(THREADS);
    final ReentrantLock lock = new ReentrantLock();
    long underMonitor, underLock;

    /** Returns the sum of what it took from the queue. */
    long work() throws InterruptedException {
        long taken = 0;
        for (int step = 0; step < STEPS; step++) {
            counts.merge(Integer.toString(step % KEYS), 1L, Long::sum);
            synchronized (this) {
                underMonitor++;
            }
            lock.lock();
            try {
                underLock++;
            } finally {
                lock.unlock();
            }
            if (step % 100 == 0) {
                long[] parcel = new long[1 + step];
                parcel[step] = 1;
                queue.put(parcel);
                parcel = queue.take();
                taken += parcel[parcel.length - 1];
            }
        }
        return taken;
    }

    static void check(String what, long actual, long expected) {
        if (actual == expected) return;
        System.out.println(what + " is " + actual + ", not " + expected);
        System.exit(1);
    }

    public static void main(String[] args) throws Exception {
        long end = System.nanoTime() + Long.parseLong(args[0]) * 1_000_000_000;
        ForkJoinPool forkJoin = new ForkJoinPool(THREADS);
        for (int round = 1; round <= 2 || System.nanoTime() < end; round++) {
            Soak soak = new Soak();
            ExecutorService threads = Executors.newFixedThreadPool(THREADS);
            Future<Long> tree = forkJoin.submit(new Sum(0, LEAVES));
            List<Callable<Long>> jobs = new ArrayList<>();
            for (int job = 0; job < THREADS; job++) jobs.add(soak::work);
            long taken = 0, counted = 0;
            for (Future<Long> result : threads.invokeAll(jobs)) taken += result.get();
            threads.shutdown();
            for (long count : soak.counts.values()) counted += count;
            check("the tree's sum", tree.get(), (long) LEAVES * (LEAVES - 1) / 2);
            check("the queue's sum", taken, THREADS * STEPS / 100);
            check("the map's size", soak.counts.size(), KEYS);
            check("the map's sum", counted, THREADS * STEPS);
            check("the monitor's count", soak.underMonitor, THREADS * STEPS);
            check("the lock's count", soak.underLock, THREADS * STEPS);
            System.out.println("round " + round + " is right");
        }
    }
}
