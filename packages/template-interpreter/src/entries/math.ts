import { MethodKind } from '@zerospot/interpreter/constants';
import { rax, xmm0, xmm1 } from '@zerospot/x86-assembler';
import { stackWord } from '../conventions.js';
import { HostMath } from '../image-layout.js';
import type { InterpreterMacroAssembler } from '../interpreter-macro-assembler.js';
import { dtos } from '../tos-state.js';
import { type DefineEntry, finish } from './method-entry.js';

/** Leaves the call stub, so that the function shared by both backends gives the bits. */
function askHost(masm: InterpreterMacroAssembler, kind: MethodKind): void {
  masm.movl(rax, HostMath.first + kind);
  masm.jmp(masm.exit);
}

export function defineMathEntries(define: DefineEntry): void {
  for (let kind = MethodKind.java_lang_math_sin; kind <= MethodKind.java_lang_math_pow; kind++) {
    define(kind, (masm) => askHost(masm, kind));
  }

  define(MethodKind.java_lang_math_abs, (masm) => {
    masm.mov64(rax, ~(1n << 63n));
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
