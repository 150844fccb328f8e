import { Arena } from '@zerospot/arena';
import { Global } from '@zerospot/arena/constants';
import { Bytecode, MethodKind } from '@zerospot/interpreter/constants';
import { describe, expect, it, vi } from 'vitest';
import { createBytecodeInterpreter } from '../src/bytecode-interpreter.js';
import { CppInterpreter, fusions } from '../src/index.js';
import { warmUp } from '../src/warm-up.js';

// What each bytecode and entry does is tested by the contract suite, on every backend.

const kinds = Object.values(MethodKind).filter((kind) => typeof kind === 'number');
const loopOn = (arena) =>
  vi.fn(createBytecodeInterpreter(arena, Uint8Array.from(kinds), new Uint8Array(256)));

describe('the warm-up', () => {
  it('leaves the arena as it was', () => {
    const arena = new Arena();
    const before = Buffer.from(arena.u8);
    const loop = loopOn(arena);
    expect(warmUp(arena, loop)).toBe(true);
    expect(loop.mock.calls.length).toBeGreaterThan(256);
    expect(before.equals(arena.u8)).toBe(true);
  });

  it('keeps out while another OS thread has the scratch space', () => {
    const arena = new Arena();
    const intruder = loopOn(arena);
    const outcomes = new Set();
    warmUp(arena, () => {
      outcomes.add(warmUp(arena, intruder));
      return 0;
    });
    expect([...outcomes]).toEqual([false]);
    expect(intruder).not.toHaveBeenCalled();
    expect(arena.i32.subarray(Global.scratch, Global.end).some(Boolean)).toBe(false);
  });
});

it('gives each fused form an opcode that no Bytecode has', () => {
  expect(fusions.filter(({ bytecode }) => bytecode in Bytecode)).toEqual([]);
});

it('has an entry for every MethodKind, and takes no other', () => {
  const interpreter = new CppInterpreter(new Arena());
  expect(kinds.map((kind) => interpreter.entryForKind(kind))).toEqual(kinds);
  expect(() => interpreter.setEntryForKind(MethodKind.empty, kinds.length)).toThrow(RangeError);
  expect(() => interpreter.setEntryForKind(-1, MethodKind.empty)).toThrow(RangeError);
});
