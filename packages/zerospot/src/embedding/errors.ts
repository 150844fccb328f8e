import type { JavaObject } from './api.js';

/** Java threw an exception. `message` is what its `toString` gives, and `stack` has both traces. */
export class JavaException extends Error {
  override readonly name = 'JavaException';
  /** The exception's class, such as `java.io.IOException`. */
  readonly className: string;

  constructor(
    message: string,
    /** What `printStackTrace` prints, causes included. */
    readonly javaStack: string,
    /** The `java.lang.Throwable` itself. */
    readonly throwable: JavaObject,
  ) {
    super(message);
    // Printing an error shows its stack, and need not show the same text again.
    Object.defineProperty(this, 'javaStack', { enumerable: false });
    this.className = throwable.className;
    const frames = this.stack?.slice(this.stack.indexOf(message) + message.length) ?? '';
    this.stack = `${this.name}: ${javaStack}\nCalled from JavaScript:${frames}`;
  }
}

/** A call cannot be made or finished, because the VM has ended. */
export class VmEndedError extends Error {
  override readonly name = 'VmEndedError';

  constructor(
    readonly reason: 'exit' | 'budget' | 'disposed' | 'failure',
    /** The exit status, if the reason is `exit`. */
    readonly status?: number,
    /** What went wrong inside the VM, if the reason is `failure`. */
    cause?: unknown,
    /** The report of that failure, with the Java stack. */
    report: string = String(cause),
  ) {
    super(
      {
        exit: `The Java VM has exited with status ${status}`,
        budget: 'The Java VM has spent its budget',
        disposed: 'The Java VM has been disposed',
        failure: `The Java VM has failed with an internal error. ${report}`,
      }[reason],
      cause === undefined ? {} : { cause },
    );
  }
}
