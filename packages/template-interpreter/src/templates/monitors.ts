import { MethodField, StackField } from '@zerospot/arena/constants';
import { Bytecode, Trap } from '@zerospot/interpreter/constants';
import { Address, Condition, Label, r8, r9, rax, rdx } from '@zerospot/x86-assembler';
import { FrameField, Word } from '@zerospot/zero-stack/constants';
import { at, frame, frameField, sp, stackWord, threadField } from '../conventions.js';
import type { Define } from '../template.js';
import { lockObject, unlockObject } from '../thin-locks.js';
import { vtos } from '../tos-state.js';

export function defineMonitors(define: Define): void {
  const [object, slot] = [rdx, r8];

  define(Bytecode.monitorenter, vtos, vtos, (masm) => {
    const failed = masm.trapEntry(Trap.monitorenter);
    const stackBase = r9;
    const [noneFree, haveSlot] = [new Label(), new Label()];
    masm.synchronize();
    masm.movl(object, stackWord(0));
    masm.nullCheck(object);
    masm.movl(stackBase, frameField(FrameField.stackBase));
    masm.leal(slot, new Address(frame, FrameField.firstMonitor + Word.units));
    const search = masm.here();
    masm.subl(slot, Word.units);
    masm.cmpl(slot, stackBase);
    masm.jccb(Condition.below, noneFree);
    masm.cmpl(at(slot), 0);
    masm.jcc(Condition.notEqual, search);
    masm.jmpb(haveSlot);

    // If the object is the only operand, it already lies where a new slot would.
    masm.bind(noneFree);
    masm.cmpl(slot, sp);
    masm.jcc(Condition.notEqual, failed);
    masm.movl(rax, frameField(FrameField.method));
    masm.movl(stackBase, sp);
    masm.subl(stackBase, at(rax, MethodField.frameUnits));
    masm.cmpl(stackBase, threadField(StackField.base));
    masm.jcc(Condition.less, failed);
    masm.movl(stackBase, sp);

    masm.bind(haveSlot);
    lockObject(masm, object, failed);
    masm.movl(at(slot), object);
    masm.movl(frameField(FrameField.stackBase), stackBase);
    masm.addl(sp, Word.units);
    masm.cmpl(sp, stackBase);
    masm.cmovl(Condition.above, sp, stackBase);
  });

  define(Bytecode.monitorexit, vtos, vtos, (masm) => {
    const failed = masm.trapEntry(Trap.monitorexit);
    const firstSlot = r9;
    masm.synchronize();
    masm.movl(object, stackWord(0));
    masm.nullCheck(object);
    masm.leal(firstSlot, new Address(frame, FrameField.firstMonitor));
    masm.movl(slot, frameField(FrameField.stackBase));
    const search = masm.here();
    masm.cmpl(slot, firstSlot);
    masm.jcc(Condition.above, failed);
    masm.addl(slot, Word.units);
    masm.cmpl(object, at(slot, -Word.units));
    masm.jcc(Condition.notEqual, search);

    unlockObject(masm, object, failed);
    masm.movl(at(slot, -Word.units), 0);
    masm.addl(sp, Word.units);
  });
}
