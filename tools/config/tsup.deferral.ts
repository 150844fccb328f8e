import type { Options } from 'tsup';

// Evaluating a module costs every start its time and its bytecode. These two steps put that off
// for what many runs never use, and leave the sources as they are.

type Plugin = NonNullable<Options['esbuildPlugins']>[number];

/** Each part is a pattern of paths. No other module may `export *` from one. */
const SELDOM_USED = [
  /\/pako\//,
  /\/classfile\/src\/(assembler|editing|frames|printer|remapping)\//,
  /\/x86-assembler\/src\/(encoder|shapes|.*instructions|.*assembler)/,
  /\/template-interpreter\/src\/(entries|sequences|simulat|templates|template-table|.*-generator|.*macro-assembler|machine-state|disassembler|matcher|operand-cache|thin-locks)/,
  /\/natives\/src\/jni\/(?!native-lookup|foreign\/(down|up)calls)/,
  /\/natives\/src\/boot\/(make-snapshot|boot-reads|preloaded-classes)/,
  /\/shark\/src\/(compiler\/|wasm\/|batch|lockstep|method-data|signature|execution\/(adapters|stubs))/,
  /\/node-host\/src\/(portable|windows)\//,
  /\/zerospot\/src\/embedding\//,
  /\/zerospot\/src\/launcher\/(help|hotspot-flags)/,
];

const partOf = (path: string) => SELDOM_USED.find((part) => part.test(path.replaceAll('\\', '/')));

/** esbuild reads an import of CommonJS at each use, and evaluates a module when it is required. */
const standIn = (path: string) => `module.exports = Object.create(new Proxy({}, {
  get: (_, name, self) =>
    Object.defineProperty(self, name, { value: require(${JSON.stringify(path)})[name] })[name],
}));`;

/** Has a seldom used part evaluated when one of its exports is first read, as `import defer` would. */
export const deferParts: Plugin = {
  name: 'defer-parts',
  setup(build) {
    const namespace = 'deferred';
    build.onResolve({ filter: /^(\.|pako$)/, namespace: 'file' }, async (request) => {
      const { importer, kind, resolveDir } = request;
      if (kind !== 'import-statement') return undefined;
      const { path } = await build.resolve(request.path, { kind: 'dynamic-import', resolveDir });
      const part = partOf(path);
      if (!part || part === partOf(importer)) return undefined;
      return { path: `${path}.cjs`, namespace, pluginData: path, sideEffects: false };
    });
    build.onLoad({ filter: /^/, namespace }, ({ pluginData }) => ({
      contents: standIn(pluginData),
      resolveDir: '.',
    }));
  },
};

const DEFERRED_TABLE = `function __deferredTable(make, className, bindings) {
  let methods;
  return { className, get methods() { return methods ??= make(className, bindings()).methods; } };
}`;

/** Has each `natives(className, {…})` of a bundle evaluated when a method of that class is first bound. */
export function deferNativeTables(code: string): string {
  // With `0 ||`, the braces are an object, and their end need not be found.
  const deferred = '__deferredTable($1, $2, () => 0 || {';
  return `${code.replace(/\b(natives|unixNatives)\(([^,\n]+),\s*\{/g, deferred)}\n${DEFERRED_TABLE}`;
}
