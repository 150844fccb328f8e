import { Op } from '@zerospot/classfile';
import { Bytecode } from '@zerospot/interpreter/constants';
import {
  INDEX,
  isAssignable,
  type Operation,
  operation,
  operationFamilies,
  simple,
} from '../operations.js';
import { BOX, OBJECT } from '../types.js';

/** Instructions for a sequence of Bytecodes, whose types fit together. */
export interface Sequence {
  readonly operations: readonly Operation[];
  /** The operand stack before each, and after the last. */
  readonly stacks: readonly (readonly string[])[];
}

/** The result type of a method that has a return, by its Bytecode. */
export const resultTypes: ReadonlyMap<Bytecode, string> = new Map([
  [Bytecode.ireturn, 'I'],
  [Bytecode.lreturn, 'J'],
  [Bytecode.freturn, 'F'],
  [Bytecode.dreturn, 'D'],
  [Bytecode.areturn, OBJECT],
  [Bytecode.ireturn_narrow, 'B'],
]);

/** Those that no generated method has by themselves, since it would not verify. */
function controlOperations(): Operation[] {
  return [
    ...[...resultTypes].map(([bytecode, type]) =>
      operation(bytecode, [type === 'B' ? 'I' : type], [], ({ code }) => code.return(type)),
    ),
    simple(Op.return, [], []),
    operation(Bytecode.goto, [], [], ({ code, target }) => code.jump(Op.goto, target)),
    operation(Bytecode.tableswitch, [INDEX], [], ({ code, target }) =>
      code.tableswitch(1, [target], target),
    ),
    operation(Bytecode.lookupswitch, [INDEX], [], ({ code, target }) =>
      code.lookupswitch([[1, target]], target),
    ),
    operation(Bytecode.fast_new, [], [BOX], ({ code }) => code.type(Op.new, 'Box')),
    operation(Bytecode.fast_object_init, [BOX], [], ({ code }) =>
      code.invoke(Op.invokespecial, 'java/lang/Object', '<init>', '()V'),
    ),
    ...[Op.athrow, Op.monitorenter, Op.monitorexit].map((op) => simple(op, [BOX], [])),
  ];
}

/** Finds instructions for sequences of Bytecodes. */
export class SequenceFinder {
  private readonly byBytecode = new Map<Bytecode, Operation[]>();

  constructor() {
    for (const each of [...Object.values(operationFamilies()).flat(), ...controlOperations()]) {
      if (!this.byBytecode.has(each.bytecode)) this.byBytecode.set(each.bytecode, []);
      this.byBytecode.get(each.bytecode)!.push(each);
    }
  }

  /**
   * Takes one Bytecode from each part. Undefined if no choice is well typed.
   * @param turn Varies which of several choices is found.
   */
  find(parts: readonly (readonly Bytecode[])[], turn: number): Sequence | undefined {
    const choices = parts.map((part) => {
      const all = part.flatMap((bytecode) => this.byBytecode.get(bytecode) ?? []);
      if (turn % 2 === 1) all.reverse();
      return all.map((_, index) => all[(index + turn) % all.length]);
    });
    const failed = new Set<string>();
    const search = (
      operations: Operation[],
      stacks: (readonly string[])[],
    ): Sequence | undefined => {
      const stack = stacks.at(-1)!;
      const key = `${operations.length} ${stack}`;
      if (operations.length === parts.length) return { operations, stacks };
      if (failed.has(key)) return undefined;
      for (const next of choices[operations.length]) {
        // What the sequence has not pushed itself lies beneath it from the start.
        const beneath = next.pops.slice(0, Math.max(0, next.pops.length - stack.length));
        const whole = [...beneath, ...stack];
        const kept = whole.length - next.pops.length;
        if (!next.pops.every((type, index) => fits(whole[kept + index], type))) continue;
        const found = search(
          [...operations, next],
          [
            ...stacks.map((each) => [...beneath, ...each]),
            [...whole.slice(0, kept), ...next.pushes],
          ],
        );
        if (found) return found;
      }
      failed.add(key);
      return undefined;
    };
    return search([], [[]]);
  }
}

/** Any int may be an index here: an array that is too large for the heap is one more trap to test. */
const fits = (from: string, to: string): boolean => isAssignable(from, to === INDEX ? 'I' : to);
