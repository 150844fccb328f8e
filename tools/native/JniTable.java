// native: table.c
// options: -Xmx64m
// Calls every function of JNI's table, in each of its forms and for each type.
import java.io.*;
import java.lang.ref.WeakReference;
import java.lang.reflect.*;
import java.nio.*;
import java.util.*;

public class JniTable {
    interface Named { default String name() { return "default"; } int CONSTANT = 77; }
    static class Base implements Named { String who() { return "base"; } }
    static class Derived extends Base { String who() { return "derived"; } }
    static class Failing { static { if (true) throw new IllegalStateException("in the initialiser"); } }
    static class Defined { public String toString() { return "defined by C"; } }
    abstract static class Abstract {}
    static class Inner$_\u00e9 { static native String mangled_\u00e9(int[] array, String text); static native String mangled_\u00e9(); }

    boolean z; byte b; char c; short s; int i; long j; float f; double d; Object l;
    static boolean sz; static byte sb; static char sc; static short ss; static int si; static long sj;
    static float sf; static double sd; static Object sl;

    JniTable() {}
    JniTable(float f, Object l) { this.f = f; this.l = l; }
    public String toString() { return List.of(z, b, (int) c, s, i, j, f, d) + " " + l; }

    boolean z(boolean x) { return !x; }      static boolean sz(boolean x) { return x; }
    byte b(byte x) { return (byte) -x; }     static byte sb(byte x) { return x; }
    char c(char x) { return ++x; }           static char sc(char x) { return x; }
    short s(short x) { return (short) -x; }  static short ss(short x) { return x; }
    int i(int x) { return -x; }              static int si(int x) { return x; }
    long j(long x) { return -x; }            static long sj(long x) { return x; }
    float f(float x) { return -x; }          static float sf(float x) { return x; }
    double d(double x) { return -x; }        static double sd(double x) { return x; }
    Object l(Object x) { return x + "!"; }   static Object sl(Object x) { return x; }
    void v(int x) { i += x; }                static void sv(int x) { si += x; }

    static void many(boolean z, byte b, char c, short s, int i, long j, float f, double d, Object l,
            double d1, double d2, double d3, double d4, double d5, double d6, float f7, long j8, Object l9) {
        say("many " + Arrays.asList(z, b, (int) c, s, i, j, f, d, l, d1, d2, d3, d4, d5, d6, f7, j8, l9));
    }
    static void say(String line) { System.out.println(line); }
    static void show(Object value) { say(Arrays.deepToString(new Object[] {value})); }
    static void fail() { throw new IllegalArgumentException("from Java"); }
    static int descend(int depth) { if (depth % 16 == 0) System.gc(); return depth == 0 ? 0 : 1 + ascend("level " + depth, depth - 1); }

    native void calls();
    native void fields();
    static native void classes(Object derived);
    static native void exceptions();
    static native void strings(String text);
    static native void arrays();
    static native void critical(int[] array);
    static native void references();
    static native void keep(Object strong, Object weak);
    static native Object kept(boolean isWeak);
    static native void drop();
    static native void monitors(Object lock);
    static synchronized native boolean holds(Object lock);
    static native ByteBuffer buffers(ByteBuffer direct, ByteBuffer heap);
    static native void pipe(FileDescriptor in, FileDescriptor out);
    static native Class<?> define(ClassLoader loader, byte[] bytes);
    static native int ascend(String label, int depth);
    static native void endless();
    static void again() { endless(); }
    static native int garbage(int rounds);
    static native int registered(int x);
    static native void register(boolean isWanted);
    static native void missing(long x);
    static native void throwing();
    static native boolean two();
    static native byte narrowByte();
    static native char narrowChar();
    static native short narrowShort();

    static void attempt(Runnable action) {
        try { action.run(); } catch (Throwable e) { say(e + " at " + e.getStackTrace()[0].getMethodName()); }
    }

    public static void main(String[] args) throws Exception {
        attempt(() -> missing(1));
        try { System.loadLibrary("no-such"); } catch (UnsatisfiedLinkError e) { say(e.getMessage().split(":")[0]); }
        System.loadLibrary("table");
        attempt(() -> missing(1));
        say(Inner$_\u00e9.mangled_\u00e9() + ", " + Inner$_\u00e9.mangled_\u00e9(null, "long name"));
        say(two() + " " + (two() == true) + " " + narrowByte() + " " + (int) narrowChar() + " " + narrowShort());

        new JniTable().calls();
        JniTable table = new JniTable();
        table.fields();
        say(table + " " + List.of(sz, sb, (int) sc, ss, si, sj, sf, sd, sl));
        classes(new Derived());
        exceptions();
        attempt(JniTable::throwing);
        for (String text : new String[] {"", "plain", "na\u00efve", "a\0\u20ac\ud83d\ude00\ud800"}) strings(text);
        arrays();
        int[] numbers = {1, 2, 3};
        critical(numbers);
        show(numbers);
        references();

        Object weak = new StringBuilder("weak");
        WeakReference<Object> witness = new WeakReference<>(weak);
        keep(new StringBuilder("strong"), weak);
        System.gc();
        say(kept(false) + " " + kept(true) + " " + (kept(true) == weak));
        weak = null;
        System.gc();
        say(kept(false) + " " + kept(true) + " " + witness.get());
        drop();

        monitors(table);
        say(Thread.holdsLock(table) + " " + holds(JniTable.class) + " " + holds(table));

        ByteBuffer direct = ByteBuffer.allocateDirect(8).put(2, (byte) 5);
        ByteBuffer made = buffers(direct.position(2).slice(), ByteBuffer.allocate(1)).order(ByteOrder.nativeOrder());
        made.putInt(4, made.getInt(0) + 1).putShort(9, (short) -2);
        byte[] all = new byte[made.capacity()];
        made.get(all);
        say(direct.get(3) + " " + Arrays.toString(all));

        FileDescriptor[] ends = {new FileDescriptor(), new FileDescriptor()};
        pipe(ends[0], ends[1]);
        try (OutputStream out = new FileOutputStream(ends[1])) { out.write(42); }
        try (InputStream in = new FileInputStream(ends[0])) { say("piped " + in.read() + " " + in.read()); }

        try (InputStream in = JniTable.class.getResourceAsStream("JniTable$Defined.class")) {
            Class<?> defined = define(new ClassLoader(null) {}, in.readAllBytes());
            say(defined.getName() + " " + (defined == Defined.class));
            attempt(() -> define(null, new byte[] {1, 2, 3, 4, 5, 6, 7, 8, 9, 10}));
        }

        say("depth " + descend(60));
        try { endless(); } catch (StackOverflowError e) { say("overflow"); }
        say("garbage " + garbage(3000));
        say("registered " + registered(20));
        register(false);
        attempt(() -> registered(1));
        register(true);
        say("registered " + registered(21));
    }
}
