import type { Address } from '@zerospot/arena';
import { Trap } from '@zerospot/interpreter/constants';
import { type JavaThread, type Vm, withdrawKinds } from '@zerospot/runtime';
import { SlotKind } from '@zerospot/verifier/constants';
import { FrameField, Word } from '@zerospot/zero-stack/constants';
import { currentBcp, isInInterpreterFrame } from '../debug/stepper.js';
import type { Both, Difference, Divergence, StackPicture } from '../model.js';
import { locationOf, rewrittenName } from '../stacks/locations.js';
import { StackPainter } from '../stacks/pictures.js';
import { isWide, operandBase, SlotKinds } from '../stacks/slot-kinds.js';
import { describeValue } from '../stacks/values.js';
import { Cursor, type Stride } from './cursor.js';
import { describeAddress, differingAddresses } from './memory-check.js';
import { ThreadCheck } from './thread-check.js';

/** As many as `dup2_x2` or `lastore` takes, and the arguments of `Unsafe.putLong`. */
const REMEMBERED_OPERANDS = 6;
const PAINTED_FRAMES = 16;
const DESCRIBED_ADDRESSES = 4;

/** The outcome of letting both runtimes work. */
export type Readiness = 'ready' | 'idle' | 'halted' | 'parted';

/** Lends a fresh pair that replays the recording. */
export type WithPair = <Result>(use: (pair: Pair) => Result) => Promise<Result>;

function paintSuspect({ vm, thread }: Cursor): StackPicture {
  try {
    if (thread) return new StackPainter(vm).paint(thread, PAINTED_FRAMES);
  } catch {
    // A faulty interpreter may have left anything in its frames.
  }
  return { frames: [], olderFrames: 0 };
}

/** Runs one interpreter, and says what it threw, if it did. */
function failureOf(cursor: Cursor, stride: Stride): string | undefined {
  try {
    cursor.run(stride);
    return undefined;
  } catch (error) {
    const thrown = (error as Error | undefined)?.cause ?? error;
    return `threw ${String(thrown).split('\n')[0]}`;
  }
}

/** Two VMs that take turns. The leader goes first, so the follower can replay what it records. */
export class Pair {
  readonly leader: Cursor;
  readonly follower: Cursor;
  /** How many traps both have raised. This places a moment in the run, whatever the stride. */
  traps = 0;
  /** Set once they have parted. */
  difference: Difference | undefined;

  private readonly kinds: SlotKinds;
  private readonly check: ThreadCheck;
  /** Where the leader's last stride began. */
  private lastThread: JavaThread | undefined;
  private lastMethod: Address = 0;
  private lastBcp: Address = 0;
  private lastKinds: readonly SlotKind[] = [];
  private lastOperandCount = 0;
  private readonly lastOperands = new Int32Array(REMEMBERED_OPERANDS * Word.units);

  constructor(readonly vms: Both<Vm>) {
    // An intrinsic and its bytecodes do not tick alike.
    withdrawKinds(vms[0], vms[1].declinedKinds);
    withdrawKinds(vms[1], vms[0].declinedKinds);
    [this.leader, this.follower] = vms.map((vm) => new Cursor(vm));
    this.kinds = new SlotKinds(vms[0]);
    this.check = new ThreadCheck(vms, this.kinds);
  }

  /** Serves the last trap in both, and lets the runtimes work until a bytecode is next. */
  toBytecode(): Readiness {
    const { leader, follower } = this;
    const isReady = leader.toBytecode();
    try {
      follower.toBytecode();
    } catch (error) {
      this.difference = { what: 'the runtime', values: ['went on', String(error)] };
      return 'parted';
    }
    if (
      leader.thread?.id !== follower.thread?.id ||
      leader.vm.exitStatus !== follower.vm.exitStatus
    ) {
      const state = ({ thread, vm }: Cursor): string =>
        thread?.name ?? (vm.exitStatus === undefined ? 'none' : `halted with ${vm.exitStatus}`);
      this.difference = { what: 'the running thread', values: [state(leader), state(follower)] };
      return 'parted';
    }
    return isReady ? 'ready' : leader.vm.exitStatus === undefined ? 'idle' : 'halted';
  }

