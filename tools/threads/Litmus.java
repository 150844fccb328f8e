import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Litmus tests of the Java Memory Model (JLS §17.4, §17.5). Usage: Litmus ROUNDS TEST...
 *
 * Two threads race in batches, with no barrier inside one. A round is "raced" if it saw that the
 * other thread had moved since the round before, which shows that the two really ran at once.
 */
public class Litmus {
    static final int BATCH = 50_000;

    abstract static class Test {
        long forbidden;
        long raced;

        abstract void first();

        abstract void second();

        /** Runs between two batches. */
        void judge() {}
    }

    /** Each thread stores its round's number and loads the other's. They cannot both miss. */
    abstract static class StoreBuffering extends Test {
        final int[] firstSaw = new int[BATCH + 1];
        final int[] secondSaw = new int[BATCH + 1];

        abstract void reset();

        void judge() {
            for (int round = 1; round <= BATCH; round++) {
                int missed = firstSaw[round] + 1;
                if (missed <= BATCH && secondSaw[missed] < round) forbidden++;
                if (firstSaw[round] != firstSaw[round - 1]) raced++;
            }
            reset();
        }
    }

    static class VolatileFields extends StoreBuffering {
        volatile int x;
        static volatile long y;

        void first() {
            for (int round = 1; round <= BATCH; round++) {
                x = round;
                long seen = y;
                firstSaw[round] = (int) seen;
            }
        }

        void second() {
            for (int round = 1; round <= BATCH; round++) {
                y = round;
                int seen = x;
                secondSaw[round] = seen;
            }
        }

        void reset() {
            y = x = 0;
        }
    }

    /** The control: the same stores without their fences, where the outcome must turn up. */
    static class PlainFields extends StoreBuffering {
        int x;
        static long y;

        void first() {
            for (int round = 1; round <= BATCH; round++) {
                x = round;
                long seen = y;
                firstSaw[round] = (int) seen;
            }
        }

        void second() {
            for (int round = 1; round <= BATCH; round++) {
                y = round;
                int seen = x;
                secondSaw[round] = seen;
            }
        }

        void reset() {
            y = x = 0;
        }
    }

    static class Fences extends StoreBuffering {
        static final VarHandle ELEMENT = MethodHandles.arrayElementVarHandle(int[].class);
        final int[] cells = new int[64];

        void first() {
            for (int round = 1; round <= BATCH; round++) {
                cells[0] = round;
                VarHandle.fullFence();
                firstSaw[round] = cells[63];
            }
        }

        void second() {
            for (int round = 1; round <= BATCH; round++) {
                ELEMENT.setVolatile(cells, 63, round);
                secondSaw[round] = cells[0];
            }
        }

        void reset() {
            Arrays.fill(cells, 0);
        }
    }

    /** Whoever sees the flag sees the data, and a volatile long is never torn. */
    static class MessagePassing extends Test {
        int data;
        volatile long flag;

        void first() {
            for (int round = 0; round < BATCH; round++) flag = ++data * 0x1_0000_0001L;
        }

        void second() {
            long last = 0;
            for (int round = 0; round < BATCH; round++) {
                long seen = flag;
                if (data < (int) seen || seen >>> 32 != (int) seen || seen < last) forbidden++;
                if (seen != last) raced++;
                last = seen;
            }
        }
    }

    static class LostUpdates extends Test {
        final AtomicInteger ints = new AtomicInteger();
        final AtomicLong longs = new AtomicLong();
        final AtomicReference<Integer> boxes = new AtomicReference<>(0);
        final ReentrantLock lock = new ReentrantLock();
        final Object monitor = new Object();
        int inMethod, inBlock, underLock, expected;

        synchronized void increment() {
            inMethod++;
        }

