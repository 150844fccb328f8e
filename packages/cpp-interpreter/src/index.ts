export { CppInterpreter, type CppInterpreterOptions } from './cpp-interpreter.js';
export { fusions } from './fusions.js';
