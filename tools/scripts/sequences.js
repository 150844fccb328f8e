// Chooses the template interpreter's frequent sequences afresh, from samples of tools/apps and of a
// tour of the class library. The benchmarks take no part, so that they stay a fair test.
//
//   node tools/scripts/sequences.js [COUNT]        from the root of the repository
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'tsup';

const outDir = 'node_modules/.cache/sequences';

// It looks inside the packages, so it is bundled from their source.
await build({
  config: false,
  entry: ['tools/scripts/sequences/main.js'],
  outDir,
  outExtension: () => ({ js: '.mjs' }),
  format: 'esm',
  target: 'node20',
  silent: true,
  noExternal: [/^@zerospot\//],
  define: { BUILD_ID: '"sequences"' },
  esbuildOptions(options) {
    options.conditions = ['source'];
  },
});
await import(pathToFileURL(resolve(outDir, 'main.mjs')).href);
