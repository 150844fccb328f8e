import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Plugin } from 'esbuild';
import { defineConfig, type Options } from 'tsup';
import { embedding } from '../../tools/config/tsup.embedding.js';
import { dispatchLoop } from '../cpp-interpreter/build/index.js';

/** Gives the few uses of Node's modules something else, or nothing where the lab never gets to them. */
const withoutNode: Plugin = {
  name: 'without-node',
  setup(build) {
    build.onResolve({ filter: /^node:zlib$/ }, () => ({
      path: join(process.cwd(), 'worker/node/zlib.ts'),
    }));
    // These only rewrite jars, and they import more of Node.
    build.onLoad({ filter: /classpath.src.rewrite-jar\.ts$/ }, () => ({
      contents: 'export let rewriteJar;',
    }));
    // iced-x86 is built for Node, and reads its WebAssembly from a file.
    build.onLoad({ filter: /iced_x86\.js$/ }, ({ path }) => ({
      contents: readFileSync(path, 'utf8')
        .replace('require(`util`)', 'globalThis')
        .replace(
          /^const path = .*\nconst bytes = .*$/m,
          "const bytes = require('./iced_x86_bg.wasm');",
        ),
    }));
  },
};

const shared: Options = {
  outDir: 'dist/bundles',
  removeNodeProtocol: false,
  loader: { '.java': 'text', '.txt': 'text', '.wasm': 'binary' },
  esbuildOptions(options) {
    options.conditions = ['source'];
  },
};

export default defineConfig([
  {
    ...shared,
    entry: { page: 'page/main.ts', worker: 'worker/main.ts', isolate: 'worker/isolate.ts' },
    platform: 'browser',
    format: 'iife',
    target: 'es2023',
    outExtension: () => ({ js: '.js' }),
    noExternal: [/./],
    define: { 'import.meta.url': '""' },
    minifyWhitespace: true,
    metafile: true,
    esbuildPlugins: [withoutNode, dispatchLoop],
  },
  {
    ...shared,
    entry: { build: 'build/main.ts' },
    format: 'esm',
    target: 'node20',
    noExternal: [/^@zerospot\//],
    external: ['iced-x86', 'koffi'],
    esbuildPlugins: [dispatchLoop, embedding],
  },
]);
