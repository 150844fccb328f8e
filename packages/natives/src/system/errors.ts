import { type ByteString, HostError, JavaError, type Routine } from '@zerospot/runtime';

/** The error numbers that natives raise or look for, as Linux has them. */
export const enum Errno {
  noEntry = 2,
  badDescriptor = 9,
  noAccess = 13,
  exists = 17,
  notDirectory = 20,
  isDirectory = 21,
  invalid = 22,
  wouldBlock = 11,
  brokenPipe = 32,
  unsupported = 95,
}

/** What `strerror` says, which programs see in the messages of exceptions. */
const MESSAGES: Partial<Record<number, string>> = {
  1: 'Operation not permitted',
  2: 'No such file or directory',
  3: 'No such process',
  4: 'Interrupted system call',
  5: 'Input/output error',
  6: 'No such device or address',
  7: 'Argument list too long',
  8: 'Exec format error',
  9: 'Bad file descriptor',
  10: 'No child processes',
  11: 'Resource temporarily unavailable',
  12: 'Cannot allocate memory',
  13: 'Permission denied',
  14: 'Bad address',
  15: 'Block device required',
  16: 'Device or resource busy',
  17: 'File exists',
  18: 'Invalid cross-device link',
  19: 'No such device',
  20: 'Not a directory',
  21: 'Is a directory',
  22: 'Invalid argument',
  23: 'Too many open files in system',
  24: 'Too many open files',
  25: 'Inappropriate ioctl for device',
  26: 'Text file busy',
  27: 'File too large',
  28: 'No space left on device',
  29: 'Illegal seek',
  30: 'Read-only file system',
  31: 'Too many links',
  32: 'Broken pipe',
  33: 'Numerical argument out of domain',
  34: 'Numerical result out of range',
  36: 'File name too long',
  37: 'No locks available',
  38: 'Function not implemented',
  39: 'Directory not empty',
  40: 'Too many levels of symbolic links',
  61: 'No data available',
  75: 'Value too large for defined data type',
  95: 'Operation not supported',
  104: 'Connection reset by peer',
  116: 'Stale file handle',
  122: 'Disk quota exceeded',
};

export function describeErrno(errno: number): ByteString {
  return MESSAGES[errno] ?? `Unknown error ${errno}`;
}

/** The error number of a Host's failure. Anything else is thrown again. */
export function errnoOf(error: unknown): number {
  if (error instanceof HostError) return error.errno;
  throw error;
}

export function ioException(message: string): JavaError {
  return new JavaError('java/io/IOException', message);
}

/** Calls the Host, and throws its failure as an IOException. */
export function orIoException<Result>(call: () => Result): Result {
  try {
    return call();
  } catch (error) {
    throw ioException(describeErrno(errnoOf(error)));
  }
}

/** The same for a routine. */
export function* withIoException<Result>(routine: Routine<Result>): Routine<Result> {
  try {
    return yield* routine;
  } catch (error) {
    throw ioException(describeErrno(errnoOf(error)));
  }
}

/** Calls the Host, and gives undefined if it fails. */
export function orUndefined<Result>(call: () => Result): Result | undefined {
  try {
    return call();
  } catch (error) {
    errnoOf(error);
    return undefined;
  }
}

/** Calls the Host, and tells whether that worked. */
export function succeeds(call: () => unknown): boolean {
  return orUndefined(() => [call()]) !== undefined;
}
