import static java.nio.channels.FileChannel.MapMode.*;
import static java.nio.file.StandardOpenOption.*;
import static java.nio.file.StandardWatchEventKinds.*;

import com.sun.nio.file.ExtendedOpenOption;
import java.io.*;
import java.lang.invoke.*;
import java.nio.*;
import java.nio.channels.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.nio.file.attribute.*;
import java.time.Instant;
import java.util.*;
import java.util.concurrent.*;
import java.util.prefs.Preferences;

/** What only the kernel itself does rightly: mappings, locks, times, attributes, watches, pipes and children. */
public class KernelFiles {
    static Path folder;

    public static void main(String[] args) throws Exception {
        folder = Files.createTempDirectory("kernel");
        System.setProperty("java.util.prefs.userRoot", folder.toString());
        try {
            mappings();
            positionsAndTimes();
            attributes();
            watches();
            locks();
            devices();
            namedPipe();
            children();
        } finally {
            shell("rm -rf \"$PWD\"");
        }
        // The preferences' shutdown hook would look for the folder for seconds.
        Runtime.getRuntime().halt(0);
    }

    static void show(String what, Callable<?> job) {
        try {
            System.out.println(what + ": " + job.call());
        } catch (Exception e) {
            System.out.println(what + ": " + e.toString().replace(folder.toString(), "."));
        }
    }

    static String shell(String script) throws Exception {
        Process child = new ProcessBuilder("sh", "-c", script).directory(folder.toFile()).start();
        return new String(child.getInputStream().readAllBytes()).strip() + " (" + child.waitFor() + ")";
    }

    static FileChannel open(String name) throws IOException {
        return FileChannel.open(folder.resolve(name), CREATE, READ, WRITE);
    }

