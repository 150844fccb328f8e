// A bundle of its own, so that `freshSwitchBackend` can evaluate it again and again.
export { CppInterpreter } from '@zerospot/cpp-interpreter';
