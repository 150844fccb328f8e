import { adviceOnVersions } from '@zerospot/node-host';
import {
  type Handle,
  JavaCalls,
  type JavaThread,
  materialize,
  type Routine,
} from '@zerospot/runtime';
import type { JavaObject } from './api.js';
import type { Bridge } from './bridge.js';
import { readString } from './from-java.js';

/** What a JavaException is made from. */
export interface Thrown {
  readonly message: string;
  readonly javaStack: string;
  readonly throwable: JavaObject;
}

const TO_STRING = ['java/lang/Object', 'toString', '()Ljava/lang/String;'] as const;

/** Asks an exception for its text and its trace. */
export function* describeThrown(
  bridge: Bridge,
  thread: JavaThread,
  error: unknown,
): Routine<Thrown> {
  const exception = yield* materialize(thread, error);
  const throwable = bridge.refer(exception.ref);
  let message = throwable.className;
  try {
    message = yield* textOf(thread, exception);
    const isTooNew = throwable.className === 'java.lang.UnsupportedClassVersionError';
    const advice = isTooNew ? adviceOnVersions(thread.vm) : undefined;
    const trace = yield* traceOf(thread, exception);
    return { message, javaStack: advice ? `${trace}\n${advice}` : trace, throwable };
  } catch (failure) {
    // Its own methods threw, or the heap is full. The first exception is the one to report.
    yield* materialize(thread, failure);
    return { message, javaStack: message, throwable };
  }
}

/** What an object's `toString` gives. */
export function* textOf(thread: JavaThread, object: Handle): Routine<string> {
  return readString(thread.vm, yield* JavaCalls.callVirtual(thread, ...TO_STRING, [object]));
}

function* traceOf(thread: JavaThread, exception: Handle): Routine<string> {
  const text = yield* JavaCalls.construct(thread, 'java/io/StringWriter', '()V');
  const writer = yield* JavaCalls.construct(thread, 'java/io/PrintWriter', '(Ljava/io/Writer;)V', [
    text,
  ]);
  const print = ['printStackTrace', '(Ljava/io/PrintWriter;)V'] as const;
  yield* JavaCalls.callVirtual(thread, 'java/lang/Throwable', ...print, [exception, writer]);
  return (yield* textOf(thread, text)).trimEnd();
}
