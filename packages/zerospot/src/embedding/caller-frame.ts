import { ClassBuilder } from '@zerospot/classfile';
import { Access } from '@zerospot/classfile/constants';
import {
  type ClassLoaderData,
  defineClass,
  initializeClass,
  JavaCalls,
  type JavaThread,
  type Method,
  type Routine,
} from '@zerospot/runtime';

/**
 * The frame `zerospot.JavaScript.call`, which lies under every call from JavaScript. Methods such
 * as `Class.forName` and `Logger.getLogger` ask who called them, and find a class of the class path.
 */
export class CallerFrame {
  private readonly starting = new Map<JavaThread, Routine>();

  private constructor(private readonly method: Method) {
    method.native = (thread) => {
      const routine = this.starting.get(thread);
      this.starting.delete(thread);
      return routine;
    };
  }

  static *define(thread: JavaThread, loader: ClassLoaderData): Routine<CallerFrame> {
    const name = 'zerospot/JavaScript';
    const builder = new ClassBuilder(name);
    builder.method(Access.private | Access.static | Access.native, 'call', '()V');
    const bytes = builder.toBytes();
    const klass = yield* defineClass(thread, { loader, name, bytes, source: undefined });
    yield* initializeClass(thread, klass);
    return new CallerFrame(klass.findMethod('call')!);
  }

  /** Runs a routine on top of the frame. */
  *under(thread: JavaThread, routine: Routine): Routine {
    this.starting.set(thread, routine);
    yield* JavaCalls.call(thread, this.method, []);
  }
}
