import static java.lang.invoke.MethodHandles.*;
import static java.lang.invoke.MethodType.*;

import java.lang.invoke.*;
import java.nio.*;
import java.util.*;
import java.util.function.*;

/** Lookups, call sites, combinators and every access mode of VarHandle. */
public class HandleCorners {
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

    interface Named { String name(); default String title() { return "the " + name(); } private String own() { return "own"; } static String all() { return "all"; } }
    static abstract class Base implements Named { protected String kin() { return "base"; } public final String fixed() { return "fixed"; } }
    static class Leaf extends Base { public String name() { return "leaf"; } protected String kin() { return "leaf"; } static Lookup inside() { return lookup(); } }
    static class Lazy { static int value = 5; static { System.out.println("Lazy initialised"); } static int get() { return value; } }
    static class Broken { static int value = 1 / Integer.parseInt("0"); }

    boolean z; byte b; char c; short s; int i; long j; float f; double d; String t;
    static boolean Z; static byte B; static char C; static short S; static int I; static long J; static float F; static double D; static String T;

    static final MethodType TEXT = methodType(String.class);

    static Object reveal(Lookup lookup, MethodHandle handle, Object... values) throws Throwable {
        return List.of(lookup.revealDirect(handle), handle.type(), handle.invokeWithArguments(values));
    }

    static void lookups() {
        Lookup here = lookup(), inside = Leaf.inside();
        Leaf leaf = new Leaf();
        show("miranda", () -> reveal(here, here.findVirtual(Base.class, "name", TEXT), leaf));
        show("inherited default", () -> reveal(here, here.findVirtual(Leaf.class, "title", TEXT), leaf));
        show("interface", () -> reveal(here, here.findVirtual(Named.class, "title", TEXT), leaf));
        show("private in an interface", () -> reveal(here, here.findVirtual(Named.class, "own", TEXT), leaf));
        show("static in an interface", () -> reveal(here, here.findStatic(Named.class, "all", TEXT)));
        show("Object's in an interface", () -> reveal(here, here.findVirtual(Named.class, "toString", TEXT), leaf));
        show("Object's final in an interface", () -> reveal(here, here.findVirtual(Named.class, "getClass", methodType(Class.class)), leaf));
        show("final", () -> reveal(here, here.findVirtual(Leaf.class, "fixed", TEXT), leaf));
        show("super", () -> reveal(inside, inside.findSpecial(Base.class, "kin", TEXT, Leaf.class), leaf));
        show("super default", () -> reveal(inside, inside.findSpecial(Base.class, "title", TEXT, Leaf.class), leaf));
        show("unreflected", () -> reveal(here, here.unreflect(Base.class.getDeclaredMethod("kin")), leaf));
        show("unreflected special", () -> inside.unreflectSpecial(Base.class.getDeclaredMethod("kin"), Leaf.class).invoke(leaf));
        show("unreflected interface", () -> reveal(here, here.unreflect(Named.class.getMethod("name")), leaf));
        show("back to reflection", () -> reflectAs(java.lang.reflect.Member.class, here.findVirtual(Base.class, "name", TEXT)));
        show("stranger", () -> explicitCastArguments(here.findVirtual(Named.class, "name", TEXT), methodType(String.class, Object.class)).invoke("text"));
        show("abstract constructor", () -> here.findConstructor(Base.class, methodType(void.class)).invoke());
        show("missing", () -> here.findVirtual(Leaf.class, "gone", TEXT));
        show("not static", () -> here.findStatic(Leaf.class, "name", TEXT));
        show("not virtual", () -> here.findVirtual(Lazy.class, "get", methodType(int.class)));
        show("private", () -> here.findVirtual(String.class, "isLatin1", methodType(boolean.class)));
        show("public lookup", () -> publicLookup().findVirtual(String.class, "isLatin1", methodType(boolean.class)));
        show("missing field", () -> here.findGetter(Leaf.class, "gone", int.class));
        show("field is static", () -> here.findGetter(Lazy.class, "value", int.class));
        show("primitive", () -> here.findVirtual(int.class, "toString", TEXT));
        show("array clone", () -> here.findVirtual(int[].class, "clone", methodType(Object.class)).invoke(new int[] {1}));
        show("lazy", () -> { MethodHandle get = here.findStatic(Lazy.class, "get", methodType(int.class)); System.out.println("found"); return get.invoke(); });
        show("broken", () -> here.findStaticGetter(Broken.class, "value", int.class).invoke());
        show("caller sensitive", () -> here.findStatic(MethodHandles.class, "lookup", methodType(Lookup.class)).invoke().getClass());
        show("synchronized native", () -> here.findVirtual(Throwable.class, "fillInStackTrace", methodType(Throwable.class)).invoke(new Error("e")));
    }

