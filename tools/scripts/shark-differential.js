// Runs generated methods with Shark and on the switch interpreter.
//
//   node tools/scripts/shark-differential.js [--methods 100000] [--steps 12] [--seed 17]
import { setImmediate } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import fc from 'fast-check';
import { bundleShark, SharkTrial } from './differential/shark.js';

/** Each batch has a seed of its own, so a failure can be repeated without those before it. */
const BATCH = 50;

const option = (fallback) => ({ type: 'string', default: fallback });
const { values } = parseArgs({
  options: { methods: option('100000'), steps: option('12'), seed: option('17') },
});
const [methods, steps, seed] = [values.methods, values.steps, values.seed].map(Number);
if (![methods, steps, seed].every(Number.isInteger)) {
  console.error('--methods, --steps and --seed take whole numbers');
  process.exit(2);
}

const trial = new SharkTrial(await bundleShark(), steps);
let count = 0;
for (let batch = seed; count < methods; batch++) {
  const property = fc.property(trial.programs, (program) => {
    trial.run(program);
    count += program.methodCount;
  });
  const { failed, counterexample, errorInstance } = fc.check(property, {
    seed: batch,
    numRuns: BATCH,
  });
  if (failed) {
    console.error(`${counterexample[0]}\n${errorInstance.stack}\nRepeat it with --seed ${batch}`);
    process.exit(1);
  }
  if (process.stderr.isTTY) process.stderr.write(`${count} methods\r`);
  // V8 frees a module's code only between tasks.
  await setImmediate();
}
console.log(
  `${count} methods agree. Shark compiled ${trial.compiled}, and optimised ${trial.optimized}.`,
);
