public class Calls {
    public static void main(String[] args) {
        int side = 12;
        int area = square(side);
        System.out.println(area);
    }

    static int square(int n) {
        return n * n;
    }
}
