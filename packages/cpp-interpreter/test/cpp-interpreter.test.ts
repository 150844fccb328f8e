import { Arena } from '@zerospot/arena';
import { Bytecode, MethodKind } from '@zerospot/interpreter/constants';
import { expect, it } from 'vitest';
import { CppInterpreter, fusions } from '../src/index.js';

// What each bytecode and entry does is tested by the contract suite, on every backend.

const kinds = Object.values(MethodKind).filter((kind) => typeof kind === 'number');

it('gives each fused form an opcode that no Bytecode has', () => {
  expect(fusions.filter(({ bytecode }) => bytecode in Bytecode)).toEqual([]);
});

it('has an entry for every MethodKind, and takes no other', () => {
  const interpreter = new CppInterpreter(new Arena());
  expect(kinds.map((kind) => interpreter.entryForKind(kind))).toEqual(kinds);
  expect(() => interpreter.setEntryForKind(MethodKind.empty, kinds.length)).toThrow(RangeError);
  expect(() => interpreter.setEntryForKind(-1, MethodKind.empty)).toThrow(RangeError);
});
