// Measures Jetty on loopback, on zerospot beside `java -Xint`, in turn in one run: requests a second,
// the server's processor time for each, and its processor time while many connections are idle.
//
//   node tools/scripts/serving.js [--runs 5] [--seconds 3] [--connections 1,16,256] [--idle 5000]
//
// It needs Linux, and Debian's libjetty9-java. `--on` names the launcher's options to try, such as
// `--on=-template,-zero`.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { load, openConnections } from './serving/client.js';
import { compile, jdkTool, root, zerospot } from './support/programs.js';

const { values: options } = parseArgs({
  options: {
    runs: { type: 'string', default: '5' },
    seconds: { type: 'string', default: '3' },
    connections: { type: 'string', default: '1,16,256' },
    idle: { type: 'string', default: '5000' },
    on: { type: 'string', default: '-template' },
  },
});
const WARM_UP_SECONDS = 10;
const IDLE_SECONDS = 10;

const { args } = compile(join(root, 'tools/scripts/serving/JettyHello.java'));

async function start(name, [command, ...words]) {
  const child = spawn(command, [...words, ...args]);
  let log = '';
  child.stderr.on('data', (text) => (log += text));
  child.on('exit', (status) => {
    if (child.stdin.writableEnded) return;
    throw new Error(`${name} ended with status ${status}:\n${log}`);
  });
  const [port] = await once(child.stdout, 'data');
  return { name, child, port: Number(port) };
}

/** The processor time of each of a server's threads so far, in nanoseconds. `stat` has only hundredths. */
function threadTimes({ child }) {
  const tasks = `/proc/${child.pid}/task`;
  const timeOf = (id) => {
    try {
      return parseInt(readFileSync(`${tasks}/${id}/schedstat`, 'utf8'));
    } catch {
      return 0; // It has just ended.
    }
  };
  return new Map(readdirSync(tasks).map((id) => [id, timeOf(id)]));
}

/** What `action` gives, with the seconds that it took and those that the server ran for meanwhile. */
async function timed(server, action) {
  const [before, begin] = [threadTimes(server), performance.now()];
  const result = await action();
  const seconds = (performance.now() - begin) / 1000;
  let busy = 0;
  for (const [id, nanos] of threadTimes(server))
    busy += Math.max(0, nanos - (before.get(id) ?? 0)) / 1e9;
  return { result, seconds, busy };
}

async function withConnections(server, count, action) {
  const connections = await openConnections(server.port, count);
  const result = await action(connections);
  for (const { close } of connections) close();
  return result;
}

const serve = (server, count, seconds) =>
  withConnections(server, count, (connections) => timed(server, () => load(connections, seconds)));

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

const servers = [await start('java -Xint', [jdkTool('java'), '-Xint'])];
for (const words of options.on.split(','))
  servers.push(await start(words, [...zerospot, ...words.split(' ')]));
for (const server of servers) await serve(server, 16, WARM_UP_SECONDS);

for (const count of options.connections.split(',').map(Number)) {
  const rounds = servers.map(() => []);
  for (let run = 0; run < Number(options.runs); run++) {
    for (const [index, server] of servers.entries())
      rounds[index].push(await serve(server, count, Number(options.seconds)));
  }
  const rates = rounds.map((each) => median(each.map(({ result, seconds }) => result / seconds)));
  servers.forEach(({ name }, index) => {
    const micros = 1e6 * median(rounds[index].map(({ result, busy }) => busy / result));
    console.log(
      `${count} busy connections, ${name}: ${rates[index].toFixed(0)} requests a second ` +
        `(${(rates[index] / rates[0]).toFixed(2)}×), ${micros.toFixed(0)} µs of processor time each`,
    );
  });
}

for (const server of Number(options.idle) > 0 ? servers : []) {
  const { busy } = await withConnections(server, Number(options.idle), async (connections) => {
    // V8 goes on compiling and collecting for a while.
    await sleep(1000 * IDLE_SECONDS);
    const times = await timed(server, () => sleep(1000 * IDLE_SECONDS));
    for (const { ask } of connections) await ask();
    return times;
  });
  console.log(
    `${options.idle} idle connections, ${server.name}: ` +
      `${(1000 * busy).toFixed(1)} ms of processor time in ${IDLE_SECONDS} s`,
  );
}

for (const { child } of servers) child.stdin.end();
