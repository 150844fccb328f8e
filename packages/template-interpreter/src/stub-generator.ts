import { Global, MethodField, StackField, ThreadField } from '@zerospot/arena/constants';
import { trapTraits } from '@zerospot/interpreter';
import { Bytecode, CacheEntry, Instruction, Trap } from '@zerospot/interpreter/constants';
import {
  Address,
  Condition,
  Label,
  r12,
  r13,
  r14,
  r15,
  rax,
  rbp,
  rbx,
  rcx,
  rdi,
  rdx,
  rsi,
  rsp,
  r8,
  xmm0,
  xmm1,
  XMMRegister,
} from '@zerospot/x86-assembler';
import { FrameField } from '@zerospot/zero-stack/constants';
import {
  at,
  bcp,
  budget,
  dispatchTable,
  frame,
  frameField,
  globalField,
  heapBase,
  method,
  secondTrapArgument,
  sp,
  thread,
  threadField,
  trapArgument,
} from './conventions.js';
import { enterMethod, loadFrameState } from './entries/frames.js';
import { DispatchArea, dispatchSlot, type EntryPoint, Form, ImageLayout } from './image-layout.js';
import type { InterpreterMacroAssembler } from './interpreter-macro-assembler.js';
import { tosStates, vtos } from './tos-state.js';

/** The registers that the System V ABI has a function preserve. */
const CALLEE_SAVED = [rbx, rbp, r12, r13, r14, r15];

/** Two values of MXCSR, and then `nativeScratch`. */
const FRAME_BYTES = 40;

/** Round to nearest, with subnormals and with every exception masked (JVMS §2.8). */
const JAVA_MXCSR = 0x1f80;
const MXCSR_CONTROL_BITS = 0xffc0;

/**
 * `int resume(int thread)`: resumes a thread, and returns the Trap that stops it. An arena address
 * is even, and its spare bit asks for safepoint-noticing dispatch: each argument costs as much to
 * pass from JavaScript as the whole stub takes to run.
 *
 * @param leave Gets bound to where the stub returns eax, and saves nothing of the thread.
 */
export function generateResumeStub(masm: InterpreterMacroAssembler, leave: Label): void {
  const savedMxcsr = new Address(rsp);
  const ifHostMxcsrDiffers = (generate: () => void): void => {
    masm.movl(rcx, savedMxcsr);
    masm.andl(rcx, MXCSR_CONTROL_BITS);
    masm.cmpl(rcx, JAVA_MXCSR);
    masm.rarely(Condition.notEqual, generate);
  };

  for (const register of CALLEE_SAVED) masm.push(register);
  masm.subq(rsp, FRAME_BYTES);
  masm.movq(masm.imageData(ImageLayout.nativeSp), rsp);
  masm.stmxcsr(savedMxcsr);
  ifHostMxcsrDiffers(() => {
    masm.movl(new Address(rsp, 4), JAVA_MXCSR);
    masm.ldmxcsr(new Address(rsp, 4));
  });

  masm.comment('choose the dispatch table');
  masm.movq(dispatchTable, masm.imageData(ImageLayout.normalDispatch));
  masm.testb(rdi, 1);
  masm.cmovq(Condition.notZero, dispatchTable, masm.imageData(ImageLayout.safepointDispatch));
  masm.andl(rdi, ~1);

  masm.comment('load the thread’s state');
  masm.movq(heapBase, masm.imageData(ImageLayout.heapBase));
  masm.leaq(thread, at(rdi));
  masm.movl(budget, threadField(ThreadField.budget));
  masm.movl(sp, threadField(StackField.sp));
  masm.movl(frame, threadField(StackField.topFrame));
  loadFrameState(masm);

  const resume = new Label();
  masm.comment('enter the callee, if there is one');
  masm.movl(method, threadField(ThreadField.callee));
  masm.jumpIfZero(method, resume);
  masm.movl(threadField(ThreadField.callee), 0);
  enterMethod(masm);
  masm.bind(resume);
  masm.begin(vtos);
  masm.dispatch();

  masm.bind(masm.exit);
  masm.comment('exit: save the thread’s state, and return the Trap in eax');
  masm.movl(frameField(FrameField.bcp), bcp);
  masm.movl(threadField(StackField.sp), sp);
  masm.movl(threadField(StackField.topFrame), frame);
  masm.movl(threadField(ThreadField.budget), budget);
  masm.bind(leave);
  ifHostMxcsrDiffers(() => masm.ldmxcsr(savedMxcsr));
  masm.addq(rsp, FRAME_BYTES);
  for (const register of CALLEE_SAVED.toReversed()) masm.pop(register);
  masm.ret();
}

