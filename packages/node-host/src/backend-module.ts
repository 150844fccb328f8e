import { statSync } from 'node:fs';
import { sep } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import type { InterpreterFactory } from '@zerospot/interpreter';
import { BackendError } from './backend-error.js';
import { describeThrown } from './backend-guard.js';

/** What Node takes for a path, and never for a package's name. */
const PATH = /^(\.{1,2}([/\\]|$)|[/\\]|[a-z]:[/\\])/i;

/**
 * The URL of a backend's module. A path is taken as it stands, `#` and `%` included, and a
 * package is sought as a module in the working directory would seek it.
 *
 * @throws BackendError if there is no such module.
 */
export async function resolveModule(specifier: string | URL): Promise<URL> {
  const text = String(specifier);
  try {
    if (PATH.test(text) || isFile(text)) return checkedFile(pathToFileURL(text));
    const { resolve } = await import('import-meta-resolve');
    const url = new URL(resolve(text, pathToFileURL(process.cwd() + sep).href));
    return url.protocol === 'file:' ? checkedFile(url) : url;
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const reason =
      code === 'ERR_MODULE_NOT_FOUND'
        ? `it is not template, zero, a file, or a package that can be found from ${process.cwd()}`
        : message;
    throw new BackendError(`Cannot find the backend ${text}: ${reason}`);
  }
}

function isFile(path: string | URL): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

function checkedFile(url: URL): URL {
  if (isFile(url)) return url;
  throw new Error(`there is no file ${fileURLToPath(url)}`);
}

/**
 * The default export of a backend's module.
 *
 * @param label What errors call it.
 * @throws BackendError if it does not load, or exports no function.
 */
export async function importFactory(url: URL, label: string): Promise<InterpreterFactory> {
  let exported: unknown;
  try {
    exported = ((await import(url.href)) as { default?: unknown }).default;
  } catch (cause) {
    // Node tells where a syntax error is only if that ends the process.
    const hint = cause instanceof SyntaxError ? '\nTo see where, run the module with node.' : '';
    const reason = describeThrown(cause, url) + hint;
    throw new BackendError(`Cannot load the backend ${label}: ${reason}`, { cause });
  }
  // A module that was compiled to CommonJS has its default export one level down.
  const factory = (exported as { default?: unknown } | undefined)?.default ?? exported;
  if (typeof factory === 'function') return factory as InterpreterFactory;
  const fault =
    exported === undefined ? 'has no default export' : 'has a default export that is no function';
  throw new BackendError(
    `The backend ${label} ${fault}. It needs one such as: export default (arena) => new MyInterpreter(arena)`,
  );
}
