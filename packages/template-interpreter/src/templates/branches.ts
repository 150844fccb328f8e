import { Bytecode, Instruction, SwitchTable, Trap } from '@zerospot/interpreter/constants';
import { Address, Condition, Label, negate, r8, r11, rax, rcx, rdx } from '@zerospot/x86-assembler';
import { at, bcp, budget } from '../conventions.js';
import type { InterpreterMacroAssembler } from '../interpreter-macro-assembler.js';
import type { Define } from '../template.js';
import { itos, vtos } from '../tos-state.js';
import { local } from './loads-and-stores.js';

/** Moves bcp to the instruction's target. A is 1 if that costs a tick. */
function moveToTarget(masm: InterpreterMacroAssembler): void {
  const { top } = masm.operands;
  const spent = masm.sharedPath(`budget spent in ${top}`, () => {
    masm.begin(top);
    masm.operands.spill();
    masm.testl(rdx, rdx);
    masm.jcc(Condition.notZero, masm.trapEntry(Trap.poll));
    masm.dispatch();
  });
  masm.operands.flush();
  masm.movzwl(rdx, masm.operandA);
  masm.movl(bcp, masm.operandB);
  masm.subl(budget, rdx);
  masm.jcc(Condition.lessEqual, spent);
}

function takeBranch(masm: InterpreterMacroAssembler): void {
  moveToTarget(masm);
  masm.dispatch();
}

/** Goes to the bcp in edx, which only now turns out to lie forward or backward. */
function takeComputedBranch(masm: InterpreterMacroAssembler): void {
  masm.operands.top = vtos;
  masm.synchronize();
  masm.cmpl(rdx, bcp);
  masm.movl(bcp, rdx);
  masm.rarely(Condition.belowEqual, () => masm.tick());
  masm.dispatch();
}

function branchIf(masm: InterpreterMacroAssembler, condition: Condition): void {
  const notTaken = new Label();
  masm.jccb(negate(condition), notTaken);
  takeBranch(masm);
  masm.bind(notTaken);
}

export function defineBranches(define: Define): void {
  const withZero = (bytecode: Bytecode | Bytecode[], condition: Condition): void =>
    define(bytecode, itos, vtos, (masm) => {
      masm.operands.top = vtos;
      masm.operands.flush();
      masm.testl(rax, rax);
      branchIf(masm, condition);
    });
  withZero([Bytecode.ifeq, Bytecode.ifnull], Condition.equal);
  withZero([Bytecode.ifne, Bytecode.ifnonnull], Condition.notEqual);
  withZero(Bytecode.iflt, Condition.less);
  withZero(Bytecode.ifge, Condition.greaterEqual);
  withZero(Bytecode.ifgt, Condition.greater);
  withZero(Bytecode.ifle, Condition.lessEqual);

  const comparing = (bytecode: Bytecode | Bytecode[], condition: Condition): void =>
    define(bytecode, itos, vtos, (masm) => {
      const left = masm.operands.pop(itos, rdx);
      masm.operands.top = vtos;
      masm.operands.flush();
      masm.cmpl(left, rax);
      branchIf(masm, condition);
    });
  comparing([Bytecode.if_icmpeq, Bytecode.if_acmpeq], Condition.equal);
  comparing([Bytecode.if_icmpne, Bytecode.if_acmpne], Condition.notEqual);
  comparing(Bytecode.if_icmplt, Condition.less);
  comparing(Bytecode.if_icmpge, Condition.greaterEqual);
  comparing(Bytecode.if_icmpgt, Condition.greater);
  comparing(Bytecode.if_icmple, Condition.lessEqual);

  // The target counts as the next instruction, so a fused sequence can go on there.
  define(Bytecode.goto, 'any', 'any', (masm) => {
    moveToTarget(masm);
    masm.bcpOffset = -Instruction.units;
  });

  define(Bytecode.jsr, vtos, 'jumps', (masm) => {
    masm.leal(rax, new Address(bcp, masm.bcpOffset + Instruction.units));
    masm.operands.push(itos, rax);
    takeBranch(masm);
  });

  define(Bytecode.ret, vtos, 'jumps', (masm) => {
    masm.movl(rdx, local(masm));
    takeComputedBranch(masm);
  });

  define(Bytecode.tableswitch, itos, 'jumps', (masm) => {
    const table = rcx;
    masm.movl(table, masm.operandB);
    masm.subl(rax, at(table, SwitchTable.low));
    masm.leal(rdx, new Address(table, SwitchTable.entries - SwitchTable.default, rax));
    masm.cmpl(rax, at(table, SwitchTable.count));
    masm.cmovl(Condition.aboveEqual, rdx, table);
    masm.movl(rdx, at(rdx, SwitchTable.default));
    takeComputedBranch(masm);
  });

  // A binary search for the last key that is not above the value.
  define(Bytecode.lookupswitch, itos, 'jumps', (masm) => {
    const [pair, count, half] = [rcx, r11, r8];
    const [found, done] = [new Label(), new Label()];
    masm.operands.flush();
    masm.movl(pair, masm.operandB);
    masm.movl(rdx, at(pair, SwitchTable.default));
    masm.movl(count, at(pair, SwitchTable.count));
    masm.jumpIfZero(count, done);
    masm.addl(pair, SwitchTable.entries);

    const halve = masm.here();
    masm.movl(half, count);
    masm.shrl(half, 1);
    masm.jccb(Condition.zero, found);
    masm.subl(count, half);
    masm.leal(half, new Address(pair, 0, half, 2));
    masm.cmpl(rax, at(half));
    masm.cmovl(Condition.greaterEqual, pair, half);
    masm.jmp(halve);

    masm.bind(found);
    masm.cmpl(rax, at(pair));
    masm.cmovl(Condition.equal, rdx, at(pair, 1));
    masm.bind(done);
    takeComputedBranch(masm);
  });
}
