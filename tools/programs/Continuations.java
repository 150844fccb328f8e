// release: 21
// options: --add-exports=java.base/jdk.internal.vm=ALL-UNNAMED
// The JDK's own Continuation, as libraries of generators use it: nested, moved between threads, pinned and walked.
import java.lang.invoke.*;
import java.util.*;

public class Continuations {
    static final String PACKAGE = "jdk.internal.vm.";

    /** Calls a public member of that package, which javac would not let this file name. */
    static Object call(String className, String name, Object... arguments) {
        try {
            Class<?> holder = Class.forName(PACKAGE + className);
            MethodHandles.Lookup lookup = MethodHandles.lookup();
            if (name.equals("new")) return lookup.unreflectConstructor(holder.getConstructors()[0]).invokeWithArguments(arguments);
            for (var method : holder.getMethods()) {
                if (!method.getName().equals(name)) continue;
                MethodHandle handle = lookup.unreflect(method);
                if (handle.type().parameterCount() == arguments.length) return handle.invokeWithArguments(arguments);
            }
            throw new NoSuchMethodError(name);
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable e) {
            throw new AssertionError(e);
        }
    }

    static final Object OUTER = call("ContinuationScope", "new", "outer"), INNER = call("ContinuationScope", "new", "inner");

    static Object continuation(Object scope, Runnable body) { return call("Continuation", "new", scope, body); }

    static void run(Object continuation) { call("Continuation", "run", continuation); }

    static void leave(Object scope) { call("Continuation", "yield", scope); }

    static void print(String label, Object value) { System.out.println(label + ": " + value); }

    static void attempt(String label, Runnable action) {
        try { action.run(); } catch (RuntimeException e) { print(label, e.getClass().getSimpleName() + " " + e.getMessage()); }
    }

    static List<String> names(StackTraceElement[] trace) {
        return Arrays.stream(trace).filter(frame -> !frame.getClassName().startsWith("java.")).map(StackTraceElement::getMethodName).toList();
    }

    static void nested() throws InterruptedException {
        Object outer = continuation(OUTER, () -> {
            String kept = "kept " + System.getProperty("none", "across");
            Object inner = continuation(INNER, () -> {
                print("trace", names(new Throwable().getStackTrace()));
                leave(INNER);
                leave(OUTER);
                print("moved to", Thread.currentThread().getName());
                throw new IllegalArgumentException("from within");
            });
            run(inner);
            attempt(kept, () -> run(inner));
            attempt("ended", () -> run(inner));
        });
        run(outer);
        System.gc();
        print("suspended", names((StackTraceElement[]) call("Continuation", "getStackTrace", outer)));
        Thread other = new Thread(() -> run(outer), "another");
        other.start();
        other.join();
        print("done", call("Continuation", "isDone", outer));
    }

    static class Initialized {
        static { attempt("in an initialiser", () -> leave(OUTER)); }
    }

    static void pinned() {
        run(continuation(OUTER, () -> {
            call("Continuation", "pin");
            print("pinned", call("Continuation", "isPinned", OUTER));
            attempt("in a critical section", () -> leave(OUTER));
            call("Continuation", "unpin");
            try { call("Continuation", "unpin"); } catch (IllegalStateException e) { print("once too often", "refused"); }
            new Initialized();
            attempt("out of scope", () -> leave(INNER));
        }));
        Object holder = continuation(OUTER, () -> {
            synchronized (INNER) { attempt("with a monitor", () -> leave(OUTER)); }
        });
        for (; !(boolean) call("Continuation", "isDone", holder); run(holder)) print("holder", "runs");
    }

    static void inVirtualThread() throws InterruptedException {
        Thread.startVirtualThread(() -> {
            List<Integer> log = new ArrayList<>();
            Object generator = continuation(INNER, () -> {
                for (int i = 0; i < 3; i++) {
                    log.add(i);
                    Thread.yield();
                    leave(INNER);
                }
            });
            for (; !(boolean) call("Continuation", "isDone", generator); log.add(-1)) run(generator);
            print("generated", log);
        }).join();
    }

    public static void main(String[] args) throws InterruptedException {
        nested();
        pinned();
        inVirtualThread();
    }
}
