/** Runs each bytecode in which a test plants a fault, and sees a wrong store only after a collection. */
public class Faults {
    long total;
    long last;

    static int subtract(int a, int b) {
        return a - b;
    }

    void store(long value) {
        last = value;
    }

    long add(long value) {
        return total += value;
    }

    public static void main(String[] args) {
        int sum = 0;
        for (int i = 0; i < 30_000; i++) sum += i;
        Faults faults = new Faults();
        faults.store(40);
        System.gc();
        faults.add(2);
        System.out.println(subtract(sum, 7) + " " + faults.last + " " + faults.total);
    }
}
