import { type Address, type Arena, drawHash, quickSubtypeCheck, type Ref } from '@zerospot/arena';
import {
  ArrayField,
  Card,
  Global,
  KlassField,
  KlassFlag,
  LockWord,
  MethodField,
  MirrorField,
  ObjectField,
  ThreadField,
} from '@zerospot/arena/constants';
import { Arraycopy, MethodKind } from '@zerospot/interpreter/constants';
import { allocate, allocateArray, arrayUnits } from './thread-state.js';

/** Up to this many elements, a loop beats the call of `copyWithin`. */
const SHORT_COPY = 16;

/** The hot natives of Object, Class, System and kin. Returns the new sp, or 0 if it cannot finish. */
export function enterObjectIntrinsic(
  arena: Arena,
  thread: Address,
  kind: MethodKind,
  method: Address,
  sp: Address,
): Address {
  const { i32 } = arena;
  const top = i32[sp];
  switch (kind) {
    case MethodKind.getClass:
      return unlessZero(arena, sp, i32[i32[top + ObjectField.klass] + KlassField.mirror]);
    case MethodKind.hashCode:
      if (top !== 0 && i32[top + ObjectField.hash] === 0 && i32[Global.parallel] === 0)
        drawHash(i32, top);
      return unlessZero(arena, sp, i32[top + ObjectField.hash]);
    case MethodKind.knownAnswer: {
      const kept = i32[top + i32[method + MethodField.operand]];
      if (kept === 0) return 0;
      i32[sp] = ~kept;
      return sp;
    }
    case MethodKind.arrayLength:
      if ((i32[i32[top + ObjectField.klass] + KlassField.flags] & KlassFlag.array) === 0) return 0;
      i32[sp] = i32[top + ArrayField.length];
      return sp;
    case MethodKind.currentThread:
      i32[sp - 2] = i32[thread + ThreadField.threadObject];
      return sp - 2;
    case MethodKind.getThreadField:
      i32[sp - 2] = i32[thread + i32[method + MethodField.operand]];
      return sp - 2;
    case MethodKind.setThreadField:
      i32[thread + i32[method + MethodField.operand]] = top;
      return sp + i32[method + MethodField.parameterUnits];
    case MethodKind.clone:
      return unlessZero(arena, sp, clone(arena, thread, top));
    case MethodKind.newArray: {
      const klass = i32[i32[i32[sp + 2] + MirrorField.klass] + KlassField.arrayKlass];
      if (klass === 0 || top < 0) return 0;
      return unlessZero(arena, sp + 2, allocateArray(arena, thread, klass, top));
    }
    case MethodKind.allocateInstance: {
      const klass = i32[top + MirrorField.klass];
      if ((i32[klass + KlassField.flags] & KlassFlag.allocatable) === 0) return 0;
      const units = i32[klass + KlassField.instanceSize];
      return unlessZero(arena, sp + 2, allocate(arena, thread, klass, units));
    }
    case MethodKind.notify: {
      const owner = i32[top + ObjectField.lock] & ~LockWord.recursionMask;
      return owner === i32[thread + ThreadField.lockId] ? sp + 2 : 0;
    }
    case MethodKind.refersTo:
      i32[sp + 2] = i32[i32[sp + 2] + i32[method + MethodField.operand]] === top ? 1 : 0;
      return sp + 2;
    case MethodKind.arraycopy:
      return arraycopy(arena, i32[sp + 8], i32[sp + 6], i32[sp + 4], i32[sp + 2], top)
        ? sp + 10
        : 0;
    case MethodKind.klassFlag: {
      const flags = i32[i32[top + MirrorField.klass] + KlassField.flags];
      i32[sp] = (flags & i32[method + MethodField.operand]) === 0 ? 0 : 1;
      return sp;
    }
    default: {
      const isInstance = kind === MethodKind.isInstance;
      if (top === 0 && !isInstance) return 0;
      const klass = i32[top + (isInstance ? ObjectField.klass : MirrorField.klass)];
      const answer =
        top === 0 ? 0 : quickSubtypeCheck(i32, klass, i32[i32[sp + 2] + MirrorField.klass]);
      if (answer < 0) return 0;
      i32[sp + 2] = answer;
      return sp + 2;
    }
  }
}

