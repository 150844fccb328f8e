import { opcodes } from '@zerospot/classfile';
import { Bytecode } from '@zerospot/interpreter/constants';
import { expect, test } from 'vitest';
import { standsFor } from '../src/index.js';

const bytecodes = Object.keys(Bytecode).filter((key) => !/^\d/.test(key));
const mnemonics = Object.values(opcodes).map(({ name }) => name);
const meanings = (name) => bytecodes.filter((bytecode) => standsFor(name, bytecode));

test('every mnemonic leads to a Bytecode, and to every Bytecode that a class file can have', () => {
  expect(mnemonics.filter((name) => meanings(name).length === 0)).toEqual([]);
  const reached = new Set(mnemonics.flatMap(meanings));
  expect(bytecodes.filter((name) => !reached.has(name))).toEqual(['resolve', 'return_to_runtime']);
});

test.each([
  [' IADD ', ['iadd']],
  ['aload_0', ['aload']],
  ['dup_x1', ['dup_x1']],
  ['new', ['fast_new']],
  ['invokespecial', ['fast_invokedirect', 'fast_object_init']],
  ['add', []],
])('%j stands for %j', (name, expected) => {
  expect(meanings(name)).toEqual(expected);
});
