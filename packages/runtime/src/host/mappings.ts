import type { Job } from './job.js';

/** A private mapping can be written, but the file does not change. */
export type MappingMode = 'readOnly' | 'shared' | 'private';

/**
 * Files that are mapped into memory. Their addresses are the Host's own, and each access is a call,
 * so that it can be recorded. One past the end of a file that has shrunk fails with EFAULT.
 */
export interface Mappings {
  /** Gives the address. The descriptor may then be closed. */
  map(descriptor: number, offset: bigint, length: number, mode: MappingMode): number;
  unmap(address: number): void;
  /** Fills all of `into`, and gives its length. */
  read(address: number, into: Uint8Array): number;
  write(address: number, bytes: Uint8Array): void;
  /** An atomic compare-and-exchange of an aligned word. Gives the value that it found. */
  exchange(address: number, bytes: 4 | 8, expected: bigint, value: bigint): bigint;
  /** Writes changed pages to the device. */
  sync(address: number, length: number): Job<void>;
  advise(address: number, length: number, isNeeded: boolean): void;
  isResident(address: number, length: number): boolean;
}
