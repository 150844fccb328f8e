import {
  type ByteString,
  describeErrno,
  type HostError,
  JavaCalls,
  javaField,
  type JavaThread,
  JavaThrowable,
  type NativeFunction,
  type NativeResult,
  natives,
  type NativeTable,
  type Routine,
  type Vm,
} from '@zerospot/runtime';
import { failureOf } from '../system/errors.js';
import { toByteString } from '../system/files.js';

const UNIX_EXCEPTION = 'sun/nio/fs/UnixException';
const messageField = javaField(UNIX_EXCEPTION, 'msg');

/** The path, or other NUL-terminated bytes, at an address. */
export function pathAt(vm: Vm, address: bigint): ByteString {
  return toByteString(vm.nativeMemory.readCString(Number(address)));
}

/** The library words the message from the number, which would not say why the Host has refused. */
function* raise(thread: JavaThread, { errno, message }: HostError): Routine<never> {
  const { vm } = thread;
  const exception = yield* JavaCalls.construct(thread, UNIX_EXCEPTION, '(I)V', [errno]);
  if (message !== describeErrno(errno))
    messageField.set(vm, exception.ref, vm.strings.create(message));
  throw new JavaThrowable(exception);
}

function* finish(thread: JavaThread, routine: Routine<NativeResult>): Routine<NativeResult> {
  try {
    return yield* routine;
  } catch (error) {
    return yield* raise(thread, failureOf(error));
  }
}

/** A table of natives whose HostErrors reach Java as UnixExceptions. */
export function unixNatives(
  className: string,
  methods: Record<string, NativeFunction>,
): NativeTable {
  const wrapped: Record<string, NativeFunction> = {};
  for (const key in methods) {
    wrapped[key] = (thread, ...values) => {
      try {
        const outcome = methods[key](thread, ...values);
        return typeof outcome === 'object' ? finish(thread, outcome) : outcome;
      } catch (error) {
        return raise(thread, failureOf(error));
      }
    };
  }
  return natives(className, wrapped);
}
