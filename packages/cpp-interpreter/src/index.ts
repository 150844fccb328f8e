export { CppInterpreter, type CppInterpreterOptions } from './cpp-interpreter.js';
export { fusions } from './fusions.js';
export { type Handler, HandlerError, type Handlers } from './handlers.js';
export type { InterpreterState } from './interpreter-state.js';
