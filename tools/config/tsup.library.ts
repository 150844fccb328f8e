import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { defineConfig } from 'tsup';
import { dispatchLoop } from '../../packages/cpp-interpreter/build/index.js';
import { commonJs } from './tsup.commonjs.js';
import { embedding } from './tsup.embedding.js';

const entries = ['index', 'constants'].filter((name) => existsSync(`src/${name}.ts`));
/** What nx's `declarations` target has made of this package. It is only bundled here. */
const declarations = `../../tools/dist/declarations/${basename(process.cwd())}/src`;

// A `constants` subpath holds only enums. Reading it from source turns each use into an integer
// literal, which V8 needs in order to make a jump table of a switch.
export default defineConfig({
  entry: entries.map((name) => `src/${name}.ts`),
  format: ['esm', 'cjs'],
  target: 'es2023',
  clean: true,
  removeNodeProtocol: false,
  dts: {
    entry: Object.fromEntries(entries.map((name) => [name, `${declarations}/${name}.d.ts`])),
  },
  noExternal: [/^@zerospot\/[\w-]+\/constants$/],
  plugins: [commonJs],
  esbuildPlugins: [dispatchLoop, embedding],
  esbuildOptions(options) {
    options.conditions = ['source'];
  },
});
