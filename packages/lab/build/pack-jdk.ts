import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join, sep } from 'node:path';
import { parseClassFile } from '@zerospot/classfile';
import { JImage, memorySource } from '@zerospot/classpath';
import { type Jdk, releaseOf } from '../../node-host/src/jdk.js';
import { encodeJson } from '../common/archive.js';
import { IMAGE_PATH, JAVA_HOME, type Manifest } from '../worker/library.js';

/** Those that a release has, and all that they require, go into the lab. */
const WANTED_MODULES = [
  'jdk.compiler',
  'java.logging',
  'jdk.localedata',
  'jdk.random',
  'jdk.zipfs',
];
const DATA_FILES = ['release', 'conf/logging.properties', 'conf/security', 'lib/tzdb.dat'];

function withRequired(image: JImage, wanted: readonly string[]): string[] {
  const modules = new Set(wanted.filter((name) => image.find(name, 'module-info.class')));
  for (const name of modules) {
    const file = parseClassFile(image.find(name, 'module-info.class')!);
    for (const { moduleIndex } of file.attribute('Module')!.requires)
      modules.add(file.pool.moduleName(moduleIndex));
  }
  return [...modules].sort();
}

/** The image without the contents of the other modules. javac reads the descriptors of them all. */
function cutImage(bytes: Uint8Array): Pick<Manifest, 'modules' | 'extents'> {
  const source = memorySource(bytes);
  let holes: [start: number, end: number][] = [];
  const image = new JImage({
    ...source,
    read(position, length) {
      holes.push([position, position + length]);
      return source.read(position, length);
    },
  });
  const modules = withRequired(image, WANTED_MODULES);
  holes = [];
  for (const { module, path, read } of image.resources()) {
    if (!modules.includes(module) && path !== 'module-info.class') read();
  }
  const extents: [number, number][] = [];
  let position = 0;
  for (const [start, end] of [...holes.sort(([a], [b]) => a - b), [bytes.length, bytes.length]]) {
    if (start > position) extents.push([position, start - position]);
    position = Math.max(position, end);
  }
  return { modules, extents };
}

/** The files at or under a path, by their names from `home`. */
export function filesAt(home: string, path: string): string[] {
  if (!existsSync(join(home, path))) return [];
  if (statSync(join(home, path)).isFile()) return [path.replaceAll(sep, '/')];
  return readdirSync(join(home, path)).flatMap((name) => filesAt(home, join(path, name)));
}

/** The entries of the lab's archive that come from a JDK. */
export function packJdk({ home, version }: Jdk): Map<string, Uint8Array> {
  const image = readFileSync(join(home, 'lib', 'modules'));
  const manifest: Manifest = {
    version,
    release: releaseOf(version),
    imageSize: image.length,
    ...cutImage(image),
  };
  const kept = Buffer.concat(
    manifest.extents.map(([start, length]) => image.subarray(start, start + length)),
  );
  const archive = new Map([
    ['manifest', encodeJson(manifest)],
    // A Buffer's `slice` would not copy.
    [IMAGE_PATH, new Uint8Array(kept)],
  ]);
  for (const path of DATA_FILES.flatMap((each) => filesAt(home, each))) {
    archive.set(`${JAVA_HOME}/${path}`, readFileSync(join(home, path)));
  }
  return archive;
}
