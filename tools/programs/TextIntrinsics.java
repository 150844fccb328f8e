// The String and StringBuilder methods that the interpreters run by entries of their own, at and beyond their edges.
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.Callable;

public class TextIntrinsics {
    static final Map<String, Long> digests = new TreeMap<>();

    static void note(String name, Callable<Object> action) {
        String outcome;
        try {
            outcome = String.valueOf(action.call());
        } catch (Exception e) {
            outcome = e.getClass().getName() + e.getStackTrace()[0].getMethodName();
        }
        // The digest keeps clear of the methods under test.
        long digest = digests.getOrDefault(name, 0L);
        for (byte b : outcome.getBytes(StandardCharsets.UTF_8)) digest = digest * 1_000_003 + b;
        digests.put(name, digest);
    }

    public static void main(String[] args) {
        Random random = new Random(17);
        List<String> texts = new ArrayList<>(List.of("f5a5a608", "\0", "ab".repeat(40), "ab".repeat(40) + "\u00ff"));
        for (String alphabet : List.of("ab", "a\0\u007f\u0080\u00ff", "a\u00ff\u0100\uffff")) {
            for (int length : new int[] {0, 1, 2, 7, 8, 9, 17, 33}) {
                char[] chars = new char[length];
                for (int i = 0; i < length; i++) chars[i] = alphabet.charAt(random.nextInt(alphabet.length()));
                texts.add(new String(chars));
            }
        }
        for (String text : texts) {
            int n = text.length();
            note("hashCode", () -> text.hashCode() + " " + text.hashCode());
            note("decode", () -> new String(text.getBytes(StandardCharsets.UTF_8), StandardCharsets.UTF_8));
            List<String> others = new ArrayList<>(texts);
            others.addAll(List.of(new String(text.toCharArray()), text.substring(n / 2), text.substring(0, n / 2) + "b"));
            others.add(null);
            for (String other : others) {
                note("equals", () -> text.equals(other) + " " + text.equals(text.toCharArray()));
                note("compareTo", () -> text.compareTo(other));
                note("append", () -> new StringBuilder(n + 8).append(text).append(other).append('\u00ff').append('\u0100').append(text));
                note("StringBuffer", () -> new StringBuffer(3).append('a').append(other).append('b').append(text));
            }
            for (int at : new int[] {Integer.MIN_VALUE, -1, 0, 1, n / 2, n - 1, n, n + 1, Integer.MAX_VALUE}) {
                note("charAt", () -> (int) text.charAt(at));
                note("substring", () -> text.substring(at));
                note("setCharAt", () -> {
                    StringBuilder builder = new StringBuilder(text);
                    builder.setCharAt(at, '\u03b4');
                    return builder.reverse();
                });
                note("getChars", () -> {
                    char[] chars = new char[n + 1];
                    text.getChars(n / 2, n, chars, at);
                    return new String(chars, 1, n);
                });
                for (int c : new int[] {-1, 0, 'a', 'b', 0x80, 0xff, 0x100, 0x161}) {
                    note("indexOf char", () -> text.indexOf(c, at) + " " + text.lastIndexOf(c, at));
                }
                for (String other : others) {
                    note("indexOf", () -> text.indexOf(other, at));
                    note("startsWith", () -> text.startsWith(other, at));
                }
            }
        }
        digests.forEach((name, digest) -> System.out.println(name + " " + digest));
    }
}
