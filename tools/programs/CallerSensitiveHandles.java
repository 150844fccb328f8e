// A handle on a caller-sensitive method calls it from a hidden class, which is named otherwise than its bytes say.
import java.lang.invoke.*;

public class CallerSensitiveHandles {
    public static void main(String[] args) throws Throwable {
        MethodHandle lookup = MethodHandles.lookup().findStatic(MethodHandles.class, "lookup", MethodType.methodType(MethodHandles.Lookup.class));
        Class<?> caller = ((MethodHandles.Lookup) lookup.invokeExact()).lookupClass();
        System.out.println(caller.getName().replaceAll("/.*", "") + " " + caller.isHidden());

        MethodHandle forName = MethodHandles.lookup().findStatic(Class.class, "forName", MethodType.methodType(Class.class, String.class));
        System.out.println(forName.invoke("CallerSensitiveHandles"));
    }
}
