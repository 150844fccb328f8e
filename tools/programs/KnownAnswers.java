// What the VM answers with no native once it is hot: first hashes, a class's modifiers and superclass, and an array's length.
import java.lang.reflect.Array;
import java.util.*;

public class KnownAnswers {
    static class Plain {}
    private interface Face {}
    protected static final class Leaf extends Plain {}

    static final Class<?>[] CLASSES = {
        Object.class, Plain.class, Face.class, Leaf.class, Leaf[].class, int.class, void.class, long[][].class, Thread.State.class,
    };
    static final Object[] VALUES = {new int[0], new long[3], new String[5][], "no array", null};

    static int lengthOf(Object value) {
        try {
            return Array.getLength(value);
        } catch (IllegalArgumentException e) {
            return -1;
        } catch (NullPointerException e) {
            return -2;
        }
    }

    static int round(Class<?> each, Object value) {
        Class<?> parent = each.getSuperclass();
        return 31 * each.getModifiers() + (parent == null ? 7 : parent.getName().length()) + 1000 * lengthOf(value);
    }

    public static void main(String[] args) {
        long sum = 0;
        int wrong = 0, repeats = 0, last = 0;
        for (int i = 0; i < 200_000; i++) {
            // Each class, and each failure, is first met when the loop is well under way.
            sum = 3 * sum + round(CLASSES[i % (1 + i / 23_000)], VALUES[i % 20_000 == 19_999 ? 3 + i / 100_000 : i % 3]);
            Object object = new Object();
            int hash = i % 2 == 0 ? object.hashCode() : System.identityHashCode(object);
            if (hash <= 0 || hash != object.hashCode() || System.identityHashCode(i % 1000 == 0 ? null : object) != (i % 1000 == 0 ? 0 : hash)) wrong++;
            if (hash == last) repeats++;
            last = hash;
        }
        System.out.println(sum + " " + wrong + " " + repeats);
        for (Class<?> each : CLASSES) System.out.println(each + " " + each.getModifiers() + " " + each.getSuperclass());
    }
}
