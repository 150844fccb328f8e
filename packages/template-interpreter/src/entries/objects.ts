import { HASH_SHIFTS } from '@zerospot/arena';
import {
  ArrayField,
  Global,
  KlassField,
  KlassFlag,
  LockWord,
  MethodField,
  MirrorField,
  ObjectField,
  ThreadField,
} from '@zerospot/arena/constants';
import { MethodKind, Trap } from '@zerospot/interpreter/constants';
import {
  Address,
  Condition,
  Label,
  r8,
  r9,
  r10,
  r11,
  rax,
  rcx,
  rdx,
} from '@zerospot/x86-assembler';
import {
  at,
  globalField,
  method,
  secondTrapArgument,
  sp,
  stackWord,
  thread,
  threadField,
  trapArgument,
} from '../conventions.js';
import type { InterpreterMacroAssembler } from '../interpreter-macro-assembler.js';
import { allocateArray } from '../templates/arrays.js';
import { itos, vtos } from '../tos-state.js';
import { type DefineEntry, finish } from './method-entry.js';

/** Moves the Method to r10, to free its register. Returns code that hands it to the runtime. */
export function setMethodAside(masm: InterpreterMacroAssembler): Label {
  masm.movl(r10, method);
  return masm.sharedPath('native, from r10', () => {
    masm.movl(method, r10);
    masm.jmp(masm.trapEntry(Trap.native));
  });
}

/** Answers whether the Klass in `trapArgument` is a subtype of the receiver's. */
function finishSubtypeCheck(masm: InterpreterMacroAssembler): void {
  const unknown = setMethodAside(masm);
  masm.movl(rcx, stackWord(1));
  masm.movl(secondTrapArgument, at(rcx, MirrorField.klass));
  masm.checkSubtype(unknown);
  masm.setBoolean(Condition.equal, rax);
  finish(masm, 2, itos);
}

/** Hot natives of Object, Class, Thread and Array. */
export function defineObjectEntries(define: DefineEntry): void {
  define(MethodKind.getClass, (masm) => {
    masm.movl(rax, stackWord(0));
    masm.movl(rax, at(rax, ObjectField.klass));
    masm.movl(rax, at(rax, KlassField.mirror));
    masm.jumpIfZero(rax, masm.trapEntry(Trap.native));
    finish(masm, 1, itos);
  });

  define(MethodKind.hashCode, generateHashCode);

  define(MethodKind.knownAnswer, (masm) => {
    masm.movl(rax, stackWord(0));
    masm.addl(rax, at(method, MethodField.operand));
    masm.movl(rax, at(rax));
    masm.jumpIfZero(rax, masm.trapEntry(Trap.native));
    masm.xorl(rax, -1);
    finish(masm, 1, itos);
  });

  define(MethodKind.arrayLength, (masm) => {
    masm.movl(rax, stackWord(0));
    masm.movl(rcx, at(rax, ObjectField.klass));
    masm.testl(at(rcx, KlassField.flags), KlassFlag.array);
    masm.jcc(Condition.zero, masm.trapEntry(Trap.native));
    masm.movl(rax, at(rax, ArrayField.length));
    finish(masm, 1, itos);
  });

  define(MethodKind.currentThread, (masm) => {
    masm.movl(rax, threadField(ThreadField.threadObject));
    finish(masm, 0, itos);
  });

  define(MethodKind.getThreadField, (masm) => {
    masm.movl(rcx, at(method, MethodField.operand));
    masm.movl(rax, new Address(thread, 0, rcx, 4));
    finish(masm, 0, itos);
  });

  define(MethodKind.setThreadField, (masm) => {
    masm.movl(rax, stackWord(0));
    masm.movl(rcx, at(method, MethodField.operand));
    masm.movl(new Address(thread, 0, rcx, 4), rax);
    masm.addl(sp, at(method, MethodField.parameterUnits));
    masm.dispatchNext();
  });

  define(MethodKind.klassFlag, (masm) => {
    masm.movl(rax, stackWord(0));
    masm.movl(rax, at(rax, MirrorField.klass));
    masm.movl(rcx, at(method, MethodField.operand));
    masm.testl(at(rax, KlassField.flags), rcx);
    masm.setBoolean(Condition.notZero, rax);
    finish(masm, 1, itos);
  });

  define(MethodKind.isInstance, (masm) => {
    masm.movl(rax, stackWord(0));
    masm.jumpIfZero(
      rax,
      masm.slowPath(() => finish(masm, 2, itos)),
    );
    masm.movl(trapArgument, at(rax, ObjectField.klass));
    finishSubtypeCheck(masm);
  });

  define(MethodKind.isAssignableFrom, (masm) => {
    masm.movl(rax, stackWord(0));
    masm.jumpIfZero(rax, masm.trapEntry(Trap.native));
    masm.movl(trapArgument, at(rax, MirrorField.klass));
    finishSubtypeCheck(masm);
  });

  define(MethodKind.newArray, (masm) => {
    const failed = setMethodAside(masm);
    const klass = r8;
    masm.movl(klass, stackWord(1));
    masm.movl(klass, at(klass, MirrorField.klass));
    masm.movl(klass, at(klass, KlassField.arrayKlass));
    masm.jumpIfZero(klass, failed);
    masm.movl(rax, stackWord(0));
    masm.testl(rax, rax);
    masm.jcc(Condition.negative, failed);
    masm.movl(rcx, at(klass, KlassField.elementShift));
    allocateArray(masm, failed);
    masm.movl(at(r11, ObjectField.klass), klass);
    masm.movl(rax, r11);
    finish(masm, 2, itos);
  });

  define(MethodKind.allocateInstance, (masm) => {
    const [klass, size] = [r8, rdx];
    masm.movl(klass, stackWord(0));
    masm.movl(klass, at(klass, MirrorField.klass));
    masm.testl(at(klass, KlassField.flags), KlassFlag.allocatable);
    masm.jcc(Condition.zero, masm.trapEntry(Trap.native));
    masm.movl(size, at(klass, KlassField.instanceSize));
    masm.tlabAllocate(rax, size, masm.trapEntry(Trap.native));
    masm.movl(at(rax, ObjectField.klass), klass);
    finish(masm, 2, itos);
  });

  define(MethodKind.notify, (masm) => {
    masm.movl(rax, stackWord(0));
    masm.movl(rax, at(rax, ObjectField.lock));
    masm.andl(rax, ~LockWord.recursionMask);
    masm.cmpl(rax, threadField(ThreadField.lockId));
    masm.jcc(Condition.notEqual, masm.trapEntry(Trap.native));
    finish(masm, 1, vtos);
  });

  define(MethodKind.refersTo, (masm) => {
    masm.movl(rax, stackWord(1));
    masm.addl(rax, at(method, MethodField.operand));
    masm.movl(rax, at(rax));
    masm.cmpl(rax, stackWord(0));
    masm.setBoolean(Condition.equal, rax);
    finish(masm, 2, itos);
  });

  define(MethodKind.clone, generateClone);
}