        int count() {
            int overtaken = 0;
            for (int round = 0, last = 0; round < BATCH; round++) {
                int now = ints.incrementAndGet();
                if (now != last + 1) overtaken++;
                last = now;
                longs.addAndGet(0x1_0000_0001L);
                for (Integer old; !boxes.compareAndSet(old = boxes.get(), old + 1); ) {}
                if (round % 4 != 0) continue;
                increment();
                synchronized (monitor) {
                    synchronized (monitor) {
                        inBlock++;
                    }
                }
                lock.lock();
                underLock++;
                lock.unlock();
            }
            return overtaken;
        }

        void first() {
            raced += count();
        }

        void second() {
            count();
        }

        void judge() {
            expected += 2 * BATCH;
            long[] counts = {ints.get(), longs.get() >> 32, boxes.get(), 4 * inMethod, 4 * inBlock, 4 * underLock};
            for (long count : counts) if (count != expected) forbidden++;
        }
    }

    static final class Frozen {
        final int number;
        final long[] copies;

        Frozen(int number) {
            this.number = number;
            copies = new long[] {number, ~number};
        }

        boolean isWhole() {
            return number != 0 && copies.length == 2 && copies[0] == number && copies[1] == ~number;
        }
    }

    /** An object that arrives by a data race has its class and its final fields. */
    static class RacyPublication extends Test {
        Object shared = new Frozen(1);

        void first() {
            for (int round = 1; round <= BATCH; round++) shared = new Frozen(round);
        }

        void second() {
            Object last = null;
            for (int round = 0; round < BATCH; round++) {
                Object seen = shared;
                if (!(seen instanceof Frozen frozen && frozen.isWhole())) forbidden++;
                if (seen != last) raced++;
                last = seen;
            }
        }
    }

    /** Copies of an array that is being overwritten hold only references that were stored in it. */
    static class RacyArraycopy extends Test {
        final Object[] shared = new Object[67];
        final Object[][] sources = new Object[2][shared.length];

        RacyArraycopy() {
            Arrays.setAll(sources[0], index -> new Frozen(1 + index));
            // These become old, and the others stay young: their addresses differ in every byte.
            System.gc();
            judge();
        }

        void first() {
            for (int round = 0; round < BATCH; round++) {
                int offset = round % 5;
                System.arraycopy(sources[round & 1], offset, shared, 0, shared.length - offset);
            }
        }

        void second() {
            Object[] copy = shared.clone();
            Object last = null;
            for (int round = 0; round < BATCH; round++) {
                if (round % 2 == 0) copy = shared.clone();
                else System.arraycopy(shared, 0, copy, 1, shared.length - 1);
                for (int index = round % 16; index < copy.length; index += 16) {
                    if (!(copy[index] instanceof Frozen frozen && frozen.isWhole())) forbidden++;
                }
                if (copy[round % 2] != last) raced++;
                last = copy[round % 2];
            }
        }

        void judge() {
            Arrays.setAll(sources[1], index -> new Frozen(-1 - index));
            System.arraycopy(sources[1], 0, shared, 0, shared.length);
        }
    }

    static volatile int begun, ended;

    public static void main(String[] args) throws Exception {
        int batches = Math.max(1, Integer.parseInt(args[0]) / BATCH);
        for (String name : Arrays.copyOfRange(args, 1, args.length)) {
            Test test = (Test) Class.forName("Litmus$" + name).getDeclaredConstructor().newInstance();
            begun = ended = 0;
            Thread other = new Thread(() -> {
                for (int batch = 1; batch <= batches; batch++) {
                    while (begun < batch) {}
                    test.second();
                    ended = batch;
                }
            });
            other.setUncaughtExceptionHandler((thread, error) -> {
                error.printStackTrace();
                System.exit(1);
            });
            other.setDaemon(true);
            other.start();
            for (int batch = 1; batch <= batches; batch++) {
                begun = batch;
                test.first();
                while (ended < batch) {}
                test.judge();
            }
            System.out.println(name + " rounds=" + (long) batches * BATCH + " raced=" + test.raced + " forbidden=" + test.forbidden);
        }
    }
}
