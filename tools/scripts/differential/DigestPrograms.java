import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.FileInputStream;
import java.util.HashMap;
import java.util.Map;
import java.util.StringJoiner;

/**
 * Runs the generated programs in a file, each in a class loader of its own, and prints a line of
 * results for each. A program is a count and that many class files, each with its name and length,
 * and then a count and that many calls.
 */
public class DigestPrograms extends ClassLoader {
    private final Map<String, byte[]> classFiles = new HashMap<>();

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        byte[] bytes = classFiles.get(name);
        if (bytes == null) throw new ClassNotFoundException(name);
        return defineClass(name, bytes, 0, bytes.length);
    }

    private String call(String signature) {
        String[] names = signature.split("\\.");
        try {
            return String.valueOf(loadClass(names[0]).getMethod(names[1]).invoke(null));
        } catch (ReflectiveOperationException | LinkageError error) {
            return String.valueOf(error.getCause() == null ? error : error.getCause()).replace('\n', ' ');
        }
    }

    public static void main(String[] args) throws Exception {
        try (var in = new DataInputStream(new BufferedInputStream(new FileInputStream(args[0])))) {
            while (in.available() > 0) {
                var program = new DigestPrograms();
                for (int left = in.readInt(); left > 0; left--) {
                    program.classFiles.put(in.readUTF(), in.readNBytes(in.readInt()));
                }
                var results = new StringJoiner(" ");
                for (int left = in.readInt(); left > 0; left--) results.add(program.call(in.readUTF()));
                System.out.println(results);
            }
        }
    }
}