    static void sitesAndCombinators() throws Throwable {
        MutableCallSite site = new MutableCallSite(constant(int.class, 0));
        MethodHandle invoker = site.dynamicInvoker();
        long total = 0;
        for (int round = 0; round < 1000; round++) {
            if (round % 200 == 0) site.setTarget(constant(int.class, round));
            total += (int) invoker.invokeExact();
        }
        System.out.println("mutable: " + total);
        show("unset", () -> new VolatileCallSite(TEXT).dynamicInvoker().invoke());
        SwitchPoint point = new SwitchPoint();
        MethodHandle guarded = point.guardWithTest(constant(String.class, "valid"), constant(String.class, "invalid"));
        show("switch point", () -> { Object before = guarded.invoke(); SwitchPoint.invalidateAll(new SwitchPoint[] {point}); return before + " " + guarded.invoke(); });
        MethodHandle sum = lookup().findStatic(Long.class, "sum", methodType(long.class, long.class, long.class));
        MethodHandle divide = lookup().findStatic(Math.class, "floorDiv", methodType(int.class, int.class, int.class));
        show("loop", () -> countedLoop(constant(int.class, 300), constant(long.class, 1L), sum.asType(methodType(long.class, long.class, int.class))).invoke());
        show("catch", () -> catchException(divide, ArithmeticException.class, dropArguments(constant(int.class, -1), 0, ArithmeticException.class)).invoke(1, 0));
        show("finally", () -> tryFinally(divide, dropArguments(identity(int.class), 0, Throwable.class)).invoke(1, 0));
        show("table", () -> tableSwitch(dropArguments(constant(char.class, 'd'), 0, int.class), dropArguments(constant(char.class, 'a'), 0, int.class)).invoke(0));
        show("most arguments", () -> ((long[]) identity(long[].class).asCollector(long[].class, 126).invokeWithArguments(Collections.nCopies(126, 1L << 40)))[125]);
        show("casts", () -> explicitCastArguments(identity(double.class), methodType(boolean.class, char.class)).invoke('\u0003'));
        show("bridges", () -> {
            MethodType erased = methodType(Object.class, Object.class);
            MethodHandle target = lookup().findConstructor(StringBuilder.class, methodType(void.class, String.class));
            return ((Function<String, ?>) LambdaMetafactory.metafactory(lookup(), "apply", methodType(Function.class), erased, target, target.type()).getTarget().invoke()).apply("made");
        });
    }

    /** Runs each mode that the handle has, turning the value from `one` to `other` and back. */
    static String allModes(VarHandle handle, Object one, Object other, Object... place) throws Throwable {
        StringJoiner results = new StringJoiner(" ");
        for (VarHandle.AccessMode mode : VarHandle.AccessMode.values()) {
            if (!handle.isAccessModeSupported(mode) || mode.name().startsWith("WEAK")) continue;
            List<Object> values = new ArrayList<>(List.of(place));
            int count = handle.accessModeType(mode).parameterCount() - place.length;
            values.addAll(List.of(one, other).subList(0, count));
            Object result = handle.toMethodHandle(mode).invokeWithArguments(values);
            results.add(result instanceof Character letter ? "#" + (int) letter : String.valueOf(result));
        }
        return results.toString();
    }

    static void varHandles() {
        Object[][] kinds = {{"z", boolean.class, true, false}, {"b", byte.class, (byte) -100, (byte) 77}, {"c", char.class, '\uff00', 'a'},
            {"s", short.class, (short) -30000, (short) 9}, {"i", int.class, -5, 1 << 30}, {"j", long.class, -1L << 40, 3L},
            {"f", float.class, -0f, 1.5f}, {"d", double.class, Double.NaN, 2.5}, {"t", String.class, "one", "other"}};
        HandleCorners target = new HandleCorners();
        for (Object[] kind : kinds) {
            String name = (String) kind[0];
            Class<?> type = (Class<?>) kind[1];
            show("field " + name, () -> allModes(lookup().findVarHandle(HandleCorners.class, name, type), kind[2], kind[3], target));
            if ("bj".contains(name)) show("static " + name, () -> allModes(lookup().findStaticVarHandle(HandleCorners.class, name.toUpperCase(), type), kind[2], kind[3]));
            if ("zst".contains(name)) show("element " + name, () -> allModes(arrayElementVarHandle(type.arrayType()), kind[2], kind[3], java.lang.reflect.Array.newInstance(type, 3), 1));
        }
        System.out.println("as bytecode sees them: " + List.of(target.z, target.b, (int) target.c, target.s, target.i, target.j, target.f, target.d, target.t, B, J));
        VarHandle view = byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
        show("view", () -> allModes(view, 0x01020304, -2, new byte[12], 4));
        show("misaligned", () -> view.getVolatile(new byte[8], 1));
        show("direct view", () -> allModes(byteBufferViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN), 5L, -2L, ByteBuffer.allocateDirect(32).alignedSlice(8), 8));
        show("wrong store", () -> { arrayElementVarHandle(Object[].class).set(new String[1], 0, 1); return 0; });
        show("exact", () -> (long) view.withInvokeExactBehavior().get(new byte[4], 0));
    }

    public static void main(String[] args) throws Throwable {
        lookups();
        sitesAndCombinators();
        varHandles();
    }
}
