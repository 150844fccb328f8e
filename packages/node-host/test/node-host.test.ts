import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { NodeHost, type NodeHostOptions } from '../src/index.js';

let folder: string;
let host: NodeHost;
const start = (options?: NodeHostOptions) =>
  (host = new NodeHost({ workingDirectory: folder, ...options }));
const text = (bytes?: Uint8Array) => bytes && Buffer.from(bytes).toString();

beforeEach(() => void (folder = mkdtempSync(join(tmpdir(), 'host-'))));
afterEach(() => {
  host.dispose();
  rmSync(folder, { recursive: true });
});

async function nextEvents() {
  await host.wait(Infinity);
  return host.takeEvents();
}

test('relative paths start from its own directory, and duplicates share a position', () => {
  start();
  const first = host.open('file', { access: 'readWrite', create: true });
  const second = host.duplicate(first);
  host.write(first, Buffer.from('abcd'));
  host.seek(first, 1);
  host.close(first);
  expect(text(host.read(second, 2))).toBe('bc');
  expect(readFileSync(join(folder, 'file'), 'utf8')).toBe('abcd');
  expect(() => host.read(first, 1)).toThrow(expect.objectContaining({ errno: 9, code: 'EBADF' }));
});

test('supplied input would block until it comes', async () => {
  const stdin = new PassThrough();
  start({ stdin });
  expect(host.read(0, 2)).toBeUndefined();
  stdin.end('abc');
  expect(await nextEvents()).toEqual([{ kind: 'ready', channel: 0 }]);
  expect([text(host.read(0, 2)), host.available(0), text(host.read(0, 2))]).toEqual(['ab', 1, 'c']);
});

test('a pipe reports its data and its end', async () => {
  const [[source, sink]] = start().openPipes(1);
  expect(host.read(source, 9)).toBeUndefined();
  host.write(sink, Buffer.from('x'));
  expect(await nextEvents()).toEqual([{ kind: 'ready', channel: source }]);
  expect([text(host.read(source, 9)), host.read(source, 9)]).toEqual(['x', undefined]);
  host.close(sink);
  await nextEvents();
  expect(text(host.read(source, 9))).toBe('');
});

test('a child that inherits a supplied stream writes to the embedder', async () => {
  const output = await new Promise<Uint8Array>((stdout) => {
    start({ stdin: '', stdout }).spawn({
      program: 'env',
      arguments: [],
      environment: ['A=b'],
      directory: undefined,
      streams: [0, 1, 2],
    });
  });
  expect(text(output)).toBe('A=b\n');
});

test('signals are left to the process unless it is asked to handle them', () => {
  const before = process.listenerCount('SIGHUP');
  start().setSignalAction(1, 'report');
  expect(process.listenerCount('SIGHUP')).toBe(before);
  host.raise(1);
  expect(host.takeEvents()).toEqual([{ kind: 'signal', signal: 1 }]);
});

test.runIf(process.platform === 'linux')('disposal closes every descriptor', () => {
  const use = () => {
    const [[source]] = start().openPipes(2);
    host.read(source, 1);
    host.open('.', { access: 'read' });
    host.dispose();
    return readdirSync('/proc/self/fd').length;
  };
  // The first use makes libuv open descriptors of its own.
  expect(use()).toBe(use());
});
