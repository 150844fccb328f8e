// An HTTP client that costs little, since it shares the machine with the server that it measures.
import { once } from 'node:events';
import { connect } from 'node:net';

/** A kept-alive connection to JettyHello. `ask` makes one request, and checks the answer. */
export async function openConnection(port) {
  let [text, count, pending] = ['', 0, undefined];
  const callback = (length, buffer) => {
    text += buffer.toString('latin1', 0, length);
    if (!/\r\n\r\n.*!$/s.test(text) && text.startsWith('HTTP/1.1 200 '.slice(0, text.length)))
      return;
    if (text.endsWith(`\r\n\r\nHello, ${count}!`)) pending.resolve();
    else pending.reject(new Error(`Request ${count} got:\n${text}`));
    text = '';
  };
  const onread = { buffer: Buffer.alloc(1024), callback };
  const socket = connect({ host: '127.0.0.1', port, noDelay: true, onread });
  await once(socket, 'connect');
  socket.on('close', () => pending?.reject(new Error('The server closed a connection')));
  return {
    ask: () =>
      new Promise((resolve, reject) => {
        pending = { resolve, reject };
        socket.write(`GET /?name=${++count} HTTP/1.1\r\nHost: localhost\r\nAccept: */*\r\n\r\n`);
      }),
    close: () => socket.destroy(),
  };
}

/** So many connections, each of which has been served once. */
export async function openConnections(port, count) {
  const connections = [];
  while (connections.length < count) {
    connections.push(await openConnection(port));
    await connections.at(-1).ask();
  }
  return connections;
}

/** Keeps one request under way on each connection for a time. Gives how many were answered. */
export async function load(connections, seconds) {
  const deadline = performance.now() + 1000 * seconds;
  let answered = 0;
  await Promise.all(
    connections.map(async ({ ask }) => {
      for (; performance.now() < deadline; answered++) await ask();
    }),
  );
  return answered;
}
