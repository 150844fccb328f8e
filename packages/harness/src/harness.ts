import type { Address, Arena, Ref } from '@zerospot/arena';
import { BasicType, ThreadField } from '@zerospot/arena/constants';
import { type ClassBuilder, parseClassFile } from '@zerospot/classfile';
import { Access } from '@zerospot/classfile/constants';
import {
  type AbstractInterpreter,
  basicTypeOf,
  type InterpreterFactory,
  type JavaValue,
  narrow,
  type Resolution,
} from '@zerospot/interpreter';
import { Trap } from '@zerospot/interpreter/constants';
import {
  abandon,
  argumentValue,
  fixedStack,
  isThrown,
  JavaCalls,
  type JavaThread,
  JavaThrowable,
  materialize,
  type Method,
  natives,
  type NativeTable,
  type Routine,
  serveTrap,
  Vm,
  type VmFlags,
} from '@zerospot/runtime';
import { Verifier } from '@zerospot/verifier';
import type { ZeroStack } from '@zerospot/zero-stack';
import { bareHost, bareLibrary } from './bare-library.js';
import { builtInClass, builtInNatives } from './built-in-classes.js';
import { HarnessClasses, JavaException } from './classes.js';
import { HarnessHeap } from './heap.js';

/** A native method. It gets the receiver first; a long is a bigint, and all else a number. */
export type HarnessNative = (...values: never[]) => JavaValue | void;

/** How a Harness runs its classes. */
export interface HarnessOptions extends Partial<
  Pick<VmFlags, 'rewriteBytecodes' | 'rewriteFrequentPairs' | 'scavengeALot'>
> {
  /** How many calls, backward branches and traps one `call` may take. The default is 10⁹. */
  readonly budget?: number;
  /** The size of the stack. The default is 65,536, and the most 2²⁰. */
  readonly stackWords?: number;
  /** If false, the classes are trusted: wrong code can then crash the process. */
  readonly verify?: boolean;
  /** Native methods, by signatures such as `Console.print(I)V`. */
  readonly natives?: Readonly<Record<string, HarnessNative>>;
  /** Asked first what an instruction resolves to. Only this can link an invokedynamic. */
  readonly resolve?: (method: Method, bci: number) => Resolution | undefined;
}

/** How a call ended: with a value, which for `void` is undefined, or with an exception. */
export interface Outcome {
  readonly value?: JavaValue;
  /** The internal name of the exception's class. */
  readonly thrown?: string;
  /** What was amiss, for errors of linking and of memory. */
  readonly message?: string;
}

/** The bytes of a class file, or a class that is being assembled. */
export type ClassInput = Uint8Array | Pick<ClassBuilder, 'toBytes'>;

const MAXIMUM_STACK_WORDS = 2 ** 20;

/** Eden holds 16 MiB, so no object moves before Java has made that much. */
const HEAP_FLAGS = { heapBytes: 32 << 20, youngBytes: 24 << 20 };
const ARENA_SIZES = { metadata: 16 << 20, immortal: 20 << 20, malloc: 16 << 20 };

/** Assembled once for all harnesses. */
const builtIns = new Map<string, Uint8Array | undefined>();

function checkRange(what: string, value: number, least: number, most: number): number {
  if (Number.isInteger(value) && value >= least && value <= most) return value;
  throw new RangeError(`${what} must be an integer from ${least} to ${most}, not ${value}`);
}

function tableOf([signature, native]: [string, HarnessNative]): NativeTable {
  const dot = signature.lastIndexOf('.');
  return natives(signature.slice(0, dot), {
    [signature.slice(dot + 1)](_, ...values: (JavaValue | boolean)[]) {
      const result = native(...(values.map(argumentValue) as never[]));
      // The runtime would take an object for a routine.
      return typeof result === 'object' ? undefined : result;
    },
  });
}

/** A method that has code of the user's own is not to be entered as the built-in one is. */
function builtInNativesBeside(given: ReadonlyMap<string, Uint8Array>): NativeTable[] {
  return builtInNatives.map((table) => {
    const bytes = given.get(table.className);
    if (!bytes) return table;
    const kept = parseClassFile(bytes)
      .methods.filter(({ accessFlags }) => accessFlags & Access.native)
      .map(({ name, descriptor }) => name + descriptor);
    const methods = Object.entries(table.methods).filter(([key]) => kept.includes(key));
    return natives(table.className, Object.fromEntries(methods));
  });
}

