import type { Address, Arena } from '@zerospot/arena';
import { MethodField, StackField, ThreadField } from '@zerospot/arena/constants';
import { Bytecode, Instruction, Trap } from '@zerospot/interpreter/constants';
import { FrameField, Word } from '@zerospot/zero-stack/constants';
import { Message } from './messages.js';
import { raise, tick } from './thread-state.js';

/** Their operand B leads to the local's second word, where its value lies. */
const TWO_WORD_LOCALS = [Bytecode.lload, Bytecode.dload, Bytecode.lstore, Bytecode.dstore];

/** A typed array would store `undefined` or a string as some number, and hide the mistake. */
function checked<Value>(value: Value, type: 'number' | 'bigint'): Value {
  if (typeof value !== type) throw new TypeError(`expected a ${type}, but got ${typeof value}`);
  return value;
}

/**
 * What a handler sees of the instruction that it runs. A value is narrowed to its type as it is
 * stored, and a long is a bigint. A reference is an int: an address in the arena, or 0 for null.
 * Unless the handler says otherwise, the thread goes on at the next instruction.
 */
export class InterpreterState {
  /** The instruction's operands. `Bytecode` says what they mean for each. */
  readonly a: number;
  readonly b: number;
  /** The instruction's address. */
  readonly bcp: Address;
  #frame: Address;
  #sp: Address;
  /** Saves the registers in the thread, and returns a Trap or a Message. */
  #ending: (() => number) | undefined;

