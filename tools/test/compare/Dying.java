/** Goes deeper than a report's window reaches, uses two overloads, and dies of an exception. */
public class Dying {
    static int work(int n) {
        return n == 0 ? bottom(1071) : work(n - 1);
    }

    static int work(long n) {
        return n == 0 ? 0 : work(n - 1);
    }

    static int bottom(int start) {
        int sum = start;
        for (int i = 0; i < 20_000; i++) sum += i; // </script><img src=x>
        return sum;
    }

    public static void main(String[] args) {
        work(12_000);
        work(12_000L);
        throw new IllegalStateException("<b>no more</b>");
    }
}
