/** What the simulator throws where a processor would raise a signal. */
export class Fault {
  constructor(
    readonly signal: 'SIGSEGV' | 'SIGILL' | 'SIGFPE' | 'SIGTRAP',
    /** What could not be read, written or run. */
    readonly address: bigint = 0n,
  ) {}
}

export function joinHalves(low: number, high: number): bigint {
  return (BigInt(high >>> 0) << 32n) | BigInt(low >>> 0);
}

/** Some bytes in the simulated address space. All that lies between two regions is unmapped. */
export class Region {
  readonly view: DataView;
  readonly size: number;
  /** The bytes that can be run, and so cannot be written. */
  codeStart = 0;
  codeEnd = 0;
  private readonly integers: readonly (Uint8Array | Uint16Array | Int32Array | BigUint64Array)[];

  /** @param high The upper half of its address. The lower half is 0. */
  constructor(
    readonly high: number,
    readonly buffer: ArrayBufferLike,
  ) {
    this.view = new DataView(buffer);
    this.size = buffer.byteLength;
    this.integers = [Uint8Array, Uint16Array, Int32Array, BigUint64Array].map(
      (View) => new View(buffer as ArrayBuffer),
    );
  }

  get address(): number {
    return this.high * 2 ** 32;
  }

  /** An aligned load that other OS threads see as one, and in order. */
  loadAtomically(offset: number, size: number): number | bigint {
    return Atomics.load(this.integersOf(size), offset / size);
  }

  /** The same for a store. Given `expected`, it stores only over that, and says whether it did. */
  storeAtomically(
    offset: number,
    size: number,
    value: number | bigint,
    expected?: number | bigint,
  ): boolean {
    const [integers, index] = [this.integersOf(size), offset / size];
    if (expected !== undefined) {
      return (
        Atomics.compareExchange(integers, index, expected as number, value as number) === expected
      );
    }
    Atomics.store(integers, index, value as number);
    return true;
  }

  private integersOf(size: number): Int32Array {
    return this.integers[31 - Math.clz32(size)] as Int32Array;
  }
}
