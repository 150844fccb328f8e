import type { Address, Arena } from '@zerospot/arena';
import { BasicType, MethodField, StackField } from '@zerospot/arena/constants';
import { narrow, wordsOf } from '@zerospot/interpreter';
import { Trap } from '@zerospot/interpreter/constants';
import { FrameField, Word } from '@zerospot/zero-stack/constants';
import { advance, lock, tick, unlock } from './thread-state.js';

/** Gives the new frame of a synchronized method its monitor, and takes the lock. */
export function lockMethod(arena: Arena, thread: Address): number {
  const { i32 } = arena;
  const frame = i32[thread + StackField.topFrame];
  const slot = frame + FrameField.firstMonitor;
  const staticLock = i32[i32[frame + FrameField.method] + MethodField.staticLock];
  const object = staticLock || i32[i32[frame + FrameField.locals]];
  i32[slot] = object;
  i32[frame + FrameField.stackBase] = slot;
  i32[thread + StackField.sp] = slot;
  return lock(arena, thread, object) ? tick(arena, thread) : Trap.lockMethod;
}

export function monitorenter(arena: Arena, thread: Address, frame: Address, sp: Address): number {
  const { i32 } = arena;
  const object = i32[sp];
  if (object === 0) return Trap.nullPointer;
  const stackBase = i32[frame + FrameField.stackBase];
  let slot = frame + FrameField.firstMonitor;
  while (slot >= stackBase && i32[slot] !== 0) slot -= Word.units;
  if (slot >= stackBase) {
    if (!lock(arena, thread, object)) return Trap.monitorenter;
    i32[slot] = object;
    return advance(arena, thread, sp + Word.units);
  }

  // If the object is the only operand, it already lies where a new slot would.
  const frameUnits = i32[i32[frame + FrameField.method] + MethodField.frameUnits];
  const hasRoom = slot === sp && sp - frameUnits >= i32[thread + StackField.base];
  if (!hasRoom || !lock(arena, thread, object)) return Trap.monitorenter;
  i32[frame + FrameField.stackBase] = sp;
  return advance(arena, thread, sp);
}

export function monitorexit(arena: Arena, thread: Address, frame: Address, sp: Address): number {
  const { i32 } = arena;
  const object = i32[sp];
  if (object === 0) return Trap.nullPointer;
  const first = frame + FrameField.firstMonitor;
  let slot = i32[frame + FrameField.stackBase];
  while (slot <= first && i32[slot] !== object) slot += Word.units;
  if (slot > first || !unlock(arena, thread, object)) return Trap.monitorexit;
  i32[slot] = 0;
  return advance(arena, thread, sp + Word.units);
}

/** Sees that no block's monitor is still held (JVMS §2.11.10), unlocks the method's, and returns. */
export function returnUnlocking(
  arena: Arena,
  thread: Address,
  frame: Address,
  isSynchronized: boolean,
  type: BasicType,
): number {
  const { i32, i64 } = arena;
  const own = frame + FrameField.firstMonitor;
  const first = isSynchronized ? own - Word.units : own;
  for (let slot = i32[frame + FrameField.stackBase]; slot <= first; slot += Word.units) {
    if (i32[slot] !== 0) return Trap.returnUnlocking;
  }
  if (isSynchronized && (i32[own] === 0 || !unlock(arena, thread, i32[own])))
    return Trap.returnUnlocking;

  const sp = i32[thread + StackField.sp];
  const words = wordsOf(type);
  const result = i32[frame + FrameField.locals] + (1 - words) * Word.units;
  i32[thread + StackField.topFrame] = i32[frame + FrameField.nextFrame];
  if (words === 2) i64[result >> 1] = i64[sp >> 1];
  else if (type !== BasicType.void) i32[result] = narrow(type, i32[sp]);
  return advance(arena, thread, result);
}
