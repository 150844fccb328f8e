// Backends from outside, as modules in a user's folder. tools/examples/backend is in packages.test.ts.
import * as fs from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, test } from 'vitest';
import { scratchFolder } from './support/install.js';
import { compileJava, repositoryRoot } from './support/jdk.js';
import { run, runZerospot } from './support/launch.js';

const cwd = join(scratchFolder(), 'my backends é #%20');
fs.mkdirSync(join(cwd, 'node_modules'), { recursive: true });
for (const name of ['@zerospot', 'zerospot']) {
  fs.symlinkSync(join(repositoryRoot, 'node_modules', name), join(cwd, 'node_modules', name));
}

const classes = compileJava({
  'Work.java': `public class Work extends Thread {
    int value;
    public void run() { for (int n = 0; n < 100_000; n++) value = -n; }
    public static void main(String[] args) throws Exception {
      Work one = new Work(), other = new Work();
      one.start(); other.start(); one.join(); other.join();
      System.out.println(one.value < 0 ? "negative" : "positive");
    }
  }`,
  'Brief.java': `public class Brief {
    public static void main(String[] args) throws Exception {
      for (int n = 0; n < 2; n++) new Thread(() -> { for (;;); }).start();
      while (!new java.io.File("loading").exists()) Thread.sleep(1);
      System.exit(0);
    }
  }`,
});
const WORK = ['-cp', classes, 'Work'];
const ANSWER = 'negative\n';
const zerospot = (args, env?) => runZerospot(args, { cwd, env });

let modules = 0;
/** Saves a module that has a CppInterpreter to hand, and gives its path. */
function backend(source, path = `./backend ${++modules}é.mjs`) {
  const imports = `import { CppInterpreter } from '@zerospot/cpp-interpreter';`;
  fs.mkdirSync(join(cwd, path, '..'), { recursive: true });
  fs.writeFileSync(join(cwd, path), `${imports}\n${source}`);
  return path;
}
const withHandler = (handler) =>
  `export default (arena) => new CppInterpreter(arena, { handlers: { ${handler} } });`;
const BOOM = withHandler(`imul() { throw new Error('boom'); }`);

describe('--backend', () => {
  test.runIf(process.arch === 'x64')('runs on OS threads too', async () => {
    const path = backend(`import { writeSync } from 'node:fs';
      import { isMainThread } from 'node:worker_threads';
      let isSaid = isMainThread;
      ${withHandler("ineg(state) { isSaid ||= writeSync(2, 'in a Worker'); state.runBuiltIn(); }")}`);
    const args = [`--backend=${path}`, '-XX:+UseOSThreadsALot', '-XX:ActiveProcessorCount=2'];
    const outcome = await zerospot([...args, ...WORK]);
    expect(outcome).toEqual({ stdout: ANSWER, stderr: 'in a Worker', status: 0 });
  });

  test.runIf(process.arch === 'x64')('an exit awaits a Worker that is loading it', async () => {
    const path = backend(`import { writeFileSync, writeSync } from 'node:fs';
      import { isMainThread } from 'node:worker_threads';
      if (!isMainThread) {
        writeFileSync('loading', '');
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 500);
        writeSync(1, 'loaded');
      }
      export default (arena) => new CppInterpreter(arena);`);
    const args = [`--backend=${path}`, '-XX:ActiveProcessorCount=2', '-cp', classes, 'Brief'];
    expect(await zerospot(args)).toEqual({ stdout: 'loaded', stderr: '', status: 0 });
  });

  test('starts from the snapshot, and takes no part in making it', async () => {
    const path = backend(`import { writeSync } from 'node:fs';
      let [made, loads] = [0, 0];
      const handlers = { iload(state) { loads++; state.runBuiltIn(); } };
      process.on('exit', () => writeSync(2, JSON.stringify({ made, loads })));
      export default (arena) => (made++, new CppInterpreter(arena, { handlers }));`);
    const env = { XDG_CACHE_HOME: join(cwd, 'cache') };
    const { stderr } = await zerospot([`--backend=${path}`, '--version'], env);
    const { made, loads } = JSON.parse(stderr);
    expect(made).toBe(1);
    expect(loads).toBeLessThan(20_000); // A boot from the start has several times as many.
  });

  test.each([
    ['./none.js', /^Cannot find the backend .\/none.js: there is no file .*é #%20\/none.js$/],
    ['none', /^Cannot find the backend none: it is not template, zero, a file, or a package/],
    [backend('export const mine = 1;'), /has no default export\. It needs one such as: export/],
    [backend('export default {};'), /has a default export that is no function/],
    [backend('export default {'), /^Cannot load the backend .*: SyntaxError: /],
    [backend(`throw new Error('early');`), /^Cannot load .*: Error: early \(.*é.mjs:2\)$/],
    [backend('export default () => 1;'), /made no interpreter: it returned 1$/],
    [backend('export default () => null.x;'), /made no interpreter: it threw TypeError: .*:2\)$/],
    [backend(BOOM), /threw .*boom \(.*é.mjs:2\)\n {2}in the thread "main", at imul in java\./],
    [
      backend(
        'export default (arena) => new (class extends CppInterpreter { execute() {} })(arena);',
      ),
      /returned undefined, which is no Trap\n/,
    ],
  ])('%s is an error: %s', async (specifier, message) => {
    const { stdout, stderr, status } = await zerospot([`--backend=${specifier}`, ...WORK]);
    expect({ stdout, status }).toEqual({ stdout: '', status: 1 });
    expect(/^Error: (.*)\n$/s.exec(stderr)?.[1]).toMatch(message);
    expect(stderr).not.toMatch(/^ +at /m);
  });
});

