// options on 21: -Djava.security.manager=allow
import java.io.*;
import java.lang.invoke.*;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.module.*;
import java.lang.reflect.*;
import java.net.URI;
import java.security.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.function.*;
import java.util.stream.*;

/** User loaders, hidden classes, module layers and the security manager. */
@SuppressWarnings("removal")
public class LoadersAndLayers {
    static final int RELEASE = Runtime.version().feature();

    interface Body { Object run() throws Throwable; }

    static void show(String label, Body body) {
        String text;
        try {
            text = Arrays.deepToString(new Object[] {body.run()});
        } catch (Throwable thrown) {
            text = thrown + (thrown.getCause() == null ? "" : " / " + thrown.getCause());
        }
        System.out.println(label + ": " + text.replaceAll("(@|0x)+\\p{XDigit}+", "#"));
    }

    static byte[] bytesOf(String name) {
        try (InputStream in = ClassLoader.getSystemResourceAsStream(name.replace('.', '/') + ".class")) {
            return in.readAllBytes();
        } catch (IOException thrown) {
            throw new UncheckedIOException(thrown);
        }
    }

    /** Swaps a name in a class file for another of the same length. */
    static byte[] renamed(byte[] bytes, String from, String to) {
        var latin = java.nio.charset.StandardCharsets.ISO_8859_1;
        return new String(bytes, latin).replace(from, to).getBytes(latin);
    }

    static class Loader extends ClassLoader {
        final List<String> asked = new ArrayList<>();
        Loader() { super("mine", ClassLoader.getSystemClassLoader()); }
        Class<?> define(String name, byte[] bytes) { return defineClass(name, bytes, 0, bytes.length); }
        Class<?> define(byte[] bytes, ProtectionDomain domain) { return defineClass(null, bytes, 0, bytes.length, domain); }
        Class<?> define(byte[] bytes, int offset, int length) { return defineClass(null, bytes, offset, length); }
        Class<?> loaded(String name) { return findLoadedClass(name); }
        @Override public Class<?> loadClass(String name) throws ClassNotFoundException {
            asked.add(name + (Thread.holdsLock(this) ? " locked" : ""));
            return name.equals("Liar") ? String.class : name.equals("Nothing") ? null : super.loadClass(name);
        }
    }

    public static class Plugin implements Supplier<Object> {
        static int made;
        public Plugin() { made++; }
        public Object get() { return new StringBuilder().append(made).append(' ').append(new Throwable().getStackTrace()[0]).toString(); }
    }

    private static String secret = "secret";

    public static class Hidden implements Supplier<Object> {
        final int fixed = Integer.valueOf(1);
        public Object get() {
            try {
                Object data = MethodHandles.classData(MethodHandles.lookup(), "_", Object.class);
                return Arrays.asList(secret, data, Hidden.class == getClass(), new Throwable().getStackTrace()[0].getMethodName());
            } catch (IllegalAccessException thrown) {
                return thrown;
            }
        }
    }

    public static class Untrusted implements Supplier<Object> {
        public Object get() { return System.getProperty("user.home") != null; }
    }

    public static class Asking implements Supplier<Object> {
        public Object get() { return privileged(); }
    }

    public static class PryingEarly implements Supplier<Object> {
        public Object get() { return sun.misc.Signal.class; }
    }

    public static class PryingAgain implements Supplier<Object> {
        public Object get() { return sun.misc.Signal.class; }
    }

    public static class Prying implements Supplier<Object> {
        public Object get() { return sun.misc.Signal.class; }
    }

    public static class PryingByName implements Supplier<Object> {
        public Object get() {
            try { return Class.forName("sun.misc.Unsafe"); } catch (ClassNotFoundException thrown) { return thrown; }
        }
    }

    public static Object privileged() {
        return AccessController.doPrivileged((PrivilegedAction<Object>) () -> System.getProperty("user.home") != null);
    }

    static Object get(Class<?> type) throws Exception { return ((Supplier<?>) type.getConstructor().newInstance()).get(); }

