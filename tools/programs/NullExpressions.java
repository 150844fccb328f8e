import java.lang.invoke.*;
import java.util.*;
import java.util.function.*;

/** The corners of helpful NullPointerException messages. */
public class NullExpressions {
    interface Body { void run() throws Throwable; }

    NullExpressions next;
    long wide;
    int[] numbers;
    static Object[][][][][][][] cube = new Object[1][1][1][1][1][1][1];
    static int index;

    static void attempt(Body body) {
        try {
            body.run();
            System.out.println("no exception");
        } catch (Throwable thrown) {
            System.out.println(thrown + (thrown.getCause() == null ? "" : " / " + thrown.getCause()));
        }
    }

    static <T> T none() { return null; }
    static int zero() { return 0; }
    static StringBuilder builder(StringBuffer a, Objects[] b, String[][] c, Object d, long e) { return null; }
    static void parameter(long a, String b) { b.length(); }
    void instanceParameter(double a, int b, int[] c) { c[b]++; }
    static void reassigned(String a) { a = none(); a.length(); }
    static void maybeReassigned(String a, boolean b) { if (b) a = none(); a.length(); }
    static void reassignedInElse(String a, boolean b) { if (b) index = 0; else a = none(); a.length(); }
    static void reassignedInLoop(String a) { for (;;) { a.length(); a = null; } }
    static void incremented(Object[] a, int i) { i++; a[i].toString(); }
    static void inHandler(String a) { a = none(); try { throw new Error(); } catch (Error e) { a.length(); } }
    static void either(String a, String b, boolean c) { (c ? a : b).length(); }
    static void eitherOwner(NullExpressions a, NullExpressions b, boolean c) { (c ? a : b).next.wide = 1; }
    static void afterSwitch(String a, int b) { switch (b) { case 1: index = 0; break; case 1000: a = none(); break; default: } a.length(); }
    static void assigned(String a) { String b; (b = a).length(); }
    private void secret() {}
    void own() { next.secret(); }

    public static void main(String[] args) {
        NullExpressions loop = new NullExpressions(), end = new NullExpressions();
        loop.next = loop;
        attempt(() -> parameter(0, null));
        attempt(() -> end.instanceParameter(0, 0, null));
        attempt(() -> reassigned(""));
        attempt(() -> maybeReassigned(null, false));
        attempt(() -> reassignedInElse(null, true));
        attempt(() -> reassignedInLoop(""));
        attempt(() -> incremented(new Object[2], 0));
        attempt(() -> inHandler(null));
        attempt(() -> either(null, null, true));
        attempt(() -> eitherOwner(end, end, true));
        attempt(() -> afterSwitch(null, 1));
        attempt(() -> assigned(null));
        attempt(end::own);
        attempt(() -> loop.next.next.next.next.next.next.numbers[0] = 1);
        attempt(() -> cube[0][0][0][0][0][0][0].hashCode());
        attempt(() -> cube[index][zero()][index + index][(int) end.wide][(new int[1])[0]][0][0].hashCode());
        attempt(() -> { Object[] many = new Object[40000]; many[100].hashCode(); });
        attempt(() -> { Object[] many = new Object[40000]; many[30000].hashCode(); });
        attempt(() -> { Object[] many = new Object[40000]; many[39999].hashCode(); });
        attempt(() -> { Object[] many = new Object[1]; many[(new byte[1])[0]].hashCode(); });
        attempt(() -> builder(null, null, null, null, 0).append(new StringBuffer()));
        attempt(() -> NullExpressions.<String>none().length());
        attempt(() -> NullExpressions.<NullExpressions>none().wide += 2);
        attempt(() -> new NullExpressions().next.wide++);
        attempt(() -> ((int[]) null).clone());
        attempt(() -> ((String[]) null).clone());
        attempt(() -> { int unboxed = NullExpressions.<Integer>none(); });
        attempt(() -> { switch (NullExpressions.<String>none()) { case "a": default: } });
        attempt(() -> { for (Object each : NullExpressions.<List<?>>none()) index++; });
        attempt(() -> { synchronized (end.next) { index++; } });
        attempt(() -> { throw null; });
        attempt(() -> { Function<String, Integer> length = String::length; length.apply(null); });
        attempt(() -> { MethodHandle handle = null; handle.invokeExact(1, "a"); });
        attempt(() -> { VarHandle handle = null; handle.set(end, 2L); });
        attempt(() -> MethodHandles.lookup().findVirtual(String.class, "length", MethodType.methodType(int.class)).invoke(null));
        attempt(() -> { throw NullPointerException.class.getConstructor().newInstance(); });
        attempt(() -> String.class.getMethod("length").invoke(null));
        attempt(() -> System.arraycopy(null, 0, null, 0, 0));
        attempt(() -> { throw new NullPointerException(); });
        attempt(() -> { try { parameter(0, null); } catch (NullPointerException e) { throw e.fillInStackTrace(); } });
    }
}
