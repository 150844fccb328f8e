import type { Address, Arena, Ref } from '@zerospot/arena';
import {
  ArrayField,
  Global,
  KlassField,
  LockWord,
  ObjectField,
  StackField,
  ThreadField,
} from '@zerospot/arena/constants';
import { Instruction, Trap } from '@zerospot/interpreter/constants';
import { FrameField, Word } from '@zerospot/zero-stack/constants';
import { Message } from './messages.js';

const MOST_WORDS = 1 << 29;

// Outside the dispatch loop, a thread's registers are in its record and its top frame.

/** Goes on after the current instruction, with this sp. */
export function advance({ i32 }: Arena, thread: Address, sp: Address): Message {
  i32[thread + StackField.sp] = sp;
  i32[i32[thread + StackField.topFrame] + FrameField.bcp] += Instruction.units;
  return Message.proceed;
}

/** The same, without the top `words` operands. */
export function advanceDropping(arena: Arena, thread: Address, words: number): Message {
  return advance(arena, thread, arena.i32[thread + StackField.sp] + words * Word.units);
}

export function raise(
  { i32 }: Arena,
  thread: Address,
  trap: Trap,
  first: number,
  second: number = 0,
): Trap {
  i32[thread + ThreadField.trapArgument] = first;
  i32[thread + ThreadField.secondTrapArgument] = second;
  return trap;
}

export function tick({ i32 }: Arena, thread: Address): number {
  i32[thread + ThreadField.budget]--;
  return i32[thread + ThreadField.budget] <= 0 ? Trap.poll : Message.proceed;
}

/** Orders earlier stores before later loads, if another OS thread could tell. */
export function fence({ i32 }: Arena, thread: Address): void {
  if (i32[Global.parallel] !== 0) Atomics.add(i32, thread + ThreadField.budget, 0);
}

/** Returns the old value. */
export function compareAndExchange(
  { i32 }: Arena,
  place: Address,
  expected: number,
  value: number,
): number {
  if (i32[Global.parallel] !== 0) return Atomics.compareExchange(i32, place, expected, value);
  const old = i32[place];
  if (old === expected) i32[place] = value;
  return old;
}

/** Takes an object's thin lock, or returns false with nothing changed. */
export function lock(arena: Arena, thread: Address, object: Ref): boolean {
  const { i32 } = arena;
  const old = i32[object + ObjectField.lock];
  const lockId = i32[thread + ThreadField.lockId];
  const isOwn = (old & ~LockWord.recursionMask) === lockId;
  if (old !== 0 && (!isOwn || (old & LockWord.recursionMask) === LockWord.recursionMask))
    return false;
  const locked = old === 0 ? lockId : old + LockWord.recursion;
  return compareAndExchange(arena, object + ObjectField.lock, old, locked) === old;
}

/** Gives up one hold of a thin lock, or returns false with nothing changed. */
export function unlock(arena: Arena, thread: Address, object: Ref): boolean {
  const { i32 } = arena;
  const old = i32[object + ObjectField.lock];
  const lockId = i32[thread + ThreadField.lockId];
  if ((old & ~LockWord.recursionMask) !== lockId) return false;
  const unlocked = old === lockId ? 0 : old - LockWord.recursion;
  return compareAndExchange(arena, object + ObjectField.lock, old, unlocked) === old;
}

/** A new object from the TLAB, or 0 if it does not fit. */
export function allocate({ i32 }: Arena, thread: Address, klass: Address, units: number): Ref {
  const object = i32[thread + ThreadField.tlabTop];
  if (units > i32[thread + ThreadField.tlabEnd] - object) return 0;
  i32[thread + ThreadField.tlabTop] = object + units;
  i32[object + ObjectField.klass] = klass;
  return object;
}

/** `arraySize` within an int32: that of an array which no arena could hold is merely too large. */
export function arrayUnits({ i32 }: Arena, klass: Address, length: number): number {
  const words = ((length - 1) >> (3 - i32[klass + KlassField.elementShift])) + 1;
  return ArrayField.elements + Word.units * (words < MOST_WORDS ? words : MOST_WORDS);
}

export function allocateArray(arena: Arena, thread: Address, klass: Address, length: number): Ref {
  const { i32 } = arena;
  const array = allocate(arena, thread, klass, arrayUnits(arena, klass, length));
  if (array !== 0) i32[array + ArrayField.length] = length;
  return array;
}
