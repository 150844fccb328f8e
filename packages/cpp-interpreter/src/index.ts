export { CppInterpreter, type CppInterpreterOptions } from './cpp-interpreter.js';
