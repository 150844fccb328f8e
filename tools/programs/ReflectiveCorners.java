import java.io.*;
import java.lang.annotation.*;
import java.lang.invoke.*;
import java.lang.reflect.*;
import java.lang.reflect.Proxy;
import java.util.*;
import java.util.function.*;

/** Reflection on arrays, annotations, nests and records; proxies; serialization; sun.misc.Unsafe. */
public class ReflectiveCorners {
    interface Body { Object run() throws Throwable; }
    interface Action { void run() throws Throwable; }

    static void show(String label, Body body) {
        try {
            System.out.println(label + ": " + Arrays.deepToString(new Object[] {body.run()}));
        } catch (Throwable thrown) {
            System.out.println(label + ": " + thrown + (thrown.getCause() == null ? "" : " / " + thrown.getCause()));
        }
    }

    static void act(String label, Action action) { show(label, () -> { action.run(); return "done"; }); }

    @Retention(RetentionPolicy.RUNTIME) @Target({ElementType.TYPE_USE, ElementType.TYPE_PARAMETER}) @interface Use { String value(); }
    @Retention(RetentionPolicy.RUNTIME) @Inherited @interface Mark {
        long big() default 1L << 40;
        double[] reals() default {0.5, Double.NaN};
        float small() default 1.5f;
        char letter() default '\u20ac';
        Class<?> type() default int[].class;
        Thread.State state() default Thread.State.NEW;
        Use nested() default @Use("in");
    }

    @Mark(letter = 'x') static class Base<@Use("T") T extends @Use("bound") Number> {
        @Use("field") List<@Use("element") String> field;
        @Use("result") int method(@Mark(big = 2) int a, @Use("b") T[] b) throws @Use("thrown") IOException { return 0; }
    }
    static class Derived extends @Use("super") Base<Integer> {}
    record Point<T>(@Mark(big = 3) int x, @Use("y") List<T> y) implements Serializable {}
    sealed interface Shape permits Round, Square {}
    enum Round implements Shape { ONE { }, TWO }
    record Square() implements Shape {}

    public interface Greeter {
        default String greet() { return "hello " + name(); }
        String name();
        long sum(byte a, long b, double c) throws IOException;
    }

    static class Plain { int kept = 7; Plain() { kept = 9; } }
    static class Node extends Plain implements Serializable {
        static { System.out.println("Node initialised"); }
        final String name; Node next; transient int lost = 5; double[] reals = {1.5};
        Node(String name) { this.name = name; kept = 1; }
    }
    static class Fields { static long counter = 5; static final Object CONSTANT = "c"; byte b = -1; char c = 'c'; long j; final int fixed = Integer.valueOf(1); Object o; }

    static Object copy(Object value) throws Exception {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        new ObjectOutputStream(bytes).writeObject(value);
        return new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
    }

