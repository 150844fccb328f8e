import java.lang.reflect.InvocationTargetException;
import java.nio.file.*;

/** Runs `Main.run()` twice for each folder that is named, and prints what comes of it. */
public class LinkageDriver {
    /** Prefers its own classes, so that one name can mean two classes. */
    static class Loader extends ClassLoader {
        final Path folder;

        Loader(String name, Path folder, ClassLoader parent) {
            super(name, parent);
            this.folder = folder;
        }

        @Override protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            Class<?> known = findLoadedClass(name);
            if (known != null) return known;
            try {
                byte[] bytes = Files.readAllBytes(folder.resolve(name.replace('.', '/') + ".class"));
                return defineClass(name, bytes, 0, bytes.length);
            } catch (java.io.IOException missing) {
                return super.loadClass(name, resolve);
            }
        }
    }

    static String describe(Throwable thrown) {
        if (thrown instanceof InvocationTargetException) return describe(thrown.getCause());
        // The verifier's explanations are this VM's own.
        String text = thrown instanceof VerifyError ? "VerifyError" : thrown.toString();
        return text + (thrown.getCause() == null ? "" : " <- " + describe(thrown.getCause()));
    }

    public static void main(String[] args) {
        for (int index = 0; index < Integer.parseInt(args[1]); index++) {
            Path folder = Path.of(args[0], "" + index);
            ClassLoader loader = new Loader("child", folder, new Loader("parent", folder.resolve("parent"), null));
            for (int round = 0; round < 2; round++) {
                String outcome;
                try {
                    outcome = String.valueOf(Class.forName("Main", true, loader).getMethod("run").invoke(null));
                } catch (Throwable thrown) {
                    outcome = describe(thrown);
                }
                System.out.println(outcome.replaceAll("@(0x)?\\p{XDigit}+", "@").replace('\n', ' '));
            }
        }
    }
}
