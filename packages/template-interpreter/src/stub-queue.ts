import type { Bytecode } from '@zerospot/interpreter/constants';
import type { MacroAssembler } from '@zerospot/x86-assembler';
import type { EntryPoint } from './image-layout.js';

/** A named piece of generated code. Offsets count from the start of the image. */
export interface Codelet {
  readonly name: string;
  readonly start: number;
  readonly end: number;
  /** For a bytecode's template: the Bytecodes that it serves, and its entry for each TosState. */
  bytecodes?: readonly Bytecode[];
  entryPoint?: EntryPoint;
}

/** The codelet in which an offset lies. */
export function codeletAt(codelets: readonly Codelet[], offset: number): Codelet | undefined {
  return codelets.find(({ start, end }) => start <= offset && offset < end);
}

/** Decoded instructions are cached in windows of this many bytes. */
export const CODE_ALIGNMENT = 32;

/** The codelets, in the order in which they lie. */
export class StubQueue {
  readonly codelets: Codelet[] = [];

  constructor(private readonly masm: MacroAssembler) {}

  /** Makes an aligned codelet of what `generate` emits, followed by its slow paths. */
  add(name: string, generate: () => void): Codelet {
    const { masm } = this;
    masm.alignUnreached(CODE_ALIGNMENT);
    const start = masm.offset;
    generate();
    masm.emitSlowPaths();
    const codelet = { name, start, end: masm.offset };
    this.codelets.push(codelet);
    return codelet;
  }
}
