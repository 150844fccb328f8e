import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Defines and links class files, each in a fresh loader, and runs none of their code. It uses only
 * the public API, so it judges any JVM.
 *
 * <p>The input file holds the named classes that a loader may be asked for, and then the candidates.
 * For each candidate it prints a line of three tab-separated fields: "ok" or the error's class, the
 * classes that linking asked for, and the error's message.
 */
public class LinkClasses {
  public static void main(String[] args) throws IOException {
    try (var in = new DataInputStream(new BufferedInputStream(new FileInputStream(args[0])))) {
      Map<String, byte[]> library = new HashMap<>();
      for (int left = in.readInt(); left > 0; left--) {
        library.put(in.readUTF(), in.readNBytes(in.readInt()));
      }
      for (int left = in.readInt(); left > 0; left--) {
        System.out.println(new Loader(library).judge(in.readNBytes(in.readInt())));
      }
    }
  }

  private static final class Loader extends ClassLoader {
    private final Map<String, byte[]> library;
    private final List<String> requests = new ArrayList<>();
    /** Requests made to define another class are not the verifier's own. */
    private int defining;

    Loader(Map<String, byte[]> library) {
      super(getPlatformClassLoader());
      this.library = library;
    }

    String judge(byte[] bytes) {
      String verdict = "ok";
      String message = "";
      try {
        // Reflection links a class, and does not initialise it.
        Class<?> type = define(null, bytes);
        if (type.isInterface()) type.getFields();
        else type.getConstructors();
      } catch (LinkageError | SecurityException error) {
        verdict = error.getClass().getSimpleName();
        message = printable(String.valueOf(error.getMessage()));
      }
      return verdict + "\t" + String.join(" ", requests) + "\t" + message;
    }

    private Class<?> define(String name, byte[] bytes) {
      defining++;
      try {
        return defineClass(name, bytes, 0, bytes.length);
      } finally {
        defining--;
      }
    }

    @Override
    public Class<?> loadClass(String name) throws ClassNotFoundException {
      if (defining == 0) requests.add(printable(name).replace(' ', '?'));
      return super.loadClass(name);
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
      byte[] bytes = library.get(name.replace('.', '/'));
      if (bytes == null) throw new ClassNotFoundException(name);
      return define(name, bytes);
    }

    private static String printable(String text) {
      char[] characters = text.substring(0, Math.min(text.length(), 300)).toCharArray();
      for (int at = 0; at < characters.length; at++) {
        if (characters[at] < ' ' || characters[at] > '~') characters[at] = '?';
      }
      return new String(characters);
    }
  }
}
