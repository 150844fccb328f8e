import { LockWord, ObjectField, ThreadField } from '@zerospot/arena/constants';
import { Address, Condition, Label, rax, rcx, type Register } from '@zerospot/x86-assembler';
import { at, threadField } from './conventions.js';
import type { InterpreterMacroAssembler } from './interpreter-macro-assembler.js';

/** Takes an object's thin lock, or goes to `failed` with nothing changed. Uses rax and rcx. */
export function lockObject(masm: InterpreterMacroAssembler, object: Register, failed: Label): void {
  masm.movl(rax, at(object, ObjectField.lock));
  masm.movl(rcx, threadField(ThreadField.lockId));
  masm.testl(rax, rax);
  masm.rarely(Condition.notZero, () => {
    // If this thread has the lock, only the recursion count survives the exclusive or.
    masm.xorl(rcx, rax);
    masm.testb(rcx, LockWord.inflated);
    masm.jcc(Condition.notZero, failed);
    masm.cmpl(rcx, LockWord.recursionMask);
    masm.jcc(Condition.aboveEqual, failed);
    masm.leal(rcx, new Address(rax, LockWord.recursion));
  });
  replaceLockWord(masm, object, failed);
}

/** Gives up one hold of a thin lock, or goes to `failed` with nothing changed. Uses rax and rcx. */
export function unlockObject(
  masm: InterpreterMacroAssembler,
  object: Register,
  failed: Label,
): void {
  masm.movl(rax, at(object, ObjectField.lock));
  masm.movl(rcx, threadField(ThreadField.lockId));
  masm.xorl(rcx, rax);
  masm.rarely(Condition.notZero, () => {
    masm.testl(rcx, ~LockWord.recursionMask);
    masm.jcc(Condition.notZero, failed);
    masm.leal(rcx, new Address(rax, -LockWord.recursion));
  });
  replaceLockWord(masm, object, failed);
}

/** Changes the lock word from eax to ecx: atomically, if another OS thread could interfere. */
function replaceLockWord(masm: InterpreterMacroAssembler, object: Register, failed: Label): void {
  const lockWord = at(object, ObjectField.lock);
  const done = new Label();
  const atomically = masm.slowPath(() => {
    masm.lock();
    masm.cmpxchgl(lockWord, rcx);
    masm.jcc(Condition.equal, done);
    masm.jmp(failed);
  });
  masm.testParallel();
  masm.jcc(Condition.notEqual, atomically);
  masm.movl(lockWord, rcx);
  masm.bind(done);
}
