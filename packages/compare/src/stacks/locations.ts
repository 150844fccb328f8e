import type { Address } from '@zerospot/arena';
import { MethodField } from '@zerospot/arena/constants';
import { decodeInstruction, opcodes, printInstruction } from '@zerospot/classfile';
import { Bytecode, CacheEntry, Instruction } from '@zerospot/interpreter/constants';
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

/** The Bytecode that an instruction runs as, unfused, once it is resolved. */
export function rewrittenName(method: Method, bcp: Address): string {
  const { i32 } = method.holder.universe.arena;
  const plain = (i32[bcp] >> Instruction.plainShift) & 0xff;
  const cache = i32[bcp + i32[method.address + MethodField.cacheOffset]];
  return Bytecode[plain === Bytecode.resolve ? cache >>> CacheEntry.resolvedShift : plain];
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
