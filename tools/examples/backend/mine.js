// The switch interpreter with an `imul` of our own. It has a bug, for `--compare` to find.
import { CppInterpreter } from '@zerospot/cpp-interpreter';
import { Bytecode } from '@zerospot/interpreter/constants';

const handlers = {
  [Bytecode.imul](state) {
    const right = state.popInt();
    const left = state.popInt();
    state.pushInt((left * right) | 0);
  },
};

export default (arena) => new CppInterpreter(arena, { handlers });
