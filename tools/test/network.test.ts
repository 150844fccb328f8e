// Sockets where `java` is no guide. tools/programs has what must be the same as there.
import { execFileSync, spawn } from 'node:child_process';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readlinkSync, rmSync } from 'node:fs';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { createVm } from '../../packages/zerospot/dist/index.js';
import { compileJava, javaPath, jdkHome, repositoryRoot } from './support/jdk.js';
import { backends, launcherPath, runZerospot } from './support/launch.js';

const classPath = compileJava([`${repositoryRoot}tools/test/network/Peer.java`]);
const words = (method: string) => ['-cp', classPath, 'Peer', method];

async function listen(onConnection: (socket: Socket) => void, options = {}) {
  const server = createServer(options, onConnection).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  return (server.address() as AddressInfo).port;
}

/** Answers each line in capitals. */
const shout = (heard: string[]) => (socket: Socket) =>
  socket.once('data', (line) => {
    heard.push(String(line).trim());
    socket.end(heard.at(-1)!.toUpperCase());
  });

/** This process's sockets, and its epoll and event descriptors. */
function networkDescriptors() {
  const targetOf = (name: string) => {
    try {
      return readlinkSync(`/proc/self/fd/${name}`);
    } catch {
      return ''; // It was the directory's own.
    }
  };
  return readdirSync('/proc/self/fd').filter((name) => /^(socket|anon_inode)/.test(targetOf(name)));
}

test('an embedded VM waits for a server of its own event loop, and gives every descriptor back', async () => {
  const sockets: Socket[] = [];
  const [shouting, silent] = [
    await listen(shout([])),
    await listen((socket) => sockets.push(socket), { pauseOnConnect: true }),
  ];
  const before = networkDescriptors();
  const vm = await createVm({ classPath, javaHome: jdkHome });
  const Peer = vm.class('Peer');
  const port = await Peer.call('waitEverywhere', silent);
  expect(await Peer.call('ask', shouting, 'hello')).toBe('HELLO');
  expect(networkDescriptors().length).toBeGreaterThan(before.length + 6);
  await vm.dispose();
  for (const socket of sockets) socket.destroy();
  // Node closes its own ends a little later.
  await expect.poll(networkDescriptors).toEqual(before);
  const [error] = await once(connect(port, '127.0.0.1'), 'error');
  expect(error.code).toBe('ECONNREFUSED');
});

test.runIf(backends.length === 2)('--compare connects and sends once', async () => {
  const heard: string[] = [];
  const udp = createSocket('udp4', (message, { port, address }) => {
    heard.push(String(message));
    udp.send('answer', port, address);
  });
  onTestFinished(() => void udp.close());
  await once(udp.bind(0, '127.0.0.1'), 'listening');
  const ports = [`-Dtcp=${await listen(shout(heard))}`, `-Dudp=${udp.address().port}`];
  const { stdout, stderr } = await runZerospot(['--compare', ...ports, ...words('talk')]);
  expect(stderr).toMatch(/^TemplateInterpreter and CppInterpreter agree/);
  expect(stdout).toBe('STREAM\nanswer\n');
  expect(heard).toEqual(['stream', 'datagram']);
});

test('a lookup that never ends holds up neither other threads nor the exit', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'zerospot-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  // glibc opens this file at the first lookup, and a named pipe with no writer never opens.
  const env = { RESOLV_HOST_CONF: join(folder, 'host.conf') };
  execFileSync('mkfifo', [env.RESOLV_HOST_CONF]);
  const outcome = await runZerospot(words('leaveLookups'), { env });
  expect(outcome).toEqual({ stdout: 'main goes on\n', stderr: '', status: 7 });
});

test.each([
  ['java', [javaPath]],
  ['zerospot', [process.execPath, launcherPath]],
])('%s inherits a connection, as from inetd', async (_, [command, ...options]) => {
  const serve = (socket: Socket) => {
    const env = { ...process.env, JAVA_HOME: jdkHome };
    spawn(command, [...options, ...words('answerInherited')], {
      env,
      stdio: [socket, socket, 'inherit'],
      timeout: 100_000,
    });
    socket.destroy();
  };
  const client = connect(await listen(serve, { pauseOnConnect: true }), '127.0.0.1');
  client.write('hello');
  expect(await text(client)).toBe('hello /127.0.0.1');
});

test('a selector works when direct memory has outgrown the arena', async () => {
  expect((await runZerospot(words('selectWithFullArena'))).stdout).toBe('1\n');
});

test('a channel in more selectors than Linux allows is refused', async () => {
  const { stdout } = await runZerospot(words('selectEverywhere'));
  expect(stdout).toBe('100 zerospot does not support one channel in so many selectors\n'.repeat(2));
});

test('without libc, sockets and selectors say that they are not supported', async () => {
  const env = { NODE_OPTIONS: '--no-addons' };
  const { stdout } = await runZerospot(words('openEach'), { env });
  const refusal = (exception, what) =>
    `${exception}: zerospot does not support ${what} on this system`;
  expect(stdout.trimEnd().split('\n')).toEqual([
    ...Array(5).fill(refusal('java.net.SocketException', 'sockets')),
    ...Array(2).fill(refusal('java.io.IOException', 'selectors')),
    'localhost/127.0.0.1',
  ]);
});
