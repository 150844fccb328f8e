import java.lang.reflect.InvocationTargetException;
import java.nio.file.*;

/**
 * Flips the given bits of Subject, one at a time, and prints what each mutant does. On zerospot a
 * yield gives the mutant one slice, so a number of yields is a budget of calls and backward branches.
 */
public class RunMutants extends ClassLoader implements Runnable {
    final byte[] bytes;
    volatile String outcome;

    RunMutants(byte[] bytes) { this.bytes = bytes; }

    public void run() {
        try {
            outcome = "returned " + defineClass(null, bytes, 0, bytes.length).getMethod("run").invoke(null);
        } catch (InvocationTargetException thrown) {
            outcome = "threw " + thrown.getCause().getClass().getName();
        } catch (ReflectiveOperationException | LinkageError refusal) {
            // One flip can make several faults, and a JVM may report any of them.
            outcome = "refused";
        }
    }

    public static void main(String[] args) throws Exception {
        byte[] original = Files.readAllBytes(Path.of(args[0]));
        long yields = Long.parseLong(args[1]);
        for (String flip : args[2].split(",")) {
            int bit = Integer.parseInt(flip);
            RunMutants mutant = new RunMutants(original.clone());
            mutant.bytes[bit >> 3] ^= 1 << (bit & 7);
            Thread thread = new Thread(mutant);
            thread.setDaemon(true);
            thread.start();
            for (long left = yields; left > 0 && thread.isAlive(); left--) Thread.yield();
            String outcome = mutant.outcome;
            System.out.println(outcome == null ? "out of budget" : outcome);
            if (outcome != null) continue;
            // A later release can end an endless loop only with the VM. The caller starts another.
            if (Runtime.version().feature() >= 20) return;
            Thread.class.getMethod("suspend").invoke(thread);
        }
    }
}
