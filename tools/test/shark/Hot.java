// What must still hold once code is compiled. Each scene warms its code up, and then surprises it.
import java.io.InputStream;
import java.lang.invoke.*;
import java.lang.ref.*;
import java.util.*;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.*;

public class Hot {
    static final int WARM = 6000;

    static int inner(int[] values, int index, int divisor) {
        return values[index] / divisor;
    }

    static int outer(int[] values, int index, int divisor) {
        IntSupplier deferred = () -> inner(values, index, divisor);
        return deferred.getAsInt() + 1;
    }

    static void traces() {
        int[] values = {8, 9, Integer.MIN_VALUE};
        long sum = 0;
        for (int i = 0; i < WARM + 4; i++) {
            int surprise = i - WARM;
            try {
                sum += outer(surprise == 0 ? null : values, surprise == 1 ? 3 : i % 3, surprise == 2 ? 0 : -1);
            } catch (RuntimeException e) {
                System.out.println(e.getClass() + Arrays.toString(e.getStackTrace()));
            }
        }
        System.out.println(sum);
    }

    static int depth;

    static final Throwable[] THROWN = {
        new NumberFormatException(), new IllegalArgumentException(), new IllegalStateException(), new Error(), null, new Exception(),
    };
    static int cleanUps;

    static long catchNearby(int which, long kept) throws Throwable {
        try {
            synchronized (THROWN) {
                try {
                    kept++;
                    throw THROWN[which];
                } catch (NumberFormatException e) {
                    return kept;
                } catch (IllegalArgumentException | Error e) {
                    kept *= 3;
                    if (e instanceof Error) throw e;
                } finally {
                    cleanUps++;
                }
            }
        } catch (RuntimeException | Error e) {
            return kept + e.getClass().getName().length();
        }
        return -kept;
    }

    static void nearbyThrows() {
        long sum = 0;
        for (int i = 0; i < WARM + 12; i++) {
            try {
                if (i % 5 == 0) throw THROWN[2];
                sum += catchNearby(i % (i < WARM ? 4 : 6), i);
            } catch (Throwable e) {
                sum = 31 * sum + e.getClass().getName().length();
            }
        }
        System.out.println(sum + " " + cleanUps + " " + Thread.holdsLock(THROWN));
    }

    static synchronized long descend(long a, double b) {
        depth++;
        try {
            return descend(a + 1, b * 0.5) + 1;
        } finally {
            depth--;
        }
    }

    static void overflow() {
        for (int i = 0; i < 3; i++) {
            try {
                descend(0, 1);
            } catch (StackOverflowError e) {
                System.out.println(depth + " " + Thread.holdsLock(Hot.class) + " " + e.getStackTrace()[9].getMethodName());
            }
        }
    }

    interface Shape { int area(); }
    record Square(int side) implements Shape { public int area() { return side * side; } }
    record Line(int length) implements Shape { public int area() { return 0; } }

    static class Late {
        static final int VALUE;
        static {
            System.out.println("initialised late");
            VALUE = 7;
        }
    }

    static void wrongGuesses() {
        long sum = 0;
        double mean = 0;
        for (int i = 0; i < 3 * WARM; i++) {
            Shape shape = i < WARM ? new Square(i) : i % 2 == 0 ? new Line(i) : () -> 3;
            sum += shape.area() + (i > 2 * WARM ? Late.VALUE : 0);
            mean = (mean + sum) / 2;
        }
        System.out.println(sum + " " + mean);
    }

    static final MutableCallSite SITE = new MutableCallSite(MethodHandles.identity(int.class));
    static final MethodHandle INVOKER = SITE.dynamicInvoker();

    static void callSites() throws Throwable {
        MethodHandle negate = MethodHandles.lookup().findStatic(Math.class, "negateExact", SITE.type());
        long sum = 0;
        for (int i = 0; i < 2 * WARM; i++) {
            if (i == WARM) SITE.setTarget(negate);
            sum += (int) INVOKER.invokeExact(i);
        }
        System.out.println(sum);
    }

    static final class Link {
        Link next;
        int value;
    }

