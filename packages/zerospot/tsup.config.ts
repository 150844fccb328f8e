import { cpSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { transformSync } from 'esbuild';
import { defineConfig, type Options } from 'tsup';
import { buildId } from '../../tools/config/tsup.build-id.js';
import { commonJs } from '../../tools/config/tsup.commonjs.js';
import { deferNativeTables, deferParts } from '../../tools/config/tsup.deferral.js';
import { embedding } from '../../tools/config/tsup.embedding.js';
import { dispatchLoop } from '../cpp-interpreter/build/index.js';

// Each bundle is made from every package's source, so that offsets and opcodes are inlined throughout.
const shared = {
  target: 'node20',
  noExternal: [/^@zerospot\//],
  define: { BUILD_ID: JSON.stringify(buildId()) },
  plugins: [commonJs],
  esbuildPlugins: [dispatchLoop, embedding],
  esbuildOptions(options) {
    options.conditions = ['source'];
  },
} satisfies Options;

/** The script must throw the very classes that the package exports, so `loadBundle` is handed them. */
const sharedErrors: NonNullable<Options['esbuildPlugins']>[number] = {
  name: 'shared-errors',
  setup(build) {
    build.onResolve({ filter: /^\.\/errors\.js$/ }, ({ resolveDir }) =>
      resolveDir.endsWith('embedding') ? { path: 'shared:errors', external: true } : undefined,
    );
  },
};

/** Makes a bundle what `loadBundle` loads fastest: one function expression, compact and all in ASCII. */
const asScript: NonNullable<Options['plugins']>[number] = {
  name: 'as-script',
  renderChunk(code) {
    const escape = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
    const body = deferNativeTables(code)
      .replaceAll('await import(', 'await __import(')
      // The script is given a `require`, and `node:module` takes a while to load.
      .replaceAll('process.getBuiltinModule("node:module").createRequire(__filename)', 'require')
      // V8 would make a hidden class for each module's name.
      .replace(/(__(?:esm|commonJS)\(\{\s*)"[^"]*"/g, '$1evaluate')
      // Each `import *` would copy all of the module's exports.
      .replace(/__toESM\((require\("fs"\)), 1\)/g, '$1');
    const script = `(function (module, require, __filename, __import) {${body}\n})`;
    // Names stay, for stack traces and profiles.
    const compact = transformSync(script, { minifyWhitespace: true, lineLimit: 200 }).code;
    return { code: compact.replace(/[\u0080-\uffff]/g, escape) };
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
      'zerospot-loader': 'src/bundle-loader.ts',
      'os-thread-main': '../node-host/src/os-thread-main.ts',
    },
    format: 'cjs',
  },
  {
    ...shared,
    entry: { main: 'src/bundle.ts' },
    format: 'cjs',
    plugins: [commonJs, asScript],
    esbuildPlugins: [sharedErrors, deferParts, ...shared.esbuildPlugins],
  },
  { ...shared, entry: ['src/index.ts'], format: ['esm', 'cjs'] },
]);
