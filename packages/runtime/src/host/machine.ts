/** A C type, as far as calls through a Machine need them. */
export type CType = 'void' | 'int' | 'intptr_t' | 'void *';

/** A `void *` takes a view or null, and all else is a number. */
export type CFunction = (...values: (number | Uint8Array | null)[]) => number;

/**
 * The process itself, on Linux on x86-64, for running C code. Unlike the rest of a Host it deals in
 * real addresses, and what C does through it can be neither recorded nor replayed.
 */
export interface Machine {
  /** Of a view's first byte. It stays the same for as long as the view's buffer lives. */
  addressOf(view: ArrayBufferView): number;
  /** The memory itself, which must outlive every use of the result. */
  view(address: number, bytes: number): ArrayBuffer;
  /** The address of a function of libc. */
  symbol(name: string): number;
  /** Makes code callable. */
  functionAt(address: number, result: CType, parameters: readonly CType[]): CFunction;
  /** From now on `files.close` also closes descriptors that the Host has not opened, since C may have. */
  trustDescriptors(): void;
  /** Calls back once, between two slices, when one of the system's own descriptors can be read. */
  whenReadable(descriptor: number, onReadable: () => void): void;
}
