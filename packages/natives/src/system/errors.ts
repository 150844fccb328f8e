import { HostError, JavaError, type Routine } from '@zerospot/runtime';

/** A Host's failure. Anything else is thrown again. */
export function failureOf(error: unknown): HostError {
  if (error instanceof HostError) return error;
  throw error;
}

export function errnoOf(error: unknown): number {
  return failureOf(error).errno;
}

export function ioException(message: string): JavaError {
  return new JavaError('java/io/IOException', message);
}

/** Calls the Host, and throws its failure as an IOException. */
export function orIoException<Result>(call: () => Result): Result {
  try {
    return call();
  } catch (error) {
    throw ioException(failureOf(error).message);
  }
}

/** The same for a routine. */
export function* withIoException<Result>(routine: Routine<Result>): Routine<Result> {
  try {
    return yield* routine;
  } catch (error) {
    throw ioException(failureOf(error).message);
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
