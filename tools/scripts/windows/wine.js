// Windows' Node under Wine. All that it needs is kept in node_modules/.cache/windows.
import { execFileSync, spawnSync } from 'node:child_process';
import { closeSync, existsSync, mkdirSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { npmIn, root } from '../setup/commands.js';

const cache = join(root, 'node_modules/.cache/windows');
const node = join(cache, 'node/node.exe');
const wine = {
  WINEPREFIX: join(cache, 'wine'),
  WINEDEBUG: '-all',
  WINEDLLOVERRIDES: 'mscoree,mshtml=',
};

/** What Windows calls `C:\`. */
export const driveC = join(wine.WINEPREFIX, 'drive_c');

/** Wine's drive Z is the whole of this machine. */
export const onDriveZ = (path) => `Z:${path.replaceAll('/', '\\')}`;

/** Gets Node from conda-forge and koffi's binary from npm, and makes a Windows 10. */
export function setUp() {
  mkdirSync(cache, { recursive: true });
  if (!existsSync(node)) {
    const from = ['--platform', 'win-64', '--override-channels', '--channel', 'conda-forge'];
    const words = [
      'create',
      '--yes',
      '--quiet',
      '--prefix',
      join(cache, 'node'),
      ...from,
      'nodejs=20',
    ];
    execFileSync('micromamba', words, { stdio: 'inherit' });
  }
  if (!existsSync(join(cache, 'node_modules/koffi'))) {
    const { koffi } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8')).dependencies;
    writeFileSync(join(cache, 'package.json'), '{}');
    npmIn(
      cache,
      'install',
      '--silent',
      '--ignore-scripts',
      '--os=win32',
      '--cpu=x64',
      `koffi@${koffi}`,
    );
  }
  if (!existsSync(driveC)) {
    execFileSync('wine', ['winecfg', '-v', 'win10'], {
      env: { ...process.env, ...wine },
      stdio: 'ignore',
    });
  }
}

/** Runs Node to its end. Its standard streams must be files, since it cannot use Linux's pipes. */
export function runNode(args, { cwd = process.cwd(), env = {}, input = '' } = {}) {
  const paths = ['stdin', 'stdout', 'stderr'].map((name) => join(cache, name));
  writeFileSync(paths[0], input);
  const stdio = paths.map((path, index) => openSync(path, index === 0 ? 'r' : 'w'));
  const own = { NODE_PATH: onDriveZ(join(cache, 'node_modules')), LC_ALL: 'C.UTF-8' };
  const { status, error } = spawnSync('wine', [node, ...args], {
    cwd,
    stdio,
    env: { PATH: process.env.PATH, HOME: cache, ...wine, ...own, ...env },
    timeout: 600_000,
    killSignal: 'SIGKILL',
  });
  stdio.forEach(closeSync);
  if (error) throw error;
  const [, stdout, stderr] = paths.map((path) => readFileSync(path, 'utf8'));
  return { status, stdout, stderr };
}

/** Runs the built command. */
export function runZerospot(args, options) {
  return runNode([onDriveZ(join(root, 'packages/zerospot/bin/zerospot.js')), ...args], options);
}
