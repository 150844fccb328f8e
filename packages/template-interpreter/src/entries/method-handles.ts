import { Global, MemberNameField, MethodField, ObjectField } from '@zerospot/arena/constants';
import { MethodKind, Trap } from '@zerospot/interpreter/constants';
import { Condition, Label, r8, rax, rcx, type Register } from '@zerospot/x86-assembler';
import { Word } from '@zerospot/zero-stack/constants';
import {
  at,
  globalField,
  method,
  secondTrapArgument,
  sp,
  stackWord,
  trapArgument,
} from '../conventions.js';
import type { InterpreterMacroAssembler } from '../interpreter-macro-assembler.js';
import { enterMethod } from './frames.js';
import type { DefineEntry } from './method-entry.js';

function loadFirstArgument(masm: InterpreterMacroAssembler, to: Register): void {
  masm.movl(to, at(method, MethodField.parameterUnits));
  masm.addl(to, sp);
  masm.movl(to, at(to, -Word.units));
}

function popMemberAndEnter(masm: InterpreterMacroAssembler): void {
  masm.addl(sp, Word.units);
  enterMethod(masm);
}

function linkToTarget(masm: InterpreterMacroAssembler): void {
  masm.movl(rax, stackWord(0));
  masm.movl(method, at(rax, MemberNameField.vmtarget));
  popMemberAndEnter(masm);
}

/** The signature-polymorphic linkers on which LambdaForms are built. */
export function defineMethodHandleEntries(define: DefineEntry): void {
  define(MethodKind.invokeBasic, (masm) => {
    loadFirstArgument(masm, rax);
    masm.addl(rax, globalField(Global.methodHandleForm));
    masm.movl(rax, at(rax));
    masm.addl(rax, globalField(Global.lambdaFormEntry));
    masm.movl(rax, at(rax));
    masm.movl(method, at(rax, MemberNameField.vmtarget));
    enterMethod(masm);
  });

  define(MethodKind.linkToStatic, linkToTarget);

  define(MethodKind.linkToSpecial, (masm) => {
    loadFirstArgument(masm, rax);
    masm.jumpIfZero(rax, masm.trapEntry(Trap.linker));
    linkToTarget(masm);
  });

  define(MethodKind.linkToVirtual, (masm) => {
    const [linker, klass, index] = [r8, trapArgument, rcx];
    const [bySelector, selected] = [new Label(), new Label()];
    const failed = masm.slowPath(() => {
      masm.movl(method, linker);
      masm.jmp(masm.trapEntry(Trap.linker));
    });
    masm.movl(linker, method);
    loadFirstArgument(masm, rax);
    masm.jumpIfZero(rax, failed);
    masm.movl(klass, at(rax, ObjectField.klass));
    masm.movl(rax, stackWord(0));
    masm.movl(method, at(rax, MemberNameField.vmtarget));
    masm.movl(index, at(rax, MemberNameField.vmindex));
    masm.testl(index, index);
    masm.jccb(Condition.zero, selected);
    masm.jccb(Condition.negative, bySelector);
    masm.addl(index, klass);
    masm.movl(method, at(index));
    masm.jmpb(selected);

    masm.bind(bySelector);
    masm.movl(secondTrapArgument, index);
    masm.negl(secondTrapArgument);
    masm.lookUpSelector(method, failed);

    masm.bind(selected);
    masm.jumpIfZero(method, failed);
    popMemberAndEnter(masm);
  });
}
