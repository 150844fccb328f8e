import { Access, ClassBuilder, Op } from '@zerospot/classfile';

const atomic = 'java/util/concurrent/atomic/AtomicLong';
const string = 'Ljava/lang/String;';
const counts = { enter: 'entries', branch: 'branches' };

/**
 * Assembles the class that instrument-jar.js adds to a jar. It runs on Java 5 and later, as if from:
 *
 *     public final class Counter implements Runnable {
 *       public static final AtomicLong entries = new AtomicLong(), branches = new AtomicLong();
 *       public static void enter() { entries.incrementAndGet(); }
 *       public static void branch() { branches.incrementAndGet(); }
 *       public void run() { System.err.println(… + ": " + entries + " entries, " + branches + " branches"); }
 *       static {
 *         try {
 *           if (Boolean.getBoolean("zerospot.counts")) Runtime.getRuntime().addShutdownHook(new Thread(new Counter()));
 *         } catch (RuntimeException refused) {} // by a security manager, or because the JVM is exiting
 *       }
 *     }
 */
export function counterClass(name) {
  const builder = new ClassBuilder(name, {
    accessFlags: Access.public | Access.final | Access.super | Access.synthetic,
    interfaces: ['java/lang/Runnable'],
  });
  const shared = Access.public | Access.static;
  const get = (code, field) => code.field(Op.getstatic, name, field, `L${atomic};`);
  const create = (code, type) =>
    code.type(Op.new, type).op(Op.dup).invoke(Op.invokespecial, type, '<init>', '()V');

  for (const [method, field] of Object.entries(counts)) {
    builder.field(shared | Access.final, field, `L${atomic};`);
    builder.method(shared, method, '()V', (code) => {
      get(code, field)
        .invoke(Op.invokevirtual, atomic, 'incrementAndGet', '()J')
        .op(Op.pop2)
        .return();
    });
  }
  builder.defaultConstructor(Access.private);

  builder.method(Access.public, 'run', '()V', (code) => {
    const concat = () =>
      code.invoke(Op.invokevirtual, 'java/lang/String', 'concat', `(${string})${string}`);
    code.field(Op.getstatic, 'java/lang/System', 'err', 'Ljava/io/PrintStream;');
    code.push(`${name.replaceAll('/', '.')}: `);
    for (const [field, after] of [
      ['entries', ' entries, '],
      ['branches', ' branches'],
    ]) {
      get(code, field).invoke(Op.invokevirtual, atomic, 'toString', `()${string}`);
      concat().push(after);
      concat();
    }
    code.invoke(Op.invokevirtual, 'java/io/PrintStream', 'println', `(${string})V`).return();
  });

  builder.method(Access.static, '<clinit>', '()V', (code) => {
    for (const field of Object.values(counts))
      create(code, atomic).field(Op.putstatic, name, field, `L${atomic};`);
    const [start, done, refused] = [code.here(), code.label(), code.label()];
    code
      .push('zerospot.counts')
      .invoke(Op.invokestatic, 'java/lang/Boolean', 'getBoolean', `(${string})Z`)
      .jump(Op.ifeq, done);
    code.invoke(Op.invokestatic, 'java/lang/Runtime', 'getRuntime', '()Ljava/lang/Runtime;');
    create(code.type(Op.new, 'java/lang/Thread').op(Op.dup), name);
    code.invoke(Op.invokespecial, 'java/lang/Thread', '<init>', '(Ljava/lang/Runnable;)V');
    code.invoke(Op.invokevirtual, 'java/lang/Runtime', 'addShutdownHook', '(Ljava/lang/Thread;)V');
    code.bind(done).return().bind(refused).op(Op.pop).return();
    code.handler(start, done, refused, 'java/lang/RuntimeException');
  });
  return builder.toBytes();
}
