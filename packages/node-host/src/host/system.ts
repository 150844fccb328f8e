import { type ByteString, drivePath, Errno, HostError, rootedPath } from '@zerospot/runtime';

/** Loads one of Node's modules when it is first needed: most programs need few of them. */
export const builtin: typeof process.getBuiltinModule = process.getBuiltinModule;

export const IS_WINDOWS = process.platform === 'win32';

const NOT_ASCII = /[\u0080-\uffff]/;

/** Node has already decoded arguments and the environment as UTF-8; this undoes that. */
export function toBytes(text: string): ByteString {
  return NOT_ASCII.test(text) ? Buffer.from(text).toString('latin1') : text;
}

export function toText(bytes: ByteString): string {
  return NOT_ASCII.test(bytes) ? Buffer.from(bytes, 'latin1').toString() : bytes;
}

/** A path of Node's as a Host has it. */
export function fromPath(path: string): ByteString {
  return toBytes(IS_WINDOWS ? rootedPath(path) : path);
}

/** The form in which `node:fs` passes a name on unchanged. */
export function toPath(bytes: ByteString): string | Buffer {
  if (IS_WINDOWS) return toWindowsPath(bytes);
  return NOT_ASCII.test(bytes) ? Buffer.from(bytes, 'latin1') : bytes;
}

export function toWindowsPath(bytes: ByteString): string {
  // Whatever the current drive has under these names, it is not what the library takes it for.
  if (/^\/(proc|sys)(\/|$)/.test(bytes)) throw new HostError(Errno.ENOENT);
  return drivePath(rootedPath(toText(bytes)))
    .replace(/^UNC:/, '/')
    .replaceAll('/', '\\');
}

/** Calls Node, and turns its errors into HostErrors. */
export function attempt<Result>(call: () => Result): Result {
  // Node's Error is dropped, so it need not gather a stack.
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  try {
    return call();
  } catch (error) {
    throw toHostError(error);
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}

/** Node's error for a system call as a HostError. Any other stays as it is. */
export function toHostError(error: unknown): unknown {
  const { errno, code } = error as NodeJS.ErrnoException;
  if (code === undefined) return error;
  // Node checks some arguments itself, which the kernel would have refused.
  if (errno === undefined) return code.startsWith('ERR_') ? new HostError(Errno.EINVAL) : error;
  // Each system has its own numbers, so elsewhere only the name tells.
  const unnamed = process.platform === 'linux' ? Math.abs(errno) : Errno.EIO;
  return new HostError(Errno[code as keyof typeof Errno] ?? unnamed);
}

export function isErrno(error: unknown, errno: number): boolean {
  return error instanceof HostError && error.errno === errno;
}

/** Gives undefined if the call fails with this error. */
export function unless<Result>(errno: number, call: () => Result): Result | undefined {
  try {
    return call();
  } catch (error) {
    if (isErrno(error, errno)) return undefined;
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
