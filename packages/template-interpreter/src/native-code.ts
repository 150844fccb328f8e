import { createRequire } from 'node:module';
import type * as Koffi from 'koffi';

const enum Protection {
  readWrite = 1 | 2,
  readExecute = 1 | 4,
}
/** MAP_PRIVATE, MAP_ANONYMOUS and MAP_NORESERVE: a page costs nothing until it is touched. */
const MAP_FLAGS = 0x4022;
const MAP_FAILED = -1;
const MADV_DONTNEED = 4;
export const PAGE_BYTES = 4096;
/** As in package.json. */
const KOFFI_VERSION = '3.3.6';

/**
 * Nine tenths of the time that koffi takes to load go on finding its binary, so this looks first
 * where npm puts the one for glibc.
 */
function loadKoffi(): typeof Koffi {
  const load = createRequire(import.meta.url) as (name: string) => typeof Koffi;
  try {
    const binary = load('@koromix/koffi-linux-x64/linux_x64/koffi.node');
    if (binary.version === KOFFI_VERSION) return binary;
  } catch {
    // Another package manager, or another libc.
  }
  return load('koffi');
}

/** The foreign function interface, and the few functions of libc that code needs. */
function openLibc() {
  const koffi = loadKoffi();
  const libc = koffi.load(null);
  return {
    koffi,
    intToInt: koffi.proto('int', ['int']),
    mmap: libc.func('mmap', 'intptr_t', ['intptr_t', 'size_t', 'int', 'int', 'int', 'long']),
    mprotect: libc.func('mprotect', 'int', ['intptr_t', 'size_t', 'int']),
    madvise: libc.func('madvise', 'int', ['intptr_t', 'size_t', 'int']),
    munmap: libc.func('munmap', 'int', ['intptr_t', 'size_t']),
    memcpy: libc.func('memcpy', 'intptr_t', ['void *', 'void *', 'size_t']),
    sigaction: libc.func('sigaction', 'int', ['int', 'void *', 'void *']),
    sigaltstack: libc.func('sigaltstack', 'int', ['void *', 'void *']),
  };
}

let opened: ReturnType<typeof openLibc> | undefined;
const libc = (): ReturnType<typeof openLibc> => (opened ??= openLibc());

/** The machine address of a view's first byte. Shared memory never moves. */
export function addressOf(bytes: Uint8Array): bigint {
  return libc().koffi.address(bytes);
}

/** Fills a view with the bytes at a machine address. */
export function readMemory(address: number | bigint, into: ArrayBufferView): void {
  libc().memcpy(into, BigInt(address), into.byteLength);
}

/** sigaction(2), on views that have the layout of libc's `struct sigaction`. */
export function sigaction(
  signal: number,
  action: ArrayBufferView | null,
  earlier: ArrayBufferView | null,
): void {
  if (libc().sigaction(signal, action, earlier) !== 0) {
    throw new Error(`sigaction failed for signal ${signal}: errno ${libc().koffi.errno()}`);
  }
}

/** sigaltstack(2), on views that have the layout of `stack_t`. */
export function sigaltstack(stack: ArrayBufferView | null, earlier: ArrayBufferView | null): void {
  if (libc().sigaltstack(stack, earlier) !== 0) throw failure('sigaltstack');
}

/** Pages outside the JavaScript heap. None is ever writable and executable at once. */
export class CodePages {
  readonly address: number;

  constructor(readonly size: number) {
    this.address = Number(libc().mmap(0, size, Protection.readWrite, MAP_FLAGS, -1, 0));
    if (this.address === MAP_FAILED) throw failure('mmap');
  }

  write(offset: number, data: ArrayBufferView): void {
    libc().memcpy(BigInt(this.address + offset), data, data.byteLength);
  }

  /** Gives the pages from `offset` to `end` back to the system. They then read as zeros. */
  clear(offset: number, end: number): void {
    if (libc().madvise(this.address + offset, end - offset, MADV_DONTNEED) !== 0)
      throw failure('madvise');
  }

  /** Makes the pages from `offset` to `end` executable. */
  seal(offset: number, end: number): void {
    if (libc().mprotect(this.address + offset, end - offset, Protection.readExecute) !== 0) {
      const error = failure('mprotect');
      this.unmap();
      throw error;
    }
  }

  /** The `int f(int)` that starts at `offset`. */
  functionAt(offset: number): (argument: number) => number {
    const { koffi, intToInt } = libc();
    return koffi.decode(BigInt(this.address + offset), intToInt) as (argument: number) => number;
  }

  unmap(): void {
    libc().munmap(this.address, this.size);
  }
}

function failure(call: string): Error {
  return new Error(`the system refused memory for code (${call}: errno ${libc().koffi.errno()})`);
}
