import { Arena } from '@zerospot/arena';
import { Global } from '@zerospot/arena/constants';
import { fusions } from '@zerospot/interpreter';
import { Bytecode, MethodKind } from '@zerospot/interpreter/constants';
import { describe, expect, it, vi } from 'vitest';
import { createBytecodeInterpreter } from '../src/bytecode-interpreter.js';
import { CppInterpreter } from '../src/index.js';
import { warmUp } from '../src/warm-up.js';

// What each bytecode and entry does is tested by the contract suite, on every backend.

const kinds = Object.values(MethodKind).filter((kind) => typeof kind === 'number');
const loopOn = (arena) => vi.fn(createBytecodeInterpreter(arena, Uint8Array.from(kinds)));

describe('the warm-up', () => {
  it('leaves the arena as it was', () => {
    const arena = new Arena();
    const before = Buffer.from(arena.u8);
    const loop = loopOn(arena);
    expect(warmUp(arena, loop)).toBe(true);
    expect(loop.mock.calls.length).toBeGreaterThan(fusions.at(-1).bytecode);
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

it('has a row of `fusions` for each fused Bytecode, in their order, within a byte', () => {
  const bytecodes = Object.values(Bytecode).filter((bytecode) => typeof bytecode === 'number');
  expect(fusions.map(({ bytecode }) => bytecode)).toEqual(
    bytecodes.slice(Bytecode.monitorexit + 1),
  );
  expect(bytecodes.length).toBeLessThanOrEqual(256);
});

it('has an entry for every MethodKind, and takes no other', () => {
  const interpreter = new CppInterpreter(new Arena());
  expect(kinds.map((kind) => interpreter.entryForKind(kind))).toEqual(kinds);
  expect(() => interpreter.setEntryForKind(MethodKind.empty, kinds.length)).toThrow(RangeError);
  expect(() => interpreter.setEntryForKind(-1, MethodKind.empty)).toThrow(RangeError);
});
