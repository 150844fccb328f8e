import java.io.FileInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.*;
import java.nio.file.*;
import java.util.concurrent.*;
import java.util.function.IntSupplier;

/** What the tests of the embedding API call. */
public class Guest {
    public static Object shared;
    public long count;

    public static Object same(Object value) { return value; }

    public static String pick(int value) { return "int"; }
    public static String pick(long value) { return "long"; }
    public static String pick(double value) { return "double"; }
    public static String pick(char value) { return "char"; }
    public static String pick(String value) { return "String"; }
    public static String pick(Object value) { return "Object"; }
    public static String pick(int[] values) { return "int[]"; }
    public static String pick(long... values) { return "long... " + values.length; }

    public static boolean[][] flip(boolean[][] rows) {
        for (boolean[] row : rows) for (int at = 0; at < row.length; at++) row[at] = !row[at];
        return rows;
    }

    public static Object[] cycle() {
        Object[] array = new Object[1];
        array[0] = array;
        return array;
    }

    public static void fail() throws IOException {
        throw new IOException("outer", new IllegalStateException("inner"));
    }

    public static int recurse() { return recurse() + 1; }

    public static long sum(int limit) {
        long sum = 0;
        for (int n = 0; n < limit; n++) sum += n;
        return sum;
    }

    public static void spin() {
        while (true) {
            try {
                sum(Integer.MAX_VALUE);
            } catch (Throwable ignored) {
                // No exception will stop this loop.
            }
        }
    }

    public static String caught(IntSupplier supplier) {
        try {
            return String.valueOf(supplier.getAsInt());
        } catch (Exception exception) {
            return exception.toString();
        }
    }

    public static Object onAnotherThread(Callable<?> task) throws Exception {
        var future = new FutureTask<>(task);
        new Thread(future).start();
        return future.get();
    }

    /** Leaves behind a file, a filled heap, and a thread that will never end. */
    public static void leaveMess(String path) throws IOException {
        byte[] filling = new byte[8 << 20];
        for (int page = 0; page < filling.length; page += 4096) filling[page] = 1;
        shared = new Object[] {new FileInputStream(path), filling};
        startSpinningDaemon();
    }

    public static void fillHeapAndBuffer(int bytes) {
        byte[] filling = new byte[bytes];
        for (int page = 0; page < bytes; page += 4096) filling[page] = 1;
        shared = new Object[] {filling, ByteBuffer.allocateDirect(bytes).put(filling)};
    }

    /** Takes a lock, a mapping and a watch, and leaves threads waiting for a pipe and a named one. */
    public static void holdKernelObjects(String folder) throws Exception {
        Path path = Files.writeString(Path.of(folder, "held"), "x");
        FileChannel file = FileChannel.open(path, StandardOpenOption.READ, StandardOpenOption.WRITE);
        shared = new Object[] {file.lock(), file.map(FileChannel.MapMode.READ_WRITE, 0, 1), path.getFileSystem().newWatchService()};
        new ProcessBuilder("mkfifo", folder + "/pipe").start().waitFor();
        new Thread(new FutureTask<>(() -> new FileInputStream(folder + "/pipe"))).start();
        new Thread(new FutureTask<>(() -> Pipe.open().source().read(ByteBuffer.allocate(1)))).start();
        Thread.sleep(50);
    }

    public static void startSpinningDaemon() {
        Thread daemon = new Thread() {
            @Override public void run() { spin(); }
        };
        daemon.setDaemon(true);
        daemon.start();
    }

    public static Object printedNever() {
        return new Object() {
            @Override public String toString() {
                while (true) java.util.concurrent.locks.LockSupport.parkNanos(Long.MAX_VALUE);
            }
        };
    }

    /** The pool's thread is no daemon, and waits for ever once this task is done. */
    public static void printLater(String text) {
        Executors.newSingleThreadScheduledExecutor()
                .schedule(() -> System.out.println(text), 300, TimeUnit.MILLISECONDS);
    }

    /** Each step of the thread is ended by a daemon: the process reaper, and then a timer. */
    public static void printAfterDaemons(String text) {
        new Thread(() -> {
            try {
                new ProcessBuilder("sleep", "0.2").start().waitFor();
                System.out.println(new CompletableFuture<>().completeOnTimeout(text, 200, TimeUnit.MILLISECONDS).get());
                new CountDownLatch(1).await(); // Nothing is left that could end this.
            } catch (Exception exception) {
                exception.printStackTrace();
            }
        }).start();
    }

    public static void main(String[] args) throws IOException {
        System.out.println(args[0] + " " + new String(System.in.readAllBytes()));
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        Thread main = Thread.currentThread();
        new Thread(() -> {
            while (main.isAlive()) Thread.yield();
            System.out.println("thread");
        }).start();
        fail();
    }
}
