import type { Bytecode } from '@zerospot/interpreter/constants';
import type { InterpreterMacroAssembler } from './interpreter-macro-assembler.js';
import type { TosState } from './tos-state.js';

/** How to generate one bytecode. The code around it sees to its TosStates, and to the dispatch. */
export interface Template {
  /** What it needs cached. With `any` it reads `operands.top`, and is generated for each state. */
  readonly from: TosState | 'any';
  /** What it leaves cached. With `any` it sets `operands.top`; with `jumps` it never falls out. */
  readonly to: TosState | 'any' | 'jumps';
  /** Emits the bytecode's own work. */
  generate(masm: InterpreterMacroAssembler): void;
}

/** Enters a Template in the TemplateTable, for one Bytecode or for several that do the same. */
export type Define = (
  bytecodes: Bytecode | readonly Bytecode[],
  from: Template['from'],
  to: Template['to'],
  generate: Template['generate'],
) => void;
