import java.io.*;

public class Counted implements Serializable {
  static class Optional extends Counted {}

  static class Other extends Counted {}

  /** Is run with Optional missing. */
  static Object choose(boolean first) {
    Object chosen = first ? new Optional() : new Other();
    return chosen;
  }

  static int odd(int number) {
    return number % 2 == 0 ? 0 : 1;
  }

  public static void main(String[] args) throws Exception {
    Runnable work = () -> {
      for (int at = 0; at < 50_000; at++) odd(at);
    };
    Thread thread = new Thread(work);
    thread.start();
    work.run();
    thread.join();
    System.out.println(choose(false).getClass() + " " + new Throwable().getStackTrace()[0]);
    System.out.println(ObjectStreamClass.lookup(Counted.class).getSerialVersionUID());
    System.out.write(Counted.class.getResourceAsStream("/stored.txt").readAllBytes());
    System.out.flush();
  }
}