    static void arrays() {
        Object[] arrays = {new boolean[1], new byte[] {-1}, new char[] {0xffff}, new short[] {-2}, new int[] {16777217},
            new long[] {(1L << 60) + (1L << 36) + 1}, new float[] {0.1f}, new double[] {0.1}, new Integer[] {1}, "text", null};
        List<Function<Object, Object>> operations = List.of(
            a -> Array.get(a, 0), a -> Array.getBoolean(a, 0), a -> Array.getByte(a, 0), a -> (int) Array.getChar(a, 0), a -> Array.getShort(a, 0),
            a -> Array.getInt(a, 0), a -> Array.getLong(a, 0), a -> Array.getFloat(a, 0), a -> Array.getDouble(a, 0),
            a -> Array.get(a, 1), a -> Array.getInt(a, -1), Array::getLength,
            a -> { Array.set(a, 0, null); return Array.get(a, 0); }, a -> { Array.set(a, 0, "s"); return 0; },
            a -> { Array.set(a, 0, (short) -3); return Array.get(a, 0); }, a -> { Array.set(a, 1, "s"); return 0; },
            a -> { Array.set(a, 1, null); return 0; }, a -> { Array.setChar(a, 0, 'A'); return Array.get(a, 0); },
            a -> { Array.setBoolean(a, 0, true); return Array.get(a, 0); }, a -> { Array.setLong(a, 0, -5); return Array.get(a, 0); },
            a -> { Array.setDouble(a, 1, 1); return 0; });
        for (int index = 0; index < operations.size(); index++) {
            StringJoiner line = new StringJoiner(" | ", index + ": ", "");
            for (Object array : arrays) {
                try {
                    line.add(ascii(operations.get(index).apply(array)));
                } catch (RuntimeException thrown) {
                    line.add(thrown.getClass().getSimpleName().replaceAll("[a-z]", "") + " " + thrown.getMessage());
                }
            }
            System.out.println(line);
        }
        show("void", () -> Array.newInstance(void.class, 1));
        show("negative", () -> Array.newInstance(void.class, -1));
        show("null type", () -> Array.newInstance(null, 1));
        show("no dimensions", () -> Array.newInstance(int.class, new int[0]));
        show("too many", () -> Array.newInstance(int.class, new int[256]));
        show("too many in all", () -> Array.newInstance(int[].class, new int[255]));
        show("one more", () -> Array.newInstance(Array.newInstance(int.class, new int[255]).getClass(), 0));
        show("inner negative", () -> Array.newInstance(int.class, 0, -2));
        show("nested", () -> Array.newInstance(String[].class, 2, 1));
    }

    static String ascii(Object value) { return value instanceof Character c ? "#" + (int) c : String.valueOf(value); }

    static void structure() throws Exception {
        show("inherited", () -> { Mark m = Derived.class.getAnnotation(Mark.class); return new Object[] {m.big(), m.reals(), m.small(), m.letter(), m.type(), m.state(), m.nested()}; });
        Method method = Base.class.getDeclaredMethod("method", int.class, Number[].class);
        show("type uses", () -> new Object[] {Derived.class.getAnnotatedSuperclass(), Base.class.getTypeParameters()[0].getAnnotatedBounds(),
            Base.class.getDeclaredField("field").getAnnotatedType(), method.getAnnotatedReturnType(), method.getAnnotatedParameterTypes(), method.getAnnotatedExceptionTypes()});
        show("parameters", () -> new Object[] {method.toGenericString(), ((Mark) method.getParameterAnnotations()[0][0]).big(), method.getParameters(), Point.class.getDeclaredConstructors()[0].getParameters()});
        for (RecordComponent component : Point.class.getRecordComponents()) {
            show("component", () -> new Object[] {component, component.getGenericType(), component.getAccessor(), component.getAnnotations().length, component.getAnnotatedType()});
        }
        class Local {}
        Runnable lambda = () -> {};
        for (Class<?> type : List.of(Local.class, new Object() {}.getClass(), Round.ONE.getClass(), Round.class, Shape.class, Square.class, Square[].class, int.class, void.class, Map.Entry.class)) {
            show(type.getName(), () -> new Object[] {type.getSimpleName(), type.getCanonicalName(), type.getModifiers(), type.getDeclaringClass(), type.getEnclosingClass(),
                type.getEnclosingMethod(), type.getNestHost(), type.isRecord(), type.getPermittedSubclasses(), type.getDeclaredClasses(), type.getDeclaredConstructors().length});
        }
        show("lambda", () -> new Object[] {lambda.getClass().isHidden(), lambda.getClass().getNestHost(), lambda.getClass().getCanonicalName(), lambda.getClass().getDeclaringClass()});
        show("nest", () -> Arrays.stream(Shape.class.getNestMembers()).map(Class::getName).sorted().toList());
        act("record field", () -> { Field x = Point.class.getDeclaredField("x"); x.setAccessible(true); x.set(new Point<>(1, null), 2); });
        show("polymorphic", () -> MethodHandle.class.getMethod("invoke", Object[].class).invoke(MethodHandles.zero(int.class), (Object) new Object[0]));
        show("exact", () -> MethodHandle.class.getMethod("invokeExact", Object[].class).invoke(MethodHandles.zero(int.class), (Object) new Object[0]));
        show("access mode", () -> VarHandle.class.getMethod("get", Object[].class).invoke(MethodHandles.arrayElementVarHandle(int[].class), (Object) new Object[0]));
        show("closed", () -> { String.class.getDeclaredField("value").get(""); return 0; });
        show("inflated", () -> { Method max = Math.class.getMethod("max", long.class, long.class); long sum = 0; for (int i = 0; i < 40; i++) sum += (Long) max.invoke(null, i, 'a' - 80); return sum; });
    }

