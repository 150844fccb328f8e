import { type ByteString, Errno, HostError, type Job } from '@zerospot/runtime';
import type * as Koffi from 'koffi';
import type { Jobs } from '../host/jobs.js';

/** As in package.json. */
const KOFFI_VERSION = '3.3.6';
/** Those on which the structures and constants here are right. */
const ARCHITECTURES = ['x64', 'arm64'];

/** An integer, memory that the function may read and write, or the null pointer. */
export type CValue = number | bigint | ArrayBufferView | null;
type CFunction<Result> = (...values: CValue[]) => Result;

/** Nine tenths of the time that koffi takes to load go on finding its binary, so this looks first where npm puts the one for glibc. */
function load(): typeof Koffi | undefined {
  if (process.platform !== 'linux' || !ARCHITECTURES.includes(process.arch)) return undefined;
  const { arch } = process;
  const requirePackage = process.getBuiltinModule('node:module').createRequire(import.meta.url);
  for (const name of [`@koromix/koffi-linux-${arch}/linux_${arch}/koffi.node`, 'koffi']) {
    try {
      const found = requirePackage(name) as typeof Koffi;
      if (found.version === KOFFI_VERSION) return found;
    } catch {
      // Another package manager, another libc, or no addons at all.
    }
  }
  return undefined;
}

let loaded: { koffi: typeof Koffi; library: Koffi.LibraryHandle } | false | undefined;

/** Whether this is Linux, and koffi loads. Nothing else here works otherwise. */
export function hasLibc(): boolean {
  if (loaded === undefined) {
    const koffi = load();
    loaded = koffi ? { koffi, library: koffi.load(null) } : false;
  }
  return loaded !== false;
}

const opened = (): Exclude<typeof loaded, false | undefined> => loaded as ReturnType<typeof opened>;

export const koffi = (): typeof Koffi => opened().koffi;

/**
 * A function of libc, by its C prototype. It is looked up at its first call. A 64-bit result is a
 * bigint only if it is no safe integer.
 */
export function cFunction<Result = number>(prototype: string): CFunction<Result> {
  let bound: CFunction<Result> | undefined;
  return (...values) => (bound ??= bind(prototype) as CFunction<Result>)(...values);
}

function bind(prototype: string): ReturnType<Koffi.LibraryHandle['func']> {
  try {
    return opened().library.func(prototype);
  } catch (error) {
    const { message } = error as Error;
    if (!message.startsWith('Cannot find function')) throw error;
    throw new HostError(Errno.ENOSYS, `zerospot needs a newer libc: ${message}`);
  }
}

/** The same for one that fails with -1 and errno, which it throws. It is repeated after a signal. */
export function systemCall<Result = number>(prototype: string): CFunction<Result> {
  const call = cFunction<Result>(prototype);
  return (...values) => {
    for (;;) {
      const result = call(...values);
      if (result !== -1) return result;
      const errno = koffi().errno();
      if (errno !== Errno.EINTR) throw new HostError(errno);
    }
  };
}

/** The same for one that may find a descriptor not ready, which gives undefined. */
export function nonBlockingCall(prototype: string): CFunction<number | undefined> {
  const call = cFunction(prototype);
  return (...values) => {
    const result = call(...values);
    if (result !== -1) return result;
    const errno = koffi().errno();
    if (errno === Errno.EAGAIN || errno === Errno.EINTR) return undefined;
    throw new HostError(errno);
  };
}

/**
 * Calls a slow function on one of Node's threads. `finish` makes the job's result from the function's
 * and from its errno, or throws. The call must end in time, since the process waits for it at exit.
 */
export function callInBackground<Result>(
  jobs: Jobs,
  prototype: string,
  values: readonly CValue[],
  finish: (result: number, errno: number) => Result,
): Job<Result> {
  return jobs.start((settle) =>
    bind(prototype).async(...values, (error: unknown, result: number) => {
      try {
        settle(error, error ? undefined : finish(result, koffi().errno()));
      } catch (failure) {
        settle(failure);
      }
    }),
  );
}

export function cString(bytes: ByteString): Buffer {
  return Buffer.from(`${bytes}\0`, 'latin1');
}

/** The machine address of a view's first byte. Only a Buffer's or a large array's stays the same. */
export function addressOf(view: ArrayBufferView): bigint {
  return koffi().address(view);
}

export const copyFrom = cFunction<void>('void memcpy(void *, intptr_t, size_t)');
export const copyTo = cFunction<void>('void memcpy(intptr_t, void *, size_t)');
const strlen = cFunction('size_t strlen(intptr_t)');

/** The NUL-terminated bytes at a machine address. */
export function stringAt(address: number | bigint): ByteString {
  const bytes = Buffer.allocUnsafe(strlen(address));
  copyFrom(bytes, address, bytes.length);
  return bytes.toString('latin1');
}

/** The pointer at a machine address. */
export function pointerAt(address: number | bigint): bigint {
  const pointer = new BigInt64Array(1);
  copyFrom(pointer, address, 8);
  return pointer[0];
}

/** The machine address of one of libc's variables. */
export function variable(name: string): bigint {
  return koffi().address(opened().library.symbol(name));
}

/** The same on x86-64 and arm64. */
export const O_CLOEXEC = 0o2000000;
export const O_NONBLOCK = 0o4000;

/** It is never repeated: the descriptor is gone even if a signal comes. */
export const close = nonBlockingCall('int close(int)');
export const mmap = systemCall('intptr_t mmap(intptr_t, size_t, int, int, int, int64_t)');
