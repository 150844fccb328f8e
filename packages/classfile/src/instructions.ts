import { ByteReader } from './bytes.js';
import { type ArrayType, Op } from './constants.js';
import { instructionLength, opcodes, switchOperands } from './opcodes.js';

/** An instruction's operands, told apart by `format`. An `index` is a constant's, a `target` a bci or label. */
export type Operands<Target = number> =
  | { format: 'none' }
  | { format: 'local' | 'implicitLocal'; local: number }
  | { format: 'increment'; local: number; value: number }
  | { format: 'byte' | 'short'; value: number }
  | { format: 'arrayType'; arrayType: ArrayType }
  | { format: 'narrowConstant' | 'constant' | 'invokedynamic'; index: number }
  | { format: 'invokeinterface'; index: number; count: number }
  | { format: 'multianewarray'; index: number; dimensions: number }
  | { format: 'branch' | 'wideBranch'; target: Target }
  | {
      format: 'tableswitch' | 'lookupswitch';
      cases: { key: number; target: Target }[];
      defaultTarget: Target;
    };

/** A decoded instruction. After a `wide` prefix, `op` is the opcode that it widens. */
export type Instruction = { bci: number; op: Op; length: number; wide: boolean } & Operands;

/**
 * Decodes the instruction at `bci`.
 * @throws ClassFormatError, with `bci` as its offset, if it is illegal or cut short.
 */
export function decodeInstruction(code: Uint8Array, bci: number): Instruction {
  const length = instructionLength(code, bci);
  const wide = code[bci] === Op.wide;
  const reader = new ByteReader(code, wide ? bci + 1 : bci);
  const op: Op = reader.u1();
  return { bci, op, length, wide, ...readOperands(reader, bci, op, wide) };
}

/** Decodes a method's code from start to end. */
export function decodeInstructions(code: Uint8Array): Instruction[] {
  const instructions: Instruction[] = [];
  for (let bci = 0; bci < code.length;) {
    const instruction = decodeInstruction(code, bci);
    instructions.push(instruction);
    bci += instruction.length;
  }
  return instructions;
}

/** Every bci that an instruction may jump to, apart from the next instruction's. */
export function branchTargets(instruction: Instruction): number[] {
  if ('target' in instruction) return [instruction.target];
  if (!('cases' in instruction)) return [];
  return [...instruction.cases.map(({ target }) => target), instruction.defaultTarget];
}

function readOperands(reader: ByteReader, bci: number, op: Op, wide: boolean): Operands {
  const s1 = (): number => (reader.u1() << 24) >> 24;
  const s2 = (): number => (reader.u2() << 16) >> 16;
  const s4 = (): number => reader.u4() | 0;
  const format = opcodes[op].format as Operands['format'];
  switch (format) {
    case 'none':
      return { format };
    case 'implicitLocal':
      return { format, local: (op - (op < Op.istore_0 ? Op.iload_0 : Op.istore_0)) % 4 };
    case 'local':
      return { format, local: wide ? reader.u2() : reader.u1() };
    case 'increment':
      return { format, local: wide ? reader.u2() : reader.u1(), value: wide ? s2() : s1() };
    case 'byte':
      return { format, value: s1() };
    case 'short':
      return { format, value: s2() };
    case 'arrayType':
      return { format, arrayType: reader.u1() };
    case 'narrowConstant':
      return { format, index: reader.u1() };
    case 'constant':
    case 'invokedynamic':
      return { format, index: reader.u2() };
    case 'invokeinterface':
      return { format, index: reader.u2(), count: reader.u1() };
    case 'multianewarray':
      return { format, index: reader.u2(), dimensions: reader.u1() };
    case 'branch':
      return { format, target: bci + s2() };
    case 'wideBranch':
      return { format, target: bci + s4() };
    case 'tableswitch':
    case 'lookupswitch': {
      reader.position = switchOperands(bci);
      const defaultTarget = bci + s4();
      const cases: { key: number; target: number }[] = [];
      if (format === 'tableswitch') {
        for (let key = s4(), high = s4(); key <= high; key++)
          cases.push({ key, target: bci + s4() });
      } else {
        for (let left = s4(); left > 0; left--) cases.push({ key: s4(), target: bci + s4() });
      }
      return { format, cases, defaultTarget };
    }
  }
}
