import java.io.*;
import java.math.*;
import java.nio.*;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.time.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.regex.*;
import java.util.stream.*;

/** Spends some time in each of the busier parts of java.base. */
public class LibraryTour {
    static final Random random = new Random(17);

    static void collections() {
        List<Map<Object, Integer>> maps = List.of(
                new HashMap<>(), new LinkedHashMap<>(), new TreeMap<>(), new ConcurrentHashMap<>());
        for (Map<Object, Integer> map : maps) {
            for (int i = 0; i < 4000; i++) map.merge(random.nextInt(1500), 1, Integer::sum);
            map.entrySet().removeIf(entry -> entry.getValue() > 2);
        }
        for (Queue<Long> queue : List.<Queue<Long>>of(new PriorityQueue<>(), new ArrayDeque<>(), new LinkedList<>())) {
            for (int i = 0; i < 1000; i++) queue.add(random.nextLong());
            new ArrayList<>(queue).sort(Comparator.reverseOrder());
            while (queue.poll() != null) continue;
        }
        BitSet bits = new BitSet();
        Arrays.stream(random.ints(3000, 0, 9999).sorted().toArray()).forEach(bits::flip);
        bits.stream().boxed().filter(bit -> bit % 3 > 0).map(Integer::toHexString)
                .collect(Collectors.toMap(String::length, text -> 1, Integer::sum));
    }

    static String text() throws IOException {
        StringWriter out = new StringWriter();
        for (int i = 0; i < 60; i++) {
            out.write(String.format("%s,%5d,%s%n", LocalDate.ofEpochDay(random.nextInt(20000)), i, random.nextDouble()));
        }
        Pattern field = Pattern.compile("[0-9]+(\\.\\d*)?|,\\s*");
        for (int pass = 0; pass < 4; pass++) {
            byte[] bytes = out.toString().getBytes(StandardCharsets.UTF_8);
            BufferedReader in = new BufferedReader(new InputStreamReader(new ByteArrayInputStream(bytes)));
            for (String line; (line = in.readLine()) != null; ) {
                Double.parseDouble(line.split(",")[2].strip());
                field.matcher(line.toLowerCase()).replaceAll("<$0>");
            }
        }
        return out.toString();
    }

    static void numbers(byte[] bytes) throws Exception {
        BigInteger big = new BigInteger(3000, random);
        new BigDecimal(big.pow(3)).divide(new BigDecimal(big.toString()), MathContext.DECIMAL128);
        for (String name : List.of("MD5", "SHA-256")) MessageDigest.getInstance(name).digest(bytes);
        ByteBuffer buffer = ByteBuffer.wrap(Base64.getEncoder().encode(bytes));
        while (buffer.remaining() >= 5) Objects.hash(buffer.getInt(), buffer.get());
    }

    public static void main(String[] arguments) throws Exception {
        for (int round = 0; round < 12; round++) {
            collections();
            numbers(text().getBytes(StandardCharsets.UTF_16));
        }
    }
}
