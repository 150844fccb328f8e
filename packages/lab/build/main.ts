/** Makes the static folder from the bundles that tsup has made. It runs in the package's folder. */
import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { extname, join } from 'node:path';
import { brotliCompressSync, constants } from 'node:zlib';
import { CppInterpreter } from '@zerospot/cpp-interpreter';
import { makeSnapshot } from '@zerospot/natives';
import { findJdk } from '../../node-host/src/jdk.js';
import {
  builtInFusions,
  describeImplementations,
} from '../../zerospot/src/inspection/implementations.js';
import { encodeJson, packArchive } from '../common/archive.js';
import { lessons } from '../lessons/index.js';
import { MemoryHost } from '../worker/host/memory-host.js';
import { Terminal } from '../worker/host/terminal.js';
import { Javac } from '../worker/javac.js';
import { newLabVm } from '../worker/lab-vm.js';
import { Library } from '../worker/library.js';
import { bundleLicences, jdkLicence } from './licences.js';
import { packJdk } from './pack-jdk.js';

const BUNDLES = 'dist/bundles';
const SITE = 'dist/site';

function snapshotOf(library: Library): Uint8Array {
  let said = '';
  const terminal = new Terminal((news) => {
    if (news.kind === 'output') said += news.outputs.map(({ text }) => text).join('');
  });
  const host = new MemoryHost(library, terminal);
  host.monotonicNanos = host.epochNanos = () => 0n;
  const snapshot = makeSnapshot(newLabVm(library, host, (arena) => new CppInterpreter(arena)));
  terminal.flush();
  if (!snapshot) throw new Error(`The JDK does not boot for the lab.\n${said}`);
  return snapshot;
}

/** Writes a file under a name that changes with it, so that a cache never mixes two builds. */
function publish(name: string, bytes: Uint8Array): string {
  const hash = createHash('sha256').update(bytes).digest('hex').slice(0, 10);
  const published = name.replace(extname(name), `-${hash}$&`);
  writeFileSync(join(SITE, published), bytes);
  return published;
}

const jdk = findJdk();
const archive = packJdk(jdk);
const library = new Library(archive);
archive.set('snapshot', snapshotOf(library));
const sequences = builtInFusions()[0].map(({ name }) => name);
archive.set(
  'designs',
  encodeJson(await describeImplementations({ useSimulator: true }, sequences)),
);

// A lesson opens at once, while javac is still warming up.
const javac = new Javac(library);
for (const { id, source } of lessons) {
  const { program, text } = await javac.compile(source);
  if (!program) throw new Error(`The lesson ${id} does not compile.\n${text}`);
  const classes = Array.from(program.classes, ([name, bytes]) => [name, [...bytes]]);
  archive.set(`lesson/${id}`, encodeJson({ ...program, classes }));
}

rmSync(SITE, { recursive: true, force: true });
mkdirSync(SITE, { recursive: true });
const whole = Buffer.concat(packArchive(archive));
const params = { [constants.BROTLI_PARAM_QUALITY]: 5, [constants.BROTLI_PARAM_LGWIN]: 24 };
const packed = brotliCompressSync(whole, { params });
const bundled = (name: string): string => publish(name, readFileSync(join(BUNDLES, name)));
const values: Record<string, string | number> = {
  script: bundled('page.js'),
  style: bundled('page.css'),
  worker: bundled('worker.js'),
  // Some hosts would send a `.br` as an encoding, and some would not.
  library: publish('library.bin', packed),
  packedBytes: packed.length,
  wholeBytes: whole.length,
  version: jdk.version,
};
const page = readFileSync('page/index.html', 'utf8').replace(/\$(\w+)/g, (_, name) =>
  String(values[name]),
);
const { inputs } = JSON.parse(readFileSync(join(BUNDLES, 'metafile-iife.json'), 'utf8'));
writeFileSync(join(SITE, 'index.html'), page);
writeFileSync(join(SITE, 'isolate.js'), readFileSync(join(BUNDLES, 'isolate.js')));
writeFileSync(join(SITE, 'LICENSE.txt'), bundleLicences(Object.keys(inputs)));
writeFileSync(join(SITE, 'JDK-LICENSE.txt'), jdkLicence(jdk, library.manifest.modules));

// javac is still up, and its daemon threads have timers.
process.exit(0);
