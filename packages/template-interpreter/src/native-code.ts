import type * as Koffi from 'koffi';
import { requirePackage } from './packages.js';

/** As in package.json. */
const KOFFI_VERSION = '3.3.6';

export const isWindows = (): boolean => process.platform === 'win32';

/**
 * Nine tenths of the time that koffi takes to load go on finding its binary, so this looks first
 * where npm puts the one for glibc.
 */
function loadKoffi(): typeof Koffi {
  try {
    const binary = requirePackage('@koromix/koffi-linux-x64/linux_x64/koffi.node') as typeof Koffi;
    if (binary.version === KOFFI_VERSION) return binary;
  } catch {
    // Another system, another package manager, or another libc.
  }
  return requirePackage('koffi') as typeof Koffi;
}

/** The foreign function interface, and libc or its counterpart on Windows. */
function openSystem() {
  const koffi = loadKoffi();
  const library = koffi.load(isWindows() ? 'kernel32.dll' : null);
  const copyMemory = isWindows() ? 'RtlMoveMemory' : 'memcpy';
  return {
    koffi,
    library,
    intToInt: koffi.proto('int', ['int']),
    copy: library.func(copyMemory, 'void', ['void *', 'void *', 'size_t']),
    functions: new Map<string, SystemFunction>(),
  };
}

type SystemFunction = (...parameters: unknown[]) => number;

let opened: ReturnType<typeof openSystem> | undefined;
const system = (): ReturnType<typeof openSystem> => (opened ??= openSystem());

/** A function of the system, by its prototype in C. */
export function systemFunction(prototype: string): SystemFunction {
  const { functions, library } = system();
  if (!functions.has(prototype)) functions.set(prototype, library.func(prototype));
  return functions.get(prototype)!;
}

/** Calls a function of the system, and throws if it returns `failure`. */
export function systemCall(failure: number, prototype: string, ...parameters: unknown[]): number {
  const result = Number(systemFunction(prototype)(...parameters));
  if (result !== failure) return result;
  const code = isWindows() ? systemFunction('uint32_t GetLastError()')() : system().koffi.errno();
  throw new Error(`the system refused ${/\w+(?=\()/.exec(prototype)} with the error ${code}`);
}

/** The machine address of a view's first byte. Shared memory never moves. */
export function addressOf(bytes: Uint8Array): bigint {
  return system().koffi.address(bytes);
}

/** Fills a view with the bytes at a machine address. */
export function readMemory(address: number | bigint, into: ArrayBufferView): void {
  system().copy(into, BigInt(address), into.byteLength);
}

/** What a system does with pages. One costs nothing until it is touched. */
interface Paging {
  map(size: number): number;
  /** Gives pages back to the system. They then read as zeros. */
  clear(address: number, size: number): void;
  makeExecutable(address: number, size: number): void;
  unmap(address: number, size: number): void;
}

const enum Linux {
  readWrite = 1 | 2,
  readExecute = 1 | 4,
  /** MAP_PRIVATE, MAP_ANONYMOUS and MAP_NORESERVE. */
  mapFlags = 0x4022,
  dontNeed = 4,
}

const MMAP = 'intptr_t mmap(intptr_t, size_t, int, int, int, long)';

const linuxPaging: Paging = {
  map: (size) => systemCall(-1, MMAP, 0, size, Linux.readWrite, Linux.mapFlags, -1, 0),
  clear: (...range) =>
    systemCall(-1, 'int madvise(intptr_t, size_t, int)', ...range, Linux.dontNeed),
  makeExecutable: (...range) =>
    systemCall(-1, 'int mprotect(intptr_t, size_t, int)', ...range, Linux.readExecute),
  unmap: (...range) => systemCall(-1, 'int munmap(intptr_t, size_t)', ...range),
};

const enum Windows {
  readWrite = 0x04,
  readExecute = 0x20,
  commit = 0x1000,
  reserve = 0x2000,
  decommit = 0x4000,
  release = 0x8000,
}

const ALLOCATE = 'intptr_t VirtualAlloc(intptr_t, size_t, uint32_t, uint32_t)';
const FREE = 'int VirtualFree(intptr_t, size_t, uint32_t)';
const PROTECT = 'int VirtualProtect(intptr_t, size_t, uint32_t, void *)';

const windowsPaging: Paging = {
  map: (size) =>
    systemCall(0, ALLOCATE, 0, size, Windows.reserve | Windows.commit, Windows.readWrite),
  clear(...range) {
    systemCall(0, FREE, ...range, Windows.decommit);
    systemCall(0, ALLOCATE, ...range, Windows.commit, Windows.readWrite);
  },
  makeExecutable: (...range) =>
    systemCall(0, PROTECT, ...range, Windows.readExecute, new Uint32Array(1)),
  unmap: (address) => systemCall(0, FREE, address, 0, Windows.release),
};

/** Pages outside the JavaScript heap. None is ever writable and executable at once. */
export class CodePages {
  readonly address: number;
  private readonly paging = isWindows() ? windowsPaging : linuxPaging;

  constructor(readonly size: number) {
    this.address = this.paging.map(size);
  }

  write(offset: number, data: ArrayBufferView): void {
    system().copy(BigInt(this.address + offset), data, data.byteLength);
  }

  /** Zeroes the pages from `offset` to `end`. */
  clear(offset: number, end: number): void {
    this.paging.clear(this.address + offset, end - offset);
  }

  /** Makes the pages from `offset` to `end` executable. */
  seal(offset: number, end: number): void {
    try {
      this.paging.makeExecutable(this.address + offset, end - offset);
    } catch (error) {
      this.unmap();
      throw error;
    }
  }

  /** The `int f(int)` that starts at `offset`, and follows the system's calling convention. */
  functionAt(offset: number): (argument: number) => number {
    const { koffi, intToInt } = system();
    return koffi.decode(BigInt(this.address + offset), intToInt) as (argument: number) => number;
  }

  unmap(): void {
    this.paging.unmap(this.address, this.size);
  }
}
