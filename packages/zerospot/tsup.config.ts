import { cpSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { defineConfig, type Options } from 'tsup';
import { buildId } from '../../tools/config/tsup.build-id.js';
import { commonJs } from '../../tools/config/tsup.commonjs.js';
import { embedding } from '../../tools/config/tsup.embedding.js';
import { dispatchLoop } from '../cpp-interpreter/build/index.js';

// Each bundle is made from every package's source, so that offsets and opcodes are inlined throughout.
const shared: Options = {
  target: 'node20',
  noExternal: [/^@zerospot\//],
  define: { BUILD_ID: JSON.stringify(buildId()) },
  esbuildPlugins: [dispatchLoop, embedding],
  esbuildOptions(options) {
    options.conditions = ['source'];
  },
};

/** Makes the launcher what start.ts loads fastest: one function expression, all in ASCII. */
const asScript: NonNullable<Options['plugins']>[number] = {
  name: 'as-script',
  renderChunk(code, { path }) {
    if (basename(path) !== 'main.cjs') return undefined;
    const escape = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
    const ascii = code
      .replace(/[\u0080-\uffff]/g, escape)
      .replaceAll('await import(', 'await __import(');
    return { code: `(function (module, require, __filename, __import) {${ascii}\n})` };
  },
};

rmSync('dist', { recursive: true, force: true });
// pako is bundled too, so that it starts from V8's cached bytecode with the rest.
cpSync('../../node_modules/pako/LICENSE', 'dist/pako.LICENSE');

// tsc writes one set of types. Either kind of module can import them if they count as CommonJS.
mkdirSync('dist/types', { recursive: true });
writeFileSync('dist/types/package.json', '{ "type": "commonjs" }\n');
for (const file of ['dist/index.d.ts', 'dist/index.d.cts']) {
  writeFileSync(file, "export * from './types/index.js';\n");
}

export default defineConfig([
  {
    ...shared,
    entry: {
      start: 'src/start.ts',
      main: 'src/main.ts',
      'switch-backend': 'src/switch-backend.ts',
      'os-thread-main': '../node-host/src/os-thread-main.ts',
    },
    format: 'cjs',
    plugins: [commonJs, asScript],
  },
  { ...shared, entry: ['src/index.ts'], format: ['esm', 'cjs'], plugins: [commonJs] },
]);
