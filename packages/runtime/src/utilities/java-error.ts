import type { Ref } from '@zerospot/arena';

/** A reference that the collector keeps up to date until the routine that made it ends. */
export interface Handle {
  ref: Ref;
}

// Neither class extends Error: capturing a JavaScript stack would cost more than the Java throw.

/** Thrown by runtime code to throw a new Java exception, which is built when it reaches Java. */
export class JavaError {
  /** @param className A boot class with a `(String)` constructor, such as `java/io/IOException`. */
  constructor(
    readonly className: string,
    readonly message?: string,
    readonly cause?: Handle,
  ) {}
}

/** A Java exception object on its way through runtime code. */
export class JavaThrowable {
  constructor(readonly exception: Handle) {}
}

/** An allocation failed. Unless a collection helps, it becomes an OutOfMemoryError. */
export class HeapExhausted extends JavaError {
  constructor(readonly units: number) {
    super('java/lang/OutOfMemoryError', 'Java heap space');
  }
}

/** The VM cannot start or go on. The message is for the user. */
export class VmError extends Error {
  override readonly name = 'VmError';
}

/** Shorthand for the exceptions of `java.lang`. */
export function javaLang(simpleName: string, message?: string, cause?: Handle): JavaError {
  return new JavaError(`java/lang/${simpleName}`, message, cause);
}

/** Returns a reference, or throws NullPointerException. */
export function nonNull(ref: Ref): Ref {
  if (ref === 0) throw javaLang('NullPointerException');
  return ref;
}
