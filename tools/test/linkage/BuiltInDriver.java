/** Runs `run()` of each class that is named, as the application loader finds it. */
public class BuiltInDriver {
    public static void main(String[] names) {
        for (String name : names) {
            Object outcome;
            try {
                outcome = Class.forName(name).getMethod("run").invoke(null);
            } catch (Throwable thrown) {
                outcome = thrown.getCause() == null ? thrown : thrown.getCause();
            }
            System.out.println(name + ": " + String.valueOf(outcome).replaceAll("@(0x)?\\p{XDigit}+", "@"));
        }
    }
}
