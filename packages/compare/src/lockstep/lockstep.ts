import type { Address } from '@zerospot/arena';
import type { Host } from '@zerospot/runtime';
import type { Recording } from '../hosts/recording.js';
import { comparedBytes, differingAddresses } from './memory-check.js';
import type { Pair } from './pair.js';

/** Comparing this much memory takes a fraction of the time that two VMs take for a slice. */
const BYTES_PER_SLICE = 1 << 19;
/** What a thread's frames cost to compare, for each word, in bytes of heap. */
const BYTES_PER_STACK_WORD = 128;
const SLICES_PER_TURN = 32;

/** A moment of the run. */
export interface Position {
  readonly traps: number;
  readonly ticks: number;
}

/** How a run in lockstep went. */
export interface LockstepResult {
  /** The start, and each moment at which all memory and all stacks agreed. */
  readonly checkpoints: readonly Position[];
  /** If they parted: the units of memory that differ, which may be none. */
  readonly addresses?: readonly Address[];
}

/** A comparison cannot go on, though the interpreters have not been seen to differ. */
export class CompareError extends Error {
  override readonly name = 'CompareError';
}

/** So many slices pay for one comparison of all memory. Time plays no part, so a verdict repeats. */
function slicesBetweenChecks({ leader: { vm } }: Pair): number {
  let bytes = comparedBytes(vm);
  for (const { stack } of vm.threads.list.values()) bytes += stack.usedWords * BYTES_PER_STACK_WORD;
  return Math.ceil(bytes / BYTES_PER_SLICE);
}

/**
 * Runs a pair at full speed until it halts or parts. The running thread is compared at each trap,
 * and everything else now and then.
 */
export async function runInLockstep(
  pair: Pair,
  host: Host,
  recording: Recording,
  onTurn: () => void,
): Promise<LockstepResult> {
  const { leader, vms } = pair;
  const checkpoints: Position[] = [{ traps: 0, ticks: 0 }];
  let nextCheck = 1;
  let nextTurn = SLICES_PER_TURN;
  for (;;) {
    const readiness = pair.toBytecode();
    if (readiness === 'parted' || (readiness === 'ready' && !pair.run('trap'))) {
      return { checkpoints, addresses: differingAddresses(vms) };
    }
    if (readiness === 'halted' || (readiness === 'ready' && leader.slices >= nextCheck)) {
      const addresses = differingAddresses(vms);
      if (addresses.length > 0 || !pair.compareStacks()) return { checkpoints, addresses };
      checkpoints.push({ traps: pair.traps, ticks: leader.ticks });
      if (readiness === 'halted') return { checkpoints };
      nextCheck = leader.slices + slicesBetweenChecks(pair);
    }
    if (readiness === 'idle' || leader.slices >= nextTurn) {
      if (recording.isFull) {
        throw new CompareError(
          'the run is too long to record: the limits are 20 million calls of the Host and 2 GiB of input',
        );
      }
      onTurn();
      await host.wait(readiness === 'idle' ? leader.idleMillis : 0);
      nextTurn = leader.slices + SLICES_PER_TURN;
    }
  }
}