  private constructor(
    readonly arena: Arena,
    readonly thread: Address,
    readonly bytecode: Bytecode,
  ) {
    const { i32, i16, u16 } = arena;
    this.#frame = i32[thread + StackField.topFrame];
    this.#sp = i32[thread + StackField.sp];
    this.bcp = i32[this.#frame + FrameField.bcp];
    this.a = (bytecode === Bytecode.iinc ? i16 : u16)[this.bcp * 2 + 1];
    this.b = i32[this.bcp + Instruction.b];
  }

  /** For the frame manager: runs a thread's next instruction, and returns a Trap or a Message. */
  static run(
    arena: Arena,
    thread: Address,
    bytecode: Bytecode,
    handler: (state: InterpreterState) => unknown,
  ): number {
    const state = new InterpreterState(arena, thread, bytecode);
    if (handler(state) instanceof Promise) throw new TypeError('a handler cannot be async');
    return state.#ending?.() ?? state.#goOn();
  }

  /** The number of the local that a load, a store, `iinc` or `ret` names. */
  get index(): number {
    return (0 - this.b) / Word.units - (TWO_WORD_LOCALS.includes(this.bytecode) ? 1 : 0);
  }

  /** The word that lies `depth` words under the top of the operand stack. */
  peekInt(depth: number = 0): number {
    return this.arena.i32[this.#operand(depth)];
  }

  /** Pops an int or a reference. */
  popInt(): number {
    return this.arena.i32[this.#pop(1)];
  }

  /** Pushes an int or a reference. */
  pushInt(value: number): void {
    this.arena.i32[this.#push(1)] = checked(value, 'number');
  }

  /** Reads an int or a reference from a local. */
  localInt(index: number): number {
    return this.arena.i32[this.#local(index, 1)];
  }

  /** Stores an int or a reference in a local. */
  setLocalInt(index: number, value: number): void {
    this.arena.i32[this.#local(index, 1)] = checked(value, 'number');
  }

  /** Pops a long. */
  popLong(): bigint {
    return this.arena.i64[this.#pop(2) >> 1];
  }

  /** Pushes a long. */
  pushLong(value: bigint): void {
    this.arena.i64[this.#push(2) >> 1] = checked(value, 'bigint');
  }

  /** Reads a long from locals `index` and `index + 1`. */
  localLong(index: number): bigint {
    return this.arena.i64[this.#local(index, 2) >> 1];
  }

  /** Stores a long in locals `index` and `index + 1`. */
  setLocalLong(index: number, value: bigint): void {
    this.arena.i64[this.#local(index, 2) >> 1] = checked(value, 'bigint');
  }

  /** Pops a float. */
  popFloat(): number {
    return this.arena.f32[this.#pop(1)];
  }

  /** Pushes a float. */
  pushFloat(value: number): void {
    this.arena.f32[this.#push(1)] = checked(value, 'number');
  }

  /** Reads a float from a local. */
  localFloat(index: number): number {
    return this.arena.f32[this.#local(index, 1)];
  }

  /** Stores a float in a local. */
  setLocalFloat(index: number, value: number): void {
    this.arena.f32[this.#local(index, 1)] = checked(value, 'number');
  }

  /** Pops a double. */
  popDouble(): number {
    return this.arena.f64[this.#pop(2) >> 1];
  }

  /** Pushes a double. */
  pushDouble(value: number): void {
    this.arena.f64[this.#push(2) >> 1] = checked(value, 'number');
  }

  /** Reads a double from locals `index` and `index + 1`. */
  localDouble(index: number): number {
    return this.arena.f64[this.#local(index, 2) >> 1];
  }

  /** Stores a double in locals `index` and `index + 1`. */
  setLocalDouble(index: number, value: number): void {
    this.arena.f64[this.#local(index, 2) >> 1] = checked(value, 'number');
  }

  /** Goes on at an instruction of this method: by default the branch's own target. */
  branch(target: Address = this.b): void {
    const { i32 } = this.arena;
    const method = i32[this.#frame + FrameField.method];
    const offset = target - i32[method + MethodField.code];
    if (!(
      offset >= 0 &&
      offset < i32[method + MethodField.cacheOffset] &&
      offset % Instruction.units === 0
    )) {
      throw new RangeError(`${target} is not the address of an instruction of this method`);
    }
    this.#end(() => {
      this.#goOn(target);
      return target <= this.bcp ? tick(this.arena, this.thread) : Message.proceed;
    });
  }

  /** Calls a Method, whose arguments are on the stack. */
  invoke(method: Address): void {
    const { start, end } = this.arena.metadata;
    if (!(method >= start && method < end))
      throw new RangeError(`${method} is not the address of a Method`);
    this.#end(() => {
      this.arena.i32[this.thread + ThreadField.callee] = method;
      return this.#goOn(this.bcp);
    });
  }

  /** Returns from the method. Whatever is pushed after this is its result. */
  popFrame(): void {
    const { i32 } = this.arena;
    this.#end(() => this.#goOn());
    this.#sp = i32[this.#frame + FrameField.locals] + Word.units;
    this.#frame = i32[this.#frame + FrameField.nextFrame];
  }

  /** Raises a Trap, such as `Trap.divideByZero`, with what was popped back on the stack. */
  trap(trap: Trap, first: number = 0, second: number = 0): void {
    if (typeof trap !== 'number' || !(trap in Trap)) throw new RangeError(`${trap} is not a Trap`);
    this.#end(() => raise(this.arena, this.thread, trap, first, second));
  }

  /** Has the switch's own case run once the handler returns, on the stack as it then is. */
  runBuiltIn(): void {
    if (this.bytecode === Bytecode.resolve) return this.trap(Trap.resolve);
    this.#end(() => {
      this.#goOn(this.bcp);
      return Message.builtIn;
    });
  }

  #end(ending: () => number): void {
    if (this.#ending) throw new Error('an instruction can end in only one way');
    this.#ending = ending;
  }

  #goOn(bcp: Address = this.arena.i32[this.#frame + FrameField.bcp] + Instruction.units): Message {
    const { i32 } = this.arena;
    i32[this.thread + StackField.sp] = this.#sp;
    i32[this.thread + StackField.topFrame] = this.#frame;
    i32[this.#frame + FrameField.bcp] = bcp;
    return Message.proceed;
  }

  #operand(depth: number): Address {
    const address = this.#sp + depth * Word.units;
    if (depth >= 0 && address < this.arena.i32[this.#frame + FrameField.stackBase]) return address;
    throw new RangeError('the operand stack has too few words');
  }

  #pop(words: number): Address {
    const top = this.#sp;
    this.#sp = this.#operand(words - 1) + Word.units;
    return top;
  }

  #push(words: number): Address {
    this.#sp -= words * Word.units;
    if (this.#sp >= this.arena.i32[this.thread + StackField.base]) return this.#sp;
    throw new RangeError('the operand stack has overflowed');
  }

  #local(index: number, words: number): Address {
    const address =
      this.arena.i32[this.#frame + FrameField.locals] - (index + words - 1) * Word.units;
    if (Number.isInteger(index) && index >= 0 && address > this.#frame) return address;
    throw new RangeError(`the method has no local ${index}`);
  }
}
