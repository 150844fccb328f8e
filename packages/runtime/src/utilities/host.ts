/**
 * Bytes as the operating system has them, one to a character. File names, arguments and the
 * environment travel like this, because they need not be text in any encoding.
 */
export type ByteString = string;

/** The signal that asks for a thread dump. */
export const SIGQUIT = 3;

/** A failed system call. */
export class HostError extends Error {
  override readonly name = 'HostError';

  /**
   * @param errno Positive, and as Linux numbers it.
   * @param code Its name, such as `ENOENT`.
   */
  constructor(
    readonly errno: number,
    readonly code: string,
  ) {
    super(code);
  }
}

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
  readonly userName: ByteString | undefined;
  readonly userHome: ByteString | undefined;
  readonly workingDirectory: ByteString;
}

/** The flags and the mode of `open(2)`. */
export interface OpenOptions {
  readonly access: 'read' | 'write' | 'readWrite';
  readonly create?: boolean;
  readonly exclusive?: boolean;
  readonly truncate?: boolean;
  readonly append?: boolean;
  readonly noFollow?: boolean;
  readonly sync?: boolean;
  readonly dataSync?: boolean;
  /** For a new file; 0o666 by default. */
  readonly mode?: number;
}

/** A descriptor, a path, or a path whose last link is not to be followed. */
export type FileTarget = number | ByteString | { readonly link: ByteString };

/** `struct stat`, with times since the epoch. */
export interface FileStatus {
  readonly mode: number;
  readonly device: bigint;
  readonly inode: bigint;
  readonly representedDevice: bigint;
  readonly links: number;
  readonly user: number;
  readonly group: number;
  readonly size: number;
  readonly accessedNanos: bigint;
  readonly modifiedNanos: bigint;
  readonly changedNanos: bigint;
  readonly createdNanos: bigint;
}

/** `struct statvfs`. */
export interface FileSystemStatus {
  readonly blockSize: number;
  readonly blocks: number;
  readonly freeBlocks: number;
  readonly availableBlocks: number;
}

/** A child process for the Host to start. */
export interface SpawnRequest {
  /** Sought on the VM's own PATH unless it has a slash. */
  readonly program: ByteString;
  readonly arguments: readonly ByteString[];
  /** `NAME=value`. */
  readonly environment: readonly ByteString[];
  readonly directory: ByteString | undefined;
  /** The descriptors that become the child's standard input, output and error. */
  readonly streams: readonly number[];
}

/** Whether a child has ended: with a status as a shell reports it, or not before a channel is ready. */
export type ChildState = { readonly status: number } | { readonly channel: number };

/** One address of one of the machine's network interfaces. */
export interface InterfaceAddress {
  readonly interfaceName: string;
  /** As text, such as `127.0.0.1` or `::1`. */
  readonly address: string;
  readonly prefixLength: number;
}

/**
 * All of a VM's contact with the outside. It is flat and synchronous, and only plain data crosses
 * it, so that a Proxy can record and replay it; what it returns is never changed.
 * Failures are HostErrors.
 *
 * Descriptors are the Host's own numbers; 0, 1 and 2 are the standard streams. A call that would
 * block returns undefined, and `takeEvents` later reports the descriptor as a ready channel.
 */
export interface Host {
  monotonicNanos(): bigint;
  epochNanos(): bigint;
  availableProcessors(): number;
  platform(): Platform;
  /** `NAME=value`. */
  environment(): readonly ByteString[];
  hostName(): ByteString;
  interfaceAddresses(): readonly InterfaceAddress[];

  /** What has happened since the last call. It is called at every slice. */
  takeEvents(): readonly HostEvent[];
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
  /** Closes every descriptor, and stops listening for signals. */
  dispose(): void;

  /** Fails with EAGAIN to write to a named pipe that nobody reads yet. Reading one never waits here. */
  open(path: ByteString, options: OpenOptions): number;
  /** Makes pipes, each as the descriptor to read and the one to write. */
  openPipes(count: number): readonly (readonly [number, number])[];
  /** Another descriptor with the same file and position. */
  duplicate(descriptor: number): number;
  close(descriptor: number): void;
  /** At most `length` bytes, and none at the end. With a position, the descriptor's own stays. */
  read(descriptor: number, length: number, position?: number): Uint8Array | undefined;
  /** How many bytes it took. It neither keeps nor changes them. */
  write(descriptor: number, bytes: Uint8Array, position?: number): number | undefined;
  /** How many bytes can be read without blocking. */
  available(descriptor: number): number;
  position(descriptor: number): number;
  seek(descriptor: number, position: number): void;
  truncate(descriptor: number, size: number): void;
  sync(descriptor: number, withMetadata: boolean): void;
  isTerminal(descriptor: number): boolean;
  /** Turns the echo of standard input's terminal on or off, and tells whether it was on. */
  setEcho(isOn: boolean): boolean;

  status(target: FileTarget): FileStatus;
  fileSystemStatus(path: ByteString): FileSystemStatus;
  /** As `access(2)`: 4 is read, 2 write and 1 execute. */
  checkAccess(path: ByteString, mode: number): void;
  setMode(target: number | ByteString, mode: number): void;
  /** -1 leaves either as it is. */
  setOwner(target: FileTarget, user: number, group: number): void;
  setTimes(target: FileTarget, accessedNanos: bigint, modifiedNanos: bigint): void;
  /** In the file system's order, without `.` and `..`. */
  list(directory: ByteString): readonly ByteString[];
  makeDirectory(path: ByteString, mode: number): void;
  removeDirectory(path: ByteString): void;
  unlink(path: ByteString): void;
  rename(from: ByteString, to: ByteString): void;
  link(existing: ByteString, path: ByteString): void;
  symbolicLink(target: ByteString, path: ByteString): void;
  readLink(path: ByteString): ByteString;
  realPath(path: ByteString): ByteString;
  /** A path that leads to an open directory wherever that is moved. Only Linux has one. */
  descriptorPath(descriptor: number): ByteString;

  /** A descriptor from which changes to directories are read, as inotify's records. */
  openWatcher(): number;
  /** Gives the watch's number, which is the same each time for one directory. */
  addWatch(watcher: number, directory: ByteString, inotifyMask: number): number;
  removeWatch(watcher: number, watch: number): void;

  /** Starts a process and returns its id. */
  spawn(request: SpawnRequest): number;
  /** Undefined if `spawn` did not start it. */
  childState(processId: number): ChildState | undefined;
  kill(processId: number, signal: number): void;
  /** Chooses what a signal does to the VM; `report` makes it an event. False if it is refused. */
  setSignalAction(signal: number, action: 'default' | 'ignore' | 'report'): boolean;
  /** Sends the VM a signal. */
  raise(signal: number): void;
}
