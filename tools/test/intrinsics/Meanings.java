import java.lang.invoke.MethodType;
import java.lang.reflect.*;
import java.util.*;
import java.util.function.Supplier;

/** Prints a digest of what each method does with many arguments. Usage: Meanings CLASS.NAME(DESCRIPTOR)... */
public class Meanings {
    static final String[] TEXTS = {"", "b", "ab\u00ffb", "a\0b\0\u00ff\0b\1", "ab\u0100b"};

    /** Each value is made anew, since a method may change it. */
    static List<Supplier<Object>> valuesOf(Class<?> type) {
        List<Supplier<Object>> values = new ArrayList<>();
        if (type == int.class) for (int each : new int[] {0, 1, 2, 4, 'b'}) values.add(() -> each);
        else if (type == char.class) for (char each : "b\u00ff\u0100".toCharArray()) values.add(() -> each);
        else for (String text : TEXTS) values.add(() ->
            type == byte[].class ? text.getBytes(java.nio.charset.StandardCharsets.ISO_8859_1)
            : type == char[].class ? text.toCharArray()
            : Appendable.class.isAssignableFrom(type) ? new StringBuilder(8).append(text)
            : new String(text.toCharArray()));
        return values;
    }

    /** It keeps clear of the methods under test. */
    static int digestOf(Object value) {
        if (value instanceof byte[] bytes) return Arrays.hashCode(bytes);
        if (value instanceof char[] chars) return Arrays.hashCode(chars);
        if (value instanceof CharSequence text) return Arrays.hashCode(text.toString().toCharArray());
        return Objects.hashCode(value);
    }

    public static void main(String[] args) throws Exception {
        for (String name : args) {
            int dot = name.indexOf('.'), open = name.indexOf('(');
            Class<?> holder = Class.forName(name.substring(0, dot).replace('/', '.'));
            MethodType type = MethodType.fromMethodDescriptorString(name.substring(open), null);
            Method method = holder.getDeclaredMethod(name.substring(dot + 1, open), type.parameterArray());
            method.setAccessible(true);
            var choices = type.insertParameterTypes(0, holder).parameterList().stream().map(Meanings::valuesOf).toList();
            Random random = new Random(1);
            long digest = 0, returned = 0;
            for (int round = 0; round < 500; round++) {
                Object[] values = new Object[choices.size()];
                for (int at = 0; at < values.length; at++) values[at] = choices.get(at).get(random.nextInt(choices.get(at).size())).get();
                try {
                    digest = 31 * digest + digestOf(method.invoke(values[0], Arrays.copyOfRange(values, 1, values.length)));
                    for (Object value : values) digest = 31 * digest + digestOf(value);
                    returned++;
                } catch (InvocationTargetException thrown) {
                    digest++;
                }
            }
            System.out.println(name + " " + (returned > 10) + " " + digest);
        }
    }
}
