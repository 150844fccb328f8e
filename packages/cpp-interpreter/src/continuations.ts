import type { Address, Ref } from '@zerospot/arena';
import {
  Global,
  KlassField,
  MethodField,
  StackField,
  StringField,
  ThreadField,
} from '@zerospot/arena/constants';
import {
  Bytecode,
  CacheEntry,
  Instruction,
  MethodKind,
  Trap,
} from '@zerospot/interpreter/constants';
import { FrameField } from '@zerospot/zero-stack/constants';
import { Dispatch, Message } from './messages.js';
import { countInstruction } from './counting.js';
// prettier-ignore
import {
  askEntry, askIfHandled, bcp, budget, byteElement, dispatch, drop, dropUnits, fetchNext, frame, i32,
  lengthOf, longAt, mayBeCustom, opcode, operandB, peekInt, plainBytecode, popDouble, popRef, pushDouble,
  pushFrame, pushInt, pushLong, saveRegisters, setBcp, setOpcode, sp, spendTick, thread, u8, undoPops,
} from './registers.js';

// Where a case of the switch goes on to, with `return`. Each gives `Message.proceed` to dispatch on
// `opcode`, or else what the loop returns. The build makes each a label, and each call a jump, so one
// may go on only to those below it.

/** Opcode 0: the instruction is unresolved or has not run yet, or the Dispatch looks at every one. */
export function lookCloser(): number {
  if (bcp === Global.callStubCode) {
    const callee = i32[thread + ThreadField.callee];
    i32[thread + ThreadField.callee] = 0;
    setBcp(i32[frame + FrameField.bcp]);
    return invoke(callee);
  }
  setOpcode(plainBytecode());
  if (dispatch === Dispatch.normal && opcode !== Bytecode.resolve)
    return leave(Message.chooseOpcodes);
  if (dispatch === Dispatch.noticing && opcode !== Bytecode.return_to_runtime) {
    if (i32[thread + ThreadField.noticed] !== 0) i32[thread + ThreadField.noticed] = 0;
    else if (i32[thread + ThreadField.steps] === 0) return leave(Trap.step);
    else countInstruction();
  }
  if (opcode === Bytecode.resolve) {
    const entry = bcp + i32[i32[frame + FrameField.method] + MethodField.cacheOffset];
    const resolved = i32[entry] >>> CacheEntry.resolvedShift;
    const guard = i32[entry + CacheEntry.guard];
    if (i32[guard + KlassField.initThread] === thread || guard === 0) setOpcode(resolved);
  }
  if (mayBeCustom(opcode)) {
    if (askIfHandled()) return leave(Message.handler + opcode);
  }
  if (opcode === Bytecode.resolve) return leave(Trap.resolve);
  return Message.proceed;
}

/** The instruction is a branch that is taken. */
export function branch(): number {
  return jump(operandB());
}

export function jump(target: Address): number {
  const isBackward = target <= bcp;
  setBcp(target);
  if (isBackward) return tick();
  return resume();
}

/** Enters a Method by its kind. The arguments are on the stack. */
export function invoke(method: Address): number {
  let entry: MethodKind = i32[method + MethodField.kind];
  if (mayBeCustom(entry)) entry = askEntry(entry);
  if (entry === MethodKind.zerolocals) return enterBytecodes(method, entry);
  if (entry === MethodKind.counted) {
    const count = i32[method + MethodField.invocationCount];
    if (count !== i32[method + MethodField.invocationLimit]) {
      i32[method + MethodField.invocationCount] = count + 1;
      entry = i32[method + MethodField.countedKind];
      if (mayBeCustom(entry)) entry = askEntry(entry);
    }
  }
  switch (entry) {
    case MethodKind.accessor:
      pushInt(i32[popRef() + i32[method + MethodField.operand]]);
      return next();
    case MethodKind.accessor_wide:
      pushLong(longAt(popRef() + i32[method + MethodField.operand]));
      return next();
    case MethodKind.empty:
      dropUnits(i32[method + MethodField.parameterUnits]);
      return next();
    case MethodKind.bitCast:
    case MethodKind.bitCast_wide:
      return next();
    case MethodKind.java_lang_math_sqrt:
      pushDouble(Math.sqrt(popDouble()));
      return next();
    case MethodKind.stringLength: {
      const string = peekInt();
      const bytes = i32[string + StringField.value];
      const coder = u8[(string + StringField.coder) << 2];
      if (coder > 1 || bytes === 0) return enterBytecodes(method, MethodKind.zerolocals);
      drop(1);
      pushInt(lengthOf(bytes) >> coder);
      return next();
    }
    case MethodKind.stringCharAt: {
      const index = peekInt();
      const string = peekInt(1);
      const bytes = i32[string + StringField.value];
      const coder = u8[(string + StringField.coder) << 2];
      if (coder > 1 || index < 0 || index >= lengthOf(bytes) >> coder)
        return enterBytecodes(method, MethodKind.zerolocals);
      const first = byteElement(bytes, index << coder);
      drop(2);
      pushInt(u8[first] | ((u8[first + coder] * coder) << 8));
      return next();
    }
  }
  return enterBytecodes(method, entry);
}

/** Builds the frame of a method. Any other entry, and a frame that does not fit, is `enterMethod`'s. */
function enterBytecodes(method: Address, entry: MethodKind): number {
  const isSynchronized = entry === MethodKind.zerolocals_synchronized;
  const fits = sp - i32[method + MethodField.frameUnits] >= i32[thread + StackField.base];
  if (!fits || (entry !== MethodKind.zerolocals && !isSynchronized)) {
    i32[thread + ThreadField.callee] = method;
    return leave(Message.entry + entry);
  }
  pushFrame(method);
  if (isSynchronized) return leave(Message.lockMethod);
  return tick();
}

function tick(): number {
  spendTick();
  if (budget <= 0) return leave(Trap.poll);
  return resume();
}

/** Goes on at bcp. Every common way round the loop ends in `next`, which lies right before the top. */
function resume(): number {
  setBcp(bcp - Instruction.units);
  return next();
}

// These four give up on an instruction that has changed nothing.

/** Runs the first instruction of a fused form by itself. A fused form gives up in no other way. */
export function unfused(): number {
  undoPops();
  setOpcode(plainBytecode());
  return Message.proceed;
}

/** Leaves the instruction to `runSlowPath`. */
export function slowPath(): number {
  undoPops();
  return leave(Message.rareBytecode + opcode);
}

export function trap(which: Trap): number {
  undoPops();
  return leave(which);
}

/** Null has no elements, so the bounds check is the null check too. */
export function outOfBounds(array: Ref, index: number): number {
  undoPops();
  i32[thread + ThreadField.trapArgument] = index;
  i32[thread + ThreadField.secondTrapArgument] = lengthOf(array);
  return leave(array === 0 ? Trap.nullPointer : Trap.indexOutOfBounds);
}

/** Returns a Trap or a Message to the frame manager. */
function leave(outcome: number): number {
  saveRegisters();
  return outcome;
}

export function next(): number {
  fetchNext();
  return Message.proceed;
}
