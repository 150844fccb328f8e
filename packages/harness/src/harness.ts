import { type Address, Arena } from '@zerospot/arena';
import { BasicType, Card, Global, LockWord, ThreadField } from '@zerospot/arena/constants';
import { type ClassBuilder, parseClassFile, parseMethodDescriptor } from '@zerospot/classfile';
import { Access } from '@zerospot/classfile/constants';
import { type FindClass, Verifier } from '@zerospot/verifier';
import { ZeroStack } from '@zerospot/zero-stack';
import { Word } from '@zerospot/zero-stack/constants';
import type { AbstractInterpreter, InterpreterFactory } from '@zerospot/interpreter';
import type { Trap } from '@zerospot/interpreter/constants';
import { basicTypeOf, type JavaValue, narrow } from '@zerospot/interpreter';
import type { Resolution } from '@zerospot/interpreter';
import type { RewriterOptions } from '@zerospot/interpreter';
import { builtInClass } from './built-in-classes.js';
import { ClassTable } from './class-table.js';
import { type HarnessMethod, has } from './harness-class.js';
import { HarnessHeap } from './heap.js';
import { JavaException } from './java-exception.js';
import type { HarnessNative } from './natives.js';
import { TrapServer } from './trap-server.js';

export interface HarnessOptions extends RewriterOptions {
  /** How many calls, backward branches and traps one `call` may take. The default is 10⁹. */
  readonly budget?: number;
  /** The size of the stack. The default is 65,536, and the most 2²⁰. */
  readonly stackWords?: number;
  /** If false, the classes are trusted: wrong code can then crash the process. */
  readonly verify?: boolean;
  /** Native methods, by signatures such as `Console.print(I)V`. */
  readonly natives?: Readonly<Record<string, HarnessNative>>;
  /** Asked first what an instruction resolves to. Only this can link an invokedynamic. */
  readonly resolve?: (method: HarnessMethod, bci: number) => Resolution | undefined;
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
const LATEST_VERSION = 69;

function checkRange(what: string, value: number, least: number, most: number): number {
  if (Number.isInteger(value) && value >= least && value <= most) return value;
  throw new RangeError(`${what} must be an integer from ${least} to ${most}, not ${value}`);
}

/** Runs static methods on any backend, with one thread, no JDK and no collector. */
export class Harness {
  readonly arena = new Arena();
  /** It may be replaced between two traps by another backend on the same arena. */
  interpreter!: AbstractInterpreter;
  /** The record of the one thread. */
  readonly thread: Address;
  readonly stack: ZeroStack;
  classes!: ClassTable;
  heap!: HarnessHeap;
  private traps!: TrapServer;
  private budget!: number;
  private readonly stackBlock: Address;
  private readonly builtIns = new Map<string, Uint8Array | undefined>();

  /** @throws VerificationError or ClassFormatError for a class that a JVM would refuse. */
  constructor(
    private readonly factory: InterpreterFactory,
    classes: Iterable<ClassInput> = [],
    options: HarnessOptions = {},
  ) {
    const { arena } = this;
    this.thread = arena.malloc.allocate(ThreadField.size);
    this.stackBlock = arena.malloc.allocate(MAXIMUM_STACK_WORDS * Word.units);
    this.stack = new ZeroStack(arena, this.thread);
    this.reset(classes, options);
  }

  /** Starts afresh with other classes and a new backend. This is far quicker than making an arena. */
  reset(classes: Iterable<ClassInput>, options: HarnessOptions = {}): void {
    const { budget = 1e9, stackWords = 0x10000 } = options;
    checkRange('stackWords', stackWords, 1, MAXIMUM_STACK_WORDS);
    this.budget = checkRange('budget', budget, 1, 2 ** 31 - 1);
    const find = this.finderOf(classes, options.verify ?? true);

    const { i32, u8, metadata, immortal, heap } = this.arena;
    const heapTop = this.heap?.top ?? heap.start;
    u8.fill(Card.clean, Card.table, Card.table + (heapTop >> Card.shift) + 1);
    i32.fill(0, heap.start, heapTop);
    for (const region of [metadata, immortal]) {
      i32.fill(0, region.start, region.top);
      region.top = region.start;
    }
    i32.fill(0, Global.parallel, Global.arenaBytes);
    i32.fill(0, this.thread, this.thread + ThreadField.size);
    i32[this.thread + ThreadField.lockId] = 1 << LockWord.ownerShift;
    this.stack.setUp(this.stackBlock, stackWords);
    this.classes = new ClassTable(this.arena, find);
    this.heap = new HarnessHeap(this.arena, this.classes);
    this.traps = new TrapServer(this, options);
    // A backend may remember what it found at an address, and the addresses are now used again.
    this.interpreter?.dispose();
    this.interpreter = this.factory(this.arena);
  }

  /** Frees what the backend holds outside the arena. */
  dispose(): void {
    this.interpreter.dispose();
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
    if (!has(method.member, Access.static))
      throw new TypeError(`${method.signature} is not static`);
    const { parameters } = parseMethodDescriptor(method.member.descriptor);
    if (values.length !== parameters.length) {
      throw new TypeError(
        `${method.signature} takes ${parameters.length} arguments, not ${values.length}`,
      );
    }
    const wrong = values.findIndex((value, index) => !this.fits(value, parameters[index]));
    if (wrong >= 0) {
      const given = `the ${typeof values[wrong]} ${String(values[wrong])}`;
      throw new TypeError(`argument ${wrong + 1} of ${method.signature} cannot be ${given}`);
    }
    this.traps.start(method, values);
  }

  /** Does what a trap asks for. Returns the outcome once the call has ended. */
  serve(trap: Trap): Outcome | undefined {
    return this.traps.serve(trap);
  }

  /** Gives a method its kind and rewritten code now, and not when it is first called. */
  link(method: HarnessMethod): void {
    this.traps.link(method);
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
    return this.classes.isObject(value) && this.classes.of(value).isSubtypeOf(wanted);
  }

  private finderOf(classes: Iterable<ClassInput>, verifies: boolean): FindClass {
    const given = new Map<string, Uint8Array>();
    for (const each of classes) {
      const bytes = each instanceof Uint8Array ? each : each.toBytes();
      given.set(parseClassFile(bytes).name, bytes);
    }
    const find: FindClass = (name) => {
      if (!given.has(name) && !this.builtIns.has(name)) this.builtIns.set(name, builtInClass(name));
      return given.get(name) ?? this.builtIns.get(name);
    };
    const verifier = new Verifier(find, { maxMajorVersion: LATEST_VERSION });
    if (verifies) for (const bytes of given.values()) verifier.verify(bytes);
    return find;
  }
}
