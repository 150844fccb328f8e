// The natives of Object, Class, System, Thread and StrictMath, at their edges.
import java.lang.reflect.Modifier;
import java.nio.*;
import java.util.*;
import java.util.concurrent.Callable;
import java.util.concurrent.locks.LockSupport;

public class CoreNatives {
  private static final class Hidden {}

  protected interface Shape {}

  static void show(String what, Callable<Object> action) {
    try {
      System.out.println(what + ": " + action.call());
    } catch (Throwable e) {
      System.out.println(what + ": " + e);
    }
  }

  static void copy(Object from, int at, Object to, int into, int count) {
    show("arraycopy", () -> {
      System.arraycopy(from, at, to, into, count);
      return Arrays.deepToString(new Object[] {to});
    });
  }

  public static void main(String[] args) throws Exception {
    copy("text", 0, new int[1], 0, 0);
    copy(new int[1], 0, "text", 0, 0);
    copy(new int[1], 0, new long[1], 0, 0);
    copy(new int[1], 0, new Object[1], 0, 0);
    copy(new int[1][1], 0, new int[1], 0, 0);
    copy(new byte[2], -1, new byte[3], 0, 1);
    copy(new String[2], 0, new String[3], -1, 1);
    copy(new char[2], 0, new char[3], 0, -1);
    copy(new long[2], 1, new long[3], 0, Integer.MAX_VALUE);
    copy(new Object[4], 0, new Object[3], 2, 2);
    copy(new Object[] {"a", 1}, 0, new String[2], 0, 2);
    copy(new Integer[] {null, 1}, 0, new String[2], 0, 2);
    copy(new Comparable<?>[] {"a", "b"}, 0, new CharSequence[3], 1, 2);

    for (String name : List.of("", "int", "[I", "[V", "[[Ljava.lang.String;", "[Lno.Such;", "java/lang/String",
        "java.lang.String;", "Ljava.lang.String;", "a..b", ".a", "[", "[Ljava.lang.String", "no.Such")) {
      show("forName " + name, () -> Class.forName(name));
      show("boot forName " + name, () -> Class.forName(name, false, null));
    }
    for (Class<?> type : List.of(Hidden.class, Hidden[][].class, Shape.class, Shape[].class, void.class,
        int[].class, Object.class, Thread.State.class)) {
      System.out.println(type.getName() + " " + Modifier.toString(type.getModifiers()) + " "
          + type.getSuperclass() + " " + List.of(type.getInterfaces()));
    }

    double[] values = {0, -0.0, 1, -1.5, 2.5, 3, 7, 0.1, Double.MIN_VALUE, 3 * Double.MIN_VALUE,
      Double.MIN_NORMAL, 1e300, Double.MAX_VALUE, Double.POSITIVE_INFINITY, Double.NaN};
    for (double x : values) {
      StringBuilder line = new StringBuilder("IEEEremainder");
      for (double y : values) line.append(' ').append(StrictMath.IEEEremainder(x, y));
      System.out.println(line);
    }
    Random random = new Random(1);
    long bits = 0;
    for (int i = 0; i < 2000; i++) {
      double x = random.nextGaussian() * (i % 3 == 0 ? 100 : 0.5), y = random.nextGaussian();
      for (double result : new double[] {StrictMath.sin(x), StrictMath.cos(x), StrictMath.tan(x),
          StrictMath.asin(x), StrictMath.acos(x), StrictMath.atan(x), StrictMath.atan2(x, y), StrictMath.log(x),
          StrictMath.log10(x), StrictMath.log1p(x), StrictMath.expm1(x), StrictMath.sinh(x), StrictMath.cosh(x),
          StrictMath.tanh(x), StrictMath.IEEEremainder(x, y)}) {
        bits = bits * 31 + Double.doubleToLongBits(result);
      }
    }
    System.out.println("StrictMath " + bits);

    Object lock = new Object();
    show("wait unowned", () -> { lock.wait(1); return "returned"; });
    show("wait negative", () -> { synchronized (lock) { lock.wait(-1); } return "returned"; });
    show("sleep negative", () -> { Thread.sleep(-1); return "returned"; });
    show("sleep interrupted", () -> { Thread.currentThread().interrupt(); Thread.sleep(0); return "returned"; });
    show("holdsLock", () -> { synchronized (lock) { return Thread.holdsLock(lock) + " " + Thread.holdsLock(args); } });
    LockSupport.unpark(Thread.currentThread());
    LockSupport.park();
    LockSupport.parkUntil(1);
    Thread sleeper = new Thread(LockSupport::park);
    sleeper.start();
    while (sleeper.getState() != Thread.State.WAITING) Thread.yield();
    for (StackTraceElement each : sleeper.getStackTrace()) System.out.println(each.getMethodName());
    sleeper.interrupt();
    sleeper.join();
    System.out.println(sleeper.getState() + " " + sleeper.getStackTrace().length);

    ByteBuffer direct = ByteBuffer.allocateDirect(64).order(ByteOrder.BIG_ENDIAN);
    direct.asIntBuffer().put(new int[] {1, 2, 3, 0x01020304, 5, 6, 7, 8});
    long[] longs = new long[4];
    direct.asLongBuffer().get(longs);
    System.out.println(Arrays.toString(longs));
  }
}
