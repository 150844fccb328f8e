// FileChannel, mapped files and pipes: positions, scattering, transfers, coherence, and closing under a blocked reader.
// options: -Xmx1536m
import static java.nio.channels.FileChannel.MapMode.*;
import static java.nio.file.StandardOpenOption.*;

import java.io.*;
import java.lang.invoke.MethodHandles;
import java.nio.*;
import java.nio.channels.*;
import java.nio.file.*;
import java.util.*;
import java.util.zip.CRC32;

public class ChannelsAndMappings {
    interface Step { Object run() throws Exception; }

    static void show(String label, Step step) {
        String result;
        try {
            result = String.valueOf(step.run());
        } catch (Exception e) {
            result = e.toString();
        }
        System.out.println(label + ": " + result);
    }

    static ByteBuffer text(String text) { return ByteBuffer.wrap(text.getBytes()); }

    static long checksum(ByteBuffer buffer) {
        CRC32 crc = new CRC32();
        crc.update(buffer.duplicate());
        return crc.getValue();
    }

    public static void main(String[] args) throws Exception {
        Path path = Files.createTempFile("channel", null);
        Path copy = Files.createTempFile("channel", null);
        positions(path);
        mappings(path, copy);
        pipes();
        // With a heap this large, more than fits at once: the dead ones must be collected.
        show("direct buffers", () -> { long sum = 0; for (int i = 0; i < 50; i++) sum += ByteBuffer.allocateDirect(5 << 20).capacity(); return sum; });
        Files.delete(path);
        Files.delete(copy);
    }

    static void positions(Path path) throws Exception {
        try (var file = new RandomAccessFile(path.toFile(), "rw")) {
            FileChannel channel = file.getChannel();
            show("gather", () -> channel.write(new ByteBuffer[] {text("one "), text(""), text("two three")}) + " at " + file.getFilePointer());
            show("positioned", () -> channel.write(text("TWO"), 4) + " at " + channel.position());
            ByteBuffer first = ByteBuffer.allocateDirect(3), second = ByteBuffer.allocate(20);
            show("scatter", () -> channel.position(1).read(new ByteBuffer[] {first, second}) + " " + first.get(0) + new String(second.array()).trim());
            show("end", () -> channel.read(second) + " " + channel.read(second, 999));
            show("truncate", () -> { channel.truncate(5).force(true); return channel.size() + " at " + channel.position(); });
        }
        try (var channel = FileChannel.open(path, APPEND)) {
            show("append", () -> channel.position(0).write(text("!")) + " at " + channel.position() + " " + Files.readString(path));
            show("not readable", () -> channel.read(ByteBuffer.allocate(1)));
            Thread.currentThread().interrupt();
            show("interrupted", () -> channel.write(text("?")));
            show("closed by it", () -> Thread.interrupted() + " " + channel.isOpen());
        }
    }

    static void mappings(Path path, Path copy) throws Exception {
        byte[] bytes = new byte[100_000];
        new Random(1).nextBytes(bytes);
        Files.write(path, bytes);
        MappedByteBuffer shared, view, own;
        try (var channel = FileChannel.open(path, READ, WRITE); var target = FileChannel.open(copy, READ, WRITE)) {
            shared = channel.map(READ_WRITE, 0, 120_000);
            view = channel.map(READ_ONLY, 4000, 9000);
            own = channel.map(PRIVATE, 0, 20_000);
            show("extended", () -> channel.size() + " " + view.getLong(92) + " " + checksum(view));
            shared.putLong(4092, 0x0102030405060708L);
            show("seen by another mapping", () -> Long.toHexString(view.getLong(92)));
            channel.write(text("xyz"), 4000);
            show("write seen by mappings", () -> view.get(0) + " " + shared.get(4001));
            own.putInt(8190, -1).put(100, bytes, 0, 9000);
            show("private", () -> checksum(own) + " " + checksum(shared));
            shared.order(ByteOrder.BIG_ENDIAN).asIntBuffer().put(2047, new int[] {1, 2, 3});
            var ints = MethodHandles.byteBufferViewVarHandle(int[].class, ByteOrder.nativeOrder());
            show("atomic", () -> ints.compareAndSet(shared, 110_000, 0, 5) + " " + ints.getAndAdd(shared, 110_000, 2) + " " + shared.get(110_000));
            show("mismatch", () -> own.mismatch(shared));
            show("transfers", () -> channel.transferTo(10, 1 << 20, target) + " " + target.transferFrom(channel.position(7), 50, 70_000) + " " + channel.position());
            var sink = new ByteArrayOutputStream();
            show("to a stream", () -> channel.transferTo(119_990, 99, Channels.newChannel(sink)) + " " + sink.size());
            show("read into a mapping", () -> target.read(shared.slice(60_000, 5000), 3) + " " + target.write(view.duplicate(), 9));
            show("empty", () -> channel.map(READ_ONLY, 5, 0).capacity());
        }
        shared.put(119_999, (byte) 9);
        shared.force();
        show("after closing", () -> shared.load().get(119_999) + " " + checksum(ByteBuffer.wrap(Files.readAllBytes(path))) + " " + checksum(ByteBuffer.wrap(Files.readAllBytes(copy))));
        show("read-only", () -> view.put((byte) 1));
        try (var channel = AsynchronousFileChannel.open(path)) {
            show("asynchronous", () -> channel.read(ByteBuffer.allocate(64), 119_990).get());
        }
    }

    static void pipes() throws Exception {
        Pipe pipe = Pipe.open();
        Thread writer = new Thread(() -> show("wrote", () -> { try (var sink = pipe.sink()) { return sink.write(ByteBuffer.allocate(300_000)); } }));
        writer.start();
        int received = Channels.newInputStream(pipe.source()).readAllBytes().length;
        writer.join();
        show("received", () -> received);

        Pipe idle = Pipe.open();
        show("not blocking", () -> ((Pipe.SourceChannel) idle.source().configureBlocking(false)).read(ByteBuffer.allocate(1)));
        idle.source().configureBlocking(true);
        Thread reader = new Thread(() -> show("interrupted reader", () -> idle.source().read(ByteBuffer.allocate(1))));
        reader.start();
        Thread.sleep(50);
        reader.interrupt();
        reader.join();
        show("no reader", () -> idle.sink().write(text("lost")));
    }
}
