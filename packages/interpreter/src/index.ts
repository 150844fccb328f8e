export {
  AbstractInterpreter,
  type Fusion,
  type InterpreterFactory,
} from './abstract-interpreter.js';
export { basicTypeOf, type JavaValue, narrow, popValue, pushValue, wordsOf } from './java-value.js';
export {
  callResolution,
  fieldResolution,
  newArrayResolution,
  type Resolution,
  typeCheckResolution,
} from './resolution.js';
export {
  bciOf,
  bcpOf,
  guardOf,
  type MethodSource,
  resolutionAt,
  resolvedOperand,
  Rewriter,
  type RewriterOptions,
} from './rewriter.js';
export { fusedMultiplyAdd } from './math.js';
export {
  type BytecodeTraits,
  bytecodeTraits,
  mathFunctions,
  type MethodKindTraits,
  methodKindTraits,
  type TrapTraits,
  trapTraits,
} from './traits.js';