describe('--compare', () => {
  test('a package that leads is held against zero, and what it throws is a difference', async () => {
    backend(BOOM, 'node_modules/boom/main.mjs');
    fs.writeFileSync(
      join(cwd, 'node_modules/boom/package.json'),
      '{ "exports": { "import": "./main.mjs" } }',
    );
    const { stderr, status } = await zerospot(['--compare=boom,zero', ...WORK]);
    expect(stderr).toMatch(
      /^CppInterpreter \(boom\) and CppInterpreter \(zero\) differ first at imul/,
    );
    expect(stderr).toMatch(/threw .*boom +went on/);
    expect(status).toBe(70);
  });

  test('with --backend, it holds that against zero', async () => {
    const path = backend(withHandler('ineg() {}'));
    const { stderr } = await zerospot(['--compare', `--backend=${path}`, ...WORK]);
    expect(stderr).toContain(`(zero) and CppInterpreter (${path}) differ first at ineg.`);
  });
});

test('createVm takes a path, a URL or a factory, and rejects when one fails', async () => {
  const path = backend(withHandler('ineg() {}'));
  const script = backend(`import { createVm } from 'zerospot';
    const [classPath, path, url, boom] = process.argv.slice(2);
    const sound = (arena) => new CppInterpreter(arena);
    for (const interpreter of [path, new URL(url), sound, './none.js', () => {}, boom]) {
      try {
        const vm = await createVm({ interpreter, classPath });
        await vm.runMain('Work');
        await vm.dispose();
      } catch (error) {
        console.log(error.name, error.message.split(/[:(]/)[0]);
      }
    }`);
  const url = pathToFileURL(join(cwd, path)).href;
  const boom = backend(BOOM);
  const { stdout, stderr } = await run(process.execPath, [script, classes, path, url, boom], {
    cwd,
  });
  expect(stdout.split(/(?<=\n)/), stderr).toEqual([
    'positive\n',
    'positive\n',
    ANSWER,
    'BackendError Cannot find the backend ./none.js\n',
    'BackendError The backend factory made no interpreter\n',
    `BackendError The backend ${boom} threw HandlerError\n`,
  ]);
});