function unlessZero({ i32 }: Arena, sp: Address, result: number): Address {
  if (result === 0) return 0;
  i32[sp] = result;
  return sp;
}

/** The copy is young, so its cards need no marks. */
function clone(arena: Arena, thread: Address, original: Ref): Ref {
  const { i32 } = arena;
  const klass = i32[original + ObjectField.klass];
  const flags = i32[klass + KlassField.flags];
  if ((flags & KlassFlag.plainClone) === 0) return 0;
  const units =
    flags & KlassFlag.array
      ? arrayUnits(arena, klass, i32[original + ArrayField.length])
      : i32[klass + KlassField.instanceSize];
  const copy = allocate(arena, thread, klass, units);
  if (copy === 0) return 0;
  i32[copy + ObjectField.first] = i32[original + ObjectField.first];
  const rest = (ObjectField.first + 1) >> 1;
  move(arena, 3, (original >> 1) + rest, (copy >> 1) + rest, (units >> 1) - rest);
  return copy;
}

function arraycopy(
  arena: Arena,
  source: Ref,
  from: number,
  target: Ref,
  to: number,
  length: number,
): boolean {
  const { i32 } = arena;
  const sourceKlass = i32[source + ObjectField.klass];
  const targetKlass = i32[target + ObjectField.klass];
  const flags = i32[sourceKlass + KlassField.flags] & i32[targetKlass + KlassField.flags];
  if ((flags & KlassFlag.array) === 0 || (from | to | length) < 0) return false;
  if (length > Arraycopy.longest) return false;
  if (length > i32[source + ArrayField.length] - from) return false;
  if (length > i32[target + ArrayField.length] - to) return false;
  const hasReferences = (flags & KlassFlag.objectArray) !== 0;
  if (sourceKlass !== targetKlass) {
    const have = i32[sourceKlass + KlassField.elementKlass];
    const wanted = i32[targetKlass + KlassField.elementKlass];
    if (!hasReferences || quickSubtypeCheck(i32, have, wanted) !== 1) return false;
  }
  const shift = i32[sourceKlass + KlassField.elementShift];
  const sourceStart = ((source + ArrayField.elements) << 2) >> shift;
  const targetStart = ((target + ArrayField.elements) << 2) >> shift;
  move(arena, shift, sourceStart + from, targetStart + to, length);
  if (hasReferences && length > 0) {
    const last = (targetStart + to + length - 1) >> Card.shift;
    for (let card = (targetStart + to) >> Card.shift; card <= last; card++)
      arena.u8[Card.table + card] = Card.dirty;
  }
  return true;
}

/** Copies elements of `2^shift` bytes, between places that are counted in such elements. */
function move(arena: Arena, shift: number, from: number, to: number, count: number): void {
  const { u8, u16, i32, i64 } = arena;
  // copyWithin may tear an element, which another OS thread could see.
  if (count > SHORT_COPY && (shift === 0 || i32[Global.parallel] === 0)) {
    u8.copyWithin(to << shift, from << shift, (from + count) << shift);
    return;
  }
  const step = to <= from ? 1 : -1;
  const end = to <= from ? count : -1;
  let at = to <= from ? 0 : count - 1;
  if (shift === 0) for (; at !== end; at += step) u8[to + at] = u8[from + at];
  else if (shift === 1) for (; at !== end; at += step) u16[to + at] = u16[from + at];
  else if (shift === 2) for (; at !== end; at += step) i32[to + at] = i32[from + at];
  else for (; at !== end; at += step) i64[to + at] = i64[from + at];
}
