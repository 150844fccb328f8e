import type { Address, Arena } from '@zerospot/arena';
import { type BasicType, Global, MethodField, ThreadField } from '@zerospot/arena/constants';
import { EntryFrame, type ZeroStack } from '@zerospot/zero-stack';
import { Bytecode, Instruction, MethodKind, type Trap } from './constants.js';
import { type JavaValue, pushValue, resultHandlers } from './java-value.js';
import { methodKindTraits, trapTraits } from './traits.js';

/** What makes a backend. A VM calls it once, and so does each of its OS threads. */
export type InterpreterFactory = (arena: Arena) => AbstractInterpreter;

/**
 * A sequence of instructions that a backend runs as one. It behaves exactly as they would in turn:
 * if one of them traps, those before it are done and bcp is that instruction's.
 */
export interface Fusion {
  readonly name: string;
  /** For each instruction, the Bytecodes that it may be. */
  readonly parts: readonly (readonly Bytecode[])[];
  /** What the first instruction's `opcode` becomes, if the backend notes the form there. */
  readonly bytecode?: number;
}

/**
 * An interpreter is a function over the arena: it runs a thread's bytecodes until it needs the
 * runtime, and keeps no state of that thread. `constants.ts` is the contract.
 *
 * `Entry` is the backend's own name for the code behind a MethodKind.
 */
export abstract class AbstractInterpreter<Entry = unknown> {
  /** What reports call this backend. */
  abstract readonly name: string;
  /** Whether its code runs on a simulated processor, so that its times tell nothing of its design. */
  readonly isSimulated: boolean = false;
  /** The fused forms that the contract suite is to check. */
  readonly fusions: readonly Fusion[] = [];
  protected noticing = false;
  // Hidden, so that a subclass in plain JavaScript cannot overwrite it by chance.
  readonly #entryTable: (Entry | undefined)[] = [];
  #unloadings = 0;

  constructor(readonly arena: Arena) {
    arena.i32[Global.callStubCode + Instruction.units] =
      Bytecode.return_to_runtime | (Bytecode.return_to_runtime << Instruction.plainShift);
  }

  /** Runs the thread with the budget in its record, by the dispatch that `noticing` selects. */
  protected abstract execute(thread: Address): Trap;

  /** Every fused form that normal dispatch can choose, by which a comparison names a wrong one. */
  allFusions(): readonly Fusion[] {
    return this.fusions;
  }

  /** The entry of a MethodKind. Having none, as at first, declines the kind. */
  entryForKind(kind: MethodKind): Entry | undefined {
    return this.#entryTable[kind];
  }

  /**
   * Gives a MethodKind its entry, which may be another kind's, or with `undefined` declines it.
   * Throws a RangeError for a kind that cannot be declined.
   */
  setEntryForKind(kind: MethodKind, entry: Entry | undefined): void {
    const traits = methodKindTraits[kind];
    if (traits === undefined) throw new RangeError(`${kind} is not a MethodKind`);
    if (entry === undefined && traits.fallback === undefined) {
      throw new RangeError(`MethodKind.${MethodKind[kind]} cannot be declined`);
    }
    this.#entryTable[kind] = entry;
  }

  /** Whether the runtime must give no method this kind, and use its bytecodes or native instead. */
  declines(kind: MethodKind): boolean {
    return methodKindTraits[kind].fallback !== undefined && this.entryForKind(kind) === undefined;
  }

  /**
   * Classes have been unloaded since the last `run`, and other Klasses, Methods and code may now lie
   * at their addresses. A backend that remembers anything by address must drop it here.
   */
  protected forgetAddresses(): void {}

  /** Frees what the backend holds outside the arena. */
  dispose(): void {}

  /** Runs until a trap, for `budget` ticks at most. The thread's record has what is left of it. */
  run(thread: Address, budget: number): Trap {
    const { i32 } = this.arena;
    if (i32[Global.unloadings] !== this.#unloadings) {
      this.#unloadings = i32[Global.unloadings];
      this.forgetAddresses();
    }
    i32[thread + ThreadField.budget] = budget;
    const trap = this.execute(thread);
    if (this.noticing) i32[thread + ThreadField.noticed] = trapTraits[trap].isRetried ? 1 : 0;
    return trap;
  }

  /** Runs `count` instructions, unfused, and returns `Trap.step` unless another trap comes first. */
  step(thread: Address, budget: number, count: number = 1): Trap {
    const wasNoticing = this.noticing;
    this.noticeSafepoints();
    this.arena.i32[thread + ThreadField.steps] = count;
    const trap = this.run(thread, budget);
    if (!wasNoticing) this.ignoreSafepoints();
    return trap;
  }

  /** Switches to the dispatch that counts every instruction and can stop before any. */
  noticeSafepoints(): void {
    this.noticing = true;
  }

  /** Switches back to normal dispatch. */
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
    const result = resultHandlers[type](stack);
    stack.popFrame();
    return result;
  }

  /** How a Method record is entered. */
  methodKind(method: Address): MethodKind {
    return this.arena.i32[method + MethodField.kind];
  }
}
