import java.lang.StackWalker.Option;
import java.lang.invoke.*;
import java.util.*;
import java.util.concurrent.Callable;
import java.util.function.*;
import java.util.stream.*;

/** StackWalker, and the other ways to ask who is calling. */
public class StackWalking {
    static void attempt(String label, Callable<Object> body) {
        try {
            System.out.println(label + ": " + body.call());
        } catch (Throwable thrown) {
            System.out.println(label + ": " + thrown);
        }
    }

    static List<String> names(Option... options) {
        return StackWalker.getInstance(Set.of(options)).walk(frames -> frames.map(StackWalker.StackFrame::getMethodName).toList());
    }

    public static Object plain() { return names(); }
    public static Object reflective() { return names(Option.SHOW_REFLECT_FRAMES); }

    static long deep(int depth) {
        return depth > 0 ? deep(depth - 1) : StackWalker.getInstance().walk(Stream::count);
    }

    static class Callee {
        public static Class<?> caller() { return StackWalker.getInstance(Option.RETAIN_CLASS_REFERENCE).getCallerClass(); }
    }

    static class Between {
        static Object direct() { return Callee.caller(); }
        static Object reflected() throws Exception { return Callee.class.getMethod("caller").invoke(null); }
        static Object referenced() { Supplier<Object> supplier = Callee::caller; return supplier.get(); }
        static Object handled() throws Exception {
            try {
                return MethodHandles.lookup().findStatic(Callee.class, "caller", MethodType.methodType(Class.class)).invoke();
            } catch (Throwable thrown) {
                throw new Exception(thrown);
            }
        }
    }

    static class Initialized {
        static final Object FRAMES = names();
        final Object frames = names();
    }

    @SuppressWarnings("removal")
    static class Context extends SecurityManager {
        public Object classes() { return Arrays.toString(getClassContext()).replaceAll("\\$\\$Lambda[^,]*", "\\$\\$Lambda"); }
    }

    static String describe(long unused, String[] also) {
        StackWalker.StackFrame frame = StackWalker.getInstance(Option.RETAIN_CLASS_REFERENCE).walk(Stream::findFirst).get();
        return List.of(frame, frame.getClassName(), frame.getDeclaringClass(), frame.getDescriptor(), frame.getMethodType(),
            frame.getByteCodeIndex(), frame.getFileName(), frame.getLineNumber(), frame.isNativeMethod()).toString();
    }

    public static void main(String[] args) throws Exception {
        attempt("plain", StackWalking::plain);
        attempt("through reflection", () -> StackWalking.class.getMethod("plain").invoke(null));
        attempt("showing reflection", () -> StackWalking.class.getMethod("reflective").invoke(null));
        attempt("showing hidden", () -> names(Option.SHOW_HIDDEN_FRAMES));
        attempt("native frame", () -> StackWalking.class.getMethod("natives").invoke(null));
        attempt("many batches", () -> deep(2000));
        attempt("frame", () -> describe(0, null));
        attempt("initializers", () -> Initialized.FRAMES + " " + new Initialized().frames);
        attempt("direct caller", Between::direct);
        attempt("reflected caller", Between::reflected);
        attempt("referenced caller", Between::referenced);
        attempt("handled caller", Between::handled);
        attempt("no class reference", () -> StackWalker.getInstance().getCallerClass());
        attempt("escaped stream", () -> StackWalker.getInstance().walk(frames -> frames).count());
        attempt("nested walks", () -> StackWalker.getInstance().walk(frames -> frames.map(frame -> names().get(0)).toList()));
        attempt("throwing walk", () -> StackWalker.getInstance().walk(frames -> { throw new IllegalStateException("stop"); }));
        attempt("class context", () -> Context.class.getMethod("classes").invoke(new Context()));
        try {
            StackWalker.getInstance(Option.RETAIN_CLASS_REFERENCE).getCallerClass();
        } catch (IllegalCallerException thrown) {
            System.out.println(thrown);
        }
    }

    public static Object natives() {
        return StackWalker.getInstance(Option.SHOW_REFLECT_FRAMES).walk(frames -> frames.filter(StackWalker.StackFrame::isNativeMethod)
            .map(frame -> frame + " " + frame.getLineNumber() + " " + frame.getByteCodeIndex()).toList());
    }
}
