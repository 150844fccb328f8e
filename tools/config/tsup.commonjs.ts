import type { Options } from 'tsup';

/** Makes a CommonJS file of a module that uses `import.meta.url` and `import()`. */
export const commonJs: NonNullable<Options['plugins']>[number] = {
  name: 'commonjs',
  esbuildOptions(options) {
    if (this.format !== 'cjs') return;
    options.define = { ...options.define, 'import.meta.url': '__importMetaUrl' };
  },
  renderChunk(code) {
    if (this.format !== 'cjs') return undefined;
    return {
      code: code
        // This spares a start the loading of `node:url`.
        .replaceAll('createRequire(__importMetaUrl)', 'createRequire(__filename)')
        // tsup's own shim fails under jsdom, and in a folder whose name has a `#`.
        .replaceAll('__importMetaUrl', 'require("node:url").pathToFileURL(__filename).href')
        // Jest refuses `import()` by default, and these packages can be required.
        .replace(/\bimport(\("@zerospot\/[\w-]+"\))/g, 'Promise.resolve(require$1)'),
    };
  },
};
