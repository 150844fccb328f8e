import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cachedDirectory, jdkHome } from './jdk.js';

/** Whether zerospot runs C code on this machine. */
export const runsC = process.platform === 'linux' && process.arch === 'x64';

/** Builds `libNAME.so` with gcc, and returns its directory. The result is cached by content. */
export function compileC(name: string, source: string): string {
  return cachedDirectory('gcc', [name, source], (scratch) => {
    const includes = ['include', 'include/linux'].map((folder) => `-I${join(jdkHome, folder)}`);
    writeFileSync(join(scratch, `${name}.c`), source);
    const options = ['-O1', '-shared', '-fPIC', '-pthread', ...includes];
    execFileSync('gcc', [...options, `${name}.c`, '-o', `lib${name}.so`], { cwd: scratch });
  });
}
