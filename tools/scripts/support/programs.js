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

/** Compiles one file. Returns its name and the arguments with which a launcher runs it. */
export function compile(file) {
  const header = headerOf(file, release);
  const name = basename(file, '.java');
  const classes = mkdtempSync(join(scratch, name));
  const classPath = [classes, ...header.jars].join(delimiter);
  const options = ['-J-XX:TieredStopAtLevel=1', '-encoding', 'UTF-8', '-cp', classPath];
  execFileSync(jdkTool('javac'), [...options, ...header.compilerOptions, '-d', classes, file]);
  return { name, args: [...header.options, '-cp', classPath, name] };
}

/** The paths of the programs in a folder of tools/ that run on the JDK. */
export function sourcesIn(folder) {
  const directory = join(root, 'tools', folder);
  const names = readdirSync(directory).filter((name) => name.endsWith('.java'));
  return names
    .map((name) => join(directory, name))
    .filter((path) => headerOf(path, release).applies);
}