    /** Old objects point to young ones, while others live only in compiled code's locals. */
    static void collection() {
        Link[] old = new Link[64];
        for (int i = 0; i < old.length; i++) old[i] = new Link();
        System.gc();
        long sum = 0;
        for (int i = 0; i < 20 * WARM; i++) {
            Link young = new Link();
            young.value = i;
            int[] garbage = new int[i & 127];
            Link earlier = old[i & 63].next;
            old[i & 63].next = young;
            sum += young.value + garbage.length + (earlier == null ? 0 : earlier.value);
        }
        System.out.println(sum);
    }

    /** Objects that need not be made must still be there, and be themselves, when code leaves. */
    static void escapes() {
        Link kept = null;
        long sum = 0;
        for (int i = 0; i < 2 * WARM; i++) {
            Link first = new Link(), second = new Link(), alias = first;
            first.next = second;
            second.value = i;
            alias.value = i + 1;
            if (i == 2 * WARM - 1) {
                second.next = first;
                kept = alias;
            }
            Integer box = i;
            int[][] grid = new int[i & 3][2];
            sum += first.value + first.next.value + box + (grid.length > 1 ? ++grid[1][1] + grid[0][1] : 0);
        }
        System.out.println(sum + " " + kept.value + " " + kept.next.value + " " + (kept.next.next == kept));
    }

    static int storeBoth(Link one, Link other, int value) {
        one.value = value;
        other.value = -value;
        return one.value;
    }

    static void aliases() {
        Link[] links = {new Link(), new Link()};
        long sum = 0;
        for (int i = 0; i < WARM; i++) sum += storeBoth(links[0], links[i % 3 & 1], i);
        System.out.println(sum);
    }

    /** What a loop's first round leaves alone, a later one may change. */
    static long changeLate(Link link, int[][] rows) {
        long sum = 0;
        for (int i = 0; i < 40; i++) {
            sum += link.value + rows[0][0];
            if (i == 20) link.value++;
            if (i == 30) rows[0] = new int[] {link.value};
        }
        return sum;
    }

    static void invariants() {
        Link link = new Link();
        int[][] rows = {{1}};
        long sum = 0;
        for (int i = 0; i < WARM / 10; i++) sum += changeLate(link, rows);
        System.out.println(sum);
    }

    public static class Plugin implements IntUnaryOperator {
        public int applyAsInt(int value) { return value * 3; }
    }

    static long drive(IntUnaryOperator operator) {
        long sum = 0;
        for (int i = 0; i < WARM; i++) sum += operator.applyAsInt(i);
        return sum;
    }

    static Reference<?> loadAndDrive(byte[] bytes) throws Exception {
        var loader = new ClassLoader(null) {
            final Class<?> plugin = defineClass(null, bytes, 0, bytes.length);
        };
        System.out.println(drive((IntUnaryOperator) loader.plugin.getConstructor().newInstance()));
        return new WeakReference<>(loader);
    }

    static void unloading() throws Exception {
        try (InputStream in = Hot.class.getResourceAsStream("Hot$Plugin.class")) {
            byte[] bytes = in.readAllBytes();
            for (int i = 0; i < 3; i++) {
                Reference<?> loader = loadAndDrive(bytes);
                System.gc();
                System.out.println(loader.refersTo(null) + " " + drive(value -> -value));
            }
        }
    }

    static volatile boolean isDone;
    static long guarded;

    static void threads() throws Exception {
        AtomicLong counted = new AtomicLong();
        Object lock = new Object();
        Thread spinner = new Thread(() -> { while (!isDone) { } });
        spinner.start();
        List<Thread> workers = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
            workers.add(new Thread(() -> {
                for (int j = 0; j < WARM / 2; j++) {
                    synchronized (lock) { guarded++; }
                    counted.incrementAndGet();
                }
            }));
        }
        workers.forEach(Thread::start);
        for (Thread worker : workers) worker.join();
        isDone = true;
        spinner.join();
        System.out.println(guarded + " " + counted);
    }

    public static void main(String[] args) throws Throwable {
        traces();
        nearbyThrows();
        overflow();
        wrongGuesses();
        callSites();
        collection();
        escapes();
        aliases();
        invariants();
        unloading();
        threads();
    }
}
