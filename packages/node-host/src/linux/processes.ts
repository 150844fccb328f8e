import { readdirSync } from 'node:fs';
import {
  type ByteString,
  type Child,
  Errno,
  HostError,
  type Job,
  type Processes,
  Readiness,
  type SpawnRequest,
} from '@zerospot/runtime';
import { type HostContext, resolvePath } from '../host/descriptors.js';
import { findProgram } from '../host/programs.js';
import { attempt, ignoreFailure } from '../host/system.js';
import { inheritable } from './bridged-streams.js';
import type { LinuxFiles } from './files.js';
import { addressOf, cFunction, cString, systemCall } from './libc.js';

const posixSpawn = cFunction('int posix_spawn(void *, void *, void *, void *, void *, void *)');
const initActions = cFunction('int posix_spawn_file_actions_init(void *)');
const destroyActions = cFunction('int posix_spawn_file_actions_destroy(void *)');
const addDuplicate = cFunction('int posix_spawn_file_actions_adddup2(void *, int, int)');
const addClose = cFunction('int posix_spawn_file_actions_addclose(void *, int)');
const addDirectory = cFunction('int posix_spawn_file_actions_addchdir_np(void *, void *)');
const initAttributes = cFunction('int posix_spawnattr_init(void *)');
const setFlags = cFunction('int posix_spawnattr_setflags(void *, short)');
const setDefaultSignals = cFunction('int posix_spawnattr_setsigdefault(void *, void *)');
const waitFor = systemCall('int waitpid(int, void *, int)');
const kill = systemCall('int kill(int, int)');
const numberedCall = systemCall('long syscall(long, long, long)');

const PIPE = -1;
/** More than any libc needs for one of its opaque structures. */
const OPAQUE_BYTES = 512;
const POSIX_SPAWN_SETSIGDEF = 4;
/** SIGPIPE and SIGXFSZ, which Node ignores and a child must not. */
const IGNORED_BY_NODE = (1n << 12n) | (1n << 24n);
const SYS_PIDFD_OPEN = 434;
const WNOHANG = 1;
const ORPHAN_MILLIS = 1000;

/** A null-terminated array of pointers, followed by the strings that they point to. */
export function stringArray(strings: readonly ByteString[]): Buffer {
  const start = 8 * (strings.length + 1);
  const block = Buffer.alloc(strings.reduce((size, { length }) => size + length + 1, start));
  const base = addressOf(block);
  let offset = start;
  strings.forEach((string, index) => {
    block.writeBigUInt64LE(base + BigInt(offset), 8 * index);
    offset += block.write(string, offset, 'latin1') + 1;
  });
  return block;
}

/** The status of a child that has ended, as a shell reports it. */
function reap(processId: number): number | undefined {
  const status = new Int32Array(1);
  if (waitFor(processId, status, WNOHANG) === 0) return undefined;
  const signal = status[0] & 0x7f;
  return signal === 0 ? (status[0] >> 8) & 0xff : 128 + signal;
}

/** Children by `posix_spawn`, with real pipes. */
export class LinuxProcesses implements Processes {
  private readonly running = new Set<number>();
  /** The process's descriptors as of the first child. */
  private foreign: readonly number[] | undefined;

  constructor(
    private readonly context: HostContext,
    private readonly files: LinuxFiles,
  ) {}

  spawn(request: SpawnRequest): Child {
    const { files } = this;
    const pipes = [PIPE, PIPE, PIPE];
    const childEnds: number[] = [];
    try {
      const streams = request.streams
        .slice(0, request.mergesErrors ? 2 : 3)
        .map((descriptor, index) => {
          if (descriptor !== PIPE) return inheritable(files, descriptor);
          const ends = files.openPipe();
          pipes[index] = ends[index === 0 ? 1 : 0];
          childEnds.push(ends[index === 0 ? 0 : 1]);
          return childEnds.at(-1)!;
        });
      const processId = this.start(request, request.mergesErrors ? [...streams, 1] : streams);
      return { processId, pipes, exit: this.awaitExit(processId) };
    } catch (error) {
      for (const descriptor of pipes) if (descriptor !== PIPE) files.close(descriptor);
      throw error;
    } finally {
      for (const descriptor of childEnds) files.close(descriptor);
    }
  }

  kill(processId: number, signal: number): void {
    kill(processId, signal);
  }

  /** Children that outlive the VM must not stay zombies for as long as the process lives. */
  dispose(): void {
    for (const processId of this.running) {
      const timer = setInterval(() => {
        if (ignoreFailure(() => reap(processId) === undefined) !== true) clearInterval(timer);
      }, ORPHAN_MILLIS).unref();
    }
    this.running.clear();
  }

  private start(request: SpawnRequest, streams: readonly number[]): number {
    const directory = resolvePath(this.context, request.directory ?? '.');
    const program = findProgram(request.program, this.context.searchPath, directory);
    const [actions, attributes] = [Buffer.alloc(OPAQUE_BYTES), Buffer.alloc(OPAQUE_BYTES)];
    const signalSet = new BigUint64Array(16).fill(IGNORED_BY_NODE, 0, 1);
    const processId = new Int32Array(1);
    const run = (path: ByteString, words: readonly ByteString[]): number =>
      posixSpawn(
        processId,
        cString(path),
        actions,
        attributes,
        stringArray(words),
        stringArray(request.environment),
      );
    initAttributes(attributes);
    setFlags(attributes, POSIX_SPAWN_SETSIGDEF);
    setDefaultSignals(attributes, signalSet);
    initActions(actions);
    try {
      streams.forEach((descriptor, index) => addDuplicate(actions, descriptor, index));
      for (const descriptor of this.foreignDescriptors()) addClose(actions, descriptor);
      if (directory !== '.') addDirectory(actions, cString(directory));
      let errno = run(program, [request.program, ...request.arguments]);
      // As `execvp` does, for a script with no `#!`.
      if (errno === Errno.ENOEXEC)
        errno = run('/bin/sh', ['/bin/sh', program, ...request.arguments]);
      if (errno !== 0) throw new HostError(errno);
      return processId[0];
    } finally {
      destroyActions(actions);
    }
  }

  /** Those that Node and the VM open close at `exec`. These include the ones that were inherited. */
  private foreignDescriptors(): readonly number[] {
    return (this.foreign ??= (
      ignoreFailure(() => attempt(() => readdirSync('/proc/self/fd'))) ?? []
    )
      .map(Number)
      .filter((descriptor) => descriptor > 2));
  }

  private awaitExit(processId: number): Job<number> {
    const { files, running } = this;
    const { jobs } = this.context;
    const tryReap = (): number | undefined => {
      const status = reap(processId);
      if (status !== undefined) running.delete(processId);
      return status;
    };
    running.add(processId);
    // Linux has this since 5.3, and a sandbox may forbid it.
    const handle = ignoreFailure(() => files.adopt(numberedCall(SYS_PIDFD_OPEN, processId, 0)));
    if (handle === undefined) return jobs.retry(tryReap);
    return jobs.start((settle) =>
      files.poller.once(handle, Readiness.read, () => {
        files.close(handle);
        try {
          settle(undefined, tryReap());
        } catch (error) {
          settle(error);
        }
      }),
    );
  }
}
