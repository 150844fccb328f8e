/**
 * Both backends must give the bits of their rows’ `compute`, which in their ordinary ranges are right to
 * about 67 bits before they round. x87 works to 64. So where its result is not close to halfway
 * between two doubles, both round to the same one (Ziv's test). The rest, about one call in a
 * hundred, and all unusual arguments, go to the shared function, which takes several times as long.
 */
import { MethodKind } from '@zerospot/interpreter/constants';
import {
  Address,
  Condition,
  Label,
  r8,
  rax,
  rcx,
  rdx,
  xmm0,
  xmm1,
  xmm2,
  type XMMRegister,
} from '@zerospot/x86-assembler';
import { nativeScratch, stackWord } from '../conventions.js';
import { Request } from '../image-layout.js';
import type { InterpreterMacroAssembler } from '../interpreter-macro-assembler.js';
import { dtos } from '../tos-state.js';
import { type DefineEntry, finish } from './method-entry.js';

/** How far the two results may lie apart, in units of the 64th bit. */
const MARGIN = 12;
/** The 11 bits that rounding to a double drops. */
const DROPPED = 0x7ff;

// In parts, of which all but the last are short enough for their multiples to be exact.
const HALF_PI = [0x1_921f_b544 / 2 ** 32, 0x42d1_8469 / 2 ** 64, 0x898c_c517_01b8 / 2 ** 112];
const LN2 = [0xb172_17f7 / 2 ** 32, 0xd1cf_79ab_c9e3b / 2 ** 84];

const TEMPORARY = nativeScratch();
const EXTENDED = nativeScratch(16);

/** Holds a whole number: the power of two that scales the result, or the quarter turns taken off. */
const multiple = r8;

const bitsOf = (value: number): bigint => new BigInt64Array(Float64Array.of(value).buffer)[0];

/** Leaves the resume stub, so that the shared function gives the bits. */
export function askHost(masm: InterpreterMacroAssembler, kind: MethodKind): void {
  masm.movl(rax, Request.hostMath + kind);
  masm.jmp(masm.exit);
}

/** The steps of one entry. Each leaves the x87 stack empty if it gives up. */
class Approximation {
  readonly unsure: Label;

  constructor(
    private readonly masm: InterpreterMacroAssembler,
    kind: MethodKind,
  ) {
    this.unsure = masm.slowPath(() => askHost(masm, kind));
  }

  /** Gives up unless the double, or with `isSigned` its magnitude, is from `least` to `most`. */
  requireBetween(
    value: Address,
    least: number,
    most: number,
    isSigned: boolean,
    otherwise: Label = this.unsure,
  ): void {
    const { masm } = this;
    masm.movl(rax, new Address(value.base, value.displacement + 4, value.index, value.scale));
    if (isSigned) masm.andl(rax, 0x7fff_ffff);
    const [low, high] = [least, most].map((bound) => Number(bitsOf(bound) >> 32n));
    masm.subl(rax, low);
    masm.cmpl(rax, high - low);
    masm.jcc(Condition.aboveEqual, otherwise);
  }

  load(to: XMMRegister, value: number): void {
    this.masm.mov64(rax, bitsOf(value));
    this.masm.movdq(to, rax);
  }

  /** Rounds xmm1 to a whole number, which goes to `multiple` too. */
  roundToMultiple(): void {
    const { masm } = this;
    this.load(xmm2, 1.5 * 2 ** 52);
    masm.addsd(xmm1, xmm2);
    masm.movdl(multiple, xmm1);
    masm.subsd(xmm1, xmm2);
  }

  /** Pushes what is left of the argument when the nearest multiple of a constant is taken off. */
  reduce(parts: readonly number[]): void {
    const { masm } = this;
    this.load(xmm1, 1 / parts[0]);
    masm.mulsd(xmm1, stackWord(0));
    this.roundToMultiple();
    masm.fldDouble(stackWord(0));
    for (const part of parts) {
      this.load(xmm0, part);
      masm.mulsd(xmm0, xmm1);
      masm.movsd(TEMPORARY, xmm0);
      masm.fsubDouble(TEMPORARY);
    }
  }

  /** Gives up unless st0's magnitude is from `least` to `most`. */
  requireTopBetween(least: number, most: number): void {
    const { masm } = this;
    masm.fstDouble(TEMPORARY);
    const popAndGiveUp = masm.slowPath(() => {
      masm.fpop();
      masm.jmp(this.unsure);
    });
    this.requireBetween(TEMPORARY, least, most, true, popAndGiveUp);
  }

