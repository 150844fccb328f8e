public class Fusing {
    int step = 5;

    int climb() {
        int height = 0;
        for (int i = 0; i < 3; i++) {
            height = step + height;
        }
        return height;
    }

    public static void main(String[] args) {
        Fusing stairs = new Fusing();
        System.out.println(stairs.climb());
    }
}
