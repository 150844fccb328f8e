import { StackField, ThreadField } from '@zerospot/arena/constants';
import { Bytecode, Instruction, Trap } from '@zerospot/interpreter/constants';
import { NodeHost } from '@zerospot/node-host';
import { FrameField } from '@zerospot/zero-stack/constants';
import { prepareVm } from '../../../packages/zerospot/src/launch.js';
import {
  nodeLauncherFiles,
  parseCommandLine,
} from '../../../packages/zerospot/src/launcher/index.js';

const STEPS_BETWEEN_SAMPLES = 499;
/** A sample lands in a long run more often than in a short one, so it takes a later one. */
const RUNS_SKIPPED = 3;
const LONGEST_RUN = 200;

const ENDS_RUN = /^(if|jsr|ret|resolve|athrow)|switch|return|invoke|multianewarray/;
const endsRun = Array.from({ length: 256 }, (_, code) => ENDS_RUN.test(Bytecode[code] ?? ''));

/**
 * Runs a program, and gives the share of its instructions' runs that each run has. A run is the
 * Bytecodes from one jump to the next, not counting goto.
 */
export async function sampleRuns(commandLine) {
  const vm = await prepareVm(parseCommandLine(commandLine, {}, nodeLauncherFiles), {
    host: new NodeHost({ stdout() {} }),
    interpreter: 'template',
    flags: { useOSThreads: false },
  });
  const { i32, u8 } = vm.arena;
  const plainAt = (bcp) => u8[bcp * 4 + Instruction.plainShift / 8];
  const starts = new Map();
  let [steps, endsToCome] = [STEPS_BETWEEN_SAMPLES, RUNS_SKIPPED];
  vm.scheduler.runBytecodes = ({ interpreter, address }) => {
    for (;;) {
      const trap = interpreter.step(address, i32[address + ThreadField.budget], steps);
      steps = i32[address + ThreadField.steps];
      if (trap !== Trap.step) return trap;
      const bcp = i32[i32[address + StackField.topFrame] + FrameField.bcp];
      steps = 1;
      if (endsToCome === 0) {
        starts.set(bcp, (starts.get(bcp) ?? 0) + 1);
        [steps, endsToCome] = [STEPS_BETWEEN_SAMPLES, RUNS_SKIPPED];
      } else if (endsRun[plainAt(bcp)]) {
        endsToCome--;
      }
    }
  };
  const status = await vm.scheduler.run();
  if (status !== 0) throw new Error(`${commandLine.at(-1)} ended with status ${status}`);

  const total = [...starts.values()].reduce((sum, count) => sum + count);
  const runs = [...starts].map(([bcp, count]) => {
    const run = [plainAt(bcp)];
    while (!endsRun[run.at(-1)] && run.length < LONGEST_RUN) {
      bcp = run.at(-1) === Bytecode.goto ? i32[bcp + Instruction.b] : bcp + Instruction.units;
      run.push(plainAt(bcp));
    }
    return { run, share: count / total };
  });
  vm.dispose();
  return runs;
}
