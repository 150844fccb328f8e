import { existsSync } from 'node:fs';
import { defineConfig } from 'tsup';
import { dispatchLoop } from '../../packages/cpp-interpreter/build/index.js';
import { commonJs } from './tsup.commonjs.js';
import { embedding } from './tsup.embedding.js';

// A `constants` subpath holds only enums. Reading it from source turns each use into an integer
// literal, which V8 needs in order to make a jump table of a switch.
export default defineConfig({
  entry: ['src/index.ts', 'src/constants.ts'].filter((file) => existsSync(file)),
  format: ['esm', 'cjs'],
  target: 'es2023',
  clean: true,
  removeNodeProtocol: false,
  dts: { compilerOptions: { ignoreDeprecations: '6.0', noCheck: true } },
  noExternal: [/^@zerospot\/[\w-]+\/constants$/],
  plugins: [commonJs],
  esbuildPlugins: [dispatchLoop, embedding],
  esbuildOptions(options) {
    options.conditions = ['source'];
  },
});
