import type { FaultReport } from './machine-fault.js';

/**
 * What runs an image: the CPU, or the simulator. It holds a copy of the image, whose code cannot be
 * written, and zeros after that. Offsets count from the start of the image.
 */
export interface Machine {
  /** The machine addresses of the image and of the arena. */
  readonly address: number;
  readonly arenaAddress: bigint;
  write(offset: number, data: BigInt64Array): void;
  /** Zeroes whole pages. */
  clear(offset: number, end: number): void;
  /** Runs the relocation stub, and gives the resume stub. */
  start(): (thread: number) => number;
  /** What went wrong, once the resume stub has returned `Request.reportFault`. */
  lastFault(): FaultReport;
  dispose(): void;
}
