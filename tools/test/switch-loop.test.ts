import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { repositoryRoot } from './support/jdk.js';
import { launcherPath, run } from './support/launch.js';

// The switch interpreter's speed rests on what V8 makes of the built loop, so these ask V8.

async function compilersOf(...args) {
  const { status, stdout } = await run(process.execPath, [
    '--trace-wasm-compilation-times',
    ...args,
  ]);
  expect(status).toBe(0);
  // No other function is as large.
  return stdout.match(/(?<=Compiled function \S+ using )\w+(?=.* bodysize \d{5})/g);
}

test('a long program, such as javac and then every arithmetic bytecode, has the loop optimised once', async () => {
  const program = join(repositoryRoot, 'tools/programs/Arithmetic.java');
  expect(await compilersOf(launcherPath, '-zero', program)).toEqual(['Liftoff', 'TurboFan']);
});

test('the interpreters of the package share one loop', async () => {
  const built = (name) =>
    JSON.stringify(pathToFileURL(join(repositoryRoot, 'packages', name, 'dist/index.js')));
  const script = `
    import { Arena } from ${built('arena')};
    import { CppInterpreter } from ${built('cpp-interpreter')};
    for (const heap of [1 << 20, 1 << 21]) new CppInterpreter(new Arena({ heap })).step(0, 1, 0);`;
  expect(await compilersOf('--input-type=module', '-e', script)).toEqual(['Liftoff']);
});
