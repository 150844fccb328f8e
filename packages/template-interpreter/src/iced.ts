import type * as IcedModule from 'iced-x86';
import { requirePackage } from './packages.js';

/** The iced-x86 package, which decodes and prints machine code. */
export type Iced = typeof IcedModule;

let loaded: Iced | undefined;

/** Hands over iced-x86 where there is no `require`, as in a browser. Node needs no such call. */
export function provideIced(module: Iced): void {
  loaded = module;
}

/** Loads iced-x86 when it is first needed, since that takes longer than a short run. */
export function iced(): Iced {
  return (loaded ??= requirePackage('iced-x86') as Iced);
}

/** The instruction at an offset into some code, which the caller must `free`. */
export function instructionAt(code: Uint8Array, offset: number): IcedModule.Instruction {
  const { Decoder, DecoderOptions } = iced();
  const decoder = new Decoder(64, code.subarray(offset, offset + 15), DecoderOptions.None);
  decoder.ip = BigInt(offset);
  const instruction = decoder.decode();
  decoder.free();
  return instruction;
}

let formatter: IcedModule.Formatter | undefined;

/** An instruction in Intel syntax. */
export function format(instruction: IcedModule.Instruction): string {
  const { Formatter, FormatterSyntax } = iced();
  formatter ??= Object.assign(new Formatter(FormatterSyntax.Intel), {
    hexPrefix: '0x',
    hexSuffix: '',
    uppercaseHex: false,
    showBranchSize: false,
    branchLeadingZeros: false,
    signedImmediateOperands: true,
    spaceAfterOperandSeparator: true,
  });
  return formatter.format(instruction);
}

/** The text of the instruction at an offset into some code. */
export function textAt(code: Uint8Array, offset: number): string {
  const instruction = instructionAt(code, offset);
  const text = format(instruction);
  instruction.free();
  return text;
}
