import { MethodField, ThreadField } from '@zerospot/arena/constants';
import { AbstractInterpreter } from '@zerospot/interpreter';
import { Bytecode, CacheEntry, MethodKind, Trap } from '@zerospot/interpreter/constants';
import { ZeroStack } from '@zerospot/zero-stack';

/**
 * A student's backend that has got only as far as `stages`. It steps a whole backend, and throws
 * where that would use what they do not list. It declines every kind that it can.
 */
export class StagedBackend extends AbstractInterpreter {
  name = 'StagedBackend';

  /** @param used Gets the name of each Bytecode, MethodKind and Trap that is used. */
  constructor(arena, whole, stages, used) {
    super(arena);
    this.whole = whole(arena);
    this.allowed = new Set(stages.flatMap(namesIn));
    this.used = used;
  }

  use(name) {
    if (!this.allowed.has(name)) throw new Error(`${name} is not implemented`);
    this.used.add(name);
  }

  execute(thread) {
    const { i32, u8 } = this.arena;
    const stack = new ZeroStack(this.arena, thread);
    const useKind = (method) => this.use(`MethodKind.${MethodKind[this.methodKind(method)]}`);
    if (this.noticing) throw new Error('noticing dispatch is not implemented');
    const given = i32[thread + ThreadField.budget];
    let trap = Trap.step;
    while (trap === Trap.step) {
      const callee = i32[thread + ThreadField.callee];
      const frame = stack.topFrame;
      if (callee !== 0) useKind(callee);
      else if (frame.isInterpreterFrame()) {
        const cacheEntry = i32[frame.bcp + i32[frame.method + MethodField.cacheOffset]];
        useKind(frame.method);
        this.use(`Bytecode.${Bytecode[u8[frame.bcp * 4 + 1]]}`);
        const resolved = cacheEntry >>> CacheEntry.resolvedShift;
        if (resolved !== 0) this.use(`Bytecode.${Bytecode[resolved]}`);
      }
      i32[thread + ThreadField.noticed] = 0;
      trap = this.whole.step(thread, i32[thread + ThreadField.budget], callee === 0 ? 1 : 0);
    }
    if (!this.allowed.has('Trap.poll')) i32[thread + ThreadField.budget] = given;
    if (i32[thread + ThreadField.callee] !== 0) useKind(i32[thread + ThreadField.callee]);
    if (trap === Trap.returned) this.use('Bytecode.return_to_runtime');
    this.use(`Trap.${Trap[trap]}`);
    return trap;
  }

  dispose() {
    this.whole.dispose();
  }
}

/** All that a stage lists. */
export const namesIn = ({ bytecodes, kinds, traps }) => [
  ...bytecodes.map((bytecode) => `Bytecode.${Bytecode[bytecode]}`),
  ...kinds.map((kind) => `MethodKind.${MethodKind[kind]}`),
  ...traps.map((trap) => `Trap.${Trap[trap]}`),
];
