// release: 21
// options on 21: --enable-preview
import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.*;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.AtomicBoolean;

/** Segments of the heap, of each kind of arena and of files. */
public class MemorySegments {
    static void show(String label, Callable<Object> body) {
        Object outcome;
        try {
            outcome = body.call();
        } catch (Exception thrown) {
            outcome = thrown.getClass();
        }
        System.out.println(label + ": " + Arrays.deepToString(new Object[] {outcome}));
    }

    static void confined() {
        Arena arena = Arena.ofConfined();
        MemorySegment segment = arena.allocate(64, 8);
        show("zeroed", () -> segment.toArray(JAVA_LONG));
        for (int index = 0; index < 16; index++) segment.setAtIndex(JAVA_INT, index, index * 0x01010101 + 1);
        show("swapped", () -> segment.asSlice(0, 16).toArray(JAVA_INT.withOrder(ByteOrder.BIG_ENDIAN)));
        show("unaligned", () -> segment.get(JAVA_LONG_UNALIGNED, 3));
        show("misaligned", () -> segment.get(JAVA_LONG, 3));
        show("past the end", () -> segment.get(JAVA_INT, 64));
        show("overlapping", () -> {
            MemorySegment.copy(segment, 0, segment, 4, 40);
            return segment.toArray(JAVA_INT);
        });
        show("mismatch", () -> {
            MemorySegment copy = MemorySegment.ofArray(segment.toArray(JAVA_BYTE));
            copy.asSlice(37).fill((byte) -1);
            return copy.mismatch(segment);
        });
        show("atomic", () -> {
            VarHandle longs = java.lang.invoke.MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.nativeOrder());
            return List.of((long) longs.getAndAdd(segment.asByteBuffer(), 8, 5L), segment.get(JAVA_LONG, 8));
        });
        show("aligned", () -> List.of(arena.allocate(1, 16).address() % 16, arena.allocate(24, 4096).address() % 4096));
        show("all aligned", () -> {
            long bits = 0;
            for (int size = 1; size < 100; size++) bits |= arena.allocate(size, 16).address();
            return bits % 16;
        });
        show("a pointer", () -> {
            MemorySegment pointer = arena.allocate(ADDRESS);
            pointer.set(ADDRESS, 0, segment);
            return pointer.get(ADDRESS, 0).address() == segment.address();
        });
        show("another thread", () -> CompletableFuture.supplyAsync(() -> segment.get(JAVA_INT, 0), task -> new Thread(task).start())
            .handle((value, thrown) -> thrown.getCause().getClass()).get());
        arena.close();
        show("closed", () -> segment.get(JAVA_INT, 0));
        show("too large", () -> {
            try {
                return Arena.ofAuto().allocate(Long.MAX_VALUE / 2, 8);
            } catch (OutOfMemoryError expected) {
                return "refused";
            }
        });
        show("global", () -> Arena.global().allocate(JAVA_DOUBLE).get(JAVA_DOUBLE, 0));
    }

    /** No reader may see what the memory holds once it is another arena's. */
    static boolean closesUnderReaders() throws Exception {
        AtomicBoolean sawOther = new AtomicBoolean();
        for (int round = 0; round < 10; round++) {
            Arena arena = Arena.ofShared();
            MemorySegment segment = arena.allocate(256, 8).fill((byte) 1);
            CountDownLatch reading = new CountDownLatch(2);
            Runnable reader = () -> {
                try {
                    for (;; reading.countDown()) if (segment.get(JAVA_BYTE, 128) != 1) sawOther.set(true);
                } catch (IllegalStateException closed) {
                    // That is the only way out.
                }
            };
            List<Thread> readers = List.of(new Thread(reader), new Thread(reader));
            readers.forEach(Thread::start);
            reading.await();
            while (arena.scope().isAlive()) {
                try {
                    arena.close();
                } catch (IllegalStateException busy) {
                    // HotSpot 21 gives up if it finds a reader at work.
                }
            }
            try (Arena next = Arena.ofConfined()) {
                next.allocate(256, 8).fill((byte) 2);
                for (Thread each : readers) each.join();
            }
        }
        return !sawOther.get();
    }

    static void mapped() throws Exception {
        Path file = Files.createTempFile("segments", null);
        MemorySegment segment;
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE); Arena arena = Arena.ofShared()) {
            segment = channel.map(FileChannel.MapMode.READ_WRITE, 100, 10_000, arena);
            segment.fill((byte) 7).set(JAVA_INT, 4096, 0x01020304);
            segment.force();
            segment.load();
            show("mapped", () -> List.of(segment.isMapped(), segment.isLoaded(), channel.size()));
            show("in the file", () -> Arrays.copyOfRange(Files.readAllBytes(file), 4194, 4202));
            show("written from", () -> channel.write(segment.asSlice(4096, 4).asByteBuffer(), 100) + " " + segment.get(JAVA_INT, 0));
            show("read only", () -> channel.map(FileChannel.MapMode.READ_ONLY, 0, 8, arena).fill((byte) 1));
            long far = 3L << 30;
            MemorySegment large = channel.map(FileChannel.MapMode.READ_WRITE, 0, far + 8, arena);
            large.set(JAVA_LONG, far, 42);
            show("past 2 GiB", () -> List.of(large.get(JAVA_LONG, far), large.get(JAVA_INT, 100)));
        } finally {
            Files.delete(file);
        }
        show("unmapped", () -> segment.get(JAVA_BYTE, 0));
    }

    public static void main(String[] args) throws Exception {
        confined();
        show("closed under readers", MemorySegments::closesUnderReaders);
        mapped();
    }
}
