// native: costs.c
// Prints the nanoseconds of an empty JNI call and of GetIntField, each the best of several rounds.
public class CallCosts {
    int value = 1;

    static native void empty();
    native int read(int times);

    static void measure(String label, int times, Runnable round) {
        long best = Long.MAX_VALUE;
        for (int index = 0; index < 8; index++) {
            long start = System.nanoTime();
            round.run();
            best = Math.min(best, System.nanoTime() - start);
        }
        System.out.println(label + ": " + best / times);
    }

    public static void main(String[] args) {
        System.loadLibrary("costs");
        int times = Integer.getInteger("times", 200_000);
        measure("empty call, ns", times, () -> { for (int index = 0; index < times; index++) empty(); });
        measure("GetIntField, ns", times, () -> { if (new CallCosts().read(times) != times) throw new AssertionError(); });
    }
}
