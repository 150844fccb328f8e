// The Java programs under tools/, compiled and ready to run.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { headerOf } from './headers.js';

export const root = fileURLToPath(new URL('../../..', import.meta.url));
export const zerospot = [process.execPath, join(root, 'packages/zerospot/bin/zerospot.js')];

/** A program of the JDK that `JAVA_HOME` names, or else of the one on `PATH`. */
export const jdkTool = (name) =>
  process.env.JAVA_HOME ? join(process.env.JAVA_HOME, 'bin', name) : name;

/** That JDK's feature release. */
export const release = parseInt(
  execFileSync(jdkTool('java'), ['--version'], { encoding: 'utf8' }).split(' ')[1],
);

export const scratch = mkdtempSync(join(tmpdir(), 'zerospot-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));

/** Compiles some files. Returns the name of each, and the arguments with which a launcher runs it. */
export function compileAll(files) {
  const headers = files.map((file) => headerOf(file, release));
  const classes = mkdtempSync(join(scratch, 'classes'));
  const classPath = (jars) => ['-cp', [classes, ...jars].join(delimiter)];
  execFileSync(jdkTool('javac'), [
    ...['-J-XX:TieredStopAtLevel=1', '-encoding', 'UTF-8', '-d', classes],
    ...classPath(headers.flatMap(({ jars }) => jars)),
    ...new Set(headers.flatMap(({ compilerOptions }) => compilerOptions)),
    ...files,
  ]);
  return headers.map(({ options, jars }, index) => {
    const name = basename(files[index], '.java');
    return { name, args: [...options, ...classPath(jars), name] };
  });
}

/** The same for one file. */
export const compile = (file) => compileAll([file])[0];

/** The paths of the programs in a folder of tools/ that run on the JDK. */
export function sourcesIn(folder) {
  const directory = join(root, 'tools', folder);
  const names = readdirSync(directory).filter((name) => name.endsWith('.java'));
  return names
    .map((name) => join(directory, name))
    .filter((path) => headerOf(path, release).applies);
}
