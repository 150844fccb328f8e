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
    import { Access, ClassBuilder, Op } from ${built('classfile')};
    import { CppInterpreter } from ${built('cpp-interpreter')};
    import { Harness } from ${built('harness')};
    const one = new ClassBuilder('One');
    one.method(Access.static, 'get', '()I', (code) => code.push(1).op(Op.ireturn));
    for (const _ of [1, 2]) new Harness((arena) => new CppInterpreter(arena), [one]).call('One.get');`;
  const compilers = await compilersOf('--input-type=module', '-e', script);
  expect(compilers.filter((name) => name === 'Liftoff')).toHaveLength(1);
});
