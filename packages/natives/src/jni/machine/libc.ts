import { type CFunction, type CType, javaLang, type Machine } from '@zerospot/runtime';

const READ_WRITE = 1 | 2;
const READ_EXECUTE = 1 | 4;
const PRIVATE_ANONYMOUS = 0x22;
/** Looking one up takes the dynamic linker's lock, which a library's constructor holds. */
const NEEDED_DURING_DLOPEN = 'syscall pthread_detach ppoll read write _exit';

/** The functions of libc that the VM thread calls itself. None of them waits for long. */
export class Libc {
  private readonly functions = new Map<string, CFunction>();
  private readonly symbols = new Map<string, number>();

  constructor(readonly machine: Machine) {
    for (const name of NEEDED_DURING_DLOPEN.split(' ')) this.symbol(name);
  }

  symbol(name: string): number {
    if (!this.symbols.has(name)) this.symbols.set(name, this.machine.symbol(name));
    return this.symbols.get(name)!;
  }

  /** Calls one that gives an int. Every call of a function must have numbers in the same places. */
  int(name: string, ...values: Parameters<CFunction>): number {
    return (this.functions.get(name) ?? this.bind(name, 'int', values))(...values);
  }

  /** The same for one that gives a pointer or a size. */
  word(name: string, ...values: Parameters<CFunction>): number {
    return (this.functions.get(name) ?? this.bind(name, 'intptr_t', values))(...values);
  }

  malloc(bytes: number): number {
    const address = this.word('malloc', bytes || 1);
    if (address === 0) throw javaLang('OutOfMemoryError', `malloc could not give ${bytes} bytes`);
    return address;
  }

  /** Calls one that makes a descriptor. */
  descriptor(name: string, ...values: Parameters<CFunction>): number {
    const descriptor = this.int(name, ...values);
    if (descriptor >= 0) return descriptor;
    const message = `C code needs ${name}, which has failed: too many files may be open`;
    throw javaLang('UnsatisfiedLinkError', message);
  }

  /** A copy in C's heap. */
  duplicate({ buffer, byteOffset, byteLength }: ArrayBufferView): number {
    const bytes = new Uint8Array(buffer, byteOffset, byteLength);
    return this.word('memcpy', this.malloc(byteLength), bytes, byteLength);
  }

  /** Makes code executable for good, in pages that are never writable again, and gives its address. */
  install(code: Uint8Array): number {
    const address = this.word('mmap', 0, code.length, READ_WRITE, PRIVATE_ANONYMOUS, -1, 0);
    if (address !== -1) this.word('memcpy', address, code, code.length);
    if (address === -1 || this.int('mprotect', address, code.length, READ_EXECUTE) !== 0)
      throw javaLang('OutOfMemoryError', 'the system refused memory for the code that calls C');
    return address;
  }

  private bind(name: string, result: CType, values: readonly unknown[]): CFunction {
    const parameters = values.map((value) => (typeof value === 'number' ? 'intptr_t' : 'void *'));
    const bound = this.machine.functionAt(this.symbol(name), result, parameters);
    this.functions.set(name, bound);
    return bound;
  }
}

/** The bytes of a structure whose every field takes a word. */
export function words(...values: number[]): Uint8Array {
  return new Uint8Array(BigInt64Array.from(values, BigInt).buffer);
}
