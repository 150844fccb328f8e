import type { ByteString } from './bytes.js';
import type { Job } from './job.js';

/** A child process for the Host to start. */
export interface SpawnRequest {
  /** Sought on the VM's own PATH unless it has a slash. */
  readonly program: ByteString;
  readonly arguments: readonly ByteString[];
  /** `NAME=value`. */
  readonly environment: readonly ByteString[];
  readonly directory: ByteString | undefined;
  /** Its standard input, output and error: descriptors, or -1 for a new pipe. */
  readonly streams: readonly number[];
  /** Whether its standard error is its standard output instead. */
  readonly mergesErrors: boolean;
}

/** A process that has started. It outlives the VM, as a JVM's children do. */
export interface Child {
  readonly processId: number;
  /** The VM's end of each new pipe, and -1 for the other streams. */
  readonly pipes: readonly number[];
  /** Gives its status as a shell reports it. */
  readonly exit: Job<number>;
}

/** Child processes. */
export interface Processes {
  spawn(request: SpawnRequest): Child;
  /** Signal 0 only checks that the process exists. */
  kill(processId: number, signal: number): void;
}

/** The signal that asks for a thread dump. */
export const SIGQUIT = 3;

/** What a signal does to the VM. `report` makes it an event. */
export type SignalAction = 'default' | 'ignore' | 'report';

/** The VM's own signals, as Linux numbers them. */
export interface Signals {
  /** Gives the action before, or undefined if the signal cannot be had. */
  setAction(signal: number, action: SignalAction): SignalAction | undefined;
  /** Whether the process was started with the signal ignored, as by `nohup`. */
  wasIgnored(signal: number): boolean;
  raise(signal: number): void;
}