  /** Pops st0, rounded, into rax. The margin is in edx. */
  round(): void {
    const { masm } = this;
    masm.fstDouble(TEMPORARY);
    masm.fstpExtended(EXTENDED);
    masm.movl(rcx, EXTENDED);
    masm.leal(rcx, new Address(rcx, -(DROPPED + 1) / 2, rdx));
    masm.andl(rcx, DROPPED);
    masm.addl(rdx, rdx);
    masm.cmpl(rcx, rdx);
    masm.jcc(Condition.belowEqual, this.unsure);
    masm.movq(rax, TEMPORARY);
  }

  /** The same for 2 to the power of st0 + `multiple`. */
  roundPowerOfTwo(): void {
    const { masm } = this;
    masm.f2xm1();
    masm.fld1();
    masm.faddp();
    this.round();
    masm.shlq(multiple, 52);
    masm.addq(rax, multiple);
  }
}

export function defineTranscendentalEntries(define: DefineEntry): void {
  const approximate = (
    kind: MethodKind,
    generate: (masm: InterpreterMacroAssembler, steps: Approximation) => void,
  ): void =>
    define(kind, (masm) => {
      masm.movl(rdx, MARGIN);
      generate(masm, new Approximation(masm, kind));
      masm.movdq(xmm0, rax);
      finish(masm, kind === MethodKind.java_lang_math_pow ? 4 : 2, dtos);
    });

  // A cosine is the sine of one more quarter turn.
  for (const [turns, kind] of [
    MethodKind.java_lang_math_sin,
    MethodKind.java_lang_math_cos,
  ].entries()) {
    approximate(kind, (masm, steps) => {
      steps.requireBetween(stackWord(0), 2 ** -20, 2 ** 20, true);
      steps.reduce(HALF_PI);
      steps.requireTopBetween(2 ** -16, 1);
      masm.addl(multiple, turns);
      masm.testb(multiple, 1);
      const computed = new Label();
      const cosine = masm.slowPath(() => {
        masm.fcos();
        masm.jmp(computed);
      });
      masm.jcc(Condition.notZero, cosine);
      masm.fsin();
      masm.bind(computed);
      steps.round();
      masm.shrl(multiple, 1);
      masm.shlq(multiple, 63);
      masm.xorq(rax, multiple);
    });
  }
  define(MethodKind.java_lang_math_tan, (masm) => askHost(masm, MethodKind.java_lang_math_tan));

  const logarithm = (kind: MethodKind, pushFactor: 'fldln2' | 'fldlg2'): void =>
    approximate(kind, (masm, steps) => {
      steps.requireBetween(stackWord(0), 2 ** -1000, Infinity, false);
      masm[pushFactor]();
      masm.fldDouble(stackWord(0));
      masm.fyl2x();
      steps.round();
    });
  logarithm(MethodKind.java_lang_math_log, 'fldln2');
  logarithm(MethodKind.java_lang_math_log10, 'fldlg2');

  approximate(MethodKind.java_lang_math_exp, (masm, steps) => {
    steps.requireBetween(stackWord(0), 0, 512, true);
    steps.reduce(LN2);
    masm.fldl2e();
    masm.fmulp();
    steps.roundPowerOfTwo();
  });

  approximate(MethodKind.java_lang_math_pow, (masm, steps) => {
    const [base, exponent] = [stackWord(2), stackWord(0)];
    const square = masm.slowPath(() => {
      masm.movsd(xmm0, base);
      masm.mulsd(xmm0, xmm0);
      finish(masm, 4, dtos);
    });
    masm.mov64(rax, bitsOf(2));
    masm.cmpq(rax, exponent);
    masm.jcc(Condition.equal, square);
    steps.requireBetween(base, 2 ** -1000, Infinity, false);
    steps.requireBetween(exponent, 0, 2 ** 32, true);
    masm.fldDouble(exponent);
    masm.fldDouble(base);
    masm.fyl2x();
    steps.requireTopBetween(0, 256);
    masm.movsd(xmm1, TEMPORARY);
    steps.roundToMultiple();
    masm.movsd(TEMPORARY, xmm1);
    masm.fsubDouble(TEMPORARY);
    // The logarithm's error grows with its size.
    masm.movl(rax, multiple);
    masm.negl(rax);
    masm.cmovl(Condition.negative, rax, multiple);
    masm.imull(rax, rax, 3);
    masm.addl(rdx, rax);
    steps.roundPowerOfTwo();
  });
}
