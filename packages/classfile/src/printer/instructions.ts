import { ArrayType, ConstantTag } from '../constants.js';
import type { Instruction } from '../instructions.js';
import { opcodes } from '../opcodes.js';
import type { Listing } from './listing.js';

const arrayTypeNames = ['boolean', 'char', 'float', 'double', 'byte', 'short', 'int', 'long'];

/** An instruction on one line, without its bci. Given a listing, it also spells out its constant. */
export function instructionText(instruction: Instruction, listing?: Listing): string {
  const name = (instruction.wide ? 'wide ' : '') + opcodes[instruction.op].name;
  const operands = operandsText(instruction);
  const text = operands === '' ? name : `${name.padEnd(13)} ${operands}`;
  if (listing === undefined || !('index' in instruction)) return text;
  // Code is often printed because it is wrong, so a dangling index is shown and not thrown.
  const dangling = listing.pool.tag(instruction.index) === ConstantTag.invalid;
  return `${text.padEnd(26)} // ${dangling ? 'invalid' : listing.typedConstant(instruction.index)}`;
}

function operandsText(instruction: Instruction): string {
  switch (instruction.format) {
    case 'none':
    case 'implicitLocal':
      return '';
    case 'local':
      return `${instruction.local}`;
    case 'increment':
      return `${instruction.local}, ${instruction.value}`;
    case 'byte':
    case 'short':
      return `${instruction.value}`;
    case 'arrayType':
      return (
        arrayTypeNames[instruction.arrayType - ArrayType.boolean] ?? `${instruction.arrayType}`
      );
    case 'narrowConstant':
    case 'constant':
    case 'invokedynamic':
      return `#${instruction.index}`;
    case 'invokeinterface':
      return `#${instruction.index}, ${instruction.count}`;
    case 'multianewarray':
      return `#${instruction.index}, ${instruction.dimensions}`;
    case 'branch':
    case 'wideBranch':
      return `${instruction.target}`;
    case 'tableswitch':
    case 'lookupswitch': {
      const cases = instruction.cases.map(({ key, target }) => `${key}: ${target}, `);
      return `{ ${cases.join('')}default: ${instruction.defaultTarget} }`;
    }
  }
}
