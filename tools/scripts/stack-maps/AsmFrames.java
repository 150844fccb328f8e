import java.nio.file.*;
import java.util.*;
import org.objectweb.asm.*;

/** Times ASM as it computes the frames of the classes in a directory. Prints each round's milliseconds. */
public class AsmFrames {
  public static void main(String[] args) throws Exception {
    Path root = Path.of(args[0]);
    Map<String, byte[]> classes = new LinkedHashMap<>();
    for (Path path : Files.walk(root).filter(Files::isRegularFile).toList()) {
      byte[] bytes = Files.readAllBytes(path);
      // ASM refuses a version that is newer than itself. Nothing in the format has changed since 61.
      if (bytes[7] > 61) bytes[7] = 61;
      classes.put(root.relativize(path).toString().replaceAll("\\.class$", ""), bytes);
    }
    for (int round = 0; round < Integer.parseInt(args[1]); round++) {
      long start = System.nanoTime();
      Map<String, Optional<String>> superclasses = new HashMap<>();
      for (byte[] bytes : classes.values()) recompute(bytes, classes, superclasses);
      System.out.println((System.nanoTime() - start) / 1e6);
    }
  }

  static byte[] recompute(byte[] bytes, Map<String, byte[]> classes, Map<String, Optional<String>> superclasses) {
    ClassReader reader = new ClassReader(bytes);
    // Given the reader, the writer copies the pool, which is ASM's fastest way.
    ClassWriter writer = new ClassWriter(reader, ClassWriter.COMPUTE_FRAMES) {
      @Override protected String getCommonSuperClass(String first, String second) {
        List<String> ancestors = new ArrayList<>();
        for (String at = first; at != null; at = superclassOf(at)) ancestors.add(at);
        String common = second;
        while (!ancestors.contains(common)) common = superclassOf(common);
        return common;
      }

      String superclassOf(String name) {
        return superclasses
            .computeIfAbsent(name, key -> Optional.ofNullable(new ClassReader(classes.get(key)).getSuperName()))
            .orElse(null);
      }
    };
    // With no visitor in between, ASM would copy each method's bytes and compute nothing.
    reader.accept(new ClassVisitor(Opcodes.ASM9, writer) {
      @Override public MethodVisitor visitMethod(int flags, String name, String type, String signature, String[] thrown) {
        return new MethodVisitor(api, super.visitMethod(flags, name, type, signature, thrown)) {};
      }
    }, ClassReader.SKIP_FRAMES);
    return writer.toByteArray();
  }
}
