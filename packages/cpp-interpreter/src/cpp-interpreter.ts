import type { Address, Arena } from '@zerospot/arena';
import { MethodField, ThreadField } from '@zerospot/arena/constants';
import { AbstractInterpreter } from '@zerospot/interpreter';
import { MethodKind, type Trap } from '@zerospot/interpreter/constants';
import { type BytecodeInterpreter, createBytecodeInterpreter } from './bytecode-interpreter.js';
import { Dispatch, Message } from './messages.js';
import { enterMethod } from './method-entries.js';
import { runSlowPath } from './slow-paths.js';

const KIND_COUNT = MethodKind.unsafeFullFence + 1;

/**
 * The switch interpreter. It needs only typed arrays, so it runs wherever JavaScript does.
 *
 * As in HotSpot's Zero port, this class is the frame manager: it runs BytecodeInterpreter's loop,
 * and serves what the loop leaves to it. An entry is named by the MethodKind that it was made for.
 */
export class CppInterpreter extends AbstractInterpreter<MethodKind> {
  readonly name = 'CppInterpreter';
  private readonly entries = Uint8Array.from({ length: KIND_COUNT }, (_, kind) => kind);
  private readonly loop: BytecodeInterpreter;

  constructor(arena: Arena) {
    super(arena);
    this.loop = createBytecodeInterpreter(arena, this.entries);
  }

  protected execute(thread: Address): Trap {
    const { arena, entries, loop } = this;
    const { i32 } = arena;
    const dispatch = this.noticing ? Dispatch.noticing : Dispatch.normal;
    for (;;) {
      const callee = i32[thread + ThreadField.callee];
      let outcome =
        callee === 0
          ? loop(thread, dispatch)
          : enterMethod(arena, entries, thread, i32[callee + MethodField.kind]);
      if (outcome >= Message.rareBytecode)
        outcome = runSlowPath(arena, thread, outcome - Message.rareBytecode);
      if (outcome < Message.proceed) return outcome;
    }
  }

  entryForKind(kind: MethodKind): MethodKind {
    return this.entries[kind];
  }

  setEntryForKind(kind: MethodKind, entry: MethodKind): void {
    if (!(kind in this.entries && entry in this.entries)) {
      throw new RangeError(`cannot make ${entry} the entry of the MethodKind ${kind}`);
    }
    this.entries[kind] = entry;
  }
}
