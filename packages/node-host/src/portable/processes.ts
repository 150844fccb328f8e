import type { StdioPipe } from 'node:child_process';
import type { Socket } from 'node:net';
import {
  type ByteString,
  type Child,
  Errno,
  HostError,
  type Processes,
  type SpawnRequest,
  unsupported,
} from '@zerospot/runtime';
import { type HostContext, resolvePath } from '../host/descriptors.js';
import { findProgram } from '../host/programs.js';
import { signalName, signalNumber } from '../host/signals.js';
import { OutputStream, Stream } from '../host/streams.js';
import { attempt, builtin, IS_WINDOWS, toBytes, toText, toWindowsPath } from '../host/system.js';
import { type PortableFiles, ProcessInput } from './files.js';

const PIPE = -1;
const PIPE_BYTES = 1 << 16;
/** More than a kernel holds of a child's output. */
const LEFT_OVER_BYTES = 1 << 22;
/** Node cannot give one pipe to two streams, so a shell joins them. */
const MERGE_ERRORS = ['-c', 'exec "$0" "$@" 2>&1'];

/** Node passes nothing else on unchanged. */
function utf8(bytes: ByteString): string {
  if (toBytes(toText(bytes)) !== bytes)
    throw unsupported('giving a child bytes that are not UTF-8');
  return toText(bytes);
}

/** What a child writes. Like a pipe, it holds only so much while the child lives. */
class ChildOutput extends Stream {
  private held: Buffer = Buffer.alloc(0);
  private room = PIPE_BYTES;
  private isHandedOn = false;

  constructor(private readonly socket: Socket) {
    super();
    socket.unref().on('error', () => {});
    socket.on('close', () => this.onReady());
    socket.on('data', (bytes: Buffer) => {
      this.held = Buffer.concat([this.held, bytes]);
      if (this.held.length >= this.room) socket.pause();
      this.onReady();
    });
  }

  override read(into: Uint8Array): number | undefined {
    const count = this.held.copy(into);
    this.held = this.held.subarray(count);
    if (this.held.length < this.room) this.socket.resume();
    if (count === 0 && this.socket.errored) throw new HostError(Errno.EIO);
    return count > 0 || this.socket.readableEnded ? count : undefined;
  }

  override available(): number {
    return this.held.length;
  }

  override close(): void {
    if (!this.isHandedOn) this.socket.destroy();
  }

  /** Once a child has ended, the library keeps what is available and closes the stream. */
  takeRest(): void {
    this.room = LEFT_OVER_BYTES;
    if (!this.isHandedOn) this.socket.resume();
  }

  /** Makes it the input of the next child in a pipeline. */
  handOn(input: Socket): void {
    this.isHandedOn = true;
    input.unref().on('error', () => this.socket.destroy());
    input.write(this.held);
    this.socket.removeAllListeners('data').pipe(input);
  }
}

/** What a child reads. It takes more once Node has passed the last piece on. */
class ChildInput extends Stream {
  private isBusy = false;

  constructor(private readonly socket: Socket) {
    super();
    socket.unref().on('error', () => {});
  }

  override write(bytes: Uint8Array): number | undefined {
    if (!this.socket.writable) throw new HostError(Errno.EPIPE);
    if (this.isBusy) return undefined;
    this.isBusy = true;
    this.socket.write(Buffer.from(bytes), () => {
      this.isBusy = false;
      this.onReady();
    });
    return bytes.length;
  }

  override close(): void {
    this.socket.end();
  }
}

/** Children by `node:child_process`. */
export class PortableProcesses implements Processes {
  /** Above any that a kernel gives. */
  private lastDescriptor = 2 ** 30;

  constructor(
    private readonly context: HostContext,
    private readonly files: PortableFiles,
  ) {}

  spawn(request: SpawnRequest): Child {
    const { files, context } = this;
    const { mergesErrors, streams } = request;
    const directory = resolvePath(context, request.directory ?? '.');
    // Windows has no shell to join two pipes, but any other descriptor can be given twice.
    const usesShell = mergesErrors && !IS_WINDOWS;
    const stdio = streams.map((descriptor, index) =>
      mergesErrors && index === 2 ? 'ignore' : this.inherit(descriptor),
    );
    if (mergesErrors && !usesShell) {
      if (stdio[1] === 'pipe')
        throw unsupported("joining a child's errors to a pipe of its output");
      stdio[2] = stdio[1];
    }
    // There libuv seeks the program, and adds `.exe`.
    const program = IS_WINDOWS
      ? toWindowsPath(request.program)
      : utf8(findProgram(request.program, context.searchPath, directory));
    const words = request.arguments.map(utf8);
    const variables = request.environment.map((each) =>
      /^(.[^=]*)=?(.*)$/s.exec(utf8(each))!.slice(1),
    );
    const child = attempt(() =>
      builtin('child_process').spawn(
        usesShell ? '/bin/sh' : program,
        usesShell ? [...MERGE_ERRORS, program, ...words] : words,
        {
          argv0: usesShell || IS_WINDOWS ? undefined : utf8(request.program),
          cwd: IS_WINDOWS ? toWindowsPath(directory) : utf8(directory),
          env: Object.fromEntries(variables) as Record<string, string>,
          stdio,
        },
      ),
    );
    child.on('error', () => {}).unref();
    // What is left to go wrong is, nearly always, a script whose interpreter is missing.
    if (child.pid === undefined) throw new HostError(Errno.ENOENT);
    const pipes = streams.map((descriptor, index) => {
      const socket = child.stdio[index] as Socket | null;
      const own = files.streamAt(descriptor);
      if (own instanceof OutputStream) socket?.unref().on('data', own.sink);
      if (own instanceof ChildOutput) own.handOn(socket!);
      if (descriptor !== PIPE || !socket) return PIPE;
      return files.attach(
        ++this.lastDescriptor,
        new (index === 0 ? ChildInput : ChildOutput)(socket),
      );
    });
    const exit = context.jobs.start<number>((settle) =>
      child.on('exit', (code, signal) => {
        for (const stream of pipes.map((descriptor) => files.streamAt(descriptor)))
          if (stream instanceof ChildOutput) stream.takeRest();
        // The event loop reads its sockets between these two turns.
        const status = signal ? 128 + signalNumber(signal) : code!;
        setImmediate(() => setImmediate(settle, undefined, status));
      }),
    );
    return { processId: child.pid, pipes, exit };
  }

  kill(processId: number, signal: number): void {
    attempt(() => process.kill(processId, signalName(signal) ?? signal));
  }

  private inherit(descriptor: number): number | StdioPipe {
    const stream = this.files.streamAt(descriptor);
    if (descriptor === PIPE || stream instanceof OutputStream || stream instanceof ChildOutput)
      return 'pipe';
    if (stream === undefined) return this.files.system(descriptor);
    if (stream instanceof ProcessInput && stream.isUntouched) return 0;
    throw unsupported('giving a child a stream that Node has begun to read');
  }
}
