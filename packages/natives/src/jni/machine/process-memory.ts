import { type Mapping, memoryFault } from '@zerospot/runtime';
import type { StubRoutines } from './stub-routines.js';

/** Any memory of the process, by its real address. Where there is none, an access throws. */
export class ProcessMemory implements Mapping {
  readonly size: number = 2 ** 47;
  private readonly bytes = new Uint8Array(new ArrayBuffer(16));
  private readonly scratch = new DataView(this.bytes.buffer);

  constructor(private readonly stubs: StubRoutines) {}

  read(address: number, into: Uint8Array): void {
    check(this.stubs.read(into, address, into.length));
  }

  write(address: number, bytes: Uint8Array): void {
    check(this.stubs.write(address, bytes, bytes.length));
  }

  /** The two ranges must not overlap. */
  copy(from: number, to: number, length: number): void {
    check(this.stubs.copy(to, from, length));
  }

  exchange(address: number, bytes: 4 | 8, expected: bigint, value: bigint): bigint {
    const { scratch } = this;
    scratch.setBigInt64(0, expected, true);
    scratch.setBigInt64(8, value, true);
    check(this.stubs.exchange(address, this.bytes, bytes));
    return BigInt.asIntN(8 * bytes, scratch.getBigInt64(0, true));
  }

  bytesAt(address: number, length: number): Uint8Array {
    const bytes = new Uint8Array(length);
    if (length > 0) this.read(address, bytes);
    return bytes;
  }

  /** The bytes before the first NUL. */
  stringAt(address: number): Uint8Array {
    return this.bytesAt(address, check(this.stubs.length(address)));
  }

  pointerAt(address: number): number {
    check(this.stubs.read(this.bytes, address, 8));
    return Number(this.scratch.getBigInt64(0, true));
  }

  /** Stores the low bytes of an integer. */
  store(address: number, value: number, bytes: 1 | 4 | 8): void {
    this.scratch.setBigInt64(0, BigInt(value), true);
    check(this.stubs.write(address, this.bytes, bytes));
  }
}

function check(result: number): number {
  if (result === -1) throw memoryFault();
  return result;
}
