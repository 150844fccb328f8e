import { createRequire } from 'node:module';
import type * as Koffi from 'koffi';

const enum Protection {
  readWrite = 1 | 2,
  readExecute = 1 | 4,
}
/** MAP_PRIVATE, MAP_ANONYMOUS and MAP_NORESERVE: a page costs nothing until it is touched. */
const MAP_FLAGS = 0x4022;
const MAP_FAILED = -1;

/** The foreign function interface, and the four functions of libc that code needs. */
function openLibc() {
  const koffi = createRequire(import.meta.url)('koffi') as typeof Koffi;
  const libc = koffi.load(null);
  return {
    koffi,
    intToInt: koffi.proto('int', ['int']),
    mmap: libc.func('mmap', 'intptr_t', ['intptr_t', 'size_t', 'int', 'int', 'int', 'long']),
    mprotect: libc.func('mprotect', 'int', ['intptr_t', 'size_t', 'int']),
    munmap: libc.func('munmap', 'int', ['intptr_t', 'size_t']),
    memcpy: libc.func('memcpy', 'intptr_t', ['intptr_t', 'void *', 'size_t']),
  };
}

let opened: ReturnType<typeof openLibc> | undefined;
const libc = (): ReturnType<typeof openLibc> => (opened ??= openLibc());

/** The machine address of a view's first byte. Shared memory never moves. */
export function addressOf(bytes: Uint8Array): bigint {
  return libc().koffi.address(bytes);
}

/** Pages outside the JavaScript heap. None is ever writable and executable at once. */
export class CodePages {
  readonly address: number;

  constructor(readonly size: number) {
    this.address = Number(libc().mmap(0, size, Protection.readWrite, MAP_FLAGS, -1, 0));
    if (this.address === MAP_FAILED) throw failure('mmap');
  }

  write(offset: number, data: ArrayBufferView): void {
    libc().memcpy(this.address + offset, data, data.byteLength);
  }

  /** Makes the pages from `offset` to `end` executable, and returns the `int f(int)` that starts there. */
  seal(offset: number, end: number): (argument: number) => number {
    const { koffi, intToInt, mprotect } = libc();
    const start = this.address + offset;
    if (mprotect(start, end - offset, Protection.readExecute) !== 0) {
      const error = failure('mprotect');
      this.unmap();
      throw error;
    }
    return koffi.decode(BigInt(start), intToInt);
  }

  unmap(): void {
    libc().munmap(this.address, this.size);
  }
}

function failure(call: string): Error {
  return new Error(`the system refused memory for code (${call}: errno ${libc().koffi.errno()})`);
}