function generateHashCode(masm: InterpreterMacroAssembler): void {
  const [object, known] = [r8, new Label()];
  const failed = masm.trapEntry(Trap.native);
  masm.movl(object, stackWord(0));
  masm.movl(rax, at(object, ObjectField.hash));
  masm.testl(rax, rax);
  masm.jcc(Condition.notZero, known);
  masm.jumpIfZero(object, failed);
  masm.cmpl(globalField(Global.parallel), 0);
  masm.jcc(Condition.notEqual, failed);
  masm.movl(rax, globalField(Global.hashState));
  for (const shift of HASH_SHIFTS) {
    masm.movl(rcx, rax);
    if (shift > 0) masm.shll(rcx, shift);
    else masm.shrl(rcx, -shift);
    masm.xorl(rax, rcx);
  }
  masm.movl(globalField(Global.hashState), rax);
  masm.andl(rax, 0x7fff_ffff);
  masm.jumpIfZero(rax, failed);
  masm.movl(at(object, ObjectField.hash), rax);
  masm.bind(known);
  finish(masm, 1, itos);
}

function generateClone(masm: InterpreterMacroAssembler): void {
  const failed = setMethodAside(masm);
  const [original, klass, copy, end] = [r8, r9, r11, rdx];
  const [instance, allocated, copied] = [new Label(), new Label(), new Label()];
  masm.movl(original, stackWord(0));
  masm.movl(klass, at(original, ObjectField.klass));
  masm.testl(at(klass, KlassField.flags), KlassFlag.plainClone);
  masm.jcc(Condition.zero, failed);
  masm.testl(at(klass, KlassField.flags), KlassFlag.array);
  masm.jccb(Condition.zero, instance);
  masm.movl(rax, at(original, ArrayField.length));
  masm.movl(rcx, at(klass, KlassField.elementShift));
  allocateArray(masm, failed);
  masm.jmpb(allocated);
  masm.bind(instance);
  masm.movl(end, at(klass, KlassField.instanceSize));
  masm.tlabAllocate(copy, end, failed);

  // The copy is young, so its cards need no marks. Its lock and hash stay as the TLAB had them: 0.
  masm.bind(allocated);
  masm.movl(at(copy, ObjectField.klass), klass);
  masm.movl(rcx, at(original, ObjectField.first));
  masm.movl(at(copy, ObjectField.first), rcx);
  masm.movl(rax, copy);
  masm.addl(copy, ObjectField.first + 1);
  const next = masm.here();
  masm.cmpl(copy, end);
  masm.jccb(Condition.aboveEqual, copied);
  masm.movq(rcx, at(original, ObjectField.first + 1));
  masm.movq(at(copy), rcx);
  masm.leal(original, new Address(original, 2));
  masm.leal(copy, new Address(copy, 2));
  masm.jmp(next);
  masm.bind(copied);
  finish(masm, 1, itos);
}
