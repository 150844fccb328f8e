// options: -Xmx48m
import java.io.*;
import java.lang.invoke.*;
import java.lang.management.ManagementFactory;
import java.lang.ref.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.function.*;

/** A class lives exactly as long as something can use it, and what takes its place is not mistaken for it. */
public class Unloading {
    public interface Marker { default int mark() { return 7; } }

    public static class Plugin implements Marker, Function<Object, Object> {
        static final byte[] BALLAST = new byte[200_000];
        static int calls;

        public Object apply(Object request) {
            calls++;
            if (request instanceof Marker marker) return marker.mark() + calls;
            if (request.equals("fail")) return new IllegalStateException();
            Supplier<String> lambda = () -> "a literal of the plugin " + calls;
            return request.equals("lambda") ? lambda : lambda.get();
        }

        public static int await(CountDownLatch started, CountDownLatch latch) throws Exception {
            started.countDown();
            latch.await();
            return ++calls;
        }
    }

    public static class Small implements IntSupplier {
        static final int[] DATA = new int[1000];
        public int getAsInt() { return ++DATA[0]; }
    }

    static final Map<String, byte[]> FILES = new HashMap<>();

    static byte[] fileOf(String name) {
        return FILES.computeIfAbsent(name, key -> {
            try (InputStream in = Unloading.class.getResourceAsStream(key + ".class")) {
                return in.readAllBytes();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }

    static class Loader extends ClassLoader {
        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (!name.equals("Unloading$Plugin") && !name.equals("Unloading$Marker")) return super.loadClass(name, resolve);
            Class<?> known = findLoadedClass(name);
            return known != null ? known : defineClass(name, fileOf(name), 0, fileOf(name).length);
        }
    }

    static Class<?> plugin() throws Exception {
        return new Loader().loadClass("Unloading$Plugin");
    }

    @SuppressWarnings("unchecked")
    static Function<Object, Object> instanceOf(Class<?> plugin) throws Exception {
        return (Function<Object, Object>) plugin.getConstructor().newInstance();
    }

    static Class<?> hidden(MethodHandles.Lookup.ClassOption... options) throws Exception {
        return MethodHandles.lookup().defineHiddenClass(fileOf("Unloading$Small"), true, options).lookupClass();
    }

    static boolean isFreed(Reference<?> reference) {
        System.gc();
        return reference.get() == null;
    }

    interface Hold { Object on(Class<?> type) throws Throwable; }

    static Object held;

    static Reference<Object> hold(Callable<Class<?>> define, Hold hold) throws Throwable {
        Class<?> type = define.call();
        held = hold.on(type);
        return new WeakReference<>(type);
    }

    static void check(String holder, Callable<Class<?>> define, Hold hold, Function<Object, Object> use) throws Throwable {
        Reference<Object> type = hold(define, hold);
        boolean isFreedEarly = isFreed(type);
        Object used = use.apply(held);
        held = null;
        System.out.println(holder + ": freed while held " + isFreedEarly + ", gives " + used + ", freed after " + isFreed(type));
    }

    @SuppressWarnings("unchecked")
    public static void main(String[] args) throws Throwable {
        check("an instance", Unloading::plugin, Unloading::instanceOf, it -> ((Function<Object, Object>) it).apply("text"));
        check("its loader", Unloading::plugin, Class::getClassLoader, it -> it.getClass().getName());
        check("its module", Unloading::plugin, Class::getModule, it -> ((Module) it).isNamed());
        check("an empty array", Unloading::plugin, type -> java.lang.reflect.Array.newInstance(type, 0, 0), it -> it.getClass().getName());
        check("a lambda", Unloading::plugin, type -> instanceOf(type).apply("lambda"), it -> ((Supplier<?>) it).get());
        check("a stack trace", Unloading::plugin, type -> instanceOf(type).apply("fail"),
            it -> ((Throwable) it).getStackTrace()[0].getMethodName());
        check("a loader that found it", Unloading::plugin, type -> {
            ClassLoader[] delegate = { type.getClassLoader() };
            ClassLoader child = new ClassLoader() {
                @Override
                public Class<?> loadClass(String name) throws ClassNotFoundException { return delegate[0].loadClass(name); }
            };
            Class.forName(type.getName(), false, child);
            delegate[0] = null;
            return child;
        }, it -> "a loader");
        check("an instance of a hidden class", Unloading::hidden, type -> type.getConstructor().newInstance(), it -> ((IntSupplier) it).getAsInt());
        System.out.println("a strong hidden class is freed: " + isFreed(hold(() -> hidden(MethodHandles.Lookup.ClassOption.STRONG), type -> null)));

        CountDownLatch started = new CountDownLatch(1), latch = new CountDownLatch(1);
        FutureTask<?>[] task = new FutureTask<?>[1];
        Reference<Object> running = hold(Unloading::plugin, type -> {
            var methods = new ArrayDeque<>(List.of(type.getMethod("await", CountDownLatch.class, CountDownLatch.class)));
            task[0] = new FutureTask<>(() -> methods.pop().invoke(null, started, latch));
            new Thread(task[0]).start();
            return null;
        });
        started.await();
        System.out.println("a running method: freed " + isFreed(running));
        latch.countDown();
        System.out.println("it gives " + task[0].get());

        ClassLoader delegating = new ClassLoader() { };
        Class.forName("java.util.BitSet", false, delegating);
        Reference<Object> loader = new WeakReference<>(delegating);
        delegating = null;
        System.out.println("a loader with no class of its own is freed: " + isFreed(loader));

        // These need more than the heap, and each takes the addresses of earlier ones.
        long sum = 0;
        for (int round = 0; round < 300; round++) {
            Function<Object, Object> plugin = instanceOf(plugin());
            sum += (Integer) plugin.apply(plugin) + (plugin.apply("fail") instanceof Throwable ? 1 : 0);
            IntSupplier small = (IntSupplier) hidden().getConstructor().newInstance();
            sum += small.getAsInt() + (plugin.getClass().getInterfaces()[0].isInstance(small) ? 1000 : 0);
        }
        System.out.println(sum + ", and unloaded: " + (ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount() > 200));
    }
}
