// Runs generated methods on both interpreters side by side, and a sample of them on `java` too. Run
// `npm run build` first.
//
//   node tools/scripts/differential.js [--methods 100000] [--on-java 2000] [--seed 17] [--jdk HOME]
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { DifferentialRunner, programs } from '@zerospot/arbitraries';
import { CppInterpreter } from '@zerospot/cpp-interpreter';
import { Harness } from '@zerospot/harness';
import { TemplateInterpreter } from '@zerospot/template-interpreter';
import fc from 'fast-check';
import { resultsOnHarness, resultsOnJava } from './differential/on-java.js';

/** Each batch has a seed of its own, so a failure can be repeated without those before it. */
const BATCH = 500;

function stop(status, ...lines) {
  console.error(lines.join('\n'));
  process.exit(status);
}

function readOptions() {
  const option = (fallback) => ({ type: 'string', default: fallback });
  const options = {
    methods: option('100000'),
    'on-java': option('2000'),
    seed: option('17'),
    jdk: option(process.env.JAVA_HOME ?? ''),
  };
  try {
    const { jdk, ...numbers } = parseArgs({ options }).values;
    const wrong = Object.keys(numbers).find((name) => !/^\d{1,9}$/.test(numbers[name]));
    if (wrong) throw new Error(`--${wrong} takes a whole number, not "${numbers[wrong]}"`);
    return {
      methods: +numbers.methods,
      onJava: +numbers['on-java'],
      seed: +numbers.seed,
      java: jdk ? join(jdk, 'bin/java') : 'java',
    };
  } catch (error) {
    return stop(2, error.message);
  }
}

const { methods, onJava, seed, java } = readOptions();

const backends = [(arena) => new CppInterpreter(arena), (arena) => new TemplateInterpreter(arena)];
const runner = new DifferentialRunner(...backends);
const harnesses = backends.map((factory) => new Harness(factory));
const counts = { methods: 0, programs: 0, cutShort: 0, onJava: 0 };

function compareWithJava(sample) {
  const expected = resultsOnJava(java, sample);
  sample.forEach((program, index) => {
    for (const harness of harnesses) {
      const results = resultsOnHarness(harness, program);
      if (results === expected[index]) continue;
      stop(1, program, `java: ${expected[index]}`, `${harness.interpreter.name}: ${results}`);
    }
  });
}

for (let batch = seed; counts.methods < methods; batch++) {
  const sample = [];
  const property = fc.property(programs(), (program) => {
    if (runner.run(program).includes(undefined)) counts.cutShort++;
    counts.programs++;
    counts.methods += program.methodCount;
    if (counts.onJava >= onJava) return;
    sample.push(program);
    counts.onJava += program.methodCount;
  });
  const { failed, counterexample, errorInstance } = fc.check(property, {
    seed: batch,
    numRuns: Math.min(BATCH, methods),
  });
  if (failed) stop(1, counterexample[0], errorInstance.message, `Repeat it with --seed ${batch}`);
  if (sample.length > 0) compareWithJava(sample);
  if (process.stderr.isTTY) process.stderr.write(`${counts.methods} methods\r`);
}

console.log(`${counts.methods} methods in ${counts.programs} programs agree on both interpreters.`);
console.log(`${counts.cutShort} programs were compared only up to the runner's limit.`);
console.log(`${counts.onJava} of the methods agree with java.`);
