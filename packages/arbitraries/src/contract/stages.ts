import { type BytecodeTraits, bytecodeTraits, methodKindTraits } from '@zerospot/interpreter';
import { Bytecode, MethodKind, Trap } from '@zerospot/interpreter/constants';

/** What a backend must have to pass a stage, besides what the stages before it need. */
export interface StageNeeds {
  readonly bytecodes: readonly Bytecode[];
  readonly kinds: readonly MethodKind[];
  readonly traps: readonly Trap[];
}

const FIRST = [Bytecode.iload, Bytecode.iadd, Bytecode.ireturn, Bytecode.return_to_runtime];
const FIRST_CALL = Bytecode.fast_invokestatic;

/** The Bytecodes of these families, but for the few that are needed before the rest of theirs. */
const restOf = (...families: BytecodeTraits['family'][]): Bytecode[] =>
  bytecodeTraits
    .flatMap(({ family }, bytecode) => (families.includes(family) ? bytecode : []))
    .filter((bytecode) => !FIRST.includes(bytecode) && bytecode !== FIRST_CALL);

/** The stages of the contract suite, in their order. */
export const stageNeeds = {
  start: {
    bytecodes: FIRST,
    kinds: [MethodKind.unlinked, MethodKind.zerolocals],
    traps: [Trap.linkMethod, Trap.returned],
  },
  arithmetic: {
    bytecodes: restOf('constant', 'local', 'stack', 'arithmetic', 'conversion', 'return'),
    kinds: [],
    traps: [Trap.divideByZero],
  },
  branches: { bytecodes: restOf('branch'), kinds: [], traps: [Trap.poll] },
  calls: {
    bytecodes: [FIRST_CALL, ...restOf('resolve', 'static')],
    kinds: [MethodKind.native, MethodKind.native_synchronized, MethodKind.counted],
    traps: [Trap.resolve, Trap.native, Trap.stackOverflow, Trap.counterOverflow],
  },
  objects: {
    bytecodes: restOf('field', 'array', 'object', 'call'),
    kinds: [MethodKind.abstract],
    // prettier-ignore
    traps: [
      Trap.vtableMiss, Trap.selectorMiss, Trap.abstractMethod, Trap.allocate, Trap.multianewarray,
      Trap.registerFinalizer, Trap.athrow, Trap.nullPointer, Trap.indexOutOfBounds,
      Trap.negativeArraySize, Trap.classCast, Trap.arrayStore,
    ],
  },
  monitors: {
    bytecodes: restOf('monitor'),
    kinds: [MethodKind.zerolocals_synchronized],
    traps: [Trap.lockMethod, Trap.monitorenter, Trap.monitorexit, Trap.returnUnlocking],
  },
  steps: { bytecodes: [], kinds: [], traps: [Trap.step] },
  // A backend passes this one with any of its kinds declined.
  intrinsics: {
    bytecodes: [],
    kinds: methodKindTraits.flatMap(({ fallback }, kind) => (fallback === undefined ? [] : kind)),
    traps: [Trap.linker],
  },
} satisfies Record<string, StageNeeds>;

/** The name of a stage. */
export type StageName = keyof typeof stageNeeds;
