/** Has every kind of frame and word within its first few bytecodes. */
public class Lecture {
    static final String MARKUP = "</script><img src=x>";
    long balance;

    synchronized long deposit(long amount, String note) {
        return balance += amount;
    }

    static int sum(int n) {
        int sum = 0;
        for (int i = 0; i < n; i++) sum += i;
        return sum;
    }

    public static void main(String[] args) {
        new Lecture().deposit(250, MARKUP);
        System.out.println(sum(args.length > 0 ? Integer.parseInt(args[0]) : 3));
    }
}
