import java.lang.reflect.Field;
import sun.misc.Unsafe;

/** The library's `@Contended` fields lie a cache line from their neighbours, and others do not. */
public class ContendedFields {
    public static void main(String[] args) throws Exception {
        Field instance = Unsafe.class.getDeclaredField("theUnsafe");
        instance.setAccessible(true);
        Unsafe unsafe = (Unsafe) instance.get(null);
        for (String name : new String[] {
            "atomic.Striped64$Cell.value", "ConcurrentHashMap$CounterCell.value", "atomic.AtomicLong.value",
            "ForkJoinPool.ctl", "ForkJoinPool.keepAlive",
        }) {
            int dot = name.lastIndexOf('.');
            Field field = Class.forName("java.util.concurrent." + name.substring(0, dot)).getDeclaredField(name.substring(dot + 1));
            long offset = unsafe.objectFieldOffset(field), nearest = offset;
            for (Field other : field.getDeclaringClass().getDeclaredFields()) {
                if (other.equals(field) || java.lang.reflect.Modifier.isStatic(other.getModifiers())) continue;
                nearest = Math.min(nearest, Math.abs(unsafe.objectFieldOffset(other) - offset));
            }
            System.out.println(name + " is padded: " + (nearest > 64));
        }
    }
}
