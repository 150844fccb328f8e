import { resolve } from 'node:path';
import {
  type ByteString,
  type Host,
  type HostEvent,
  type Job,
  type Platform,
  SIGQUIT,
} from '@zerospot/runtime';
import { hasLibc } from '../linux/libc.js';
import { linuxSystemCalls, processEnvironment } from '../linux/system-calls.js';
import { portableSystemCalls } from '../portable/system-calls.js';
import type { HostContext } from './descriptors.js';
import { EventQueue } from './event-queue.js';
import { Jobs } from './jobs.js';
import { type InputSource, InputStream, type OutputSink, OutputStream } from './streams.js';
import {
  attempt,
  builtin,
  fromPath,
  ignoreFailure,
  IS_WINDOWS,
  toBytes,
  toText,
} from './system.js';
import type { SystemCalls } from './system-calls.js';

/** What a VM has in place of the process's own. */
export interface NodeHostOptions {
  readonly stdin?: InputSource;
  readonly stdout?: OutputSink;
  readonly stderr?: OutputSink;
  readonly environment?: Readonly<Record<string, string | undefined>>;
  readonly workingDirectory?: string;
  /** Whether Ctrl-C, SIGTERM and the like go to the VM, as the launcher wants. False by default. */
  readonly handleSignals?: boolean;
  /** Whether the VM is all that the process runs: closing `System.out` then closes the process's own. */
  readonly ownsProcess?: boolean;
}

const ARCHITECTURES: Partial<Record<string, string>> = { x64: 'amd64', arm64: 'aarch64' };

const DEFAULT_PATH = '/bin:/usr/bin';

function variablesOf(environment: NodeHostOptions['environment']): readonly ByteString[] {
  if (environment === undefined && hasLibc()) return processEnvironment();
  return Object.entries(environment ?? process.env).flatMap(([name, value]) =>
    value === undefined ? [] : toBytes(`${name}=${value}`),
  );
}

/** The Host of a VM that runs on Node. On Linux it calls libc, and elsewhere it does what Node can. */
export class NodeHost implements Host {
  readonly files: Host['files'];
  readonly paths: Host['paths'];
  readonly locks: Host['locks'];
  readonly attributes: Host['attributes'];
  readonly watches: Host['watches'];
  readonly mappings: Host['mappings'];
  readonly processes: Host['processes'];
  readonly signals: Host['signals'];
  readonly accounts: Host['accounts'];
  readonly locales: Host['locales'];
  readonly network: Host['network'];
  readonly selectors: Host['selectors'];
  readonly names: Host['names'];
  readonly inflaters: Host['inflaters'];
  readonly machine: Host['machine'];
  private readonly events = new EventQueue();
  private readonly jobs = new Jobs(this.events);
  private readonly system: SystemCalls;
  private readonly variables: readonly ByteString[];
  /** The wall clock minus the monotonic one. */
  private clockOffset = 0n;

  constructor(private readonly options: NodeHostOptions = {}) {
    const {
      stdin,
      stdout,
      stderr,
      workingDirectory,
      handleSignals = false,
      ownsProcess = false,
    } = options;
    this.variables = variablesOf(options.environment);
    const context: HostContext = {
      events: this.events,
      jobs: this.jobs,
      directory: workingDirectory === undefined ? undefined : fromPath(resolve(workingDirectory)),
      searchPath: this.variables.find((each) => each.startsWith('PATH='))?.slice(5) ?? DEFAULT_PATH,
      ownsProcess,
    };
    const system = (hasLibc() ? linuxSystemCalls : portableSystemCalls)(context, handleSignals);
    this.system = system;
    this.files = system.files;
    this.paths = system.paths;
    this.locks = system.locks;
    this.attributes = system.attributes;
    this.watches = system.watches;
    this.mappings = system.mappings;
    this.processes = system.processes;
    this.signals = system.signals;
    this.accounts = system.accounts;
    this.locales = system.locales;
    this.network = system.network;
    this.selectors = system.selectors;
    this.names = system.names;
    this.inflaters = system.inflaters;
    this.machine = system.machine;
    if (ownsProcess) system.signals.takeOverProcess();
    if (handleSignals) system.signals.setAction(SIGQUIT, 'report');
    if (stdin !== undefined) system.files.attach(0, new InputStream(stdin));
    if (stdout) system.files.attach(1, new OutputStream(stdout));
    if (stderr) system.files.attach(2, new OutputStream(stderr));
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
      // The class library is Linux's on every system, and programs choose their ways by this name.
      osName: 'Linux',
      osVersion: builtin('os').release(),
      architecture: ARCHITECTURES[process.arch] ?? process.arch,
      processId: process.pid,
      userIds: [process.getuid?.() ?? -1, process.geteuid?.() ?? -1],
      groupIds: [process.getgid?.() ?? -1, process.getegid?.() ?? -1],
      supplementaryGroups: process.getgroups?.() ?? [],
      userName: user?.username,
      userHome: user && (IS_WINDOWS ? fromPath(toText(user.homedir)) : user.homedir),
      workingDirectory: ignoreFailure(() => this.paths.realPath('.')),
      temporaryDirectory: IS_WINDOWS ? fromPath(builtin('os').tmpdir()) : undefined,
    };
  }

  environment(): readonly ByteString[] {
    return this.variables;
  }

  hostName(): ByteString {
    return toBytes(builtin('os').hostname());
  }

  takeEvents(): readonly HostEvent[] {
    return this.events.take();
  }

  outcome<Result>(job: Job<Result>): { result: Result } | undefined {
    return this.jobs.outcome(job);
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
    this.writeText(2, this.options.stderr, text);
  }

  print(text: string): void {
    this.writeText(1, this.options.stdout, text);
  }

  dispose(): void {
    this.jobs.dispose();
    this.system.dispose();
    this.wake();
  }

  /** Writes it all before returning, even to a full pipe. A sink gets it after Java has closed the stream, too. */
  private writeText(descriptor: number, sink: OutputSink | undefined, text: string): void {
    if (sink) return sink(Buffer.from(text));
    ignoreFailure(() => {
      for (let rest = Buffer.from(text); rest.length > 0;) {
        const count = this.files.write(descriptor, rest);
        if (count === undefined) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
        else rest = rest.subarray(count);
      }
    });
  }
}

/** A container may run under a user id that has no entry. */
function currentUser(): { username: ByteString; homedir: ByteString } | undefined {
  return ignoreFailure(() => attempt(() => builtin('os').userInfo({ encoding: 'latin1' })));
}
