import { MethodKind } from '@zerospot/interpreter/constants';
import { rax, xmm0, xmm1 } from '@zerospot/x86-assembler';
import { stackWord } from '../conventions.js';
import { dtos } from '../tos-state.js';
import { type DefineEntry, finish } from './method-entry.js';
import { askHost, defineTranscendentalEntries } from './transcendental.js';

export function defineMathEntries(define: DefineEntry): void {
  defineTranscendentalEntries(define);

  define(MethodKind.java_lang_math_abs, (masm) => {
    masm.mov64(rax, (1n << 63n) - 1n);
    masm.andq(rax, stackWord(0));
    masm.movdq(xmm0, rax);
    finish(masm, 2, dtos);
  });

  define(MethodKind.java_lang_math_sqrt, (masm) => {
    masm.movsd(xmm0, stackWord(0));
    masm.sqrtsd(xmm0, xmm0);
    finish(masm, 2, dtos);
  });

  define(MethodKind.java_lang_math_fma, (masm) => {
    if (!masm.options.features.fma) return askHost(masm, MethodKind.java_lang_math_fma);
    masm.movsd(xmm0, stackWord(0));
    masm.movsd(xmm1, stackWord(4));
    masm.vfmadd231sd(xmm0, xmm1, stackWord(2));
    finish(masm, 6, dtos);
  });
}
