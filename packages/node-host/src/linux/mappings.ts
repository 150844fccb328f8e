import { Errno, HostError, type Job, type MappingMode, type Mappings } from '@zerospot/runtime';
import type { Jobs } from '../host/jobs.js';
import { busErrors } from './bus-errors.js';
import type { LinuxFiles } from './files.js';
import { callInBackground, copyFrom, copyTo, koffi, mmap, systemCall } from './libc.js';

const munmap = systemCall('int munmap(intptr_t, size_t)');
const madvise = systemCall('int madvise(intptr_t, size_t, int)');
const mincore = systemCall('int mincore(intptr_t, size_t, void *)');

/** The protection and the flags of `mmap`. */
const MODES = { readOnly: [1, 1], shared: [3, 1], private: [3, 2] };
const MADV_WILLNEED = 3;
const MADV_DONTNEED = 4;
const SMALLEST_PAGE_BYTES = 4096;
/** A copy is checked after this many bytes, which bounds the pages that one fault displaces. */
const CHUNK_BYTES = 1 << 18;

/** Real shared mappings, outside the arena: there is no limit to their size. */
export class LinuxMappings implements Mappings {
  /** By their addresses. */
  private readonly lengths = new Map<number, number>();

  constructor(
    private readonly files: LinuxFiles,
    private readonly jobs: Jobs,
  ) {}

  map(descriptor: number, offset: bigint, length: number, mode: MappingMode): number {
    const address = mmap(0, length, ...MODES[mode], this.files.system(descriptor), offset);
    this.lengths.set(address, length);
    busErrors.retain();
    return address;
  }

  unmap(address: number): void {
    munmap(address, this.lengths.get(address)!);
    this.lengths.delete(address);
    busErrors.release();
  }

  read(address: number, into: Uint8Array): number {
    for (let done = 0; done < into.length; done += CHUNK_BYTES) {
      busErrors.arm();
      copyFrom(
        done === 0 ? into : into.subarray(done),
        address + done,
        Math.min(into.length - done, CHUNK_BYTES),
      );
      if (busErrors.disarm()) throw new HostError(Errno.EFAULT);
    }
    return into.length;
  }

  write(address: number, bytes: Uint8Array): void {
    for (let done = 0; done < bytes.length; done += CHUNK_BYTES) {
      busErrors.arm();
      copyTo(
        address + done,
        done === 0 ? bytes : bytes.subarray(done),
        Math.min(bytes.length - done, CHUNK_BYTES),
      );
      if (busErrors.disarm()) throw new HostError(Errno.EFAULT);
    }
  }

  exchange(address: number, bytes: 4 | 8, expected: bigint, value: bigint): bigint {
    // libc has no atomic operation. This read finds a file that has shrunk, where V8's would be fatal.
    this.read(address, new Uint8Array(bytes));
    const word = koffi().view(BigInt(address), bytes);
    return bytes === 8
      ? Atomics.compareExchange(new BigInt64Array(word), 0, expected, value)
      : BigInt(Atomics.compareExchange(new Int32Array(word), 0, Number(expected), Number(value)));
  }

  sync(address: number, length: number): Job<void> {
    const MS_SYNC = 4;
    return callInBackground(
      this.jobs,
      'int msync(intptr_t, size_t, int)',
      [address, length, MS_SYNC],
      (result, errno) => {
        if (result === -1) throw new HostError(errno);
      },
    );
  }

  advise(address: number, length: number, isNeeded: boolean): void {
    madvise(address, length, isNeeded ? MADV_WILLNEED : MADV_DONTNEED);
  }

  isResident(address: number, length: number): boolean {
    const pages = new Uint8Array(Math.ceil(length / SMALLEST_PAGE_BYTES)).fill(1);
    mincore(address, length, pages);
    return pages.every((page) => page & 1);
  }

  dispose(): void {
    for (const address of this.lengths.keys()) this.unmap(address);
  }
}
