import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Jdk } from '../../node-host/src/jdk.js';
import { filesAt } from './pack-jdk.js';

const titled = (title: string, text: string): string =>
  `${'='.repeat(80)}\n${title}\n${'='.repeat(80)}\n\n${text}\n`;

/** The JDK's licence, and the notices of the modules that the lab has. */
export function jdkLicence({ home, version }: Jdk, modules: readonly string[]): string {
  // Debian keeps the licence apart from the notices, and leaves the text of the GPL to the system.
  const inJdk = ['docs/copyright', ...modules.map((name) => `legal/${name}`)].flatMap((path) =>
    filesAt(home, path),
  );
  const paths = [
    ...inJdk.map((path) => [home, path]),
    ...filesAt('/usr/share/common-licenses', 'GPL-2').map((path) => [
      '/usr/share/common-licenses',
      path,
    ]),
  ];
  const texts = new Map(
    paths.map(([folder, path]) => [readFileSync(join(folder, path), 'utf8'), path]),
  );
  if (![...texts.keys()].some((text) => text.includes('Classpath'))) {
    throw new Error(`${home} has no licence in its folder legal, and the lab must pass that on.`);
  }
  return [
    `This folder holds unmodified class files of these modules of OpenJDK ${version}, and a memory image made from them:\n${modules.join(', ')}.\n`,
    'Their source is at https://github.com/openjdk, and with the supplier of this build:\n',
    readFileSync(join(home, 'release'), 'utf8'),
    ...Array.from(texts, ([text, path]) => titled(path, text)),
  ].join('\n');
}

/** zerospot's licence, and those of the packages that these bundled files came from. */
export function bundleLicences(inputs: readonly string[]): string {
  const folders = new Set(
    inputs.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []),
  );
  return ['../..', ...folders]
    .map((folder) => {
      const { name } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
      const files = readdirSync(folder).filter((each) => /^licen[cs]e/i.test(each));
      return titled(name, files.map((file) => readFileSync(join(folder, file), 'utf8')).join('\n'));
    })
    .join('\n');
}
