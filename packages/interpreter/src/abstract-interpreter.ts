import type { Address, Arena } from '@zerospot/arena';
import { BasicType, Global, MethodField, ThreadField } from '@zerospot/arena/constants';
import { EntryFrame, type ZeroStack } from '@zerospot/zero-stack';
import { Word } from '@zerospot/zero-stack/constants';
import { Bytecode, Instruction, type MethodKind, Trap } from './constants.js';
import { type JavaValue, popValue, pushValue } from './java-value.js';

/** What makes a backend. A VM calls it once, and so does each of its OS threads. */
export type InterpreterFactory = (arena: Arena) => AbstractInterpreter;

/**
 * An interpreter is a function over the arena: it runs a thread's bytecodes until it needs the
 * runtime, and keeps no state of that thread. `constants.ts` is the contract.
 *
 * `Entry` is the backend's own name for the code behind a MethodKind.
 */
export abstract class AbstractInterpreter<Entry = unknown> {
  /** What reports call this backend. */
  abstract readonly name: string;
  protected noticing = false;

  constructor(readonly arena: Arena) {
    arena.i32[Global.callStubCode + Instruction.units] =
      Bytecode.return_to_runtime | (Bytecode.return_to_runtime << Instruction.plainShift);
  }

  /** Runs the thread with the budget in its record, by the dispatch that `noticing` selects. */
  protected abstract execute(thread: Address): Trap;

  abstract entryForKind(kind: MethodKind): Entry;

  /** Makes methods of one kind enter as another does, say `Math.sqrt` by its bytecodes. */
  abstract setEntryForKind(kind: MethodKind, entry: Entry): void;

  /** Frees what the backend holds outside the arena. */
  dispose(): void {}

  /** Runs until a trap, for `budget` ticks at most. The thread's record has what is left of it. */
  run(thread: Address, budget: number): Trap {
    const { i32 } = this.arena;
    i32[thread + ThreadField.budget] = budget;
    const trap = this.execute(thread);
    if (this.noticing) {
      const isRetried = trap >= Trap.resolve && trap <= Trap.selectorMiss;
      i32[thread + ThreadField.noticed] = isRetried ? 1 : 0;
    }
    return trap;
  }

  /** Runs `count` instructions, unfused, and returns `Trap.step` unless another trap comes first. */
  step(thread: Address, budget: number, count: number = 1): Trap {
    const wasNoticing = this.noticing;
    this.noticing = true;
    this.arena.i32[thread + ThreadField.steps] = count;
    const trap = this.run(thread, budget);
    this.noticing = wasNoticing;
    return trap;
  }

  /** Switches to the dispatch that counts every instruction and can stop before any. */
  noticeSafepoints(): void {
    this.noticing = true;
  }

  ignoreSafepoints(): void {
    this.noticing = false;
  }

  /**
   * Builds an EntryFrame on a thread's stack and copies the arguments, whose types are `types`, to
   * it. The next `run` enters the method, and `Trap.returned` ends the call.
   */
  callStub(
    stack: ZeroStack,
    callWrapper: number,
    method: Address,
    types: readonly BasicType[],
    values: readonly JavaValue[],
  ): void {
    EntryFrame.build(stack, callWrapper);
    for (let index = 0; index < types.length; index++) {
      pushValue(stack, types[index], values[index]);
    }
    this.arena.i32[stack.address + ThreadField.callee] = method;
  }

  /** After `Trap.returned`: takes the result, and pops the EntryFrame. */
  resultHandler(stack: ZeroStack, type: BasicType): JavaValue | undefined {
    const result = type === BasicType.void ? undefined : popValue(stack, type);
    stack.popFrame();
    return result;
  }

  methodKind(method: Address): MethodKind {
    return this.arena.i32[method + MethodField.kind];
  }

  /** How far local `index` lies from local 0. */
  static localOffsetInBytes(index: number): number {
    return 0 - index * Word.units * 4;
  }

  /** The long whose first, and higher, word is at `slot`. */
  longInSlot(slot: Address): bigint {
    return this.arena.i64[(slot - Word.units) >> 1];
  }

  /** Where in a word its reference lies. */
  static oopAddrInSlot(slot: Address): Address {
    return slot;
  }
}
