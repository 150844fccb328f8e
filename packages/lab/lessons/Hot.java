public class Hot {
    static int sold;
    static int price() {
        if (++sold == 900_000) return discount();
        return sold % 7;
    }
    static int discount() {
        return -5;
    }
    public static void main(String[] args) {
        int total = 0;
        for (int i = 0; i < 1_000_000; i++) {
            total += price();
        }
        System.out.println(total);
    }
}
