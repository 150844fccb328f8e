// Installs packages of this clone in the project of the working directory, with no registry.
import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync } from 'node:fs';
import { join, resolve, sep } from 'node:path';
import { fail, npm, npmIn, root } from './setup/commands.js';
import { installDependencies } from './setup/dependencies.js';

/** The project's package.json will name the tarballs, so they must stay with it. */
const VENDOR = 'vendor';

const manifests = new Map(
  readdirSync(join(root, 'packages'))
    .filter((folder) => existsSync(join(root, 'packages', folder, 'package.json')))
    .map((folder) => [
      folder,
      JSON.parse(readFileSync(join(root, 'packages', folder, 'package.json'), 'utf8')),
    ])
    .filter(([, manifest]) => !manifest.private),
);
const folderOf = (name) => name.replace(/^@zerospot\//, '');

const words = process.argv.slice(2);
const npmOptions = words.filter((word) => word.startsWith('-'));
const wanted = new Set(words.filter((word) => !word.startsWith('-')).map(folderOf));
const unknown = [...wanted].find((folder) => !manifests.has(folder));
if (wanted.size === 0 || unknown !== undefined) {
  fail(`${unknown === undefined ? '' : `There is no package ${unknown}.\n`}\
Usage: node ${process.argv[1]} PACKAGE... [--npm-option[=VALUE]...]
Packages: ${[...manifests.keys()].join(', ')}`);
}
if ((realpathSync('.') + sep).startsWith(realpathSync(root) + sep)) {
  fail('Run this in your own project, outside the clone.');
}

// A Set's loop also visits what is added on the way.
for (const folder of wanted) {
  for (const name of Object.keys(manifests.get(folder).dependencies ?? {})) {
    if (name.startsWith('@zerospot/')) wanted.add(folderOf(name));
  }
}
const packages = [...wanted].map((folder) => ({ folder, ...manifests.get(folder) }));

installDependencies();
npm('run', '--silent', 'build', '--', `--projects=${packages.map(({ name }) => name)}`);
mkdirSync(VENDOR, { recursive: true });
const workspaces = packages.map(({ folder }) => `--workspace=packages/${folder}`);
npm(
  'pack',
  '--loglevel=warn',
  '--ignore-scripts',
  `--pack-destination=${resolve(VENDOR)}`,
  ...workspaces,
);

const tarball = ({ name, version }) =>
  `./${VENDOR}/${name.replace('@', '').replace('/', '-')}-${version}.tgz`;
npmIn('.', 'install', ...npmOptions, ...packages.map(tarball));
