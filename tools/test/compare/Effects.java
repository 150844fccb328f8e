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
}