  /** Runs both interpreters, and compares the thread and its youngest frame. False if they part. */
  run(stride: Stride, followerStride: Stride = stride): boolean {
    const { leader, follower } = this;
    const thread = leader.thread!;
    this.remember(thread, stride);
    const leaderFailure = failureOf(leader, stride);
    const followerFailure = failureOf(follower, followerStride);
    const hasFailed = leaderFailure !== undefined || followerFailure !== undefined;
    if (hasFailed || leader.trap !== Trap.step) this.traps++;
    if (hasFailed) {
      const values = [leaderFailure ?? 'went on', followerFailure ?? 'went on'] as const;
      this.difference = { what: 'the interpreter', values };
    } else if (leader.trap === follower.trap) {
      this.difference = this.check.afterTrap(thread, leader.trap);
    } else {
      const name = ({ trap }: Cursor): string => (trap === Trap.step ? 'none' : Trap[trap]);
      this.difference = { what: 'the trap', values: [name(leader), name(follower)] };
    }
    return this.difference === undefined;
  }

  /** Compares every frame of every thread. False if they differ. */
  compareStacks(): boolean {
    for (const thread of this.leader.vm.threads.list.values()) {
      this.difference ??= this.check.inStack(thread);
    }
    return this.difference === undefined;
  }

  /** Compares all objects and statics. False if they differ. */
  compareMemory(): boolean {
    const [address] = differingAddresses(this.vms);
    if (address !== undefined) this.difference ??= describeAddress(this.vms, address);
    return this.difference === undefined;
  }

  /** Tells of the last stride, after which `difference` or the units at `addresses` differ. */
  describe(precision: Divergence['precision'], addresses: readonly Address[]): Divergence {
    const { vms, lastMethod, lastBcp } = this;
    const method = lastMethod === 0 ? undefined : vms[0].klasses.methodAt(lastMethod);
    const operands = precision === 'bytecode' ? this.operandsBefore() : [];
    const inMemory = addresses
      .slice(0, DESCRIBED_ADDRESSES)
      .map((address) => describeAddress(vms, address))
      .filter(({ what }, index, all) => what !== all[index - 1]?.what);
    return {
      precision,
      thread: this.lastThread?.name ?? '',
      location: method && locationOf(method, lastBcp),
      rewritten: method && rewrittenName(method, lastBcp),
      operandsBefore: operands.map(({ kind, index }) =>
        describeValue(vms[0], kind, this.lastOperands, index),
      ),
      differences: this.difference ? [this.difference, ...inMemory] : inMemory,
      stacks: [paintSuspect(this.leader), paintSuspect(this.follower)],
    };
  }

  private remember(thread: JavaThread, stride: Stride): void {
    const { i32 } = thread.vm.arena;
    const { topFrameAddress, sp } = thread.stack;
    this.lastThread = thread;
    this.lastMethod = isInInterpreterFrame(thread) ? i32[topFrameAddress + FrameField.method] : 0;
    this.lastBcp = currentBcp(thread);
    if (stride !== 'bytecode') return;
    const frame = thread.stack.topFrame!;
    this.lastKinds = this.kinds.of(thread, frame).stack;
    this.lastOperandCount = (operandBase(frame) - sp) / Word.units;
    for (let unit = 0; unit < this.lastOperands.length; unit++) {
      this.lastOperands[unit] = i32[sp + unit];
    }
  }

  /** The values in `lastOperands`, deepest first. */
  private operandsBefore(): { kind: SlotKind; index: number }[] {
    const kinds = this.lastKinds.slice(0, this.lastOperandCount);
    return kinds.flatMap((kind, slot) => {
      const depth = kinds.length - 1 - slot;
      if (depth >= REMEMBERED_OPERANDS || isWide(kind)) return [];
      return [
        { kind: kind === SlotKind.secondHalf ? kinds[slot - 1] : kind, index: depth * Word.units },
      ];
    });
  }
}
