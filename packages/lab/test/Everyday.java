import java.io.*;
import java.math.BigDecimal;
import java.nio.file.*;
import java.time.LocalDate;
import java.util.*;
import java.util.concurrent.*;
import java.util.stream.*;
import java.util.zip.*;

/** What a course might use, the file system most of all. It must print what java prints. */
public class Everyday {
    record Größe(String name, int value) {}

    static void attempt(Callable<?> call) {
        try {
            System.out.println(call.call());
        } catch (Exception exception) {
            System.out.println(exception.getClass().getName());
        }
    }

    public static void main(String[] args) throws Exception {
        System.out.printf("%s %.2f %s%n", new Größe("ü", 1), Math.PI, new BigDecimal("1.10").pow(9));
        System.out.println(IntStream.range(0, 9).boxed().collect(Collectors.partitioningBy(i -> i % 2 == 0)));
        System.out.println(LocalDate.of(2024, 2, 28).plusDays(2) + " " + new Random(1).nextInt() + " " + UUID.randomUUID().version());
        System.out.println(String.format(Locale.GERMANY, "%,.2f %tB", 1234.5, LocalDate.of(2024, 3, 1)));
        ExecutorService pool = Executors.newFixedThreadPool(2);
        System.out.println(pool.submit(() -> { Thread.sleep(20); return 7; }).get());
        pool.shutdown();

        Path folder = Files.createDirectories(Files.createTempDirectory("lab").resolve("a/b"));
        Path file = Files.writeString(folder.resolve("ü.txt"), "one\n");
        Files.writeString(file, "two\n", StandardOpenOption.APPEND);
        Files.copy(file, folder.resolve("copy"));
        Path moved = Files.move(folder, folder.resolveSibling("c"));
        attempt(() -> Files.readAllLines(moved.resolve("../c/./copy")));
        attempt(() -> Files.walk(moved).map(path -> path.getFileName().toString()).sorted().toList());
        attempt(() -> Files.readString(file));
        attempt(() -> Files.createFile(moved.resolve("copy")));
        attempt(() -> Files.deleteIfExists(moved));
        attempt(() -> new FileInputStream(moved.toFile()));
        try (RandomAccessFile random = new RandomAccessFile(moved.resolve("copy").toFile(), "rw")) {
            random.setLength(2);
            random.seek(5);
            random.write(9);
            random.getFD().sync();
        }
        System.out.println(Arrays.toString(Files.readAllBytes(moved.resolve("copy"))));
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(moved.resolve("z")))) {
            out.write("packed".getBytes());
        }
        attempt(() -> new String(new GZIPInputStream(Files.newInputStream(moved.resolve("z"))).readAllBytes()));
    }
}
