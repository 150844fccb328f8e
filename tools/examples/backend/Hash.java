/** Fibonacci hashing: the products overflow an int, which is the point. */
public class Hash {
    static int scramble(int key) {
        return key * 0x9E3779B9;
    }

    public static void main(String[] args) {
        System.out.println(scramble(7));
        System.out.println(scramble(123_456_789));
    }
}
