import java.nio.charset.StandardCharsets;

/** Does what should take as few bytecodes for a long text as for a short one. Usage: LongText LENGTH */
public class LongText {
    public static void main(String[] args) {
        String text = "aa".repeat(Integer.parseInt(args[0]) / 2);
        String copy = new String(text.toCharArray());
        String decoded = new String(text.getBytes(StandardCharsets.UTF_8), StandardCharsets.UTF_8);
        boolean isSame = text.equals(copy) && text.compareTo(decoded) == 0 && text.startsWith(copy) && text.hashCode() == copy.hashCode();
        int absent = text.indexOf('b') + text.lastIndexOf('b') + text.indexOf("ba");
        System.out.println(isSame && absent == -3);
    }
}
