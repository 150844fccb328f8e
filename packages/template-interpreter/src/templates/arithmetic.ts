import { Bytecode, Trap } from '@zerospot/interpreter/constants';
import { Condition, Label, rax, rcx, rdx, xmm0, xmm1 } from '@zerospot/x86-assembler';
import { nativeScratch } from '../conventions.js';
import type { InterpreterMacroAssembler } from '../interpreter-macro-assembler.js';
import type { Define } from '../template.js';
import { dtos, ftos, itos, ltos, type TosState } from '../tos-state.js';

type Size = 'l' | 'q';
const sizeOf = (state: TosState): Size => (state === ltos ? 'q' : 'l');

export function defineArithmetic(define: Define): void {
  defineIntegerArithmetic(define, itos, 'i');
  defineIntegerArithmetic(define, ltos, 'l');
  defineFloatArithmetic(define, ftos, 'f');
  defineFloatArithmetic(define, dtos, 'd');
}

function defineIntegerArithmetic(define: Define, state: TosState, type: 'i' | 'l'): void {
  const size = sizeOf(state);
  const commutative = (bytecode: Bytecode, name: 'add' | 'imul' | 'and' | 'or' | 'xor'): void =>
    define(bytecode, state, state, (masm) =>
      masm[`${name}${size}`](rax, masm.operands.pop(state, rdx)),
    );
  commutative(Bytecode[`${type}add`], 'add');
  commutative(Bytecode[`${type}mul`], 'imul');
  commutative(Bytecode[`${type}and`], 'and');
  commutative(Bytecode[`${type}or`], 'or');
  commutative(Bytecode[`${type}xor`], 'xor');

  define(Bytecode[`${type}sub`], state, state, (masm) => {
    const left = masm.operands.pop(state, rdx);
    masm[`sub${size}`](left, rax);
    masm.operands.move(state, rax, left);
  });
  define(Bytecode[`${type}neg`], state, state, (masm) => masm[`neg${size}`](rax));
  define(Bytecode[`${type}div`], state, state, (masm) => divide(masm, state, 'quotient'));
  define(Bytecode[`${type}rem`], state, state, (masm) => divide(masm, state, 'remainder'));

  // The CPU masks the count just as JVMS §6.5 does.
  const shifting = (bytecode: Bytecode, name: 'shl' | 'sar' | 'shr'): void =>
    define(bytecode, itos, state, (masm) => {
      if (masm.options.features.bmi2) {
        masm[`${name}x${size}`](rax, masm.operands.pop(state, rdx), rax);
      } else {
        masm.movl(rcx, rax);
        masm.operands.popInto(state, rax);
        masm[`${name}${size}`](rax);
      }
    });
  shifting(Bytecode[`${type}shl`], 'shl');
  shifting(Bytecode[`${type}shr`], 'sar');
  shifting(Bytecode[`${type}ushr`], 'shr');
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

function defineFloatArithmetic(define: Define, state: TosState, type: 'f' | 'd'): void {
  const size = state === dtos ? 'sd' : 'ss';
  const commutative = (name: 'add' | 'mul'): void =>
    define(Bytecode[`${type}${name}`], state, state, (masm) =>
      masm[`${name}${size}`](xmm0, masm.operands.pop(state, xmm1)),
    );
  const ordered = (name: 'sub' | 'div'): void =>
    define(Bytecode[`${type}${name}`], state, state, (masm) => {
      const left = masm.operands.pop(state, xmm1);
      masm[`${name}${size}`](left, xmm0);
      masm.movaps(xmm0, left);
    });
  commutative('add');
  commutative('mul');
  ordered('sub');
  ordered('div');

  define(Bytecode[`${type}neg`], state, state, (masm) => {
    masm.loadConstant(rcx, state === dtos ? 1n << 63n : 1n << 31n);
    masm.movdq(xmm1, rcx);
    masm.xorps(xmm0, xmm1);
  });

  // SSE has no remainder. x87's is exact, and truncates as Java's does.
  define(Bytecode[`${type}rem`], state, state, (masm) => {
    const precision = state === dtos ? 'Double' : 'Single';
    const temporary = nativeScratch();
    for (const operand of [xmm0, masm.operands.pop(state, xmm1)]) {
      masm.operands.move(state, temporary, operand);
      masm[`fld${precision}`](temporary);
    }
    const incomplete = masm.here();
    masm.fprem();
    masm.fnstswAx();
    masm.testl(rax, 1 << 10);
    masm.jcc(Condition.notZero, incomplete);
    masm[`fstp${precision}`](temporary);
    masm.fpop();
    masm.operands.move(state, xmm0, temporary);
  });
}
