import java.nio.*;
import java.nio.channels.FileChannel;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.Callable;

/** Prints a line for each job: its name, its best time in nanoseconds, and its result. */
public class Timings {
    static final int BYTES = 64 << 20;

    public static void main(String[] args) throws Exception {
        byte[] block = new byte[1 << 16];
        new Random(1).nextBytes(block);
        try (FileChannel file = FileChannel.open(Path.of(args[0], "mapped"), StandardOpenOption.CREATE,
                StandardOpenOption.READ, StandardOpenOption.WRITE, StandardOpenOption.DELETE_ON_CLOSE)) {
            while (file.size() < BYTES) file.write(ByteBuffer.wrap(block));
            MappedByteBuffer map = file.map(FileChannel.MapMode.READ_ONLY, 0, BYTES);
            time("mapped bytes, in order", () -> {
                long sum = 0;
                for (int index = 0; index < 1 << 20; index++) sum += map.get(index);
                return sum;
            });
            time("mapped longs, at random", () -> {
                long sum = 0;
                for (int index = 0; index < 1 << 20; index++) sum += map.getLong(index * 40_503 * 8 & BYTES - 1);
                return sum;
            });
            time("mapped blocks of 4 KiB", () -> {
                long sum = 0;
                for (int index = 0; index < 1 << 17; index++) {
                    map.get(index * 4096 & BYTES - 1, block, 0, 4096);
                    sum += block[index & 4095];
                }
                return sum;
            });
        }
        time("starting a process", () -> {
            long sum = 0;
            for (int index = 0; index < 100; index++) sum += new ProcessBuilder("false").start().waitFor();
            return sum;
        });
    }

    static void time(String name, Callable<Long> job) throws Exception {
        long best = Long.MAX_VALUE, result = 0;
        for (int round = 0; round < 5; round++) {
            long start = System.nanoTime();
            result = job.call();
            best = Math.min(best, System.nanoTime() - start);
        }
        System.out.println(name + "\t" + best + "\t" + result);
    }
}