/** Runs static methods on any backend: a face on the real runtime, with one thread and no JDK. */
export class Harness {
  readonly arena: Arena = Vm.newArena(HEAP_FLAGS, ARENA_SIZES);
  /** The runtime underneath, and its one thread. `reset` makes both anew. */
  vm!: Vm;
  javaThread!: JavaThread;
  classes!: HarnessClasses;
  heap!: HarnessHeap;
  private budget!: number;
  private resolve: HarnessOptions['resolve'];
  private outcome: Outcome | undefined;

  /** @throws VerificationError or ClassFormatError for a class that a JVM would refuse. */
  constructor(
    private readonly factory: InterpreterFactory,
    classes: Iterable<ClassInput> = [],
    options: HarnessOptions = {},
  ) {
    this.reset(classes, options);
  }

  /** It may be replaced between two traps by another backend on the same arena. */
  get interpreter(): AbstractInterpreter {
    return this.javaThread.interpreter;
  }

  set interpreter(interpreter: AbstractInterpreter) {
    this.javaThread.moveTo(interpreter);
  }

  /** The record of the one thread. */
  get thread(): Address {
    return this.javaThread.address;
  }

  /** That thread's stack. */
  get stack(): ZeroStack {
    return this.javaThread.stack;
  }

  /** Starts afresh with other classes and a new backend. This is far quicker than making an arena. */
  reset(classes: Iterable<ClassInput>, options: HarnessOptions = {}): void {
    const { budget = 1e9, stackWords = 0x10000, verify = true } = options;
    const { rewriteBytecodes = true, rewriteFrequentPairs = true, scavengeALot = false } = options;
    checkRange('stackWords', stackWords, 1, MAXIMUM_STACK_WORDS);
    checkRange('budget', budget, 1, 2 ** 31 - 1);
    const given = new Map<string, Uint8Array>();
    for (const each of classes) {
      const bytes = each instanceof Uint8Array ? each : each.toBytes();
      given.set(parseClassFile(bytes).name, bytes);
    }
    const find = (name: string): Uint8Array | undefined => {
      if (!given.has(name) && !builtIns.has(name)) builtIns.set(name, builtInClass(name));
      return given.get(name) ?? builtIns.get(name);
    };
    const verifier = new Verifier(find, { maxMajorVersion: bareLibrary.newestClassVersion });
    if (verify) for (const bytes of given.values()) verifier.verify(bytes);

    // A backend may remember what it found at an address, and the addresses are now used again.
    this.vm?.dispose();
    this.vm?.heap.wipe();
    this.arena.reset();
    const vm = (this.vm = new Vm({
      arena: this.arena,
      host: bareHost,
      interpreter: this.factory,
      library: bareLibrary,
      natives: [
        ...Object.entries(options.natives ?? {}).map(tableOf),
        ...builtInNativesBeside(given),
      ],
      image: { find: (_, path) => find(path.slice(0, -'.class'.length)) },
      flags: {
        ...HEAP_FLAGS,
        rewriteBytecodes,
        rewriteFrequentPairs,
        scavengeALot,
        verify: 'none',
        // What is stored through `heap.elements` marks no card.
        fullCollectionsOnly: true,
      },
    }));
    this.budget = budget;
    this.resolve = options.resolve;
    this.classes = new HarnessClasses(vm);
    this.heap = new HarnessHeap(vm, this.classes);
    this.javaThread = vm.threads.start(false, function* () {}, fixedStack(stackWords));
    this.classes.get('java/lang/Class');
    const outOfMemory = this.heap.newInstance('java/lang/OutOfMemoryError');
    this.arena.storeReference(vm.roots.outOfMemoryError, outOfMemory);
  }

  /** Frees what the backend holds outside the arena. */
  dispose(): void {
    this.vm.dispose();
  }

