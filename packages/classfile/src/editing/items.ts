// What an InstructionList holds.
import type { Label } from '../assembler/label.js';
import type { Op } from '../constants.js';
import type { Operands } from '../instructions.js';

/**
 * An instruction of an {@link InstructionList}, whose targets are labels. It has no short or wide
 * forms: `iload_2` is `iload`, `ldc_w` is `ldc`, and `goto_w` is `goto`. Its fields may be changed.
 */
export type ListedInstruction = { op: Op } & Operands<Label>;

/** An instruction, or a label, which stands for the place before the next instruction. */
export type CodeItem = ListedInstruction | Label;

/** Catches exceptions from `start` up to `end`. */
export interface Handler {
  start: Label;
  end: Label;
  handler: Label;
  /** Undefined to catch everything. */
  className?: string;
}

/** The source line of the instructions from `start` on. */
export interface Line {
  start: Label;
  lineNumber: number;
}

/** The name and type of a local from `start` up to `end`, for debuggers. */
export interface Variable {
  local: number;
  name: string;
  descriptor: string;
  /** The generic type, if it has one. */
  signature?: string;
  start: Label;
  end: Label;
}

/** The tables that refer to places in code. */
export interface CodeTables {
  /** Earlier ones are tried first. */
  handlers: Handler[];
  lines: Line[];
  variables: Variable[];
}
