// release: 21
// Virtual threads that yield to one another, some from deep in their stacks.
import java.util.concurrent.atomic.AtomicLong;

public class Yields {
    static long descend(int depth, int rounds) {
        if (depth > 0) return descend(depth - 1, rounds) + depth;
        long sum = 0;
        for (int round = 0; round < rounds; round++) {
            Thread.yield();
            sum += round;
        }
        return sum;
    }

    public static void main(String[] args) throws InterruptedException {
        int scale = args.length > 0 ? Integer.parseInt(args[0]) : 1;
        AtomicLong total = new AtomicLong();
        Thread[] threads = new Thread[100];
        for (int i = 0; i < threads.length; i++) {
            int depth = i % 10;
            threads[i] = Thread.startVirtualThread(() -> total.addAndGet(descend(depth, 5_000 * scale)));
        }
        for (Thread thread : threads) thread.join();
        System.out.println(total);
    }
}
