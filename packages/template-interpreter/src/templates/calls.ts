import { MethodField, ObjectField } from '@zerospot/arena/constants';
import { Adapter, Bytecode, Trap } from '@zerospot/interpreter/constants';
import { Condition, Label, rax, rcx } from '@zerospot/x86-assembler';
import { FrameField, Word } from '@zerospot/zero-stack/constants';
import {
  at,
  bcp,
  frameField,
  method,
  secondTrapArgument,
  sp,
  stackWord,
  trapArgument,
} from '../conventions.js';
import { enterMethod, generateNormalEntry, jumpToEntry } from '../entries/frames.js';
import { ImageLayout } from '../image-layout.js';
import type { InterpreterMacroAssembler } from '../interpreter-macro-assembler.js';
import type { Define, Template } from '../template.js';
import { vtos } from '../tos-state.js';

/** Loads the receiver into eax, and checks it for null. */
function loadReceiver(masm: InterpreterMacroAssembler): void {
  masm.movzwl(rax, masm.operandA);
  masm.addl(rax, sp);
  masm.movl(rax, at(rax));
  masm.nullCheck(rax);
}

/**
 * Enters `method`. Each kind of call has its own copy of the usual entry, which saves an indirect
 * jump and gives the branch predictor more to go on.
 */
function enterInline(masm: InterpreterMacroAssembler): void {
  masm.movl(rcx, at(method, MethodField.kind));
  masm.cmpl(rcx, masm.imageData(ImageLayout.inlineKind));
  masm.jcc(
    Condition.notEqual,
    masm.slowPath(() => jumpToEntry(masm)),
  );
  generateNormalEntry(masm);
}

function callAdapter(masm: InterpreterMacroAssembler): void {
  const noAppendix = new Label();
  masm.movl(rcx, masm.operandB);
  masm.movl(method, at(rcx, Adapter.method));
  masm.movl(rcx, at(rcx, Adapter.appendix));
  masm.jumpIfZero(rcx, noAppendix);
  masm.movl(rcx, at(rcx));
  masm.subl(sp, Word.units);
  masm.movl(stackWord(0), rcx);
  masm.bind(noAppendix);
  enterMethod(masm);
}

export function defineCalls(define: Define): void {
  const call = (bytecode: Bytecode, generate: Template['generate']): void =>
    define(bytecode, vtos, 'jumps', (masm) => {
      masm.synchronize();
      masm.movl(frameField(FrameField.bcp), bcp);
      generate(masm);
    });

  call(Bytecode.fast_invokestatic, (masm) => {
    masm.movl(method, masm.operandB);
    enterInline(masm);
  });

  call(Bytecode.fast_invokedirect, (masm) => {
    loadReceiver(masm);
    masm.movl(method, masm.operandB);
    enterInline(masm);
  });

  call(Bytecode.fast_invokevirtual, (masm) => {
    loadReceiver(masm);
    masm.movl(rax, at(rax, ObjectField.klass));
    masm.addl(rax, masm.operandB);
    masm.movl(method, at(rax));
    masm.jumpIfZero(method, masm.trapEntry(Trap.vtableMiss));
    enterInline(masm);
  });

  call(Bytecode.fast_invokeinterface, (masm) => {
    loadReceiver(masm);
    masm.movl(trapArgument, at(rax, ObjectField.klass));
    masm.movl(secondTrapArgument, masm.operandB);
    masm.lookUpSelector(method, masm.trapEntry(Trap.selectorMiss));
    enterInline(masm);
  });

  call(Bytecode.fast_invokedynamic, callAdapter);

  call(Bytecode.fast_invokehandle, (masm) => {
    loadReceiver(masm);
    callAdapter(masm);
  });
}
