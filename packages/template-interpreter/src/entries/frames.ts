import { MethodField, StackField } from '@zerospot/arena/constants';
import { MethodKind, Trap } from '@zerospot/interpreter/constants';
import { Address, Condition, rax, rcx, rdx } from '@zerospot/x86-assembler';
import { FrameField, FrameType, Word } from '@zerospot/zero-stack/constants';
import {
  at,
  bcp,
  frame,
  frameField,
  locals,
  method,
  sp,
  stackWord,
  threadField,
} from '../conventions.js';
import { ImageLayout } from '../image-layout.js';
import type { InterpreterMacroAssembler } from '../interpreter-macro-assembler.js';
import { lockObject } from '../thin-locks.js';
import { itos, ltos, type TosState, vtos } from '../tos-state.js';
import { type DefineEntry, finish } from './method-entry.js';

/** Goes to the entry of the MethodKind in ecx. */
export function jumpToEntry(masm: InterpreterMacroAssembler): void {
  masm.leaq(rdx, masm.imageData(ImageLayout.entryTable));
  masm.jmp(new Address(rdx, 0, rcx, 8));
}

/** Enters `method` by its kind. */
export function enterMethod(masm: InterpreterMacroAssembler): void {
  masm.movl(rcx, at(method, MethodField.kind));
  jumpToEntry(masm);
}

/** Loads bcp and locals from the frame. Uses rcx. */
export function loadFrameState(masm: InterpreterMacroAssembler): void {
  masm.movl(bcp, frameField(FrameField.bcp));
  masm.movl(rcx, frameField(FrameField.locals));
  masm.leaq(locals, at(rcx));
}

/** Builds an InterpreterFrame for `method`, and points the registers at it. */
function generateFixedFrame(masm: InterpreterMacroAssembler, monitors: number): void {
  masm.movl(rax, sp);
  masm.subl(rax, at(method, MethodField.frameUnits));
  masm.cmpl(rax, threadField(StackField.base));
  masm.jcc(Condition.less, masm.trapEntry(Trap.stackOverflow));

  const [firstLocal, caller] = [rax, rdx];
  masm.movl(bcp, at(method, MethodField.code));
  masm.leal(firstLocal, new Address(sp, -Word.units));
  masm.addl(firstLocal, at(method, MethodField.parameterUnits));
  masm.leaq(locals, at(firstLocal));
  masm.movl(caller, frame);
  masm.movl(frame, firstLocal);
  masm.subl(frame, at(method, MethodField.localUnits));
  masm.leal(sp, new Address(frame, FrameField.stackBase - monitors * Word.units));

  masm.movl(frameField(FrameField.nextFrame), caller);
  masm.movl(frameField(FrameField.frameType), FrameType.interpreter);
  masm.movl(frameField(FrameField.method), method);
  masm.movl(frameField(FrameField.locals), firstLocal);
  masm.movl(frameField(FrameField.stackBase), sp);
}

export function generateNormalEntry(masm: InterpreterMacroAssembler): void {
  generateFixedFrame(masm, 0);
  masm.tick();
  masm.dispatch();
}

/** The kinds of ordinary Java methods, and those that only the runtime can serve. */
export function defineFrameEntries(define: DefineEntry): void {
  define(MethodKind.zerolocals, generateNormalEntry);

  define(MethodKind.zerolocals_synchronized, (masm) => {
    const object = rdx;
    generateFixedFrame(masm, 1);
    masm.movl(object, at(method, MethodField.staticLock));
    masm.testl(object, object);
    masm.cmovl(Condition.zero, object, new Address(locals));
    masm.movl(frameField(FrameField.firstMonitor), object);
    lockObject(masm, object, masm.trapEntry(Trap.lockMethod));
    masm.tick();
    masm.dispatch();
  });

  define(MethodKind.empty, (masm) => {
    masm.addl(sp, at(method, MethodField.parameterUnits));
    masm.dispatchNext();
  });

  const accessor = (kind: MethodKind, state: TosState): void =>
    define(kind, (masm) => {
      masm.movl(rax, stackWord(0));
      masm.addl(rax, at(method, MethodField.operand));
      masm.operands.move(state, rax, at(rax));
      finish(masm, 1, state);
    });
  accessor(MethodKind.accessor, itos);
  accessor(MethodKind.accessor_wide, ltos);

  define(MethodKind.counted, (masm) => {
    masm.movl(rax, at(method, MethodField.invocationCount));
    masm.cmpl(rax, at(method, MethodField.invocationLimit));
    masm.jcc(Condition.equal, masm.trapEntry(Trap.counterOverflow));
    masm.addl(rax, 1);
    masm.movl(at(method, MethodField.invocationCount), rax);
    masm.movl(rcx, at(method, MethodField.countedKind));
    jumpToEntry(masm);
  });

  // The argument already is the result.
  define(MethodKind.bitCast, (masm) => finish(masm, 0, vtos));
  define(MethodKind.bitCast_wide, (masm) => finish(masm, 0, vtos));

  const trapping = (kind: MethodKind, trap: Trap): void =>
    define(kind, (masm) => masm.jmp(masm.trapEntry(trap)));
  trapping(MethodKind.unlinked, Trap.linkMethod);
  trapping(MethodKind.native, Trap.native);
  trapping(MethodKind.native_synchronized, Trap.native);
  trapping(MethodKind.abstract, Trap.abstractMethod);
}
