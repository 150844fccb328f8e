import { ThreadField } from '@zerospot/arena/constants';
import { Trap } from '@zerospot/interpreter/constants';
import { type JavaThread, serveTrap, type Vm } from '@zerospot/runtime';

/**
 * How far an interpreter runs between two looks: to a trap, a tick, or the next bytecode. A
 * `steppedTick` goes to the next tick by single steps.
 */
export type Stride = 'trap' | 'tick' | 'steppedTick' | 'bytecode';

/** Runs a VM as its scheduler would, but gives control back before and after its interpreter. */
export class Cursor {
  /** The thread whose slice it is. */
  thread: JavaThread | undefined;
  /** Why the interpreter last stopped. `Trap.step` is for the stride, and is not served. */
  trap: Trap = Trap.step;
  slices = 0;
  ticks = 0;
  /** After `toBytecode` has failed: how long no thread can run. */
  idleMillis = 0;

  constructor(readonly vm: Vm) {}

  /** Lets the runtime work until it is the interpreter's turn. False if halted or idle. */
  toBytecode(): boolean {
    const { vm, trap } = this;
    const { scheduler } = vm;
    if (this.thread && trap === Trap.step) return true;
    this.trap = Trap.step;
    if (trap === Trap.poll) this.endSlice();
    else if (trap !== Trap.step) serveTrap(this.thread!, trap);
    while ((this.thread ??= scheduler.beginSlice())) {
      if (scheduler.runToBytecode(this.thread)) return true;
      this.endSlice();
    }
    if (vm.exitStatus === undefined) this.idleMillis = scheduler.idleMillis();
    return false;
  }

  /** Runs the interpreter. Whatever the stride, the same traps come at the same ticks. */
  run(stride: Stride): void {
    const { i32 } = this.vm.arena;
    const { address, interpreter } = this.thread!;
    const budget = i32[address + ThreadField.budget];
    if (stride === 'bytecode') {
      i32[address + ThreadField.noticed] = 0;
      // The entry of a method that the runtime has left to do is a step of its own.
      const steps = i32[address + ThreadField.callee] === 0 ? 1 : 0;
      this.trap = interpreter.step(address, budget, steps);
    } else if (stride === 'trap') {
      this.trap = interpreter.run(address, budget);
    } else {
      const allowed = Math.min(budget, 1);
      const trap =
        stride === 'tick'
          ? interpreter.run(address, allowed)
          : interpreter.step(address, allowed, 0x7fff_ffff);
      i32[address + ThreadField.budget] += budget - allowed;
      this.trap = trap === Trap.poll && budget > 1 ? Trap.step : trap;
    }
    this.ticks += budget - i32[address + ThreadField.budget];
  }

  private endSlice(): void {
    this.vm.scheduler.endSlice(this.thread!);
    this.thread = undefined;
    this.slices++;
  }
}
