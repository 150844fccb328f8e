import type { InterpreterFactory } from '@zerospot/interpreter';
import { type AddCase, Bench, type Mode, modes, type Stages } from './bench.js';
import { callCases } from './calls.js';
import { controlCases } from './control.js';
import { Coverage } from './coverage.js';
import { dispatchCases } from './dispatch.js';
import { entryCases } from './entries.js';
import { fusionCases } from './fusions.js';
import { largeShapeCases } from './large-shapes.js';
import { lockingCases } from './locking.js';
import { objectCases } from './objects.js';
import { type StageName, type StageNeeds, stageNeeds } from './stages.js';
import { textCases } from './text.js';
import { unsafeCases } from './unsafe.js';
import { valueCases } from './values.js';

/** One test. `run` throws an Error that says what was expected. */
export interface ContractCase {
  readonly name: string;
  run(): void;
}

/** Cases that need no more of a backend than this stage and those before it list. */
export interface ContractStage extends StageNeeds {
  readonly name: StageName;
  readonly cases: readonly ContractCase[];
}

/** For `backendContract`. */
export interface ContractOptions {
  /**
   * The backend that takes over at every other trap in the mode `swapped`. By default a second of the
   * same. It must decline no kind that the first has.
   */
  readonly swapWith?: InterpreterFactory;
}

/** The cases that a backend must pass. */
export interface BackendContract {
  /** In the order in which to pass them. */
  readonly stages: readonly ContractStage[];
  /** Those of all stages. They are independent, and may run in any order. */
  readonly cases: readonly ContractCase[];
  /** The JVMS opcodes, Bytecodes, MethodKinds and Traps that no case has yet been seen to run. A declined kind is not missed. */
  uncovered(): string[];
}

const needsSteps = (mode: Mode): boolean => mode === 'stepped' || mode === 'swapped';

/** The tests that every backend must pass, for any test runner. */
export function backendContract(
  factory: InterpreterFactory,
  options: ContractOptions = {},
): BackendContract {
  const coverage = new Coverage();
  let bench: Bench | undefined;
  const caseOf = (
    name: string,
    body: (bench: Bench) => void,
    only: readonly Mode[],
  ): ContractCase => ({
    name,
    run() {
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
    },
  });

  const stages = Object.entries(stageNeeds).map(([name, needs]) => ({
    name: name as StageName,
    ...needs,
    cases: [] as ContractCase[],
  }));
  const steps = stages.findIndex(({ name }) => name === 'steps');
  // The modes that a stage cannot ask for yet make a second case, which waits for the stage of steps.
  const adderTo =
    (stage: number): AddCase =>
    (name, body, only = modes) => {
      const later = stage < steps ? only.filter(needsSteps) : [];
      stages[stage].cases.push(
        caseOf(
          name,
          body,
          only.filter((mode) => !later.includes(mode)),
        ),
      );
      if (later.length > 0) stages[steps].cases.push(caseOf(`${name}, in steps`, body, later));
    };
  const add = Object.fromEntries(stages.map(({ name }, stage) => [name, adderTo(stage)])) as Stages;

  dispatchCases(add);
  valueCases(add);
  controlCases(add);
  callCases(add);
  objectCases(add);
  largeShapeCases(add.objects);
  lockingCases(add.monitors);
  fusionCases(add.steps, factory, options.swapWith);
  for (const group of [entryCases, unsafeCases, textCases]) group(add.intrinsics);
  return {
    stages,
    cases: stages.flatMap(({ cases }) => cases),
    uncovered: () => coverage.missing((kind) => bench?.declined.has(kind) ?? false),
  };
}
