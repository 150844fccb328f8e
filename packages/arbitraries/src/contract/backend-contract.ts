import type { InterpreterFactory } from '@zerospot/interpreter';
import { type AddCase, Bench, modes } from './bench.js';
import { callCases } from './calls.js';
import { controlCases } from './control.js';
import { Coverage } from './coverage.js';
import { dispatchCases } from './dispatch.js';
import { entryCases } from './entries.js';
import { fusionCases } from './fusions.js';
import { lockingCases } from './locking.js';
import { objectCases } from './objects.js';
import { textCases } from './text.js';
import { unsafeCases } from './unsafe.js';
import { valueCases } from './values.js';

/** One test. `run` throws an Error that says what was expected. */
export interface ContractCase {
  readonly name: string;
  run(): void;
}

export interface ContractOptions {
  /** The backend that takes over at every other trap in the mode `swapped`. By default a second of the same. */
  readonly swapWith?: InterpreterFactory;
}

export interface BackendContract {
  /** They are independent, and may run in any order. */
  readonly cases: readonly ContractCase[];
  /** The JVMS opcodes, Bytecodes, MethodKinds and Traps that no case has yet been seen to run. */
  uncovered(): string[];
}

/** The tests that every backend must pass, for any test runner. */
export function backendContract(
  factory: InterpreterFactory,
  options: ContractOptions = {},
): BackendContract {
  const coverage = new Coverage();
  const cases: ContractCase[] = [];
  let bench: Bench | undefined;
  const add: AddCase = (name, body, only = modes) => {
    const run = (): void => {
      bench ??= new Bench(factory, options.swapWith ?? factory, coverage);
      for (const mode of only) {
        try {
          bench.begin(mode);
          body(bench);
        } catch (cause) {
          throw new Error(`${name} (${mode}): ${(cause as Error).message}`, { cause });
        } finally {
          bench.dismissPartner();
        }
      }
    };
    cases.push({ name, run });
  };
  const groups = [
    valueCases,
    controlCases,
    objectCases,
    callCases,
    lockingCases,
    entryCases,
    unsafeCases,
    textCases,
    dispatchCases,
  ];
  for (const group of groups) group(add);
  fusionCases(add, factory, options.swapWith);
  return { cases, uncovered: () => coverage.missing() };
}
