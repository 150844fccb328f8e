import { createHash } from 'node:crypto';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { create } from 'tar';
import { afterAll, beforeEach, expect, test } from 'vitest';
import { fetchJdk } from '../src/jdk-fetch.js';
import { findJdk } from '../src/jdk.js';

const root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'zerospot é ')));
const DATA = [
  'conf/net.properties',
  'legal/java.base/LICENSE',
  'lib/modules',
  'lib/tzdb.dat',
  'release',
];

const source = join(root, 'jdk-21.0.4+7');
for (const file of [
  ...DATA,
  'bin/java',
  'lib/libjava.so',
  'lib/server/classes.jsa',
  'lib/src.zip',
]) {
  fs.mkdirSync(dirname(join(source, file)), { recursive: true });
  fs.writeFileSync(
    join(source, file),
    file === 'release' ? 'JAVA_VERSION="21.0.4"\nOS_NAME="Linux"\n' : file,
  );
}
fs.symlinkSync('../../none', join(source, 'legal/link'));
const archive = create({ cwd: root, gzip: true, sync: true }, ['jdk-21.0.4+7']).read();
const checksum = createHash('sha256').update(archive).digest('hex');

// A mock of Adoptium's API.
let answers;
let requests;
const server = createServer((request, response) => {
  requests.push(request.url);
  const answer = answers[request.url.startsWith('/v3/') ? 'assets' : 'archive'];
  response.writeHead(answer ? 200 : 404, { connection: 'close' }).end(answer);
}).listen(0, '127.0.0.1');
await once(server, 'listening');
const api = `http://127.0.0.1:${server.address().port}`;
const assets = (sum) =>
  JSON.stringify([{ binary: { package: { link: `${api}/jdk.tar.gz`, checksum: sum } } }]);

const environment = { XDG_DATA_HOME: join(root, 'data'), ZEROSPOT_ADOPTIUM_API: api };
const folder = join(root, 'data/zerospot');
const filesIn = (path) =>
  fs
    .readdirSync(path, { recursive: true })
    .filter((name) => !fs.lstatSync(join(path, name)).isDirectory())
    .sort();

beforeEach(() => {
  fs.rmSync(folder, { recursive: true, force: true });
  answers = { assets: assets(checksum), archive };
  requests = [];
});
afterAll(() => {
  server.close();
  fs.rmSync(root, { recursive: true });
});

test('Adoptium gives the data files, which then stand in for a JDK of another system', async () => {
  const mac = join(root, 'mac');
  fs.mkdirSync(mac);
  fs.writeFileSync(join(mac, 'release'), 'JAVA_VERSION="21.0.1"\nOS_NAME="Darwin"\n');
  const search = () => findJdk({ JAVA_HOME: mac }, { installFolders: [folder] });
  expect(search).toThrow(/is a JDK 21 for macOS\.\n.*\n {2}npx zerospot --fetch-jdk=21$/);

  const jdk = await fetchJdk(21, environment);
  expect(requests[0]).toBe('/v3/assets/latest/21/hotspot?os=linux&architecture=x64&image_type=jdk');
  expect(filesIn(folder)).toEqual(DATA.map((file) => `linux-jdk-21/${file}`));
  expect(search()).toEqual(jdk);
  expect(await fetchJdk(21, environment)).toEqual(jdk);
});

test.each([
  ['its SHA-256 is', 21, { archive: archive.subarray(0, -9) }],
  ['names no archive with a checksum', 21, { assets: assets(undefined) }],
  ['names no archive with a checksum', 21, { assets: '<html>Sign in to this network' }],
  ['answered with status 404', 21, { archive: undefined }],
  ['what came is JDK 21.0.4', 17, {}],
  ['boots only 17, 21, 25', 11, {}],
])('a failure says "%s", and loses nothing', async (message, release, changes) => {
  await fetchJdk(21, environment);
  Object.assign(answers, changes);
  await expect(fetchJdk(release, environment)).rejects.toThrow(message);
  expect(filesIn(folder)).toEqual(DATA.map((file) => `linux-jdk-21/${file}`));
});

/** The environment of a machine whose conda is this script. */
function withConda(script) {
  const bin = fs.mkdtempSync(join(root, 'bin'));
  fs.writeFileSync(join(bin, 'conda'), `#!/bin/sh\nPATH=/bin:/usr/bin\n${script}`, { mode: 0o755 });
  return { ...environment, PATH: bin };
}

test('conda comes first, and is asked for Linux', async () => {
  const conda = withConda(`[ "$CONDA_SUBDIR" = linux-64 ] || exit 1
    while [ "$1" != --prefix ]; do shift; done
    mkdir -p "$2/lib" && cp -a '${source}' "$2/lib/jvm"`);
  expect(filesIn((await fetchJdk(21, conda)).home)).toEqual(DATA);
  expect(requests).toEqual([]);
});

test('if conda fails, Adoptium serves', async () => {
  const lines = [];
  const jdk = await fetchJdk(21, withConda('exit 3'), (line) => lines.push(line));
  expect(filesIn(jdk.home)).toEqual(DATA);
  expect(lines[1]).toMatch(/conda has failed: it ended with status 3$/);
});