    static void loaders() {
        String name = Plugin.class.getName();
        byte[] bytes = bytesOf(name);
        Loader loader = new Loader();
        Class<?> plugin = loader.define(name, bytes);
        show("separate statics", () -> new Object[] {get(plugin), get(plugin), get(Plugin.class), plugin == Plugin.class});
        show("asked", () -> loader.asked.stream().sorted().toList());
        show("initiated", () -> new Object[] {loader.loaded("java.lang.StringBuilder"), loader.loaded("java.util.BitSet"), loader.loaded("[I")});
        show("again", () -> loader.define(name, bytes));
        show("wrong name", () -> loader.define("Other", bytes));
        show("unnamed, of java", () -> loader.define(null, renamed(bytes, "LoadersAndLayers$Plugin", "java/mine/AnotherPlugin")));
        show("past the array", () -> loader.define(new byte[8], 4, 5));
        show("slashes", () -> loader.define("a/B", bytes));
        show("cast", () -> (Plugin) plugin.getConstructor().newInstance());
        show("array", () -> Class.forName("[[L" + name + ";", false, loader).getClassLoader() == loader);
        show("declaring class", plugin::getDeclaringClass);
        show("nest", plugin::getNestHost);
        for (String each : List.of("Liar", "Nothing", "", "[", "[V", "[Lint;", "int", "java/lang/String", "Ljava.lang.String;", "[Ljava.lang.String", "[LMissing;", "Trailing.", "two..dots")) {
            show("forName " + each, () -> Class.forName(each, false, loader));
        }
        show("boot", () -> Class.forName("java.sql.Date", false, null));
    }

