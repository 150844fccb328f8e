import type { Address } from '@zerospot/arena';
import { EntryFrameField, FrameField, Word } from './constants.js';
import type { InterpreterFrame, ZeroFrame } from './frames.js';
import type { ZeroStack } from './zero-stack.js';

const HEADER: Record<number, string> = {
  [FrameField.nextFrame]: 'next_frame',
  [FrameField.frameType]: 'frame_type',
  [FrameField.method]: 'method',
  [FrameField.bcp]: 'bcp',
  [FrameField.locals]: 'locals',
  [FrameField.stackBase]: 'stack_base',
};

const indexBelow = (first: Address, address: Address): number => (first - address) / Word.units;

function interpreterWord(frame: InterpreterFrame, address: Address): string {
  if (address > frame.address) return `local[${indexBelow(frame.locals, address)}]`;
  const firstMonitor = frame.address + FrameField.firstMonitor;
  return HEADER[address - frame.address] ?? `monitor[${indexBelow(firstMonitor, address)}]`;
}

function wordName(frame: ZeroFrame, address: Address): string {
  if (address < frame.stackBase) return `stack[${indexBelow(frame.stackBase, address) - 1}]`;
  if (frame.isInterpreterFrame()) return interpreterWord(frame, address);
  const offset = address - frame.address;
  return offset === EntryFrameField.callWrapper ? 'call_wrapper' : HEADER[offset];
}

/**
 * Draws a stack from sp upwards, a word a line: its address, its role and its first unit. Words
 * carry no types, so a long or a double shows as its low half.
 *
 * @param methodName Names the Method record at an address.
 */
export function printStack(
  stack: ZeroStack,
  methodName: (method: Address) => string = (method) => `method ${method}`,
): string {
  const { i32 } = stack.arena;
  const lines: string[] = [];
  let address = stack.sp;
  const printWords = (highest: Address, name: (word: Address) => string): void => {
    for (; address <= highest; address += Word.units) {
      lines.push(`  ${address}: ${name(address).padEnd(12)} = ${i32[address]}`);
    }
  };
  for (const frame of stack.frames()) {
    if (frame.isInterpreterFrame()) {
      lines.push(
        `${frame.isSharkFrame() ? 'SharkFrame' : 'InterpreterFrame'} of ${methodName(frame.method)}`,
      );
    } else {
      lines.push(frame.isEntryFrame() ? 'EntryFrame' : 'FakeStubFrame');
    }
    printWords(frame.highestAddress, (word) => wordName(frame, word));
  }
  if (address < stack.top) lines.push('No frame');
  printWords(stack.top - Word.units, (word) => `stack[${indexBelow(stack.top, word) - 1}]`);
  return lines.join('\n');
}
