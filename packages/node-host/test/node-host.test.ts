import {
  readdirSync,
  readFileSync,
  mkdtempSync,
  rmSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { Errno, type Job, Readiness } from '@zerospot/runtime';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { NodeHost, type NodeHostOptions } from '../src/index.js';
import * as libc from '../src/linux/libc.js';

let folder: string;
let host: NodeHost;
const start = (options?: NodeHostOptions) =>
  (host = new NodeHost({ workingDirectory: folder, ...options }));
const open = (name: string) =>
  host.files.open(name, { access: 'readWrite', create: true }) as number;
const failure = (errno: number) => expect.objectContaining({ errno });

function read(descriptor: number, length: number) {
  const bytes = Buffer.alloc(length);
  const count = host.files.read(descriptor, bytes);
  return count === undefined ? undefined : bytes.toString('utf8', 0, count);
}

const spawn = (script: string, streams: number[]) =>
  host.processes.spawn({
    program: 'sh',
    arguments: ['-c', script],
    environment: ['A=b'],
    directory: undefined,
    streams,
    mergesErrors: false,
  });

async function nextEvents() {
  await host.wait(Infinity);
  return host.takeEvents();
}

async function outcomeOf<Result>(job: Job<Result>) {
  for (;;) {
    const outcome = host.outcome(job);
    if (outcome) return outcome.result;
    await nextEvents();
  }
}

beforeEach(() => void (folder = mkdtempSync(join(tmpdir(), 'host-'))));
afterEach(() => {
  host.dispose();
  vi.restoreAllMocks();
  rmSync(folder, { recursive: true });
});

describe.each(['libc', 'Node'])('by the calls of %s', (kind) => {
  beforeEach(() => void (kind === 'Node' && vi.spyOn(libc, 'hasLibc').mockReturnValue(false)));

  test('relative paths start from its own directory', () => {
    const { files } = start();
    const descriptor = open('file');
    files.write(descriptor, Buffer.from('abcd'));
    files.seek(descriptor, 1n, 'start');
    expect([read(descriptor, 2), files.available(descriptor)]).toEqual(['bc', 1]);
    files.close(descriptor);
    expect(readFileSync(join(folder, 'file'), 'utf8')).toBe('abcd');
    expect(() => read(descriptor, 1)).toThrow(failure(Errno.EBADF));
  });

  test('a write far past any end leaves the start alone', () => {
    const { files } = start();
    const descriptor = open('file');
    files.write(descriptor, Buffer.from('abcd'));
    try {
      files.write(descriptor, Buffer.from('x'), 1n << 60n);
    } catch (error) {
      // A file system may allow a hole of that size.
      expect(error).toEqual(failure(Errno.EFBIG));
    }
    files.seek(descriptor, 0n, 'start');
    expect(read(descriptor, 4)).toBe('abcd');
  });

  test('supplied input would block until it comes', async () => {
    const stdin = new PassThrough();
    start({ stdin });
    expect(read(0, 2)).toBeUndefined();
    stdin.end('abc');
    expect(await nextEvents()).toEqual([{ kind: 'ready', channel: 0 }]);
    expect([read(0, 2), host.files.available(0), read(0, 2)]).toEqual(['ab', 1, 'c']);
  });

  test("all that a child writes to a supplied stream has come by the child's end", async () => {
    let output = '';
    start({ stdout: (bytes) => (output += Buffer.from(bytes)) });
    const { exit } = spawn('echo $A; exit 3', [-1, 1, 2]);
    expect([await outcomeOf(exit), output]).toEqual([3, 'b\n']);
  });

  test('a child is read through a pipe, and reports the signal that ended it', async () => {
    start();
    const { pipes, exit } = spawn('echo $A; kill -TERM $$', [-1, -1, 2]);
    expect(await outcomeOf(exit)).toBe(143);
    let text;
    while ((text = read(pipes[1], 9)) === undefined) await nextEvents();
    expect(text).toBe('b\n');
  });

  test('what an ended child has written is all available', async () => {
    const { files } = start();
    const { pipes, exit } = spawn('head -c 60000 /dev/zero', [-1, -1, 2]);
    await outcomeOf(exit);
    expect(files.available(pipes[1])).toBe(60_000);
  });

  test("one child's output is another's input", async () => {
    start();
    const [, output] = spawn('head -c 900000 /dev/zero', [-1, -1, 2]).pipes;
    await host.wait(20);
    const { pipes, exit } = spawn('wc -c', [output, -1, 2]);
    host.files.close(output);
    await outcomeOf(exit);
    expect(read(pipes[1], 20).trim()).toBe('900000');
  });

  test('signals are left to the process unless it is asked to handle them', () => {
    const before = process.listenerCount('SIGHUP');
    start().signals.setAction(1, 'report');
    expect(process.listenerCount('SIGHUP')).toBe(before);
    host.signals.raise(1);
    expect(host.takeEvents()).toEqual([{ kind: 'signal', signal: 1 }]);
  });
});

test("Node's calls refuse what they cannot do rightly", () => {
  vi.spyOn(libc, 'hasLibc').mockReturnValue(false);
  const { locks, mappings } = start();
  expect(() => locks.set(open('file'), 'shared', 0n, 0n)).toThrow('does not support file locks');
  expect(() => mappings.map(open('file'), 0n, 1, 'shared')).toThrow('not support mapped files');
});

describe.runIf(process.platform === 'linux')('on Linux', () => {
  test('the pinned koffi loads', () => {
    start();
    const { dependencies } = JSON.parse(
      readFileSync(new URL('../package.json', import.meta.url), 'utf8'),
    );
    expect(libc.koffi().version).toBe(dependencies.koffi);
  });

  test('duplicates share a position', () => {
    const { files } = start();
    const first = open('file');
    const second = files.duplicate(first);
    files.write(first, Buffer.from('abcd'));
    files.seek(first, 1n, 'start');
    files.close(first);
    expect(read(second, 2)).toBe('bc');
  });

  test('a pipe reports its data and its end', async () => {
    const { files } = start();
    const [source, sink] = files.openPipe();
    expect(read(source, 9)).toBeUndefined();
    files.notifyWhenReady(source, Readiness.read);
    files.write(sink, Buffer.from('x'));
    expect(await nextEvents()).toEqual([{ kind: 'ready', channel: source }]);
    expect([read(source, 9), read(source, 9)]).toEqual(['x', undefined]);
    files.notifyWhenReady(source, Readiness.read);
    files.close(sink);
    await nextEvents();
    expect(read(source, 9)).toBe('');
  });

  test('a child reads a supplied input, and leaves the rest to Java', async () => {
    start({ stdin: 'one\ntwo\n' });
    const { pipes, exit } = spawn('read word; echo $word', [0, -1, 2]);
    await outcomeOf(exit);
    expect([read(pipes[1], 9), read(0, 9)]).toEqual(['one\n', 'two\n']);
  });

  test('two Hosts in one process exclude each other', () => {
    const first = start();
    expect(first.locks.set(open('file'), 'exclusive', 0n, 0n)).toBe(true);
    const [second, descriptor] = [start(), open('file')];
    expect(second.locks.set(descriptor, 'shared', 5n, 1n)).toBe(false);
    first.dispose();
    expect(second.locks.set(descriptor, 'shared', 5n, 1n)).toBe(true);
  });

  test('a mapping fails past the end of a file that has shrunk, until it grows again', () => {
    const { mappings } = start();
    const [path, byte] = [join(folder, 'file'), new Uint8Array(1)];
    writeFileSync(path, Buffer.alloc(100_000, 7));
    const address = mappings.map(open('file'), 0n, 100_000, 'shared');
    truncateSync(path, 10);
    expect(() => mappings.read(address + 99_999, byte)).toThrow(failure(Errno.EFAULT));
    expect(() => mappings.write(address + 99_999, byte)).toThrow(failure(Errno.EFAULT));
    writeFileSync(path, Buffer.alloc(100_000, 8));
    mappings.read(address + 99_999, byte);
    expect(byte[0]).toBe(8);
  });

  test('a failure in the background keeps its errno', async () => {
    await expect(outcomeOf(start().mappings.sync(1, 1))).rejects.toEqual(failure(Errno.EINVAL));
  });

  test('disposal gives back every descriptor and mapping', () => {
    writeFileSync(join(folder, 'file'), 'x');
    const use = () => {
      const { files, mappings, watches } = start();
      files.notifyWhenReady(files.openPipe()[0], Readiness.read);
      mappings.map(open('file'), 0n, 1, 'shared');
      watches.add(watches.open(), '.', 2);
      host.dispose();
      expect(readFileSync('/proc/self/maps', 'utf8')).not.toContain(folder);
      return readdirSync('/proc/self/fd').length;
    };
    // The first use makes libuv open descriptors of its own.
    expect(use()).toBe(use());
  });
});
