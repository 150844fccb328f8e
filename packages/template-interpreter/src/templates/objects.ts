import {
  KlassField,
  KlassFlag,
  MethodField,
  ObjectField,
  ThreadField,
} from '@zerospot/arena/constants';
import { Bytecode, CacheEntry, Instruction, Trap } from '@zerospot/interpreter/constants';
import { Address, Condition, Label, r11, rax, rcx, rdx } from '@zerospot/x86-assembler';
import { FrameField } from '@zerospot/zero-stack/constants';
import {
  at,
  bcp,
  frameField,
  heapBase,
  secondTrapArgument,
  thread,
  threadField,
  trapArgument,
} from '../conventions.js';
import type { InterpreterMacroAssembler } from '../interpreter-macro-assembler.js';
import { forgetMatches } from '../matcher.js';
import type { Define } from '../template.js';
import { itos, vtos } from '../tos-state.js';

/** Sets the flags to "equal" if the object in eax, which is not null, has the instruction's type. */
type TypeCheck = (masm: InterpreterMacroAssembler) => void;

const checkDisplay: TypeCheck = (masm) => {
  masm.movl(trapArgument, at(rax, ObjectField.klass));
  masm.movzwl(rcx, masm.operandA);
  masm.addl(rcx, trapArgument);
  masm.movl(rcx, at(rcx));
  masm.cmpl(rcx, masm.operandB);
};

const checkSelectorTable: TypeCheck = (masm) => {
  masm.movl(trapArgument, at(rax, ObjectField.klass));
  masm.movl(secondTrapArgument, masm.operandB);
  masm.checkSecondarySubtype(masm.unchanged(Trap.selectorMiss));
};

/** Resolution, allocation, type checks and athrow. */
export function defineObjects(define: Define): void {
  define(Bytecode.resolve, vtos, 'jumps', (masm) => {
    const unresolved = masm.trapEntry(Trap.resolve);
    const cacheEntry = rax;
    const rewritten = masm.slowPath(() => {
      forgetMatches(masm);
      masm.dispatchUnnoticed(rdx);
    });
    masm.movzbl(rcx, new Address(heapBase, Instruction.plainShift / 8, bcp, 4));
    masm.cmpl(rcx, Bytecode.resolve);
    masm.jcc(Condition.notEqual, rewritten);

    masm.movl(cacheEntry, frameField(FrameField.method));
    masm.movl(cacheEntry, at(cacheEntry, MethodField.cacheOffset));
    masm.addl(cacheEntry, bcp);
    masm.movzbl(rcx, new Address(heapBase, CacheEntry.resolvedShift / 8, cacheEntry, 4));
    masm.jumpIfZero(rcx, unresolved);

    const unguarded = new Label();
    masm.movl(rdx, at(cacheEntry, CacheEntry.guard));
    masm.jumpIfZero(rdx, unguarded);
    masm.movl(rdx, at(rdx, KlassField.initThread));
    masm.leaq(rdx, at(rdx));
    masm.cmpq(rdx, thread);
    masm.jcc(Condition.notEqual, unresolved);
    masm.bind(unguarded);
    masm.dispatchUnnoticed(rdx);
  });

  define(Bytecode.fast_new, vtos, itos, (masm) => {
    const [klass, end] = [r11, rdx];
    masm.movl(klass, masm.operandB);
    masm.movl(rax, threadField(ThreadField.tlabTop));
    masm.movl(end, at(klass, KlassField.instanceSize));
    masm.addl(end, rax);
    masm.cmpl(end, threadField(ThreadField.tlabEnd));
    masm.jcc(Condition.above, masm.unchanged(Trap.allocate));
    masm.movl(threadField(ThreadField.tlabTop), end);
    masm.movl(at(rax, ObjectField.klass), klass);
  });

  define(Bytecode.fast_object_init, itos, vtos, (masm) => {
    masm.movl(rcx, at(rax, ObjectField.klass));
    masm.testl(at(rcx, KlassField.flags), KlassFlag.hasFinalizer);
    masm.jcc(Condition.notZero, masm.unchanged(Trap.registerFinalizer));
  });

  // Null passes a cast, and as an int it is already instanceof's answer.
  const typeChecks = (checkcast: Bytecode, instanceOf: Bytecode, check: TypeCheck): void => {
    define(checkcast, itos, itos, (masm) => {
      const isNull = new Label();
      masm.testl(rax, rax);
      masm.jccb(Condition.zero, isNull);
      check(masm);
      masm.jcc(Condition.notEqual, masm.throwing(Trap.classCast));
      masm.bind(isNull);
    });
    define(instanceOf, itos, itos, (masm) => {
      const isNull = new Label();
      masm.testl(rax, rax);
      masm.jccb(Condition.zero, isNull);
      check(masm);
      masm.setBoolean(Condition.equal, rax);
      masm.bind(isNull);
    });
  };
  typeChecks(Bytecode.fast_checkcast, Bytecode.fast_instanceof, checkDisplay);
  typeChecks(
    Bytecode.fast_checkcast_secondary,
    Bytecode.fast_instanceof_secondary,
    checkSelectorTable,
  );

  define(Bytecode.athrow, itos, 'jumps', (masm) => {
    masm.nullCheck(rax);
    masm.movl(trapArgument, rax);
    masm.jmp(masm.throwing(Trap.athrow));
  });
}
