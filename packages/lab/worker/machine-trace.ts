import { type TemplateInterpreter, TosState } from '@zerospot/template-interpreter';
import type { MachineStep } from '../common/protocol.js';

/** An intrinsic may copy a whole array in one bytecode. */
const MAXIMUM_INSTRUCTIONS = 300;
/** What a single step runs around a bytecode's own code, and normal dispatch does not. */
const SCAFFOLDING = ['resume stub', 'safepoint entry'];

/** Records into `trace` what the simulator runs of the next bytecode, which it enters in `state`. */
export function traceNext(
  templates: TemplateInterpreter,
  state: string,
  trace: MachineStep[],
): void {
  templates.watchInstructions((machine) => {
    const codelet = machine.codelet!.name;
    if (SCAFFOLDING.includes(codelet) || trace.length === MAXIMUM_INSTRUCTIONS) {
      if (trace.length > 0) templates.watchInstructions(undefined);
      return;
    }
    if (trace.length === 0) machine.enterIn(TosState[state as keyof typeof TosState]);
    const { offset, text, comments, registers, xmm, flags } = machine;
    trace.push({
      offset,
      text,
      comments,
      codelet,
      registers: { ...registers, xmm0: xmm[0] },
      flags: Object.entries(flags).flatMap(([name, isSet]) => (isSet ? name : [])),
    });
  });
}
