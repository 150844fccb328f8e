import { resolve } from 'node:path';
import {
  type ByteString,
  type ChildState,
  type Host,
  type HostEvent,
  type InterfaceAddress,
  type Platform,
  SIGQUIT,
  type SpawnRequest,
} from '@zerospot/runtime';
import { Children, openPipes, runUtility } from './children.js';
import { NodeFiles } from './node-files.js';
import { Signals } from './signals.js';
import {
  type InputSource,
  type OutputSink,
  SuppliedInput,
  SuppliedOutput,
} from './supplied-streams.js';
import { SystemFile } from './system-file.js';
import { attempt, builtin, ignoreFailure, toBytes, toText } from './system.js';

/** What a VM has in place of the process's own. */
export interface NodeHostOptions {
  readonly stdin?: InputSource;
  readonly stdout?: OutputSink;
  readonly stderr?: OutputSink;
  readonly environment?: Readonly<Record<string, string | undefined>>;
  readonly workingDirectory?: string;
  /** Whether Ctrl-C, SIGTERM and the like go to the VM, as the launcher wants. False by default. */
  readonly handleSignals?: boolean;
}

const OS_NAMES: Partial<Record<string, string>> = { linux: 'Linux', darwin: 'Mac OS X' };
const ARCHITECTURES: Partial<Record<string, string>> = { x64: 'amd64', arm64: 'aarch64' };

/** The Host of a VM that runs on Node. */
export class NodeHost extends NodeFiles implements Host {
  private readonly variables: Readonly<Record<string, string | undefined>>;
  private readonly signals: Signals;
  private readonly children: Children;
  /** Standard output and error, which the VM still writes to after Java has closed them. */
  private readonly outputs: readonly (SystemFile | SuppliedOutput)[];
  /** The wall clock minus the monotonic one. */
  private clockOffset = 0n;

  constructor(private readonly options: NodeHostOptions = {}) {
    const { stdin, stdout, stderr, workingDirectory } = options;
    super(workingDirectory === undefined ? undefined : toBytes(resolve(workingDirectory)));
    const { events } = this;
    this.variables = options.environment ?? process.env;
    this.signals = new Signals(events, options.handleSignals ?? false);
    if (options.handleSignals) this.signals.setAction(SIGQUIT, 'report');
    this.children = new Children(events, this.variables.PATH);
    this.add(stdin === undefined ? new SystemFile(events, 0) : new SuppliedInput(events, stdin));
    this.outputs = [stdout, stderr].map((sink, index) =>
      sink ? new SuppliedOutput(events, sink) : new SystemFile(events, index + 1),
    );
    for (const output of this.outputs) this.add(output);
  }

  monotonicNanos(): bigint {
    return process.hrtime.bigint();
  }

  /** Node's wall clock has only milliseconds. The monotonic one, kept within it, gives the rest. */
  epochNanos(): bigint {
    const earliest = BigInt(Date.now()) * 1_000_000n;
    const monotonic = this.monotonicNanos();
    const ahead = monotonic + this.clockOffset - earliest;
    // Far ahead, the wall clock has been set back. A little ahead, it has ticked since it was read.
    if (ahead < 0n || ahead > 100_000_000n) this.clockOffset = earliest - monotonic;
    return monotonic + this.clockOffset;
  }

  availableProcessors(): number {
    return builtin('os').availableParallelism();
  }

  platform(): Platform {
    const user = currentUser();
    return {
      osName: OS_NAMES[process.platform] ?? builtin('os').type(),
      osVersion: builtin('os').release(),
      architecture: ARCHITECTURES[process.arch] ?? process.arch,
      processId: process.pid,
      userName: user?.username,
      userHome: user?.homedir,
      workingDirectory: this.realPath('.'),
    };
  }

  environment(): readonly ByteString[] {
    return Object.entries(this.variables).flatMap(([name, value]) =>
      value === undefined ? [] : toBytes(`${name}=${value}`),
    );
  }

  hostName(): ByteString {
    return toBytes(builtin('os').hostname());
  }

  interfaceAddresses(): readonly InterfaceAddress[] {
    const interfaces = attempt(() => builtin('os').networkInterfaces());
    return Object.entries(interfaces).flatMap(([interfaceName, addresses = []]) =>
      addresses.map(({ address, cidr }) => ({
        interfaceName,
        address,
        prefixLength: Number(cidr?.split('/')[1] ?? 0),
      })),
    );
  }

  takeEvents(): readonly HostEvent[] {
    return this.events.take();
  }

  wait(millis: number): Promise<void> {
    return this.events.wait(millis);
  }

  wake(): void {
    this.events.wake();
  }

  setKeepAlive(keepAlive: boolean): void {
    this.events.setKeepAlive(keepAlive);
  }

  log(text: string): void {
    writeText(this.outputs[1], text);
  }

  print(text: string): void {
    writeText(this.outputs[0], text);
  }

  dispose(): void {
    this.signals.dispose();
    for (const descriptor of [...this.files.keys()]) ignoreFailure(() => this.close(descriptor));
    this.wake();
  }

  openPipes(count: number): readonly (readonly [number, number])[] {
    const adopt = (descriptor: number): number => this.add(new SystemFile(this.events, descriptor));
    return attempt(() => openPipes(count)).map(([source, sink]) => [adopt(source), adopt(sink)]);
  }

  isTerminal(descriptor: number): boolean {
    const file = this.files.get(descriptor);
    return file instanceof SystemFile && file.kind === 'terminal';
  }

  setEcho(isOn: boolean): boolean {
    const terminal = this.file(0).systemDescriptor;
    const wasOn = !/\s-echo\s/.test(runUtility('stty', ['-a'], terminal));
    runUtility('stty', [isOn ? 'echo' : '-echo'], terminal);
    return wasOn;
  }

  spawn(request: SpawnRequest): number {
    const streams = request.streams.map((descriptor) => this.file(descriptor));
    return attempt(() => {
      const directory = resolve(
        this.options.workingDirectory ?? '',
        toText(request.directory ?? ''),
      );
      return this.children.spawn(request, directory, streams);
    });
  }

  childState(processId: number): ChildState | undefined {
    return this.children.stateOf(processId);
  }

  kill(processId: number, signal: number): void {
    attempt(() => process.kill(processId, signal));
  }

  setSignalAction(signal: number, action: 'default' | 'ignore' | 'report'): boolean {
    return this.signals.setAction(signal, action);
  }

  raise(signal: number): void {
    this.signals.raise(signal);
  }
}

/** A container may run under a user id that has no entry. */
function currentUser(): { username: ByteString; homedir: ByteString } | undefined {
  return ignoreFailure(() => attempt(() => builtin('os').userInfo({ encoding: 'latin1' })));
}

/** Writes it all before returning, even to a full pipe that another process made non-blocking. */
function writeText(output: SystemFile | SuppliedOutput, text: string): void {
  ignoreFailure(() => {
    for (let rest = Buffer.from(text); rest.length > 0;) {
      const count = output.write(rest);
      if (count === undefined) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
      else rest = rest.subarray(count);
    }
  });
}
