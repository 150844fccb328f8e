// Simulates a fixed amount of work, prints the instructions or the processor time that it took, and exits.
import { writeSync } from 'node:fs';
import { ThreadField } from '@zerospot/arena/constants';
import { TemplateInterpreter } from '@zerospot/template-interpreter';

/** Calls and backward branches. */
const TICKS = 1e6;

class Measured extends TemplateInterpreter {
  ticksLeft = TICKS;
  totals = { instructions: 0, seconds: 0 };

  run(thread, budget) {
    const start = process.cpuUsage();
    const trap = super.run(thread, budget);
    const { user, system } = process.cpuUsage(start);
    this.totals.seconds += (user + system) / 1e6;
    this.ticksLeft -= budget - this.arena.i32[thread + ThreadField.budget];
    if (this.ticksLeft > 0) return trap;
    writeSync(1, String(this.totals[process.env.QUANTITY]));
    process.exit(0);
  }
}

export default (arena) => {
  const interpreter = new Measured(arena, { useSimulator: true });
  if (process.env.QUANTITY === 'instructions') {
    interpreter.watchInstructions(() => interpreter.totals.instructions++);
  }
  return interpreter;
};
