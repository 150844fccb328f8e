import { CppInterpreter } from '@zerospot/cpp-interpreter';
import { Harness } from '@zerospot/harness';

/** Enough for code to be compiled, to be compiled again once resolved, and to be optimised. */
const ROUNDS = 12;

/** Every other program also has its compiled code leave all the time, and its objects move. */
const SETTINGS = [
  { optimizeThreshold: 2 },
  { optimizeThreshold: 4, deoptimizeALot: true, scavengeALot: true },
];

const newSwitch = (arena) => new CppInterpreter(arena);

function resultsOf(harness, { calls, digest }) {
  return Array.from({ length: ROUNDS }, () =>
    [...calls, digest].map((call) => {
      const { value, thrown } = harness.call(...call);
      return thrown ?? value;
    }),
  ).join('\n');
}

/** Runs generated programs on the switch interpreter, and with Shark. */
export class SharkTrial {
  /** How many of the generated methods have been compiled, and how many of those optimised. */
  compiled = 0;
  optimized = 0;

  /** @param shark The package, or a copy of it that has a bug. */
  constructor(shark) {
    this.shark = shark;
    this.reference = new Harness(newSwitch);
    this.subject = new Harness(shark.withShark(newSwitch));
  }

  /** Throws if the results differ. */
  run(program) {
    const { reference, subject } = this;
    const settings = SETTINGS[program.classes[0].length % SETTINGS.length];
    const [compiled, optimized] = [new Set(), new Set()];
    const onModule = (_, functions) => {
      for (const { method, name } of functions) {
        if (method.holder.name !== 'Generated' || method.name.startsWith('run')) continue;
        (name.endsWith('tier 2') ? optimized : compiled).add(method);
      }
    };
    reference.reset(program.classes);
    subject.reset(program.classes, { verify: false, scavengeALot: settings.scavengeALot });
    this.shark.startShark(subject.vm, { ...settings, compileAtOnce: true, onModule });
    const [expected, actual] = [resultsOf(reference, program), resultsOf(subject, program)];
    if (actual !== expected) throw new Error(`The switch:\n${expected}\nShark:\n${actual}`);
    this.compiled += compiled.size;
    this.optimized += optimized.size;
  }
}
