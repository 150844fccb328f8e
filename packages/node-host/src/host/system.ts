import { createRequire } from 'node:module';
import { type ByteString, HostError } from '@zerospot/runtime';

interface LazyModules {
  child_process: typeof import('node:child_process');
  net: typeof import('node:net');
  os: typeof import('node:os');
  tty: typeof import('node:tty');
  worker_threads: typeof import('node:worker_threads');
}

/** Loads one of Node's modules when it is first needed: most programs need few of these. */
export function builtin<Name extends keyof LazyModules>(name: Name): LazyModules[Name] {
  return createRequire(import.meta.url)(`node:${name}`) as LazyModules[Name];
}

const NOT_ASCII = /[\u0080-\uffff]/;

/** Node has already decoded arguments and the environment as UTF-8; this undoes that. */
export function toBytes(text: string): ByteString {
  return NOT_ASCII.test(text) ? Buffer.from(text).toString('latin1') : text;
}

export function toText(bytes: ByteString): string {
  return NOT_ASCII.test(bytes) ? Buffer.from(bytes, 'latin1').toString() : bytes;
}

/** The form in which `node:fs` passes a name on unchanged. */
export function toPath(bytes: ByteString): string | Buffer {
  return NOT_ASCII.test(bytes) ? Buffer.from(bytes, 'latin1') : bytes;
}

export function failure(code: keyof LazyModules['os']['constants']['errno']): HostError {
  return new HostError(builtin('os').constants.errno[code] ?? 0, code);
}

/** Makes a system call, and turns Node's errors into HostErrors. */
export function attempt<Result>(call: () => Result): Result {
  // A class path is mostly misses, and the stacks of their Errors would cost more than the calls.
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  try {
    return call();
  } catch (error) {
    if (error instanceof HostError) throw error;
    const { errno, code } = error as NodeJS.ErrnoException;
    if (errno !== undefined && code !== undefined) throw new HostError(Math.abs(errno), code);
    // Node checks some arguments itself, which the kernel would have refused.
    if (code?.startsWith('ERR_')) throw failure('EINVAL');
    throw error;
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}

/** The same for a call that may find a descriptor not ready, which gives undefined. */
export function attemptUnlessBlocked<Result>(call: () => Result): Result | undefined {
  try {
    return attempt(call);
  } catch (error) {
    if (error instanceof HostError && error.code === 'EAGAIN') return undefined;
    throw error;
  }
}

export function ignoreFailure<Result>(call: () => Result): Result | undefined {
  try {
    return call();
  } catch (error) {
    if (error instanceof HostError) return undefined;
    throw error;
  }
}
