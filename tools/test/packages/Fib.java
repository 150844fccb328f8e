public class Fib {
  public static int fib(int n) {
    return n < 2 ? n : fib(n - 1) + fib(n - 2);
  }
}