    /** Waits on itself in its first load, as old loaders did to avoid deadlocks. */
    static class Waiter extends ClassLoader {
        final CountDownLatch entered = new CountDownLatch(1);
        int calls;
        @Override protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (++calls == 1) {
                entered.countDown();
                try { wait(); } catch (InterruptedException thrown) { throw new IllegalStateException(thrown); }
            }
            return super.loadClass(name, resolve);
        }
    }

    static void loaderLocks() {
        show("a loader that waits", () -> {
            Waiter loader = new Waiter();
            FutureTask<Object> first = new FutureTask<>(() -> Class.forName("java.util.BitSet", false, loader));
            new Thread(first).start();
            loader.entered.await();
            synchronized (loader) {
                Thread.currentThread().interrupt();
                Object[] seen = {Class.forName("java.util.BitSet", false, loader), Thread.interrupted(), Thread.holdsLock(loader), loader.calls, null};
                // A later HotSpot asks the loader again, and does not wake it.
                while (RELEASE >= 21 && !first.isDone()) {
                    loader.notifyAll();
                    loader.wait(5);
                }
                seen[4] = first.get();
                return seen;
            }
        });
        show("a loader that asks itself", () -> Class.forName("Again", false, new ClassLoader() {
            @Override public Class<?> loadClass(String name) throws ClassNotFoundException { return Class.forName(name, false, this); }
        }));
        show("a definition holds the lock", () -> {
            Loader loader = new Loader();
            Thread definer = new Thread(() -> loader.define(Giver.class.getName(), bytesOf(Giver.class.getName())));
            loader.define(Taker.class.getName(), bytesOf(Taker.class.getName()));
            synchronized (loader) {
                definer.start();
                while (definer.isAlive() && definer.getState() != Thread.State.BLOCKED) Thread.yield();
                return loader.loaded(Giver.class.getName());
            }
        });
        show("an interface twice", () -> {
            Loader loader = new Loader();
            loader.define(Body.class.getName(), bytesOf(Body.class.getName()));
            return loader.define(Body.class.getName(), bytesOf(Body.class.getName()));
        });
    }

    public interface Left { default String side() { return "left"; } }
    public interface Right { default String sido() { return "right"; } }
    public static class Both implements Left, Right {}
    public static class Parent implements Left { public String side() { return "override"; } }
    public static class Child extends Parent { static final Lookup LOOKUP = MethodHandles.lookup(); }
    record Box<V>(V content) {}

    static void selection() throws Exception {
        MethodType text = MethodType.methodType(String.class);
        show("special past an override", () -> Child.LOOKUP.findSpecial(Left.class, "side", text, Child.class).invoke(new Child()));
        Loader loader = new Loader();
        Class<?> left = loader.define(null, bytesOf(Left.class.getName()));
        loader.define(null, renamed(bytesOf(Right.class.getName()), "sido", "side"));
        Object both = loader.define(null, bytesOf(Both.class.getName())).getConstructor().newInstance();
        // HotSpot 21 gives this error no message.
        if (RELEASE != 21) show("a conflict by reflection", () -> left.getMethod("side").invoke(both));
        show("a conflict by a handle", () -> MethodHandles.publicLookup().findVirtual(both.getClass(), "side", text).invoke(both));
        show("an interned signature", () -> Box.class.getRecordComponents()[0].getGenericSignature() == "TV;");
    }

    static void hiddenClasses() throws Exception {
        Lookup lookup = MethodHandles.lookup();
        byte[] bytes = bytesOf(Hidden.class.getName());
        Class<?> mate = lookup.defineHiddenClassWithClassData(bytes, "data", true, Lookup.ClassOption.NESTMATE).lookupClass();
        Class<?> stranger = lookup.defineHiddenClass(bytes, false).lookupClass();
        show("nestmate", () -> get(mate));
        show("stranger", () -> get(stranger));
        show("names", () -> new Object[] {mate.getName(), mate.descriptorString(), mate.arrayType().getName(), mate.arrayType().isHidden(), mate.getCanonicalName()});
        show("nests", () -> new Object[] {mate.getNestHost(), stranger.getNestMembers(), mate.isNestmateOf(Plugin.class)});
        show("by name", () -> Class.forName(mate.getName()));
        show("final field", () -> { Field field = mate.getDeclaredField("fixed"); field.setAccessible(true); field.set(mate.getConstructor().newInstance(), 2); return 0; });
        show("handle", () -> lookup.findConstructor(mate, MethodType.methodType(void.class)).invoke().getClass() == mate);
        show("inflation", () -> { for (int i = 0; i < 20; i++) get(mate); return "done"; });
        show("defined", () -> get(lookup.defineClass(renamed(bytesOf(Plugin.class.getName()), "$Plugin", "$Plugon"))));
        show("defined twice", () -> lookup.defineClass(bytesOf(Plugin.class.getName())));
    }

    /** A module whose one class is a copy of `source`. The class that it uses is moved to the package `provider`. */
    static ModuleReference module(ModuleDescriptor descriptor, Class<?> source) {
        byte[] bytes = renamed(renamed(bytesOf(source.getName()), "LoadersAndLayers$Giver", "provider/GiverOfAValue"), "LoadersAndLayers$Taker", "consumer/TakerOfAValue");
        return new ModuleReference(descriptor, null) {
            public ModuleReader open() {
                return new ModuleReader() {
                    public Optional<URI> find(String name) { return Optional.empty(); }
                    public Optional<InputStream> open(String name) { return Optional.of(new ByteArrayInputStream(bytes)); }
                    public Stream<String> list() { return Stream.empty(); }
                    public void close() {}
                };
            }
        };
    }

    public static class Giver { public static Object give() { return new Throwable().getStackTrace()[0]; } }
    public static class Taker implements Supplier<Object> { public Object get() { return Giver.give(); } }

    static Object layer(boolean reads, boolean exports, BiConsumer<ModuleLayer.Controller, Module[]> adjust) throws Exception {
        ModuleDescriptor.Builder provider = ModuleDescriptor.newModule("giver").version("1.2").packages(Set.of("provider"));
        ModuleDescriptor.Builder consumer = ModuleDescriptor.newModule("taker").exports("consumer");
        if (exports) provider.exports("provider");
        if (reads) consumer.requires("giver");
        Map<String, ModuleReference> modules = Map.of("giver", module(provider.build(), Giver.class), "taker", module(consumer.build(), Taker.class));
        ModuleFinder finder = new ModuleFinder() {
            public Optional<ModuleReference> find(String name) { return Optional.ofNullable(modules.get(name)); }
            public Set<ModuleReference> findAll() { return Set.copyOf(modules.values()); }
        };
        Configuration configuration = ModuleLayer.boot().configuration().resolve(finder, ModuleFinder.of(), modules.keySet());
        ModuleLayer.Controller controller = ModuleLayer.defineModulesWithOneLoader(configuration, List.of(ModuleLayer.boot()), null);
        Module[] both = Stream.of("giver", "taker").map(name -> controller.layer().findModule(name).get()).toArray(Module[]::new);
        adjust.accept(controller, both);
        return get(Class.forName(both[1], "consumer.TakerOfAValue"));
    }

    static void layers() {
        show("readable and exported", () -> layer(true, true, (controller, both) -> {}));
        show("not read", () -> layer(false, true, (controller, both) -> {}));
        show("not exported", () -> layer(true, false, (controller, both) -> {}));
        show("added later", () -> layer(false, false, (controller, both) -> controller.addReads(both[1], both[0]).addExports(both[0], "provider", both[1])));
        show("opened later", () -> layer(true, false, (controller, both) -> controller.addOpens(both[0], "provider", both[1])));
    }

    static Object defineModule(ClassLoader loader, String name, String... packages) {
        ModuleReference only = module(ModuleDescriptor.newModule(name).packages(Set.of(packages)).build(), Giver.class);
        ModuleFinder finder = new ModuleFinder() {
            public Optional<ModuleReference> find(String wanted) { return Optional.of(only).filter(each -> wanted.equals(name)); }
            public Set<ModuleReference> findAll() { return Set.of(only); }
        };
        return ModuleLayer.boot().defineModules(ModuleLayer.boot().configuration().resolve(finder, ModuleFinder.of(), Set.of(name)), each -> loader);
    }

    static void moduleDefinitions() {
        Loader loader = new Loader();
        loader.define(null, renamed(bytesOf(Giver.class.getName()), "LoadersAndLayers$Giver", "provider/GiverOfAValue"));
        show("a module", () -> defineModule(loader, "first", "one.two"));
        show("its name again", () -> defineModule(loader, "first", "three"));
        show("its package again", () -> defineModule(loader, "second", "one.two"));
        show("an empty module", () -> defineModule(loader, "empty"));
        show("the empty module again", () -> defineModule(loader, "empty"));
        show("a package that has classes", () -> defineModule(loader, "second", "provider"));
        show("a package of java", () -> defineModule(loader, "second", "java.mine"));
        show("the package java", () -> defineModule(loader, "second", "java"));
        show("after the refusals", () -> defineModule(loader, "second", "three", "javax.mine"));
        show("a module of the application loader", () -> defineModule(ClassLoader.getSystemClassLoader(), "jdk.compiler", "four"));
    }

    static void security() {
        ProtectionDomain nothing = new ProtectionDomain(null, new Permissions());
        Loader loader = new Loader();
        Class<?> untrusted = loader.define(bytesOf(Untrusted.class.getName()), nothing);
        Class<?> asking = loader.define(bytesOf(Asking.class.getName()), nothing);
        // Unlike the application loader, it asks the security manager nothing.
        var internals = Map.of("sun.misc.Signal", sun.misc.Signal.class, "sun.misc.Unsafe", sun.misc.Unsafe.class);
        Loader lax = new Loader() {
            @Override public Class<?> loadClass(String name) throws ClassNotFoundException { return name.startsWith("sun.") ? internals.get(name) : super.loadClass(name); }
        };
        Class<?> prying = lax.define(bytesOf(Prying.class.getName()), nothing);
        Class<?> pryingByName = lax.define(bytesOf(PryingByName.class.getName()), nothing);
        ProtectionDomain early = new ProtectionDomain(null, new Permissions());
        Class<?> again = lax.define(bytesOf(PryingAgain.class.getName()), early);
        Class<?> before = lax.define(bytesOf(PryingEarly.class.getName()), early);
        show("a restricted package before there is a manager", () -> get(before));
        AccessControlContext restricted = new AccessControlContext(new ProtectionDomain[] {nothing});
        Policy.setPolicy(new Policy() { @Override public boolean implies(ProtectionDomain domain, Permission permission) { return true; } });
        System.setSecurityManager(new SecurityManager());
        show("trusted", () -> get(Untrusted.class));
        show("untrusted", () -> get(untrusted));
        show("through privileged code", () -> get(asking));
        show("in a context", () -> AccessController.doPrivileged((PrivilegedAction<Object>) new Untrusted()::get, restricted));
        show("inherited by a thread", () -> {
            FutureTask<Object> task = new FutureTask<>(new Untrusted()::get);
            AccessController.doPrivileged((PrivilegedAction<Thread>) () -> new Thread(task), restricted).start();
            return task.get();
        });
        show("limited", () -> AccessController.doPrivileged((PrivilegedAction<Object>) () ->
            AccessController.doPrivileged((PrivilegedAction<Object>) new Untrusted()::get, null, new PropertyPermission("user.name", "read")), restricted));
        show("domain", () -> untrusted.getProtectionDomain() == nothing);
        show("an array's domain", () -> untrusted.arrayType().getProtectionDomain() == Object.class.getProtectionDomain());
        show("a restricted package", () -> get(prying));
        show("a restricted package that its domain has had", () -> get(again));
        show("a restricted package by name", () -> get(pryingByName));
        show("a restricted package with permission", () -> get(Prying.class));
    }

    public static void main(String[] args) throws Exception {
        loaders();
        loaderLocks();
        selection();
        hiddenClasses();
        layers();
        moduleDefinitions();
        if (RELEASE < 24) security();
    }
}
