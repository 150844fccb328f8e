import {
  type ByteString,
  HostError,
  JavaCalls,
  type JavaThread,
  JavaThrowable,
  type NativeFunction,
  type NativeResult,
  type NativeTable,
  natives,
  type Routine,
  type Vm,
} from '@zerospot/runtime';
import { Errno, errnoOf } from '../system/errors.js';
import { toByteString } from '../system/files.js';

/** The path, or other NUL-terminated bytes, at an address. */
export function pathAt(vm: Vm, address: bigint): ByteString {
  return toByteString(vm.nativeMemory.readCString(Number(address)));
}

/** For the system calls that Node does not offer. */
export function unsupported(): never {
  throw new HostError(Errno.unsupported, 'ENOTSUP');
}

function* raise(thread: JavaThread, errno: number): Routine<never> {
  throw new JavaThrowable(
    yield* JavaCalls.construct(thread, 'sun/nio/fs/UnixException', '(I)V', [errno]),
  );
}

function* finish(thread: JavaThread, routine: Routine<NativeResult>): Routine<NativeResult> {
  try {
    return yield* routine;
  } catch (error) {
    return yield* raise(thread, errnoOf(error));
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
        return raise(thread, errnoOf(error));
      }
    };
  }
  return natives(className, wrapped);
}
