import type { ByteString } from './bytes.js';
import type { Attributes, Files, Locks, Watches } from './files.js';
import type { Inflaters } from './inflaters.js';
import type { Job } from './job.js';
import type { Machine } from './machine.js';
import type { Mappings } from './mappings.js';
import type { Names, Network } from './network.js';
import type { Paths } from './paths.js';
import type { Processes, Signals } from './processes.js';
import type { Selectors } from './selectors.js';
import type { Accounts, Locales } from './settings.js';

/** A channel is ready when the call that would have blocked on it is worth making again. */
export type HostEvent =
  | { readonly kind: 'ready'; readonly channel: number }
  | { readonly kind: 'signal'; readonly signal: number };

/** What stays the same while a VM runs. The names of system and processor are Java's. */
export interface Platform {
  readonly osName: string;
  readonly osVersion: string;
  readonly architecture: string;
  readonly processId: number;
  /** The real id, and the effective one. */
  readonly userIds: readonly [number, number];
  readonly groupIds: readonly [number, number];
  readonly supplementaryGroups: readonly number[];
  readonly userName: ByteString | undefined;
  readonly userHome: ByteString | undefined;
  /** Undefined if it has been removed. */
  readonly workingDirectory: ByteString | undefined;
  /** If it is not `/tmp`. */
  readonly temporaryDirectory?: ByteString;
}

/** What a Host can do. One that it cannot do rightly is `refusing`. */
export interface Capabilities {
  readonly files: Files;
  readonly paths: Paths;
  readonly locks: Locks;
  readonly attributes: Attributes;
  readonly watches: Watches;
  readonly mappings: Mappings;
  readonly processes: Processes;
  readonly signals: Signals;
  readonly accounts: Accounts;
  readonly locales: Locales;
  readonly network: Network;
  readonly selectors: Selectors;
  readonly names: Names;
  readonly inflaters: Inflaters;
}

/**
 * All of a VM's contact with the outside. It is synchronous, it never blocks, and only plain data
 * crosses it, so that it can be recorded and replayed; what it returns is never changed. Failures are
 * HostErrors.
 *
 * A method whose name begins with `read` or `receive` fills the start of the first Uint8Array that it is
 * given, and returns the count of bytes, alone or as `count`. No other changes an argument.
 */
export interface Host extends Capabilities {
  /** Without one, no C code runs. A string says why none may, on a system that could run it. */
  readonly machine?: Machine | string | undefined;

  monotonicNanos(): bigint;
  epochNanos(): bigint;
  availableProcessors(): number;
  platform(): Platform;
  /** `NAME=value`. */
  environment(): readonly ByteString[];
  hostName(): ByteString;

  /** What has happened since the last call. It is called at every slice. */
  takeEvents(): readonly HostEvent[];
  /** A job's result, or undefined while it has none. It is given once; a failure is thrown. */
  outcome<Result>(job: Job<Result>): { readonly result: Result } | undefined;
  /** Resolves at an event, at `wake`, or after the time. 0 is one turn of the event loop. */
  wait(millis: number): Promise<void>;
  /** Ends the current `wait`, or else cuts the next one short. */
  wake(): void;
  /** Whether `wait` keeps the process from exiting, as it does at first. */
  setKeepAlive(keepAlive: boolean): void;
  /** Writes the VM's own text to standard error. It never fails. */
  log(text: string): void;
  /** The same, to standard output. */
  print(text: string): void;
  /** Gives back every descriptor and mapping, and stops listening for signals. */
  dispose(): void;
}