    static void proxies() {
        Greeter greeter = (Greeter) Proxy.newProxyInstance(Greeter.class.getClassLoader(), new Class<?>[] {Greeter.class, Comparable.class}, (proxy, method, values) -> {
            if (method.isDefault()) return InvocationHandler.invokeDefault(proxy, method, values);
            return switch (method.getName()) {
                case "name" -> "proxy";
                case "sum" -> (Byte) values[0] + (Long) values[1];
                case "hashCode" -> null;
                default -> throw new Exception("checked");
            };
        });
        show("default", greeter::greet);
        show("primitives", () -> greeter.sum((byte) -1, 1L << 40, 0));
        show("undeclared", greeter::toString);
        show("null result", greeter::hashCode);
        show("from a handle", () -> MethodHandleProxies.asInterfaceInstance(IntSupplier.class, MethodHandles.constant(int.class, 4)).getAsInt());
    }

    static void serialization() {
        show("identifier", () -> ObjectStreamClass.lookup(Node.class).getSerialVersionUID());
        show("graph", () -> { Node node = new Node("a"); node.next = node; Node back = (Node) copy(node); return new Object[] {back.name, back.next == back, back.lost, back.kept, back.reals}; });
        show("library", () -> copy(new Object[] {new Point<>(1, List.of("a")), new TreeMap<>(Map.of(1, 2L)), Round.ONE, int.class, EnumSet.of(Round.TWO), new java.math.BigDecimal("1.50")}));
        show("lambda", () -> { int offset = 3; return ((IntUnaryOperator) copy((IntUnaryOperator & Serializable) x -> x + offset)).applyAsInt(4); });
        show("exception", () -> ((Throwable) copy(new Error("e"))).getStackTrace()[0]);
        show("refused", () -> copy(new Plain()));
    }

    static void unsafe() throws Exception {
        Field field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        sun.misc.Unsafe unsafe = (sun.misc.Unsafe) field.get(null);
        Function<String, Field> named = name -> Arrays.stream(Fields.class.getDeclaredFields()).filter(each -> each.getName().equals(name)).findAny().get();
        Fields fields = new Fields();
        show("instance", () -> {
            unsafe.putByte(fields, unsafe.objectFieldOffset(named.apply("b")), (byte) 5);
            unsafe.putInt(fields, unsafe.objectFieldOffset(named.apply("fixed")), 8);
            return new Object[] {fields.b, fields.fixed, unsafe.getChar(fields, unsafe.objectFieldOffset(named.apply("c"))),
                unsafe.compareAndSwapLong(fields, unsafe.objectFieldOffset(named.apply("j")), 0, -1), fields.j};
        });
        show("static", () -> unsafe.getAndAddLong(unsafe.staticFieldBase(named.apply("counter")), unsafe.staticFieldOffset(named.apply("counter")), 2) + " " + Fields.counter);
        show("not static", () -> unsafe.staticFieldOffset(named.apply("b")));
        show("not an instance's", () -> unsafe.objectFieldOffset(named.apply("counter")));
        show("unconstructed", () -> ((Plain) unsafe.allocateInstance(Plain.class)).kept);
        for (Class<?> type : List.of(Shape.class, Number.class, int.class, int[].class, Class.class)) show("allocate", () -> unsafe.allocateInstance(type));
        act("throw", () -> unsafe.throwException(new IOException("unchecked")));
    }

    public static void main(String[] args) throws Exception {
        arrays();
        structure();
        proxies();
        serialization();
        unsafe();
    }
}