    static void mappings() throws Exception {
        try (FileChannel file = open("mapped")) {
            MappedByteBuffer map = file.map(READ_WRITE, 0, 3 << 20);
            byte[] expected = new byte[map.capacity()];
            for (int index = 0; index < expected.length; index += 1021) expected[index] = (byte) index;
            map.put(0, expected);
            for (int[] move : new int[][] {{0, 7}, {4099, 1}}) {
                map.put(move[1], map, move[0], 2 << 20);
                System.arraycopy(expected, move[0], expected, move[1], 2 << 20);
                show("overlapping copy", () -> Arrays.equals(expected, Files.readAllBytes(folder.resolve("mapped"))));
            }
            shell("printf 5 1<>mapped");
            show("a child's store", () -> (char) map.get(0));
            MappedByteBuffer copy = file.map(PRIVATE, 0, 8);
            show("a private store", () -> copy.put(0, (byte) '6').get(0) + " " + map.get(0));
            VarHandle longs = MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.nativeOrder());
            map.putLong(8, -1);
            map.force().load();
            show("atomics", () -> longs.getAndAdd(map, 8, 3L) + " " + longs.compareAndSet(map, 8, 0L, 1L) + " " + map.get(8));

            int descriptors = new File("/proc/self/fd").list().length;
            List<ByteBuffer> many = new ArrayList<>();
            for (int index = 0; index < 200; index++) many.add(file.map(READ_ONLY, index, 1));
            show("mappings hold descriptors", () -> new File("/proc/self/fd").list().length > descriptors + 100);
        }
        try (FileChannel file = open("mapped"); FileChannel copy = open("gathered")) {
            ByteBuffer map = file.map(READ_ONLY, 0, file.size());
            ByteBuffer[] parts = {map.slice(0, 5), map.slice(5, 0), map.slice(5, 1_000_000), map.slice(1_000_005, map.limit() - 1_000_005)};
            show("gathered", () -> copy.write(parts) + " " + Files.mismatch(folder.resolve("mapped"), folder.resolve("gathered")));
            file.truncate(0);
            show("from a file that has shrunk", () -> copy.write(map));
        }
        try (FileChannel file = open("sparse")) {
            List<ByteBuffer> parts = new ArrayList<>();
            for (long part = 0; part < 6; part++) parts.add(file.map(READ_WRITE, part << 30, 1 << 30).putLong((1 << 30) - 8, part));
            ByteBuffer last = ByteBuffer.allocate(8);
            file.read(last, (6L << 30) - 8);
            show("6 GiB mapped", () -> last.getLong(0) + " " + parts.get(4).getLong((1 << 30) - 8));
        }
    }

    static void positionsAndTimes() throws Exception {
        Path path = Files.writeString(folder.resolve("start"), "start");
        try (FileChannel file = open("start")) {
            show("a write at 2^60", () -> file.write(ByteBuffer.wrap(new byte[] {'X'}), 1L << 60));
            show("a position past 2^53", () -> file.position((1L << 53) + 1).position());
            file.truncate(5);
        }
        show("the start", () -> Files.readString(path));
        for (String time : List.of("2001-02-03T04:05:06.123456789Z", "1969-12-31T23:59:59Z", "2200-01-01T00:00:00.000000001Z"))
            show("time", () -> Files.getLastModifiedTime(Files.setLastModifiedTime(path, FileTime.from(Instant.parse(time)))));
        show("direct I/O", () -> {
            try (FileChannel file = FileChannel.open(path, READ, WRITE, ExtendedOpenOption.DIRECT)) {
                int size = (int) Files.getFileStore(path).getBlockSize();
                ByteBuffer block = ByteBuffer.allocateDirect(2 * size).alignedSlice(size).limit(size).put(0, (byte) 9);
                return (file.write(block) == size) + " " + (file.read(block.clear().limit(size), 0) == size);
            }
        });
    }

    static void attributes() throws Exception {
        Path path = Files.createFile(folder.resolve("tagged")), copy = folder.resolve("copy");
        show("set", () -> Files.setAttribute(path, "user:colour", "red".getBytes()).getFileName());
        show("empty", () -> Files.setAttribute(path, "user:empty", new byte[0]).getFileName());
        Files.copy(path, copy, StandardCopyOption.COPY_ATTRIBUTES);
        UserDefinedFileAttributeView view = Files.getFileAttributeView(copy, UserDefinedFileAttributeView.class);
        show("copied", () -> new TreeSet<>(view.list()) + " " + view.size("colour") + " " + new String((byte[]) Files.getAttribute(copy, "user:colour")));
        show("too little room", () -> view.read("colour", ByteBuffer.allocate(1)));
        show("missing", () -> view.size("none"));
        show("DOS", () -> Files.getAttribute(Files.setAttribute(path, "dos:hidden", true), "dos:hidden"));
    }

    static void watches() throws Exception {
        Path watched = Files.createDirectory(folder.resolve("watched"));
        Files.createFile(watched.resolve("text"));
        try (WatchService service = watched.getFileSystem().newWatchService()) {
            watched.register(service, ENTRY_CREATE, ENTRY_DELETE);
            Files.move(Files.createFile(watched.resolve("draft")), watched.resolve("text"), StandardCopyOption.ATOMIC_MOVE);
            List<String> events = new ArrayList<>();
            while (events.size() < 3) {
                WatchKey key = service.take();
                for (WatchEvent<?> event : key.pollEvents()) events.add(event.kind() + " " + event.context());
                key.reset();
            }
            show("save by renaming", () -> events);
        }
    }

    static void locks() throws Exception {
        try (FileChannel file = open("locked"); FileChannel again = open("locked")) {
            String held = "grep -c \":$(stat -c %i locked) 2 4\" /proc/locks";
            FileLock lock = file.lock(2, 3, false);
            show("the kernel's locks", () -> shell(held));
            show("overlapping", again::tryLock);
            lock.release();
            show("after release", () -> shell(held) + " " + again.tryLock(0, 9, true).isShared());
        }
        Preferences node = Preferences.userRoot().node("saved");
        node.put("key", "value");
        node.flush();
        show("preferences", () -> shell("grep -c value .java/.userPrefs/saved/prefs.xml"));
    }

    /** Each takes a write at once, whatever `poll` says of it. */
    static void devices() {
        for (String name : List.of("null", "zero", "full", "random", "urandom")) {
            show("/dev/" + name, () -> {
                try (var device = new java.io.RandomAccessFile("/dev/" + name, "rw")) {
                    device.write(new byte[8]);
                    return device.read(new byte[8]);
                }
            });
        }
        show("a seeded SecureRandom", () -> new java.security.SecureRandom(new byte[8]).generateSeed(4).length);
    }

    static void namedPipe() throws Exception {
        shell("mkfifo pipe");
        File pipe = folder.resolve("pipe").toFile();
        for (boolean readerIsFirst : new boolean[] {true, false}) {
            FutureTask<Object> read = new FutureTask<>(() -> {
                try (InputStream in = new FileInputStream(pipe)) {
                    int count = 0;
                    while (in.read(new byte[1000]) > 0) count = 1;
                    return count;
                }
            });
            FutureTask<Object> write = new FutureTask<>(() -> {
                try (OutputStream out = new FileOutputStream(pipe)) {
                    out.write(new byte[200_000]);
                    return "written";
                }
            });
            FutureTask<Object> first = readerIsFirst ? read : write;
            new Thread(first).start();
            show("one end waits", () -> first.get(50, TimeUnit.MILLISECONDS));
            new Thread(readerIsFirst ? write : read).start();
            show("both ends", () -> read.get() + " " + write.get());
        }
    }

    static void children() throws Exception {
        show("a real-time signal", () -> shell("kill -35 $$"));
        show("descriptors", () -> shell("ls -m /proc/self/fd"));
        show("SIGPIPE", () -> shell("{ yes; echo $? >status; } | head -n 1; cat status"));
        shell("mkdir -p real/inner; ln -s real/inner link; echo 'echo outer' >tool; echo 'echo real' >real/tool; chmod +x tool real/tool");
        show("past a link", () -> new String(new ProcessBuilder(folder + "/link/../tool").start().getInputStream().readAllBytes()).strip());
        Process cat = new ProcessBuilder("cat", "/dev/stdin").start();
        try (OutputStream input = cat.getOutputStream()) {
            input.write("café".getBytes(StandardCharsets.ISO_8859_1));
        }
        Process sleeper = new ProcessBuilder("sleep", "60").start();
        FutureTask<Integer> read = new FutureTask<>(sleeper.getInputStream()::read);
        Thread reader = new Thread(read);
        reader.start();
        while (Arrays.stream(reader.getStackTrace()).noneMatch(StackTraceElement::isNativeMethod)) Thread.yield();
        Thread.sleep(50);
        sleeper.destroy();
        show("a read outlasts its stream", read::get);
        show("/dev/stdin", () -> Arrays.toString(cat.getInputStream().readAllBytes()));
    }
}
