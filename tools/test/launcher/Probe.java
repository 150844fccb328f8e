package app;

import java.io.IOException;
import java.util.Arrays;

/** Does what each argument says, for the tests of the launcher. */
public class Probe {
    public static void main(String[] args) throws Exception {
        for (String argument : args) {
            String[] parts = argument.split("=", 2);
            perform(parts[0], parts[parts.length - 1]);
        }
    }

    static void perform(String action, String value) throws Exception {
        var out = System.out;
        switch (action) {
            case "echo" -> out.println(Arrays.toString(value.codePoints().toArray()));
            case "property" -> out.println(System.getProperty(value));
            case "library" -> out.println(Class.forName("lib.Library").getField("NAME").get(null));
            case "module" -> out.println(Probe.class.getModule().getName());
            case "version" -> out.println(Probe.class.getPackage().getImplementationVersion());
            case "asserts" -> out.println(Probe.class.desiredAssertionStatus());
            case "open" -> out.println(String.class.getDeclaredField("value").trySetAccessible());
            case "copy" -> System.in.transferTo(out);
            case "gc" -> System.gc();
            case "exit" -> System.exit(Integer.parseInt(value));
            case "halt" -> Runtime.getRuntime().halt(Integer.parseInt(value));
            case "throw" -> throw new IOException(value, new IllegalStateException("cause"));
            case "hook" -> Runtime.getRuntime().addShutdownHook(new Thread(() -> out.println("hook")));
            case "thread", "daemon" -> {
                Thread main = Thread.currentThread();
                Thread thread = new Thread(() -> {
                    while (main.isAlive() || action.equals("daemon")) Thread.yield();
                    out.println("after main");
                });
                thread.setDaemon(action.equals("daemon"));
                thread.start();
            }
            case "flood" -> {
                while (!out.checkError()) out.println("y");
                System.err.println("closed");
            }
            case "await" -> {
                out.println("ready");
                if (value.equals("input")) System.in.read();
                else while (true) {}
            }
            case "hoard" -> { for (Object[] all = {}; ; ) all = new Object[] {all, new long[1 << 16]}; }
            default -> throw new IllegalArgumentException(action);
        }
    }
}
