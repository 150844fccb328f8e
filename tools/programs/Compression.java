// Deflater, Inflater and the checksums, step by step: levels, strategies, dictionaries, flushes, buffers and bad data.
import java.io.*;
import java.nio.ByteBuffer;
import java.util.*;
import java.util.zip.*;

public class Compression {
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

    static final byte[] DATA = new byte[90_000];

    static String describe(byte[] packed) throws IOException {
        CRC32 crc = new CRC32();
        crc.update(packed);
        boolean same = Arrays.equals(DATA, new InflaterInputStream(new ByteArrayInputStream(packed)).readAllBytes());
        return packed.length + " " + crc.getValue() + " " + same;
    }

    /** Compresses a third at each level. */
    static String pack(int strategy, int... levels) throws IOException {
        var packed = new ByteArrayOutputStream();
        Deflater deflater = new Deflater(levels[0]);
        deflater.setStrategy(strategy);
        try (var out = new DeflaterOutputStream(packed, deflater, 100)) {
            for (int part = 0; part < 3; part++) {
                deflater.setLevel(levels[part % levels.length]);
                out.write(DATA, part * 30_000, 30_000);
            }
        }
        return describe(packed.toByteArray()) + " " + deflater.getAdler();
    }

    /** What an Inflater says of itself after each piece, and what it leaves of the rest of the array. */
    static String inPieces(int size) throws Exception {
        var packed = new ByteArrayOutputStream();
        try (var out = new DeflaterOutputStream(packed)) { out.write(DATA); }
        Inflater inflater = new Inflater();
        inflater.setInput(Arrays.copyOf(packed.toByteArray(), packed.size() + 7));
        List<Object> seen = new ArrayList<>();
        while (!inflater.finished()) {
            byte[] piece = new byte[size];
            seen.add(List.of(inflater.inflate(piece), Arrays.hashCode(piece), inflater.getRemaining(), inflater.getAdler()));
        }
        return seen.size() + " " + seen.hashCode();
    }

    public static void main(String[] args) throws Exception {
        Random random = new Random(7);
        for (int i = 0; i < DATA.length; i++) DATA[i] = i > 50 && i % 13 > 2 ? DATA[i - 50] : (byte) ('a' + random.nextInt(9));
        for (int level : new int[] {-1, 0, 1, 4, 9}) show("level " + level, () -> pack(Deflater.DEFAULT_STRATEGY, level));
        show("filtered", () -> pack(Deflater.FILTERED, 6));
        show("Huffman only", () -> pack(Deflater.HUFFMAN_ONLY, 6));
        show("changing levels", () -> pack(0, 1, 9, 5) + ", " + pack(0, 6, 0, 2) + ", " + pack(0, 0, 6, 0));
        show("bad level", () -> new Deflater(10));

        byte[] dictionary = Arrays.copyOf(DATA, 500);
        Deflater deflater = new Deflater();
        deflater.setDictionary(dictionary);
        deflater.setInput(ByteBuffer.allocateDirect(1000).put(DATA, 0, 1000).flip());
        ByteBuffer packed = ByteBuffer.allocateDirect(2000);
        show("flush", () -> deflater.deflate(packed, Deflater.SYNC_FLUSH) + " " + deflater.deflate(packed, Deflater.FULL_FLUSH));
        deflater.finish();
        show("finish", () -> deflater.deflate(packed) + " " + deflater.finished() + " " + checksums(packed.duplicate().flip()));

        Inflater inflater = new Inflater();
        inflater.setInput(packed.putInt(0).flip());
        ByteBuffer plain = ByteBuffer.allocateDirect(2000);
        show("needs dictionary", () -> inflater.inflate(plain) + " " + inflater.needsDictionary() + " " + inflater.getAdler());
        show("wrong dictionary", () -> { inflater.setDictionary(new byte[3]); return "taken"; });
        inflater.setDictionary(ByteBuffer.allocateDirect(500).put(dictionary).flip());
        show("inflated", () -> inflater.inflate(new byte[0]) + " " + inflater.inflate(plain) + " " + inflater.finished() + " " + inflater.getRemaining());
        for (String hex : List.of("0000", "789c07", "789c010100ffff", "789c030000000002", "789c4b04420000")) {
            inflater.reset();
            inflater.setInput(HexFormat.of().parseHex(hex));
            show("bad " + hex, () -> inflater.inflate(new byte[16]));
            show("  used", () -> inflater.getBytesRead() + " " + inflater.getBytesWritten());
        }
        inflater.end();
        show("ended", () -> inflater.inflate(new byte[1]));

        show("in pieces", () -> inPieces(DATA.length + 100) + ", " + inPieces(70_000) + ", " + inPieces(999));

        var members = new ByteArrayOutputStream();
        for (int i = 0; i < 2; i++) try (var out = new GZIPOutputStream(members)) { out.write(DATA, 0, 777); }
        show("two members", () -> new GZIPInputStream(new ByteArrayInputStream(members.toByteArray())).readAllBytes().length);
        show("cut short", () -> new GZIPInputStream(new ByteArrayInputStream(members.toByteArray(), 0, 40)).readAllBytes().length);
        show("checksums", () -> checksums(ByteBuffer.wrap(DATA, 5, 80_000)));
    }

    static List<Long> checksums(ByteBuffer bytes) {
        List<Long> values = new ArrayList<>();
        for (Checksum checksum : List.of(new CRC32(), new Adler32())) {
            checksum.update(-2);
            checksum.update(bytes.duplicate());
            checksum.update(new byte[0]);
            values.add(checksum.getValue());
        }
        return values;
    }
}
