/** Node's `require`, found in a way that leaves a bundle for a browser nothing to resolve. */
export function requirePackage(name: string): unknown {
  return process.getBuiltinModule('node:module').createRequire(import.meta.url)(name);
}
