// native: foreign.c
// release: 21
// options: --enable-native-access=ALL-UNNAMED
// options on 21: --enable-preview
// Downcalls and upcalls with each class of argument, variadic calls, errno, lookups and C's own memory.
import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.*;
import java.lang.invoke.*;
import java.nio.channels.FileChannel;
import java.nio.file.*;
import java.util.*;

public class ForeignFunctions {
    static final Linker LINKER = Linker.nativeLinker();
    static final Arena ARENA = Arena.ofShared();
    static final StructLayout MIXED = MemoryLayout.structLayout(JAVA_DOUBLE, JAVA_INT, JAVA_FLOAT);
    static final StructLayout POINT = MemoryLayout.structLayout(JAVA_DOUBLE, JAVA_DOUBLE);
    static final StructLayout LARGE = MemoryLayout.structLayout(MemoryLayout.sequenceLayout(5, JAVA_LONG));
    static final UnionLayout BITS = MemoryLayout.unionLayout(JAVA_FLOAT, JAVA_INT);
    static final FunctionDescriptor MANY = FunctionDescriptor.of(JAVA_DOUBLE, JAVA_BYTE, JAVA_SHORT, JAVA_CHAR, JAVA_BOOLEAN, JAVA_INT,
        JAVA_LONG, JAVA_INT, JAVA_FLOAT, JAVA_DOUBLE, JAVA_DOUBLE, JAVA_DOUBLE, JAVA_DOUBLE, JAVA_DOUBLE, JAVA_DOUBLE, JAVA_DOUBLE, JAVA_FLOAT, JAVA_LONG);
    static SymbolLookup library;

    static void say(String label, Object value) { System.out.println(label + ": " + value); }

    static MethodHandle function(String name, FunctionDescriptor descriptor, Linker.Option... options) {
        return LINKER.downcallHandle(library.or(LINKER.defaultLookup()).find(name).orElseThrow(), descriptor, options);
    }

    static MemorySegment stub(String name, FunctionDescriptor descriptor) throws Exception {
        return LINKER.upcallStub(MethodHandles.lookup().findStatic(ForeignFunctions.class, name, descriptor.toMethodType()), descriptor, ARENA);
    }

    static MemorySegment text(String text) {
        return ARENA.allocate(text.length() + 1).copyFrom(MemorySegment.ofArray(text.getBytes()));
    }

    static double many(byte b, short s, char c, boolean z, int i, long j, int k, float f,
            double d1, double d2, double d3, double d4, double d5, double d6, double d7, float g, long l) {
        say("many", List.of(b, s, (int) c, z, i, j, k, f, d1, d7, g, l));
        for (StackTraceElement each : new Throwable().getStackTrace()) say("  at", each.getMethodName());
        return -0.5;
    }

    static MemorySegment swap(MemorySegment mixed, MemorySegment large) {
        System.gc();
        MemorySegment result = ARENA.allocate(MIXED);
        result.set(JAVA_DOUBLE, 0, mixed.get(JAVA_FLOAT, 12));
        result.set(JAVA_INT, 8, (int) large.getAtIndex(JAVA_LONG, 4));
        result.set(JAVA_FLOAT, 12, (float) mixed.get(JAVA_DOUBLE, 0));
        return result;
    }

    static int onThread(int value) {
        say("on a thread of C's", Thread.currentThread().isDaemon() + " " + Thread.currentThread().getName().startsWith("Thread-"));
        return value + 1;
    }

