import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;

/** Reads, writes, races threads, and prints all that differs from one run to the next. */
public class Effects {
    static volatile int last;

    public static void main(String[] args) throws Exception {
        byte[] input = System.in.readAllBytes();
        Files.write(Path.of(args[0]), input, StandardOpenOption.CREATE, StandardOpenOption.APPEND);

        if (args.length > 1) countUp(Path.of(args[1]));

        int[] switches = new int[1];
        List<Thread> threads = new ArrayList<>();
        for (int id = 1; id <= 3; id++) {
            int own = id;
            threads.add(new Thread() {
                public void run() {
                    for (int i = 0; i < 100_000; i++) {
                        if (last != own) switches[0] = 31 * switches[0] + i;
                        last = own;
                    }
                }
            });
        }
        for (Thread thread : threads) thread.start();
        Thread.sleep(5);
        for (Thread thread : threads) thread.join();

        System.out.println(switches[0]);
        System.out.println(System.nanoTime());
        System.out.println(new Object().hashCode());
        System.out.println(new SecureRandom().nextLong());
        System.exit(3);
    }

    /** A child appends a digit, and Java counts the first one up through a mapping. */
    static void countUp(Path counter) throws Exception {
        new ProcessBuilder("sh", "-c", "printf 0 >>\"$0\"", counter.toString()).start().waitFor();
        try (FileChannel file = FileChannel.open(counter, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            file.lock();
            ByteBuffer map = file.map(FileChannel.MapMode.READ_WRITE, 0, 1);
            map.put(0, (byte) (map.get(0) + 1));
        }
    }
}
