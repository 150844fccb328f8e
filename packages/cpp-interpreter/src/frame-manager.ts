import type { Address, Arena } from '@zerospot/arena';
import { Bytecode } from '@zerospot/interpreter/constants';
import { interpret } from './bytecode-interpreter.js';
import { type Dispatch, Message } from './messages.js';
import { enterMethod } from './method-entries.js';
import { lockMethod } from './monitors.js';
import { attach, type Customs } from './registers.js';
import { runSlowPath } from './slow-paths.js';

/**
 * As in HotSpot's Zero port, this runs the dispatch loop and serves what the loop leaves to it. The
 * first instruction runs as `builtIn`, unless that is `resolve`. Returns a Trap, or a Message for
 * the Fuser or for a handler.
 *
 * The build translates it to WebAssembly with all that it calls: see "The build step" in the README.
 */
function manageFrames(
  arena: Arena,
  thread: Address,
  dispatch: Dispatch,
  customBits: number,
  builtIn: Bytecode,
): number {
  let outcome = interpret(thread, dispatch, customBits, builtIn);
  while (outcome >= Message.proceed && outcome < Message.chooseOpcodes) {
    if (outcome === Message.proceed)
      outcome = interpret(thread, dispatch, customBits, Bytecode.resolve);
    else if (outcome === Message.lockMethod) outcome = lockMethod(arena, thread);
    else if (outcome < Message.rareBytecode)
      outcome = enterMethod(arena, thread, outcome - Message.entry);
    else outcome = runSlowPath(arena, thread, outcome - Message.rareBytecode);
  }
  return outcome;
}

/** `manageFrames` on one arena. */
export type FrameManager = (
  thread: Address,
  dispatch: Dispatch,
  customBits: number,
  builtIn: Bytecode,
) => number;

export function createFrameManager(arena: Arena, customs: Customs): FrameManager {
  return (...values) => {
    attach(arena, customs);
    return manageFrames(arena, ...values);
  };
}
