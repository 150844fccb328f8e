import type { Address, Arena } from '@zerospot/arena';
import { AbstractInterpreter } from '@zerospot/interpreter';
import { MethodKind, type Trap } from '@zerospot/interpreter/constants';
import { type BytecodeInterpreter, createBytecodeInterpreter } from './bytecode-interpreter.js';
import { Dispatch, Message } from './messages.js';
import { enterMethod } from './method-entries.js';
import { lockMethod } from './monitors.js';
import { runSlowPath } from './slow-paths.js';
import { warmUp } from './warm-up.js';

const KIND_COUNT = MethodKind.utf16PutChar + 1;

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
  private isWarm = false;

  constructor(arena: Arena) {
    super(arena);
    this.loop = createBytecodeInterpreter(arena, this.entries);
  }

  protected execute(thread: Address): Trap {
    const { arena, loop } = this;
    this.isWarm ||= warmUp(arena, loop);
    const dispatch = this.noticing ? Dispatch.noticing : Dispatch.normal;
    for (;;) {
      let outcome = loop(thread, dispatch);
      if (outcome >= Message.rareBytecode) {
        outcome = runSlowPath(arena, thread, outcome - Message.rareBytecode);
      } else if (outcome >= Message.entry) {
        outcome = enterMethod(arena, thread, outcome - Message.entry);
      } else if (outcome === Message.lockMethod) {
        outcome = lockMethod(arena, thread);
      }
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
