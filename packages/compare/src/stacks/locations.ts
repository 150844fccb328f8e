import type { Address } from '@zerospot/arena';
import { decodeInstruction, opcodes, printInstruction } from '@zerospot/classfile';
import type { Method } from '@zerospot/runtime';
import type { BytecodeLocation } from '../model.js';

/** An instruction as its class file has it, on one line and with its constant spelt out. */
export function instructionAt(method: Method, bci: number): string {
  const instruction = decodeInstruction(method.code!.code, bci);
  // The index in the pool and the constant's tag would only take room.
  return printInstruction(instruction, method.holder.pool)
    .replace(/\s+/g, ' ')
    .replace(/^(\w+) .*?\/\/ \w+/, '$1');
}

export function locationOf(method: Method, bcp: Address): BytecodeLocation {
  const bci = method.bciAt(bcp);
  const line = method.lineAt(bci);
  return {
    method: method.toString(),
    bci,
    sourceFile: method.holder.sourceFile,
    line: line < 0 ? undefined : line,
    bytecode: opcodes[decodeInstruction(method.code!.code, bci).op].name,
    instruction: instructionAt(method, bci),
  };
}

/** `Fib.fib(I)I @ 9 (Fib.java:4)`. */
export function formatLocation({
  method,
  bci,
  sourceFile,
  line,
}: Omit<BytecodeLocation, 'bytecode' | 'instruction'>): string {
  const source = `${sourceFile ?? 'Unknown Source'}${line === undefined ? '' : `:${line}`}`;
  return `${method} @ ${bci} (${source})`;
}
