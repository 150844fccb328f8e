// Sockets where `java` is no guide. tools/programs has what must be the same as there.
import { expect, test } from 'vitest';
import { compileJava, repositoryRoot } from './support/jdk.js';
import { runZerospot } from './support/launch.js';

const classPath = compileJava([`${repositoryRoot}tools/test/network/Peer.java`]);

test('without libc, sockets and selectors say that they are not supported', async () => {
  const env = { NODE_OPTIONS: '--no-addons' };
  const { stdout } = await runZerospot(['-cp', classPath, 'Peer', 'openEach'], { env });
  const refusal = (exception, what) =>
    `${exception}: zerospot does not support ${what} on this system`;
  expect(stdout.trimEnd().split('\n')).toEqual([
    ...Array(5).fill(refusal('java.net.SocketException', 'sockets')),
    ...Array(2).fill(refusal('java.io.IOException', 'selectors')),
    'localhost/127.0.0.1',
  ]);
});
