import { accessSync, constants, mkdtempSync, openSync, rmSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { type ChildState, HostError, type SpawnRequest } from '@zerospot/runtime';
import type { EventQueue } from './event-queue.js';
import type { OpenFile } from './open-file.js';
import { SuppliedOutput } from './supplied-streams.js';
import { SystemFile } from './system-file.js';
import { attempt, builtin, failure, toText } from './system.js';

const DEFAULT_PATH = '/bin:/usr/bin';

/** Runs one of the system's utilities, for what Node has no call for, and returns its output. */
export function runUtility(name: string, words: string[], input: number | 'ignore'): string {
  const { stdout, status, error } = builtin('child_process').spawnSync(name, words, {
    env: { PATH: `${DEFAULT_PATH}:${process.env.PATH ?? ''}` },
    stdio: [input, 'pipe', 'ignore'],
    encoding: 'utf8',
  });
  return attempt(() => {
    if (error) throw error;
    if (status !== 0) throw failure('EIO');
    return stdout;
  });
}

/**
 * Makes real pipes, as named ones that are unlinked at once. Node's own are sockets, which cannot
 * serve as both output and error of a child, nor be read without a turn of the event loop.
 */
export function openPipes(count: number): [number, number][] {
  const folder = mkdtempSync(join(builtin('os').tmpdir(), 'zerospot-'));
  try {
    const paths = Array.from({ length: count }, (_, index) => join(folder, String(index)));
    runUtility('mkfifo', paths, 'ignore');
    return paths.map((path) => [
      openSync(path, constants.O_RDONLY | constants.O_NONBLOCK),
      openSync(path, constants.O_WRONLY | constants.O_NONBLOCK),
    ]);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** Node would report a program that cannot run only later, and would search the child's PATH. */
function findProgram(name: string, searchPath: string, directory: string): string {
  if (name === '') throw failure('ENOENT');
  let reason = failure('ENOENT');
  for (const folder of name.includes('/') ? [''] : searchPath.split(':')) {
    const path = resolve(directory, folder, name);
    try {
      attempt(() => accessSync(path, constants.X_OK));
      if (statSync(path).isFile()) return path;
      reason = failure('EACCES');
    } catch (error) {
      if (!(error instanceof HostError)) throw error;
      if (error.code === 'EACCES' || name.includes('/')) reason = error;
    }
  }
  throw reason;
}

function inherit(file: OpenFile): number | 'pipe' | 'ignore' {
  if (!(file instanceof SystemFile)) return file instanceof SuppliedOutput ? 'pipe' : 'ignore';
  file.noteInherited();
  return file.systemDescriptor;
}

/** The processes that one VM has started. They outlive it, as a JVM's do. */
export class Children {
  private readonly states = new Map<number, ChildState>();

  constructor(
    private readonly events: EventQueue,
    private readonly searchPath: string = DEFAULT_PATH,
  ) {}

  spawn(request: SpawnRequest, directory: string, streams: readonly OpenFile[]): number {
    accessSync(`${directory}/.`, constants.X_OK);
    const name = toText(request.program);
    const variables = request.environment.map(toText).map((variable) => {
      const split = variable.indexOf('=', 1);
      return [variable.slice(0, split), variable.slice(split + 1)];
    });
    const child = builtin('child_process').spawn(
      findProgram(name, this.searchPath, directory),
      request.arguments.map(toText),
      {
        argv0: name,
        cwd: directory,
        env: Object.fromEntries(variables) as Record<string, string>,
        stdio: streams.map(inherit),
      },
    );
    const { pid } = child.on('error', () => {});
    // What is left to go wrong is, nearly always, a script whose interpreter is missing.
    if (pid === undefined) throw failure('ENOENT');

    streams.forEach((file, index) => {
      if (file instanceof SuppliedOutput) child.stdio[index]?.on('data', file.sink);
    });
    // Negative, so as to be no descriptor.
    const channel = -pid;
    this.states.set(pid, { channel });
    child.on('exit', (code, signal) => {
      const status = signal ? 128 + builtin('os').constants.signals[signal] : (code ?? 0);
      this.states.set(pid, { status });
      this.events.post({ kind: 'ready', channel });
    });
    child.unref();
    return pid;
  }

  stateOf(processId: number): ChildState | undefined {
    return this.states.get(processId);
  }
}
