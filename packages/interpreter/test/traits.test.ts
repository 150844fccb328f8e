import { Arena } from '@zerospot/arena';
import { describe, expect, it } from 'vitest';
import { Bytecode, MethodKind, Trap } from '../src/constants.js';
import { AbstractInterpreter, bytecodeTraits, methodKindTraits, trapTraits } from '../src/index.js';

const membersOf = (names) => Object.values(names).filter((value) => typeof value === 'number');

it.each([
  ['Bytecode', Bytecode, bytecodeTraits],
  ['MethodKind', MethodKind, methodKindTraits],
  ['Trap', Trap, trapTraits],
])('each %s has a row', (_, names, rows) => {
  expect(Object.keys(rows).map(Number)).toEqual(membersOf(names));
});

describe('the entry table', () => {
  class Plain extends AbstractInterpreter {}

  it('at first declines all kinds but the essential ones', () => {
    const interpreter = new Plain(new Arena());
    const kept = membersOf(MethodKind).filter((kind) => !interpreter.declines(kind));
    expect(kept.map((kind) => MethodKind[kind]).join(' ')).toBe(
      'unlinked zerolocals zerolocals_synchronized native native_synchronized abstract counted',
    );
    expect(() => interpreter.setEntryForKind(MethodKind.native, undefined)).toThrow(
      'MethodKind.native cannot be declined',
    );
    interpreter.setEntryForKind(MethodKind.empty, 0);
    expect(interpreter.declines(MethodKind.empty)).toBe(false);
  });

  it('may be a subclass’s own', () => {
    class Own extends Plain {
      entryForKind(kind) {
        return kind === MethodKind.clone ? 'clone' : undefined;
      }
    }
    const interpreter = new Own(new Arena());
    const kinds = [MethodKind.clone, MethodKind.notify];
    expect(kinds.map((kind) => interpreter.declines(kind))).toEqual([false, true]);
  });
});
