export { CppInterpreter } from './cpp-interpreter.js';
