import { BasicType } from '@zerospot/arena/constants';
import { Bytecode, Trap } from '@zerospot/interpreter/constants';
import { Address, Condition, Label, r8, r9, rax, rcx, rdx } from '@zerospot/x86-assembler';
import { FrameField, Word } from '@zerospot/zero-stack/constants';
import { at, frame, frameField, sp, stackWord } from '../conventions.js';
import { loadFrameState } from '../entries/frames.js';
import type { InterpreterMacroAssembler } from '../interpreter-macro-assembler.js';
import type { Define } from '../template.js';
import { unlockObject } from '../thin-locks.js';
import { dtos, ftos, itos, ltos, type TosState, vtos } from '../tos-state.js';

/** Pops the frame, and goes on after the caller's call with the result still cached. */
function returnWith(masm: InterpreterMacroAssembler, result: TosState): void {
  masm.operands.discard(result);
  masm.bcpOffset = 0;
  masm.movl(sp, frameField(FrameField.locals));
  masm.addl(sp, Word.units);
  masm.movl(frame, frameField(FrameField.nextFrame));
  loadFrameState(masm);
  masm.dispatchNext();
}

export function defineReturns(define: Define): void {
  const plain = (bytecode: Bytecode | Bytecode[], state: TosState): void =>
    define(bytecode, state, 'jumps', (masm) => returnWith(masm, state));
  plain([Bytecode.ireturn, Bytecode.areturn], itos);
  plain(Bytecode.lreturn, ltos);
  plain(Bytecode.freturn, ftos);
  plain(Bytecode.dreturn, dtos);
  plain(Bytecode.return, vtos);

  define(Bytecode.ireturn_narrow, itos, 'jumps', (masm) => {
    masm.movzwl(rcx, masm.operandA);
    masm.shll(rax);
    masm.sarl(rax);
    masm.andl(rax, masm.operandB);
    returnWith(masm, itos);
  });

  define(Bytecode.return_unlocking, vtos, 'jumps', (masm) => {
    masm.synchronize();
    releaseMonitors(masm);
    returnByType(masm);
  });

  define(Bytecode.return_to_runtime, vtos, 'jumps', (masm) => {
    masm.jmp(masm.trapEntry(Trap.returned));
  });
}

/** Sees that no block's monitor is still held (JVMS §2.11.10), and unlocks the method's own. */
function releaseMonitors(masm: InterpreterMacroAssembler): void {
  const failed = masm.trapEntry(Trap.returnUnlocking);
  const [isSynchronized, slot, ownSlots] = [rdx, r8, r9];
  const [allFree, done] = [new Label(), new Label()];
  masm.movzwl(isSynchronized, masm.operandA);
  masm.leal(ownSlots, new Address(frame, FrameField.firstMonitor + Word.units));
  masm.subl(ownSlots, isSynchronized);
  masm.subl(ownSlots, isSynchronized);
  masm.movl(slot, frameField(FrameField.stackBase));
  const check = masm.here();
  masm.cmpl(slot, ownSlots);
  masm.jccb(Condition.aboveEqual, allFree);
  masm.cmpl(at(slot), 0);
  masm.jcc(Condition.notEqual, failed);
  masm.addl(slot, Word.units);
  masm.jmp(check);

  masm.bind(allFree);
  masm.jumpIfZero(isSynchronized, done);
  masm.movl(rdx, frameField(FrameField.firstMonitor));
  masm.jumpIfZero(rdx, failed);
  unlockObject(masm, rdx, failed);
  masm.bind(done);
}

/** Returns the top of the stack as the BasicType in B. */
function returnByType(masm: InterpreterMacroAssembler): void {
  const type = rdx;
  const narrowed = new Label();
  const when = (basicType: BasicType, target: Label): void => {
    masm.cmpl(type, basicType);
    masm.jcc(Condition.equal, target);
  };
  const narrow = (basicType: BasicType, convert: () => void): void =>
    when(
      basicType,
      masm.slowPath(() => {
        convert();
        masm.jmp(narrowed);
      }),
    );
  const nothing = masm.slowPath(() => returnWith(masm, vtos));
  const wide = masm.slowPath(() => {
    masm.movq(rax, stackWord(0));
    returnWith(masm, ltos);
  });

  masm.movl(type, masm.operandB);
  when(BasicType.void, nothing);
  when(BasicType.long, wide);
  when(BasicType.double, wide);
  masm.movl(rax, stackWord(0));
  masm.cmpl(type, BasicType.int);
  masm.jccb(Condition.aboveEqual, narrowed);
  narrow(BasicType.boolean, () => masm.andl(rax, 1));
  narrow(BasicType.char, () => masm.movzwl(rax, rax));
  narrow(BasicType.byte, () => masm.movsbl(rax, rax));
  narrow(BasicType.short, () => masm.movswl(rax, rax));
  masm.bind(narrowed);
  returnWith(masm, itos);
}
