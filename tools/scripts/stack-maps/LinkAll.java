import java.nio.file.*;
import java.util.*;

/**
 * Has the JVM link, and so verify, each class file in a directory that patches java.base. Prints the
 * refusals, and then how many classes were linked from that directory.
 */
public class LinkAll {
  public static void main(String[] args) throws Exception {
    Path root = Path.of(args[0]);
    int linked = 0;
    for (Path path : Files.walk(root).filter(Files::isRegularFile).sorted().toList()) {
      String file = root.relativize(path).toString();
      String name = file.substring(0, file.length() - ".class".length()).replace('/', '.');
      try {
        Class<?> type = Class.forName(name, false, null);
        // HotSpot links a class before it lists its members, and does not initialise it.
        type.getDeclaredConstructors();
        try (var in = type.getResourceAsStream("/" + file)) {
          if (Arrays.equals(in.readAllBytes(), Files.readAllBytes(path))) linked++;
          else System.out.println(name + ": not taken from " + root);
        }
      } catch (LinkageError error) {
        System.out.println(name + ": " + error);
      }
    }
    System.out.println(linked);
  }
}
