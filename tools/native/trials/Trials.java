// Scenes for tools/test/native-failures.test.ts, chosen by the first argument.
import java.awt.image.BufferedImage;
import java.io.*;
import java.net.*;
import java.nio.file.*;
import javax.imageio.ImageIO;

public class Trials {
    static native int fail(String how);
    public static native String describe();
    static native java.nio.ByteBuffer nowhere();
    public static native void hold(java.nio.ByteBuffer buffer);

    /** Is loaded twice over, by loaders that then die. */
    public static class Plugin implements Runnable {
        public void run() { System.loadLibrary("trials"); }
    }

    static void crash(String how, int earlierCalls) {
        System.loadLibrary("trials");
        for (int index = 0; index < earlierCalls; index++) fail("not yet");
        fail(how);
    }

    static void attempt(Runnable action) {
        try { action.run(); } catch (Throwable e) { System.out.println(e); }
    }

    static void printJdkLibraries() throws IOException {
        String home = System.getProperty("java.home");
        System.out.println(Files.readAllLines(Path.of("/proc/self/maps")).stream()
            .filter(line -> line.contains(home) && line.endsWith(".so"))
            .map(line -> line.substring(line.lastIndexOf('/') + 1)).distinct().sorted().toList());
    }

    static void reload() throws Exception {
        URL[] path = {Trials.class.getProtectionDomain().getCodeSource().getLocation()};
        for (int round = 1; round <= 2; round++) {
            ((Runnable) new URLClassLoader(path, null).loadClass("Trials$Plugin").getConstructor().newInstance()).run();
            while (Files.readString(Path.of("/proc/self/maps")).contains("libtrials.so")) System.gc();
            // The library's name is given up a little later than its memory.
            Thread.sleep(20);
            System.out.println(System.clearProperty("unloaded"));
        }
    }

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "crash" -> crash(args[1], Integer.parseInt(args[2]));
            case "load" -> { for (int index = 1; index < args.length; index++) { String path = args[index]; attempt(() -> System.load(path)); } }
            case "surroundings" -> {
                printJdkLibraries();
                System.loadLibrary("trials");
                System.out.println(describe());
                attempt(() -> nowhere().get(0));
                reportLibraries();
            }
            case "reload" -> reload();
            default -> {
                BufferedImage image = new BufferedImage(2, 2, BufferedImage.TYPE_INT_RGB);
                image.setRGB(1, 1, 0x123456);
                ByteArrayOutputStream file = new ByteArrayOutputStream();
                ImageIO.setUseCache(false);
                ImageIO.write(image, "png", file);
                System.out.println(Integer.toHexString(ImageIO.read(new ByteArrayInputStream(file.toByteArray())).getRGB(1, 1)));
                attempt(() -> image.createGraphics().fillRect(0, 0, 1, 1));
            }
        }
    }

    public static int draw() {
        BufferedImage image = new BufferedImage(2, 2, BufferedImage.TYPE_INT_RGB);
        java.awt.Graphics pen = image.getGraphics();
        pen.setColor(java.awt.Color.RED);
        pen.fillRect(0, 0, 1, 1);
        return image.getRGB(0, 0);
    }

    static void reportLibraries() throws IOException {
        printJdkLibraries();
        new java.awt.Color(0);
        printJdkLibraries();
    }
}
