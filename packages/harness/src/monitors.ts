import type { Ref } from '@zerospot/arena';
import { LockWord, ObjectField, ThreadField } from '@zerospot/arena/constants';
import type { InterpreterFrame, ZeroStack } from '@zerospot/zero-stack';
import { JavaException } from './java-exception.js';

const objectsIn = (frame: InterpreterFrame): Ref[] =>
  Array.from({ length: frame.monitorCount }, (_, slot) => frame.monitor(slot));

/**
 * Locking with one thread. A lock whose count outgrows the thin form is inflated, and then keeps the
 * count where a runtime would keep the index of a monitor.
 */
export class Monitors {
  constructor(private readonly stack: ZeroStack) {}

  lock(object: Ref): void {
    this.setCount(object, this.count(object) + 1);
  }

  /** Does monitorenter, but for moving on. */
  enter(frame: InterpreterFrame, frameWords: number): void {
    const free = objectsIn(frame).indexOf(0);
    if (free < 0 && this.stack.availableWords < frameWords) {
      throw new JavaException('StackOverflowError');
    }
    const object = this.stack.pop();
    this.lock(object);
    if (free < 0) frame.addMonitor(object);
    else this.stack.arena.i32[frame.monitorAddress(free)] = object;
  }

  /** Does monitorexit, but for moving on. */
  exit(frame: InterpreterFrame): void {
    const slot = objectsIn(frame).lastIndexOf(this.stack.pop());
    if (slot < 0) throw new JavaException('IllegalMonitorStateException');
    this.release(frame, slot);
  }

  /** Whether a frame holds its method's lock, if it has one, and no other (JVMS §2.11.10). */
  isBalanced(frame: InterpreterFrame, isSynchronized: boolean): boolean {
    return objectsIn(frame).every((object, slot) => !!object === (isSynchronized && slot === 0));
  }

  releaseAll(frame: InterpreterFrame): void {
    for (let slot = 0; slot < frame.monitorCount; slot++) this.release(frame, slot);
  }

  private release(frame: InterpreterFrame, slot: number): void {
    const object = frame.monitor(slot);
    if (object !== 0) this.setCount(object, this.count(object) - 1);
    this.stack.arena.i32[frame.monitorAddress(slot)] = 0;
  }

  private count(object: Ref): number {
    const word = this.stack.arena.i32[object + ObjectField.lock];
    if (word & LockWord.inflated) return word >> 1;
    return word === 0 ? 0 : 1 + (word & LockWord.recursionMask) / LockWord.recursion;
  }

  private setCount(object: Ref, count: number): void {
    const { i32 } = this.stack.arena;
    const recursions = (count - 1) * LockWord.recursion;
    const thin = count && i32[this.stack.address + ThreadField.lockId] + recursions;
    const inflated = (count << 1) | LockWord.inflated;
    i32[object + ObjectField.lock] = recursions > LockWord.recursionMask ? inflated : thin;
  }
}
