import type { MethodKind } from '@zerospot/interpreter/constants';
import { Word } from '@zerospot/zero-stack/constants';
import { sp } from '../conventions.js';
import type { InterpreterMacroAssembler } from '../interpreter-macro-assembler.js';
import type { TosState } from '../tos-state.js';

/**
 * Gives a MethodKind its entry. That runs with the Method in `method`, its arguments on the stack,
 * nothing cached, and the caller's bcp both in the register and in the frame.
 */
export type DefineEntry = (
  kind: MethodKind,
  generate: (masm: InterpreterMacroAssembler) => void,
) => void;

/** Ends an entry that builds no frame: drops the arguments, and goes on with the result cached. */
export function finish(masm: InterpreterMacroAssembler, words: number, result: TosState): void {
  masm.begin(result);
  if (words !== 0) masm.addl(sp, words * Word.units);
  masm.dispatchNext();
}
