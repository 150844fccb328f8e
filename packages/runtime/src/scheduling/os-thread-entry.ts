import { Arena, type ArenaSizes } from '@zerospot/arena';
import { ThreadField } from '@zerospot/arena/constants';
import type { AbstractInterpreter, InterpreterFactory } from '@zerospot/interpreter';
import { Trap } from '@zerospot/interpreter/constants';
import { awaitChange, ChannelField, close, move, OSThreadState } from './os-thread-channel.js';

/** All that a new OS thread needs. It survives a structured clone. */
export interface OSThreadStart {
  readonly sizes: ArenaSizes;
  readonly memory: WebAssembly.Memory;
  readonly channel: Int32Array;
}

/**
 * Makes an OS thread that calls `runOSThread`, and that does not keep the process alive. It calls
 * `onExit` if that thread ends, for any reason.
 */
export type OSThreadFactory = (start: OSThreadStart, onExit: (reason: string) => void) => void;

/** How long a safepoint waits at most, even for a loop with no call. */
const POLL_TICKS = 1000;

/** A lock is mostly held for less time than a trip to the VM thread takes. */
const LOCK_RETRIES = 40;

/** The life of an OSThread: it interprets the Java threads that it is handed, until the VM ends. */
export function runOSThread(start: OSThreadStart, newInterpreter: InterpreterFactory): void {
  const { sizes, memory, channel } = start;
  try {
    const interpreter = newInterpreter(new Arena(sizes, memory));
    move(channel, OSThreadState.allocated, OSThreadState.initialized);
    let state = OSThreadState.initialized;
    while ((state = awaitChange(channel, state, Infinity)) !== OSThreadState.zombie) {
      if (state !== OSThreadState.posted) continue;
      if (move(channel, state, OSThreadState.running)) {
        channel[ChannelField.trap] = runToTrap(interpreter, channel);
        move(channel, OSThreadState.running, OSThreadState.stopped);
      }
      state = OSThreadState.stopped;
    }
    interpreter.dispose();
  } catch (error) {
    // The VM thread may be waiting here, where no event could reach it.
    close(channel, String(error));
  }
}

function runToTrap(interpreter: AbstractInterpreter, channel: Int32Array): Trap {
  const { i32 } = interpreter.arena;
  const thread = channel[ChannelField.thread];
  for (let retries = 0; ;) {
    const trap = interpreter.run(thread, POLL_TICKS);
    const ticks = POLL_TICKS - i32[thread + ThreadField.budget];
    channel[ChannelField.ticks] = Math.min(channel[ChannelField.ticks] + ticks, 2 ** 30);
    if (ticks > 0) retries = 0;
    const goesOn = trap === Trap.poll || (trap === Trap.monitorenter && retries++ < LOCK_RETRIES);
    if (!goesOn || Atomics.load(channel, ChannelField.stop) !== 0) return trap;
  }
}
