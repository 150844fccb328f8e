// The Java programs under tools/, compiled and ready to run.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../../..', import.meta.url));
export const zerospot = [process.execPath, join(root, 'packages/zerospot/bin/zerospot.js')];

/** A program of the JDK that `JAVA_HOME` names, or else of the one on `PATH`. */
export const jdkTool = (name) =>
  process.env.JAVA_HOME ? join(process.env.JAVA_HOME, 'bin', name) : name;

export const scratch = mkdtempSync(join(tmpdir(), 'zerospot-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));

/** Compiles one file. Returns its name and the arguments with which a launcher runs it. */
export function compile(file) {
  const source = readFileSync(file, 'utf8');
  const header = (key) => source.match(new RegExp(`^// ${key}:(.*)$`, 'm'))?.[1].trim() ?? '';
  const name = basename(file, '.java');
  const classes = mkdtempSync(join(scratch, name));
  const classPath = [classes, header('classpath')].filter(Boolean).join(delimiter);
  const options = ['-J-XX:TieredStopAtLevel=1', '-encoding', 'UTF-8', '-cp', classPath];
  execFileSync(jdkTool('javac'), [...options, '-d', classes, file]);
  return { name, args: [...header('options').split(' ').filter(Boolean), '-cp', classPath, name] };
}

/** The paths of the programs in a folder of tools/. */
export function sourcesIn(folder) {
  const directory = join(root, 'tools', folder);
  const names = readdirSync(directory).filter((name) => name.endsWith('.java'));
  return names.map((name) => join(directory, name));
}
