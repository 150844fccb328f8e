import java.io.*;
import java.nio.file.*;
import java.util.*;

/** Prints what Java makes of Windows. The argument is a folder, as a user there would type it. */
public class OnWindows {
    public static void main(String[] args) throws Exception {
        System.out.println(System.getProperty("user.dir") + " " + File.pathSeparator);

        File file = new File(args[0] + "\\sub\\..\\é.txt");
        System.out.println(file + " " + file.isAbsolute() + " " + file.getName() + " " + file.getCanonicalPath());
        System.out.println(new File("c:\\a").getParent() + " " + new File("C:\\").getParent() + " " + new File("C:\\", "a"));
        System.out.println(new File("out\\a").getAbsolutePath() + " " + new File(new File("C:\\a b").toURI()));
        System.out.println(new File("\\\\server\\share\\a").getParent());

        Path folder = Files.createDirectories(Path.of(args[0], "sub\\deep"));
        Files.writeString(folder.resolve("a.txt"), "text");
        Files.move(folder.resolve("a.txt"), folder.resolveSibling("b.txt"));
        Files.copy(folder.resolveSibling("b.txt"), folder.resolve("c.txt"));
        try (var walk = Files.walk(folder.getParent())) {
            System.out.println(walk.map(Path.of(args[0])::relativize).sorted().toList());
        }
        System.out.println(folder.toRealPath() + " " + folder.toUri().getPath() + " " + folder.toFile().isDirectory());
        try (var reader = new BufferedReader(new FileReader(args[0] + "\\sub\\b.txt"))) {
            System.out.println(reader.readLine());
        }
        for (String path : List.of("C:\\none\\x", "a\0b")) {
            try {
                Files.readString(Path.of(path));
            } catch (NoSuchFileException | InvalidPathException e) {
                System.out.println(e.toString().replace("\0", "\\0"));
            }
        }
        try {
            Files.delete(folder);
        } catch (DirectoryNotEmptyException e) {
            System.out.println(e);
        }

        Path temporary = Files.createTempFile("zerospot", null);
        System.out.println(temporary.startsWith("C:\\users") + " " + Files.deleteIfExists(temporary));
        System.out.println(UUID.randomUUID().equals(UUID.randomUUID()) + " " + TimeZone.getDefault().getID().contains("/"));
        System.out.println(new Scanner(System.in).nextLine());

        Process child = new ProcessBuilder("cmd", "/c", "echo", "child").start();
        System.out.println(new String(child.getInputStream().readAllBytes()).trim() + " " + child.waitFor());
    }
}
