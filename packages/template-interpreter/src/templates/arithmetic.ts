import { Bytecode, Trap } from '@zerospot/interpreter/constants';
import { Address, Condition, Label, rax, rcx, rdx, rsp, xmm0, xmm1 } from '@zerospot/x86-assembler';
import type { InterpreterMacroAssembler } from '../interpreter-macro-assembler.js';
import type { Define } from '../template.js';
import { dtos, ftos, itos, ltos, type TosState } from '../tos-state.js';

type Size = 'l' | 'q';
const sizeOf = (state: TosState): Size => (state === ltos ? 'q' : 'l');

export function defineArithmetic(define: Define): void {
  defineIntegerArithmetic(define, itos, 0);
  defineIntegerArithmetic(define, ltos, Bytecode.ladd - Bytecode.iadd);
  defineFloatArithmetic(define, ftos, 0);
  defineFloatArithmetic(define, dtos, Bytecode.dadd - Bytecode.fadd);
}

/** @param shift How far each of this type's Bytecodes lies from int's. */
function defineIntegerArithmetic(define: Define, state: TosState, shift: number): void {
  const size = sizeOf(state);
  const commutative = (bytecode: Bytecode, name: 'add' | 'imul' | 'and' | 'or' | 'xor'): void =>
    define(bytecode + shift, state, state, (masm) =>
      masm[`${name}${size}`](rax, masm.operands.pop(state, rdx)),
    );
  commutative(Bytecode.iadd, 'add');
  commutative(Bytecode.imul, 'imul');
  commutative(Bytecode.iand, 'and');
  commutative(Bytecode.ior, 'or');
  commutative(Bytecode.ixor, 'xor');

  define(Bytecode.isub + shift, state, state, (masm) => {
    const left = masm.operands.pop(state, rdx);
    masm[`sub${size}`](left, rax);
    masm.operands.move(state, rax, left);
  });
  define(Bytecode.ineg + shift, state, state, (masm) => masm[`neg${size}`](rax));
  define(Bytecode.idiv + shift, state, state, (masm) => divide(masm, state, 'quotient'));
  define(Bytecode.irem + shift, state, state, (masm) => divide(masm, state, 'remainder'));

  // The CPU masks the count just as JVMS §6.5 does.
  const shifting = (bytecode: Bytecode, name: 'shl' | 'sar' | 'shr'): void =>
    define(bytecode + shift, itos, state, (masm) => {
      if (masm.options.features.bmi2) {
        masm[`${name}x${size}`](rax, masm.operands.pop(state, rdx), rax);
      } else {
        masm.movl(rcx, rax);
        masm.operands.popInto(state, rax);
        masm[`${name}${size}`](rax);
      }
    });
  shifting(Bytecode.ishl, 'shl');
  shifting(Bytecode.ishr, 'sar');
  shifting(Bytecode.iushr, 'shr');
}

function divide(
  masm: InterpreterMacroAssembler,
  state: TosState,
  result: 'quotient' | 'remainder',
): void {
  const size = sizeOf(state);
  const divisor = rcx;
  const done = new Label();
  masm.operands.move(state, divisor, rax);
  masm.operands.popInto(state, rax);
  masm[`test${size}`](divisor, divisor);
  masm.jcc(Condition.zero, masm.throwing(Trap.divideByZero));

  // The CPU faults on MIN_VALUE / -1. Java wraps, and so does negation.
  const byMinusOne = masm.slowPath(() => {
    masm[`neg${size}`](rax);
    masm.xorl(rdx, rdx);
    masm.jmp(done);
  });
  masm[`cmp${size}`](divisor, -1);
  masm.jcc(Condition.equal, byMinusOne);

  if (state === ltos) {
    // On many CPUs a 64-bit division takes three times as long, whatever the operands.
    const bothSmall = masm.slowPath(() => {
      masm.divl(divisor);
      masm.jmp(done);
    });
    masm.movq(rdx, rax);
    masm.orq(rdx, divisor);
    masm.shrq(rdx, 32);
    masm.jcc(Condition.zero, bothSmall);
  }
  masm[`cdq${size}`]();
  masm[`idiv${size}`](divisor);
  masm.bind(done);
  if (result === 'remainder') masm.operands.move(state, rax, rdx);
}

/** @param shift How far each of this type's Bytecodes lies from float's. */
function defineFloatArithmetic(define: Define, state: TosState, shift: number): void {
  const size = state === dtos ? 'sd' : 'ss';
  const commutative = (bytecode: Bytecode, name: 'add' | 'mul'): void =>
    define(bytecode + shift, state, state, (masm) =>
      masm[`${name}${size}`](xmm0, masm.operands.pop(state, xmm1)),
    );
  const ordered = (bytecode: Bytecode, name: 'sub' | 'div'): void =>
    define(bytecode + shift, state, state, (masm) => {
      const left = masm.operands.pop(state, xmm1);
      masm[`${name}${size}`](left, xmm0);
      masm.movaps(xmm0, left);
    });
  commutative(Bytecode.fadd, 'add');
  commutative(Bytecode.fmul, 'mul');
  ordered(Bytecode.fsub, 'sub');
  ordered(Bytecode.fdiv, 'div');

  define(Bytecode.fneg + shift, state, state, (masm) => {
    masm.loadConstant(rcx, state === dtos ? 1n << 63n : 1n << 31n);
    masm.movdq(xmm1, rcx);
    masm.xorps(xmm0, xmm1);
  });

  // SSE has no remainder. x87's is exact, and truncates as Java's does.
  define(Bytecode.frem + shift, state, state, (masm) => {
    const precision = state === dtos ? 'Double' : 'Single';
    const redZone = new Address(rsp, -8);
    for (const operand of [xmm0, masm.operands.pop(state, xmm1)]) {
      masm.operands.move(state, redZone, operand);
      masm[`fld${precision}`](redZone);
    }
    const incomplete = masm.here();
    masm.fprem();
    masm.fnstswAx();
    masm.testl(rax, 1 << 10);
    masm.jcc(Condition.notZero, incomplete);
    masm[`fstp${precision}`](redZone);
    masm.fpop();
    masm.operands.move(state, xmm0, redZone);
  });
}
