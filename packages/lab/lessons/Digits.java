public class Digits {
    static int lastDigit(int number) {
        return number % 10;
    }

    public static void main(String[] args) {
        System.out.println(lastDigit(1234));
        System.out.println(lastDigit(-1234));
    }
}
