import type { Address, Arena } from '@zerospot/arena';
import { ThreadField } from '@zerospot/arena/constants';
import { AbstractInterpreter, type Fusion } from '@zerospot/interpreter';
import { MethodKind, type Trap } from '@zerospot/interpreter/constants';
import { type BytecodeInterpreter, createBytecodeInterpreter } from './bytecode-interpreter.js';
import { Fuser } from './fuser.js';
import { fusions } from './fusions.js';
import { Dispatch, Message } from './messages.js';
import { enterMethod } from './method-entries.js';
import { lockMethod } from './monitors.js';
import { runSlowPath } from './slow-paths.js';
import { warmUp } from './warm-up.js';

export interface CppInterpreterOptions {
  /**
   * For a host that keeps the JavaScript engine from optimising the loop in short programs: called
   * once, when the program proves to be a long one. The loop's warm-up then waits for this too.
   */
  readonly onHot?: () => void;
}

const KIND_COUNT = MethodKind.utf16PutChar + 1;

/** Some 400,000 bytecodes, or 10 ms before the loop is optimised. Hello World takes a quarter. */
const COLD_TICKS = 25_000;

/**
 * The switch interpreter. It needs only typed arrays, so it runs wherever JavaScript does.
 *
 * As in HotSpot's Zero port, this class is the frame manager: it runs BytecodeInterpreter's loop,
 * and serves what the loop leaves to it. An entry is named by the MethodKind that it was made for.
 */
export class CppInterpreter extends AbstractInterpreter<MethodKind> {
  readonly name = 'CppInterpreter';
  override readonly fusions: readonly Fusion[] = fusions;
  private readonly entries = new Uint8Array(KIND_COUNT).map((_, kind) => kind);
  private readonly loop: BytecodeInterpreter;
  private readonly fuser = new Fuser(this.arena);
  private coldTicks: number;
  private isWarm = false;

  constructor(
    arena: Arena,
    private readonly options: CppInterpreterOptions = {},
  ) {
    super(arena);
    this.loop = createBytecodeInterpreter(arena, this.entries);
    this.coldTicks = options.onHot ? COLD_TICKS : 0;
  }

  protected execute(thread: Address): Trap {
    return this.isWarm ? this.manageFrames(thread) : this.executeCold(thread);
  }

  private executeCold(thread: Address): Trap {
    const { i32 } = this.arena;
    if (this.coldTicks <= 0 && warmUp(this.arena, this.loop)) {
      this.isWarm = true;
      this.options.onHot?.();
    }
    const budget = i32[thread + ThreadField.budget];
    const trap = this.manageFrames(thread);
    this.coldTicks -= budget - i32[thread + ThreadField.budget];
    return trap;
  }

  private manageFrames(thread: Address): Trap {
    const { arena, loop } = this;
    const dispatch = this.noticing ? Dispatch.noticing : Dispatch.normal;
    for (;;) {
      let outcome = loop(thread, dispatch);
      if (outcome >= Message.rareBytecode) {
        outcome = runSlowPath(arena, thread, outcome - Message.rareBytecode);
      } else if (outcome >= Message.entry) {
        outcome = enterMethod(arena, thread, outcome - Message.entry);
      } else if (outcome === Message.lockMethod) {
        outcome = lockMethod(arena, thread);
      } else if (outcome === Message.chooseOpcodes) {
        this.fuser.chooseOpcodes(thread);
      }
      if (outcome < Message.proceed) return outcome;
    }
  }

  override entryForKind(kind: MethodKind): MethodKind {
    return this.entries[kind];
  }

  override setEntryForKind(kind: MethodKind, entry: MethodKind): void {
    if (!(kind in this.entries && entry in this.entries)) {
      throw new RangeError(`cannot make ${entry} the entry of the MethodKind ${kind}`);
    }
    this.entries[kind] = entry;
  }
}
