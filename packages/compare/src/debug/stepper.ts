import type { Address } from '@zerospot/arena';
import { StackField, ThreadField } from '@zerospot/arena/constants';
import type { AbstractInterpreter } from '@zerospot/interpreter';
import { Trap } from '@zerospot/interpreter/constants';
import type { JavaThread, Method, Vm } from '@zerospot/runtime';
import { FrameField, FrameType } from '@zerospot/zero-stack/constants';

/** The most steps that fit a thread's record. */
const MAXIMUM_STEPS = 2 ** 30;
/** No JVMS opcode: what a thread's first bytecode is counted as following. */
export const NO_OPCODE = 0xff;

/** An instruction that trapped, has been counted, and will run again. */
interface Retry {
  readonly depth: number;
  readonly bcp: Address;
}

/** Looks at a run between its bytecodes. */
export interface Watcher {
  /** Called before a bytecode. Returns how many may run before the next call; 0 ends the slice. */
  beforeBytecode(thread: JavaThread): number;
  /** Called before a bytecode that trapped runs again. */
  beforeRetry?(thread: JavaThread): void;
  afterTrap?(thread: JavaThread, trap: Trap): void;
}

/** The bcp of a thread's youngest frame. */
export function currentBcp({ vm, address }: JavaThread): Address {
  const { i32 } = vm.arena;
  return i32[i32[address + StackField.topFrame] + FrameField.bcp];
}

/** The method of a thread's youngest frame, which must be an InterpreterFrame. */
export function currentMethod({ vm, stack }: JavaThread): Method {
  return vm.klasses.methodAt(vm.arena.i32[stack.topFrameAddress + FrameField.method]);
}

/** The method that a thread is about to enter, if any. */
export function calleeOf({ vm, address }: JavaThread): Method | undefined {
  const callee = vm.arena.i32[address + ThreadField.callee];
  return callee === 0 ? undefined : vm.klasses.methodAt(callee);
}

export function isInInterpreterFrame({ vm, stack }: JavaThread): boolean {
  const type = vm.arena.i32[stack.topFrameAddress + FrameField.frameType];
  return type === FrameType.interpreter || type === FrameType.shark;
}

/** How far a thread's youngest frame lies from the top. It outlasts a move of the stack. */
export function frameDepth({ stack }: JavaThread): number {
  return stack.top - stack.topFrameAddress;
}

/** Runs one VM's threads by safepoint-noticing dispatch, which counts each bytecode once. */
export class Stepper {
  /** How many bytecodes have begun. */
  count = 0;
  /** A thread's record remembers one retry, but resolving may run Java code that has its own. */
  private readonly retries = new WeakMap<JavaThread, Retry[]>();

  constructor(
    private readonly vm: Vm,
    private readonly interpreterOf = (thread: JavaThread): AbstractInterpreter =>
      thread.interpreter,
  ) {}

  /** Does what `thread.interpreter.run` does, and shows `watchers` the way. */
  run(thread: JavaThread, watchers: readonly Watcher[]): Trap {
    let trap = this.resume(thread, watchers);
    while (trap === Trap.step) {
      let steps = MAXIMUM_STEPS;
      for (const watcher of watchers) steps = Math.min(steps, watcher.beforeBytecode(thread));
      trap = steps === 0 ? Trap.poll : this.step(thread, steps);
    }
    for (const watcher of watchers) watcher.afterTrap?.(thread, trap);
    return trap;
  }

  /** Finishes the call or the retry that the runtime left, and stops before the next bytecode. */
  private resume(thread: JavaThread, watchers: readonly Watcher[]): Trap {
    const { i32 } = this.vm.arena;
    let retries = this.retries.get(thread);
    if (retries === undefined) {
      this.retries.set(thread, (retries = []));
      i32[thread.address + ThreadField.previousOpcode] = NO_OPCODE;
    }
    const isEntering = i32[thread.address + ThreadField.callee] !== 0;
    let isRetry = false;
    while (!isEntering && retries.length > 0 && retries.at(-1)!.depth >= frameDepth(thread)) {
      const { depth, bcp } = retries.pop()!;
      isRetry = depth === frameDepth(thread) && bcp === currentBcp(thread);
    }
    i32[thread.address + ThreadField.noticed] = +isRetry;
    if (isRetry) for (const watcher of watchers) watcher.beforeRetry?.(thread);
    const isAtBytecode = !isEntering && !isRetry && isInInterpreterFrame(thread);
    return isAtBytecode ? Trap.step : this.step(thread, 0);
  }

  private step(thread: JavaThread, steps: number): Trap {
    const { i32 } = this.vm.arena;
    const { address } = thread;
    const trap = this.interpreterOf(thread).step(address, i32[address + ThreadField.budget], steps);
    this.count += steps - i32[address + ThreadField.steps];
    if (i32[address + ThreadField.noticed] !== 0) {
      this.retries.get(thread)!.push({ depth: frameDepth(thread), bcp: currentBcp(thread) });
    }
    return trap;
  }
}
