import java.io.*;
import java.lang.invoke.*;
import java.lang.reflect.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.function.*;

/** Loading and linking with many threads, long chains of classes, and no stack left. */
public class LinkingUnderStress {
    interface Body { Object run() throws Throwable; }

    static void show(String label, Body body) {
        try {
            System.out.println(label + ": " + body.run());
        } catch (Throwable thrown) {
            while (thrown.getCause() != null) thrown = thrown.getCause();
            System.out.println(label + ": " + thrown.getClass().getName());
        }
    }

    /** A public class with no members. */
    static byte[] emptyClass(String name, String superName) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataOutputStream out = new DataOutputStream(bytes)) {
            out.writeLong(0xcafebabe_0000003dL);
            out.writeShort(5);
            int index = 1;
            for (String each : List.of(name, superName)) {
                out.writeByte(1);
                out.writeUTF(each);
                out.writeByte(7);
                out.writeShort(index);
                index += 2;
            }
            for (int item : new int[] {0x21, 2, 4, 0, 0, 0, 0}) out.writeShort(item);
        } catch (IOException thrown) {
            throw new UncheckedIOException(thrown);
        }
        return bytes.toByteArray();
    }

    /** `C7` extends `C6`, and so on. */
    static class Chain extends ClassLoader {
        static { registerAsParallelCapable(); }
        final AtomicInteger defined = new AtomicInteger();

        @Override protected Class<?> findClass(String name) {
            int number = Integer.parseInt(name.substring(1));
            byte[] bytes = emptyClass(name, number == 0 ? "java/lang/Object" : "C" + (number - 1));
            Thread.yield();
            defined.incrementAndGet();
            return defineClass(name, bytes, 0, bytes.length);
        }
    }

    static <T> Set<T> race(Callable<T> task) throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(6);
        try {
            Set<T> results = new HashSet<>();
            for (Future<T> future : pool.invokeAll(Collections.nCopies(6, task))) results.add(future.get());
            return results;
        } finally {
            pool.shutdown();
        }
    }

    static final AtomicInteger initializations = new AtomicInteger();
    static class Slow { static final Object VALUE; static { initializations.incrementAndGet(); for (int i = 0; i < 20; i++) Thread.yield(); VALUE = new Object(); } }
    static class Failing { static int value; static { for (int i = 0; i < 20; i++) Thread.yield(); if (value == 0) throw new IllegalStateException(); } }
    static class Bottomless { static int value = down(); static int down() { return down() + 1; } }

    public static int reflectForever() throws Exception { return (Integer) LinkingUnderStress.class.getMethod("reflectForever").invoke(null); }
    static MethodHandle self;
    static int handleForever(long a, double b) throws Throwable { return (int) self.invoke(a, b) + 1; }

    static Object reflectAtTheBottom(Method method) throws Exception {
        try {
            return reflectAtTheBottom(method);
        } catch (StackOverflowError | InvocationTargetException thrown) {
            return method.invoke("bottom");
        }
    }

    public static void main(String[] args) throws Throwable {
        Chain shared = new Chain();
        show("racing loads", () -> race(() -> Class.forName("C30", true, shared)).size() + " " + shared.defined);
        show("racing initialisers", () -> race(() -> Slow.VALUE).size() + " " + initializations);
        show("racing failures", () -> new TreeSet<>(race(() -> { try { return "" + Failing.value; } catch (LinkageError thrown) { return thrown.getClass().getName(); } })));
        show("racing call sites", () -> race(() -> (Supplier<String>) () -> "one").size());
        show("a long chain", () -> {
            Chain chain = new Chain();
            for (int number = 0; number < 1500; number += 20) chain.loadClass("C" + number);
            Class<?> last = Class.forName("C1499", true, chain), middle = chain.loadClass("C700");
            return middle.isAssignableFrom(last) + " " + last.isAssignableFrom(middle) + " " + middle.arrayType().isInstance(Array.newInstance(last, 0));
        });
        show("a chain that is too long", () -> new Chain().loadClass("C100000"));
        show("many loaders", () -> { int count = 0; for (; count < 5000; count++) new Chain().loadClass("C0"); return count; });
        show("overflow in an initialiser", () -> Bottomless.value);
        show("overflow through reflection", LinkingUnderStress::reflectForever);
        self = MethodHandles.lookup().findStatic(LinkingUnderStress.class, "handleForever", MethodType.methodType(int.class, long.class, double.class));
        show("overflow through a handle", () -> handleForever(1, 2));
        Method length = String.class.getMethod("length");
        for (int warm = 0; warm < 3; warm++) length.invoke("");
        show("reflection with no stack left", () -> reflectAtTheBottom(length));
    }
}
