import { Bytecode } from '@zerospot/interpreter/constants';
import { Condition, Label, rax, rcx, rdx, xmm0, xmm1 } from '@zerospot/x86-assembler';
import type { Define } from '../template.js';
import { dtos, ftos, itos, ltos, type TosState } from '../tos-state.js';

const floatSize = (state: TosState): 'ss' | 'sd' => (state === dtos ? 'sd' : 'ss');
const integerSize = (state: TosState): 'l' | 'q' => (state === ltos ? 'q' : 'l');

/** Conversions, and the comparisons that yield an int. */
export function defineConversions(define: Define): void {
  define(Bytecode.i2l, itos, ltos, (masm) => masm.movslq(rax, rax));
  define(Bytecode.l2i, ltos, itos, (masm) => masm.movl(rax, rax));
  define(Bytecode.i2b, itos, itos, (masm) => masm.movsbl(rax, rax));
  define(Bytecode.i2c, itos, itos, (masm) => masm.movzwl(rax, rax));
  define(Bytecode.i2s, itos, itos, (masm) => masm.movswl(rax, rax));
  define(Bytecode.f2d, ftos, dtos, (masm) => masm.cvtss2sd(xmm0, xmm0));
  define(Bytecode.d2f, dtos, ftos, (masm) => masm.cvtsd2ss(xmm0, xmm0));

  const toFloat = (bytecode: Bytecode, from: TosState, to: TosState): void =>
    define(bytecode, from, to, (masm) => {
      // The conversion keeps the rest of xmm0, and would wait for whatever wrote it last.
      masm.xorps(xmm0, xmm0);
      masm[`cvtsi2${floatSize(to)}${integerSize(from)}`](xmm0, rax);
    });
  toFloat(Bytecode.i2f, itos, ftos);
  toFloat(Bytecode.i2d, itos, dtos);
  toFloat(Bytecode.l2f, ltos, ftos);
  toFloat(Bytecode.l2d, ltos, dtos);

  // The CPU answers MIN_VALUE to all that does not fit. Java saturates, and makes 0 of NaN.
  const toInteger = (bytecode: Bytecode, from: TosState, to: TosState): void =>
    define(bytecode, from, to, (masm) => {
      const size = integerSize(to);
      masm[`cvtt${floatSize(from)}2si${size}`](rax, xmm0);
      masm[`cmp${size}`](rax, 1);
      masm.rarely(Condition.overflow, () => {
        const notPositive = new Label();
        masm.xorl(rcx, rcx);
        masm.xorps(xmm1, xmm1);
        masm[`ucomi${floatSize(from)}`](xmm0, xmm1);
        masm.cmovq(Condition.parity, rax, rcx);
        masm.jccb(Condition.belowEqual, notPositive);
        masm[`not${size}`](rax);
        masm.bind(notPositive);
      });
    });
  toInteger(Bytecode.f2i, ftos, itos);
  toInteger(Bytecode.f2l, ftos, ltos);
  toInteger(Bytecode.d2i, dtos, itos);
  toInteger(Bytecode.d2l, dtos, ltos);

  define(Bytecode.lcmp, ltos, itos, (masm) => {
    masm.xorl(rcx, rcx);
    masm.cmpq(masm.operands.pop(ltos, rdx), rax);
    masm.setb(Condition.greater, rcx);
    masm.movl(rax, -1);
    masm.cmovl(Condition.greaterEqual, rax, rcx);
  });

  // An unordered comparison sets the carry, as "below" does. To get 1 for it, compare backwards.
  const compare = (bytecode: Bytecode, state: TosState, unordered: 1 | -1): void =>
    define(bytecode, state, itos, (masm) => {
      const left = masm.operands.pop(state, xmm1);
      masm.xorl(rax, rax);
      if (unordered === -1) masm[`ucomi${floatSize(state)}`](left, xmm0);
      else masm[`ucomi${floatSize(state)}`](xmm0, left);
      masm.setb(Condition.above, rax);
      masm.sbbl(rax, 0);
      if (unordered === 1) masm.negl(rax);
    });
  compare(Bytecode.fcmpl, ftos, -1);
  compare(Bytecode.fcmpg, ftos, 1);
  compare(Bytecode.dcmpl, dtos, -1);
  compare(Bytecode.dcmpg, dtos, 1);
}
