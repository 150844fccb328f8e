import java.util.*;
import java.util.concurrent.*;
import java.util.function.Supplier;
import java.util.stream.*;

/** Collections, streams and superclasses for the tests of the embedding API. */
public class Shapes {
    public static Set<Long> longs;
    public static int produced, closed;

    public static String kinds(Object value) {
        String name = value == null ? "null" : value.getClass().getSimpleName();
        if (value instanceof Map<?, ?> map) return name + kindsOf(map.keySet()) + kindsOf(map.values());
        return value instanceof Collection<?> all ? name + kindsOf(all) : name;
    }

    private static String kindsOf(Collection<?> all) {
        return all.stream().map(Shapes::kinds).collect(Collectors.joining(" ", "(", ")"));
    }

    public static String iterable(Iterable<?> value) { return kinds(value); }
    public static String deque(Deque<Character> value) { return kinds(value); }
    public static String sorted(SortedMap<String, ? extends Set<Short>> value) { return kinds(value); }
    public static String concrete(Vector<String[]> value) { return kinds(value); }
    public static String concurrent(ConcurrentMap<Long, BlockingQueue<Float>> value) { return kinds(value); }
    public static <T extends Comparable<T>> String later(int[] skipped, Map.Entry<T, ? super T> also, List<List<Double>> value) throws Exception {
        return kinds(value);
    }
    @SafeVarargs public static String several(List<Long>... values) { return kinds(List.of(values)); }
    public static String supplied(Source source) { return kinds(source.get()); }
    public interface Source { List<Long> get(); }

    public static String old(Object value) { return "Object"; }
    public static String old(List<?> value) { return "List"; }
    public static String old(Set<Long> value) { return "Set"; }
    public static String gathered(Object... values) { return "Object..."; }
    public static String gathered(List<?> value, int count) { return "List"; }
    public static String pick(Collection<?> value) { return "Collection"; }
    public static String pick(List<?> value) { return "List"; }
    public static String pick(Set<?> value) { return "Set"; }
    public static String pick(Map<?, ?> value) { return "Map"; }
    public static String pick(TreeMap<?, ?> value) { return "TreeMap"; }

    public static Stream<Integer> endless() {
        produced = closed = 0;
        return Stream.generate(() -> ++produced).onClose(() -> closed++);
    }

    public static Object tangle() {
        List<Object> list = new ArrayList<>();
        Map<Object, Object> map = new IdentityHashMap<>();
        map.put(list, map);
        list.addAll(List.of(list, new Object[] {map, new int[] {1}}, java.nio.file.Path.of("a")));
        return list;
    }

    public static Object nested(int depth) {
        Object inner = "core";
        for (int level = 0; level < depth; level++) inner = level % 2 == 0 ? new Object[] {inner} : List.of((Object) inner);
        return inner;
    }

    public static Object squares(int count) {
        Map<Integer, Object> map = new LinkedHashMap<>();
        for (int n = 0; n < count; n++) map.put(n, List.of(n * n));
        return map;
    }

    public static Object alikeKeys() {
        return new LinkedHashSet<>(List.of(1, 1.0, "a", 'a'));
    }

    public static Object printedAs(Supplier<String> text) {
        return new Object() {
            @Override public String toString() { return text.get(); }
        };
    }

    /** Writes one element, once JavaScript has had its turn. */
    public static void writeAfter(Runnable turn, int[] values) {
        turn.run();
        values[1] = 256;
        throw new IllegalStateException("written");
    }

    public abstract static class Account implements Cloneable {
        protected long balance;
        public final String opening;

        protected Account(long balance) {
            this.balance = balance;
            opening = describe();
        }
        protected Account(String owner) { opening = "owner"; }
        protected Account(List<String> owners) { opening = "owners"; }

        protected abstract String describe();
        protected long fee() { return 2; }
        public void withdraw(long amount) { balance -= amount + fee(); }
        public final String statement() { return describe(); }
        public Account copy() throws CloneNotSupportedException { return (Account) clone(); }
    }
}
