import { type Address, type Arena, lookUpSelector } from '@zerospot/arena';
import {
  Global,
  MemberNameField,
  MethodField,
  ObjectField,
  StackField,
  ThreadField,
} from '@zerospot/arena/constants';
import { methodKindTraits } from '@zerospot/interpreter';
import { MethodKind, Trap } from '@zerospot/interpreter/constants';
import { Word } from '@zerospot/zero-stack/constants';
import { Message } from './messages.js';
import { enterObjectIntrinsic } from './object-entries.js';
import { enterFallback, enterMath } from './rare-entries.js';
import { enterText } from './text-entries.js';
import { advance } from './thread-state.js';
import { enterUnsafe } from './unsafe-entries.js';

/** The families of intrinsics, which each have a file. */
enum Family {
  text,
  object,
  unsafe,
  math,
}
const families = methodKindTraits.map(
  ({ family }) => Family[family as keyof typeof Family] ?? Family.math,
);

/**
 * The entries of `callee` that the dispatch loop leaves: the rare ones, and those that cannot go on.
 * Returns a Trap or a Message.
 */
export function enterMethod(arena: Arena, thread: Address, entry: MethodKind): number {
  const { i32 } = arena;
  const method = i32[thread + ThreadField.callee];
  const sp = i32[thread + StackField.sp];
  const end = sp + i32[method + MethodField.parameterUnits];
  switch (entry) {
    case MethodKind.unlinked:
      return Trap.linkMethod;
    case MethodKind.native:
    case MethodKind.native_synchronized:
      return Trap.native;
    case MethodKind.abstract:
      return Trap.abstractMethod;
    case MethodKind.zerolocals:
    case MethodKind.zerolocals_synchronized:
      return Trap.stackOverflow;
    case MethodKind.counted:
      return Trap.counterOverflow;

    case MethodKind.invokeBasic: {
      const form = i32[i32[end - Word.units] + i32[Global.methodHandleForm]];
      const member = i32[form + i32[Global.lambdaFormEntry]];
      i32[thread + ThreadField.callee] = i32[member + MemberNameField.vmtarget];
      return Message.proceed;
    }
    case MethodKind.linkToStatic:
    case MethodKind.linkToSpecial:
    case MethodKind.linkToVirtual: {
      const receiver = i32[end - Word.units];
      if (entry !== MethodKind.linkToStatic && receiver === 0) return Trap.linker;
      const index = entry === MethodKind.linkToVirtual ? i32[i32[sp] + MemberNameField.vmindex] : 0;
      let target = i32[i32[sp] + MemberNameField.vmtarget];
      if (index !== 0) {
        const klass = i32[receiver + ObjectField.klass];
        target = index > 0 ? i32[klass + index] : lookUpSelector(i32, klass, -index);
        if (target <= 0) return Trap.linker;
      }
      i32[thread + StackField.sp] = sp + Word.units;
      i32[thread + ThreadField.callee] = target;
      return Message.proceed;
    }

    default:
      return enterIntrinsic(arena, thread, entry, method);
  }
}

/** An intrinsic replaces the arguments with its result. One that cannot takes its kind's fallback. */
function enterIntrinsic(arena: Arena, thread: Address, entry: MethodKind, method: Address): number {
  const { i32 } = arena;
  const family = families[entry];
  const sp = i32[thread + StackField.sp];
  const end = sp + i32[method + MethodField.parameterUnits];
  let result: Address;
  if (family === Family.text) result = enterText(arena, entry, end);
  else if (family === Family.object)
    result = enterObjectIntrinsic(arena, thread, entry, method, sp);
  else if (family === Family.unsafe) result = enterUnsafe(arena, thread, entry, method, end);
  else result = enterMath(arena, entry, end);
  if (result === 0) return enterFallback(arena, thread, entry);
  i32[thread + ThreadField.callee] = 0;
  return advance(arena, thread, result);
}
