public class Caching {
    static int around(int width, int height) {
        return (width + height) * 2;
    }

    public static void main(String[] args) {
        System.out.println(around(16, 9));
    }
}