    public static void main(String[] args) throws Throwable {
        Path path = Path.of(System.getProperty("java.library.path"), "libforeign.so");
        library = SymbolLookup.libraryLookup(path, ARENA);
        try { SymbolLookup.libraryLookup("libnowhere.so", ARENA); } catch (IllegalArgumentException e) { say("lookup", e.getMessage()); }
        say("by name", SymbolLookup.libraryLookup("libm.so.6", ARENA).find("cos").isPresent() + " " + library.find("nothing"));
        say("variable", library.find("answer").orElseThrow().reinterpret(4).get(JAVA_INT, 0));
        System.loadLibrary("foreign");
        say("of the loader", SymbolLookup.loaderLookup().find("answer").equals(library.find("answer")));

        say("weighed", (double) function("weigh", MANY).invokeExact((byte) -1, (short) -2, '\uffff', true, -5, 1L << 40, -7, 0.5f,
            1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 0.25f, -9L));
        say("called back", (double) function("call_many", FunctionDescriptor.of(JAVA_DOUBLE, ADDRESS)).invokeExact(stub("many", MANY)));
        say("narrow", (byte) function("labs", FunctionDescriptor.of(JAVA_BYTE, JAVA_LONG)).invokeExact(0x1234_5680L));

        MemorySegment point = ARENA.allocate(POINT);
        point.set(JAVA_DOUBLE, 0, 1.5);
        point.set(JAVA_DOUBLE, 8, -2.5);
        MemorySegment turned = (MemorySegment) function("turn", FunctionDescriptor.of(POINT, POINT)).invoke(ARENA, point);
        say("two vectors", Arrays.toString(turned.toArray(JAVA_DOUBLE)));
        MemorySegment large = (MemorySegment) function("count_from", FunctionDescriptor.of(LARGE, JAVA_LONG)).invoke(ARENA, 10L);
        say("in memory", Arrays.toString(large.toArray(JAVA_LONG)));
        MemorySegment mixed = (MemorySegment) function("call_swap", FunctionDescriptor.of(MIXED, ADDRESS, LARGE))
            .invoke(ARENA, stub("swap", FunctionDescriptor.of(MIXED, MIXED, LARGE)), large);
        say("mixed", mixed.get(JAVA_DOUBLE, 0) + " " + mixed.get(JAVA_INT, 8) + " " + mixed.get(JAVA_FLOAT, 12));
        say("union", ((MemorySegment) function("bits_of", FunctionDescriptor.of(BITS, JAVA_FLOAT)).invoke(ARENA, 1f)).get(JAVA_INT, 0));

        MemorySegment line = ARENA.allocate(64);
        int length = (int) function("snprintf", FunctionDescriptor.of(JAVA_INT, ADDRESS, JAVA_LONG, ADDRESS, JAVA_INT, JAVA_DOUBLE, ADDRESS, JAVA_LONG, JAVA_INT),
            Linker.Option.firstVariadicArg(3)).invokeExact(line, 64L, text("%d %.2f %s %ld %c"), -3, 2.5, text("and"), 1L << 50, (int) '!');
        say("variadic", new String(line.asSlice(0, length).toArray(JAVA_BYTE)));

        MemorySegment state = ARENA.allocate(Linker.Option.captureStateLayout());
        MethodHandle close = function("close", FunctionDescriptor.of(JAVA_INT, JAVA_INT), Linker.Option.captureCallState("errno"));
        int errors = 0;
        for (int round = 0; round < 500; round++) {
            state.fill((byte) 0);
            errors += (int) close.invokeExact(state, -1) * state.get(JAVA_INT, 0);
        }
        say("errno", errors);

        FunctionDescriptor intToInt = FunctionDescriptor.of(JAVA_INT, JAVA_INT);
        say("joined", (int) function("call_on_thread", FunctionDescriptor.of(JAVA_INT, ADDRESS)).invokeExact(stub("onThread", intToInt)));

        MemorySegment own = ((MemorySegment) function("malloc", FunctionDescriptor.of(ADDRESS, JAVA_LONG)).invokeExact(32L)).reinterpret(32);
        own.fill((byte) 1).asSlice(16).copyFrom(large.asSlice(0, 16));
        MemorySegment.copy(own, 16, own, 8, 16);
        java.nio.ByteBuffer buffer = own.asByteBuffer();
        VarHandle longs = MethodHandles.byteBufferViewVarHandle(long[].class, java.nio.ByteOrder.nativeOrder());
        say("C's memory", longs.compareAndSet(buffer, 8, 10L, -1L) + " " + longs.compareAndSet(buffer, 8, 10L, 0L) + " " + Arrays.toString(own.toArray(JAVA_LONG)));

        Path file = Files.createTempFile("foreign", null);
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE, StandardOpenOption.DELETE_ON_CLOSE)) {
            channel.write(buffer);
            MemorySegment mapped = channel.map(FileChannel.MapMode.READ_WRITE, 0, 32, ARENA);
            say("mapped", (long) function("strlen", FunctionDescriptor.of(JAVA_LONG, ADDRESS)).invokeExact(mapped));
        }

        if (Runtime.version().feature() >= 22) {
            Linker.Option critical = (Linker.Option) Linker.Option.class.getMethod("critical", boolean.class).invoke(null, true);
            byte[] bytes = new byte[6];
            function("memset", FunctionDescriptor.ofVoid(ADDRESS, JAVA_INT, JAVA_LONG), critical).invokeExact(MemorySegment.ofArray(bytes).asSlice(2), 7, 3L);
            say("critical", Arrays.toString(bytes));
        }
        ARENA.close();
    }
}