  /**
   * Calls a static method, named as in `Sieve.count`, or `Sieve.count(I)I` if it is overloaded. A long
   * is a bigint, a boolean is 0 or 1, and a reference is a number from `heap` or 0 for null.
   * @throws RangeError if the budget runs out.
   */
  call(signature: string, ...values: JavaValue[]): Outcome {
    try {
      this.start(signature, ...values);
    } catch (error) {
      if (error instanceof JavaException)
        return { thrown: error.className, message: error.message };
      throw error;
    }
    for (let left = this.budget; left > 0;) {
      const trap = this.interpreter.run(this.thread, left);
      left = this.arena.i32[this.thread + ThreadField.budget] - 1;
      const outcome = this.serve(trap);
      if (outcome) return outcome;
    }
    throw new RangeError(`${signature} did not end within its budget of ${this.budget}`);
  }

  /** Prepares a call, which you then drive: run or step `interpreter`, and `serve` each trap. */
  start(signature: string, ...values: JavaValue[]): void {
    const method = this.classes.method(signature);
    if (!method.isStatic) throw new TypeError(`${method} is not static`);
    const { parameters } = method.signature;
    if (values.length !== parameters.length) {
      throw new TypeError(`${method} takes ${parameters.length} arguments, not ${values.length}`);
    }
    const wrong = values.findIndex((value, index) => !this.fits(value, parameters[index]));
    if (wrong >= 0) {
      const given = `the ${typeof values[wrong]} ${String(values[wrong])}`;
      throw new TypeError(`argument ${wrong + 1} of ${method} cannot be ${given}`);
    }
    abandon(this.javaThread);
    this.javaThread.begin(this.invoke(method, values));
    const outcome = this.runToBytecode();
    if (outcome) throw new JavaException(outcome.thrown!, outcome.message);
  }

  /** Does what a trap asks for. Returns the outcome once the call has ended. */
  serve(trap: Trap): Outcome | undefined {
    if (!this.resolve || !this.askFirst(trap, this.resolve)) serveTrap(this.javaThread, trap);
    return this.runToBytecode();
  }

  private runToBytecode(): Outcome | undefined {
    this.outcome = undefined;
    if (this.vm.scheduler.runToBytecode(this.javaThread)) return undefined;
    if (!this.outcome) throw new Error('the only thread is waiting for another');
    return this.outcome;
  }

  private *invoke(method: Method, values: readonly JavaValue[]): Routine {
    const { javaThread: thread, vm } = this;
    try {
      const { holder, name, descriptor } = method;
      const value = yield* JavaCalls.callStatic<JavaValue>(
        thread,
        holder,
        name,
        descriptor,
        values,
      );
      if (method.resultType === BasicType.object) this.heap.noteResult(value as Ref);
      this.outcome = { value };
    } catch (error) {
      const exception = yield* materialize(thread, error);
      const thrown = vm.objects.klassOf(exception.ref).name;
      const isError = isThrown(vm, new JavaThrowable(exception), 'java/lang/Error');
      const message = isError && vm.library.throwableMessage.get(vm, exception.ref);
      this.outcome = message ? { thrown, message: vm.strings.read(message) } : { thrown };
    }
  }

  /** Whether the option `resolve` has served the trap. */
  private askFirst(trap: Trap, resolve: NonNullable<HarnessOptions['resolve']>): boolean {
    if (trap === Trap.linkMethod) {
      // Otherwise the method's instructions could take their resolutions from others like them.
      const callee = this.arena.i32[this.thread + ThreadField.callee];
      this.classes.methodAt(callee).holder.constants.instructions.clear();
    }
    if (trap !== Trap.resolve) return false;
    const { method: record, bcp } = this.stack.topFrame!.asInterpreterFrame();
    const method = this.classes.methodAt(record);
    const resolution = resolve(method, method.bciAt(bcp));
    if (resolution) this.vm.rewriter.resolve(record, bcp, resolution);
    return resolution !== undefined;
  }

  private fits(value: JavaValue, descriptor: string): boolean {
    const type = basicTypeOf(descriptor);
    if (typeof value === 'bigint')
      return type === BasicType.long && BigInt.asIntN(64, value) === value;
    if (typeof value !== 'number' || type === BasicType.long) return false;
    if (type === BasicType.float || type === BasicType.double) return true;
    if (type !== BasicType.object) return narrow(type, value | 0) === value;
    if (value === 0) return true;
    const wanted = this.classes.get(descriptor.replace(/^L(.+);$/, '$1'));
    return this.heap.classOf(value)?.isSubtypeOf(wanted) ?? false;
  }
}
