// What a program learns from the system: children and their handles, signals, users, host names, zones and entropy.
import java.io.*;
import java.net.*;
import java.nio.file.*;
import java.security.*;
import java.util.*;
import java.util.concurrent.CompletableFuture;
import sun.misc.Signal;
import sun.misc.SignalHandler;

public class ProcessesAndSystem {
    static Path root;

    interface Step { Object run() throws Exception; }

    static void show(String label, Step step) {
        String result;
        try {
            result = String.valueOf(step.run());
        } catch (Exception e) {
            result = e.toString();
        }
        System.out.println(label + ": " + result.replace(root.toString(), "ROOT"));
    }

    static String output(ProcessBuilder builder) throws Exception {
        Process process = builder.start();
        return new String(process.getInputStream().readAllBytes()).trim() + " exit " + process.waitFor();
    }

    public static void main(String[] args) throws Exception {
        root = Files.createTempDirectory("processes").toRealPath();
        children();
        handles();
        signals();
        for (String name : List.of("os.name", "os.arch", "os.version", "user.name", "user.home", "user.language", "user.country", "native.encoding")) {
            show(name, () -> System.getProperty(name));
        }
        var unix = new com.sun.security.auth.module.UnixSystem();
        show("user", () -> unix.getUsername() + " " + unix.getUid() + " " + unix.getGid());
        show("zone", () -> TimeZone.getDefault().getID());
        show("plain values of AWT", () -> new java.awt.Rectangle(4, 4).contains(new java.awt.Point(1, 2)) + " " + java.awt.Color.RED.darker());
        show("console", System::console);
        show("localhost", () -> InetAddress.getByName("localhost") + " " + InetAddress.getByName("127.0.0.1").getHostName());
        show("loopback", () -> { var device = NetworkInterface.getByInetAddress(InetAddress.getLoopbackAddress());
            return device + " " + device.isLoopback() + " " + device.isUp() + " " + device.getMTU() + " " + device.getHardwareAddress(); });
        show("entropy", () -> !UUID.randomUUID().equals(UUID.randomUUID()) && SecureRandom.getInstance("SHA1PRNG").generateSeed(8).length == 8);
        Files.delete(root);
    }

    static void children() throws Exception {
        Path script = Files.writeString(root.resolve("script"), "echo no first line $1");
        show("not executable", () -> output(new ProcessBuilder(script.toString())));
        script.toFile().setExecutable(true);
        show("script", () -> output(new ProcessBuilder("./script", "ok").directory(root.toFile())));
        show("folder", () -> output(new ProcessBuilder(root.toString())));
        show("no program", () -> output(new ProcessBuilder("no-such-program")));
        show("no folder", () -> output(new ProcessBuilder("true").directory(root.resolve("absent").toFile())));
        show("killed", () -> output(new ProcessBuilder("sh", "-c", "kill -USR1 $$")));
        show("own environment", () -> { var builder = new ProcessBuilder("env"); builder.environment().clear();
            builder.environment().put("odd.name", "a=b"); return output(builder); });
        show("device names", () -> output(new ProcessBuilder("sh", "-c", "echo a >/dev/stderr; echo b >/dev/stdout").redirectErrorStream(true)));
        show("append", () -> output(new ProcessBuilder("echo", "!").redirectOutput(ProcessBuilder.Redirect.appendTo(script.toFile()))) + Files.readString(script).trim());
        show("read after exit", () -> { Process process = new ProcessBuilder("echo", "kept").start(); process.waitFor(); return process.inputReader().readLine(); });
        show("both ways", () -> {
            Process cat = new ProcessBuilder("cat").start();
            var echoed = CompletableFuture.supplyAsync(() -> cat.inputReader().lines().count());
            try (var out = cat.getOutputStream()) { out.write(("x".repeat(999) + "\n").repeat(500).getBytes()); }
            return echoed.get();
        });
        Files.delete(script);
        output(new ProcessBuilder("mkfifo", script.toString()));
        for (int late = 0; late < 2; late++) {
            long readerDelay = late * 30;
            var line = CompletableFuture.runAsync(() -> show("named pipe", () -> {
                Thread.sleep(readerDelay);
                try (var in = new BufferedReader(new FileReader(script.toFile()))) { return in.lines().toList(); }
            }));
            Thread.sleep(30 - readerDelay);
            Files.writeString(script, "through");
            line.get();
        }
        Files.delete(script);
    }

    static void handles() throws Exception {
        Process child = new ProcessBuilder("sleep", "60").start();
        ProcessHandle self = ProcessHandle.current();
        var info = child.info();
        show("info", () -> Path.of(info.command().get()).getFileName() + " " + List.of(info.arguments().get()) + " " + info.user() + " " + info.startInstant().isPresent());
        show("family", () -> child.toHandle().parent().get().equals(self) + " " + self.children().toList().equals(List.of(child.toHandle())));
        show("nothing yet", () -> child.getInputStream().available());
        show("destroyed", () -> child.toHandle().destroyForcibly() + " " + child.onExit().get().exitValue() + " " + ProcessHandle.of(child.pid()));
    }

    static void signals() throws Exception {
        var caught = new CompletableFuture<String>();
        Signal signal = new Signal("WINCH");
        show("first handler", () -> Signal.handle(signal, received -> caught.complete(received + " on " + Thread.currentThread().getName())) == SignalHandler.SIG_DFL);
        Signal.raise(signal);
        show("raised", caught::get);
        for (String name : List.of("KILL", "QUIT", "NOPE")) show(name, () -> Signal.handle(new Signal(name), SignalHandler.SIG_IGN));
    }
}