/** The resume stub in Windows' calling convention, which has a function preserve more registers. */
export function generateWindowsEntry(masm: InterpreterMacroAssembler): void {
  const vectors = Array.from(
    { length: 10 },
    (_, index) => new XMMRegister(6 + index, `xmm${6 + index}`),
  );
  const frameBytes = 16 * vectors.length + 8;
  const resume = new Label();
  resume.position = ImageLayout.code;
  masm.push(rdi);
  masm.push(rsi);
  masm.subq(rsp, frameBytes);
  vectors.forEach((vector, index) => masm.movups(new Address(rsp, 16 * index), vector));
  masm.movl(rdi, rcx);
  masm.call(resume);
  vectors.forEach((vector, index) => masm.movups(vector, new Address(rsp, 16 * index)));
  masm.addq(rsp, frameBytes);
  masm.pop(rsi);
  masm.pop(rdi);
  masm.ret();
}

/** `void relocate()`, on any system: completes both DispatchTables where the image now lies. */
export function generateRelocationStub(
  masm: InterpreterMacroAssembler,
  safepointEntry: EntryPoint,
): void {
  const [image, table, index] = [rdx, r8, rcx];
  masm.leaq(image, masm.imageData(ImageLayout.entryTable));
  masm.movq(table, masm.imageData(ImageLayout.normalDispatch));
  masm.addq(table, DispatchArea.table);
  masm.movl(index, tosStates.length * Form.limit - 1);
  const next = masm.here();
  masm.movl(rax, new Address(image, ImageLayout.formEntries, index, 4));
  masm.addq(rax, image);
  masm.movq(new Address(table, 0, index, ImageLayout.addressSize), rax);
  masm.subl(index, 1);
  masm.jcc(Condition.aboveEqual, next);

  masm.movq(table, masm.imageData(ImageLayout.safepointDispatch));
  for (const state of tosStates) {
    masm.leaq(rax, new Address(image, safepointEntry[state]));
    masm.movq(new Address(table, dispatchSlot(state, Form.unmatched)), rax);
  }
  masm.ret();
}

/** One way out for each trap that the code raises. */
export function generateTrapEntries(masm: InterpreterMacroAssembler): void {
  for (const [trap, entry] of masm.trapEntries) {
    masm.bind(entry);
    masm.comment(`Trap.${Trap[trap]}`);
    const { hasCallee, argumentCount: count } = trapTraits[trap];
    if (hasCallee) masm.movl(threadField(ThreadField.callee), method);
    if (count >= 1) masm.movl(threadField(ThreadField.trapArgument), trapArgument);
    if (count >= 2) masm.movl(threadField(ThreadField.secondTrapArgument), secondTrapArgument);
    masm.movl(rax, trap);
    masm.jmp(masm.exit);
  }
}

/** An entry for each TosState that spills what is cached and goes on to `target`. */
export function generateSpills(masm: InterpreterMacroAssembler, target: () => void): EntryPoint {
  return tosStates.map((state) => {
    const entry = masm.offset;
    masm.begin(state);
    masm.operands.spill();
    target();
    return entry;
  });
}

/** What the safepoint table leads to: the steps that `Trap.step` spells out. */
export function generateSafepointEntry(masm: InterpreterMacroAssembler): EntryPoint {
  const [notice, run, counted] = [new Label(), new Label(), new Label()];
  const entryPoint = generateSpills(masm, () => masm.jmpb(notice));
  const countAt = (counter: Address): void => {
    masm.movsd(xmm0, counter);
    masm.addsd(xmm0, xmm1);
    masm.movsd(counter, xmm0);
  };

  masm.bind(notice);
  masm.movzbl(rcx, new Address(heapBase, Instruction.plainShift / 8, bcp, 4));
  masm.cmpl(rcx, Bytecode.return_to_runtime);
  masm.jcc(Condition.equal, run);
  masm.comment('a retry has been counted already');
  masm.movl(rax, threadField(ThreadField.noticed));
  masm.movl(threadField(ThreadField.noticed), 0);
  masm.testl(rax, rax);
  masm.jcc(Condition.notZero, run);
  masm.cmpl(threadField(ThreadField.steps), 0);
  masm.jcc(Condition.equal, masm.trapEntry(Trap.step));
  masm.subl(threadField(ThreadField.steps), 1);

  masm.comment('count the bytecode');
  masm.mov64(rax, 0x3ff0_0000_0000_0000n);
  masm.movdq(xmm1, rax);
  masm.movl(rdx, frameField(FrameField.method));
  countAt(at(rdx, MethodField.bytecodeCount));
  const [opcode, pairCounts] = [rax, r8];
  masm.movl(rdx, at(rdx, MethodField.cacheOffset));
  masm.addl(rdx, bcp);
  masm.movzbl(opcode, new Address(heapBase, CacheEntry.originalShift / 8, rdx, 4));
  masm.movl(pairCounts, globalField(Global.bytecodePairCounts));
  masm.jumpIfZero(pairCounts, counted);
  masm.movl(rdx, threadField(ThreadField.previousOpcode));
  masm.shll(rdx, 8);
  masm.addl(rdx, opcode);
  masm.leal(rdx, new Address(pairCounts, 0, rdx, 2));
  countAt(at(rdx));
  masm.bind(counted);
  masm.movl(threadField(ThreadField.previousOpcode), opcode);

  masm.bind(run);
  masm.comment('run its plain form');
  masm.dispatchUnnoticed(rdx);
  return entryPoint;
}
