// A hot loop, a method that is inlined in it, and one that uses an operation of its own.
public class Sums {
    static int square(int value) {
        return value * value;
    }

    static int mix(int value) {
        return value >>> 3;
    }

    public static long sum(int count) {
        long sum = 0;
        for (int i = 0; i < count; i++) sum += square(i) + mix(-i);
        return sum;
    }

    public static void main(String[] args) {
        System.out.println(sum(Integer.parseInt(args[0])) + " " + System.getProperty("java.vm.info"));
    }
}
