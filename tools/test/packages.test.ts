import * as fs from 'node:fs';
import { createServer } from 'node:http';
import { basename, dirname, join } from 'node:path';
import { buildSync, transformSync } from 'esbuild';
import { publint } from 'publint';
import { formatMessage } from 'publint/utils';
import { beforeAll, describe, expect, test } from 'vitest';
import { chromiumPath, chromiumOptions } from './support/chromium.js';
import { install, output, scratchFolder } from './support/install.js';
import { compileJava, jdkTool, quickToolOptions, repositoryRoot } from './support/jdk.js';
import { backends, run } from './support/launch.js';

const read = (...path) => fs.readFileSync(join(...path), 'utf8');
const scratch = scratchFolder();
const packages = new Map(
  fs.readdirSync(join(repositoryRoot, 'packages')).flatMap((name) => {
    const folder = join(repositoryRoot, 'packages', name);
    const manifest = JSON.parse(read(folder, 'package.json'));
    const file = `${manifest.name.replace('@', '').replace('/', '-')}-${manifest.version}.tgz`;
    return manifest.private
      ? []
      : [[manifest.name, { folder, manifest, tarball: join(scratch, file) }]];
  }),
);
const names = [...packages.keys()];

/** A package's tarball, and those of the siblings that it needs: no registry has them. */
function tarballsFor(name) {
  const { manifest, tarball } = packages.get(name);
  const siblings = Object.keys(manifest.dependencies ?? {}).filter((it) => packages.has(it));
  return [...new Set([tarball, ...siblings.flatMap(tarballsFor)])];
}

/** The packages that a package's source imports or requires. */
function importsOf(name) {
  const source = join(packages.get(name).folder, 'src');
  const files = fs.readdirSync(source, { recursive: true }).filter((it) => it.endsWith('.ts'));
  const specifier = /(?:^(?:import|export|\})[^'\n]*from |import\()'((?:@[\w-]+\/)?[\w-]+)['/]/gm;
  return files.flatMap((file) => [...read(source, file).matchAll(specifier)].map((it) => it[1]));
}

const here = (file) => join(repositoryRoot, 'tools/test/packages', file);
const node = (cwd, ...args) => output(process.execPath, args, { cwd });
const tool = (path) => join(repositoryRoot, 'node_modules', path);

const examplesIn = (page) =>
  [...page.matchAll(/^```(js|ts)\n(.*?)^```/gms)].map(([, language, code]) => ({ language, code }));

/** The files that examples take for granted. */
const given = join(scratch, 'given');
const MY_INTERPRETER = `import fc from 'fast-check';
  fc.configureGlobal({ numRuns: 5, seed: 17 });
  export { CppInterpreter as MyInterpreter } from '@zerospot/cpp-interpreter';`;

async function runExamples(page, cwd) {
  fs.cpSync(given, cwd, { recursive: true });
  expect(examplesIn(page)).not.toEqual([]);
  for (const { language, code } of examplesIn(page)) {
    fs.writeFileSync(join(cwd, 'example.js'), transformSync(code, { loader: language }).code);
    // One example runs the whole contract suite, which has its own test. A sample of it will do.
    await node(cwd, '--test-name-pattern=iadd|agrees', 'example.js');
  }
}

beforeAll(async () => {
  fs.cpSync(compileJava([here('Fib.java')]), given, { recursive: true });
  fs.writeFileSync(join(given, 'my-interpreter.js'), MY_INTERPRETER);
  await output(jdkTool('jar'), [...quickToolOptions, 'cf', 'app.jar', 'Fib.class'], { cwd: given });
  const workspaces = names.map((name) => `--workspace=${packages.get(name).folder}`);
  await output('npm', ['pack', '--ignore-scripts', ...workspaces, '--pack-destination', scratch], {
    cwd: repositoryRoot,
  });
});

describe.each(names)('%s', (name) => {
  const { folder, manifest, tarball } = packages.get(name);

  test('passes publint', async () => {
    const pack = { tarball: new Uint8Array(fs.readFileSync(tarball)).buffer };
    const { messages, pkg } = await publint({ pack, level: 'warning' });
    expect(messages.map((message) => formatMessage(message, pkg))).toEqual([]);
  });

  test('depends on just what it uses', () => {
    const { dependencies, devDependencies, peerDependencies } = manifest;
    const declared = Object.keys({ ...dependencies, ...devDependencies, ...peerDependencies });
    // The product bundles its siblings, and so needs what they need.
    const used = (name === 'zerospot' ? names : [name]).flatMap(importsOf);
    const isBundled = (it) => name === 'zerospot' && (packages.has(it) || it === 'fast-check');
    const listed = (list) => [...new Set(list.filter((it) => !isBundled(it)))].sort();
    expect(listed(declared)).toEqual(listed(used));
  });

  test('is installed alone, and runs the examples of its README', async () => {
    const cwd = join(scratch, 'alone', name);
    const readme = read(folder, 'README.md');
    const imported = names.filter((it) => readme.includes(`from '${it}'`));
    await install(cwd, '--ignore-scripts', ...new Set([name, ...imported].flatMap(tarballsFor)));
    await runExamples(read(cwd, 'node_modules', name, 'README.md'), cwd);
  });

  function types() {
    const files = fs.readdirSync(join(folder, 'dist'), { recursive: true });
    return files
      .filter((it) => it.endsWith('.d.ts'))
      .map((it) => read(folder, 'dist', it))
      .join();
  }

  test('publishes no const enum, which a project with isolatedModules could not use', () => {
    expect(types().match(/\bconst enum \w+/g)).toBeNull();
  });

  // tsc may name an inferred type through any package that exports it. Importing the type stops that.
  test('has types that import only its dependencies', () => {
    const imports = types().matchAll(/^(?:import|export) .* from '(@zerospot\/[\w-]+)/gm);
    const others = [...imports].map(([, it]) => it).filter((it) => !manifest.dependencies?.[it]);
    expect(others).toEqual([]);
  });
});

describe('installed together', () => {
  const cwd = join(scratch, 'together é');
  const write = (file, text) => {
    fs.mkdirSync(dirname(join(cwd, file)), { recursive: true });
    fs.writeFileSync(join(cwd, file), text);
  };
  const specifiers = [...packages].flatMap(([name, { manifest }]) =>
    Object.keys(manifest.exports).map((path) => name + path.slice(1)),
  );
  const each = (line) => specifiers.map(line).join('\n');

  /** Compiles the files of a folder with the settings of `tsc --init`. */
  async function tsc(folder, ...options) {
    await node(join(cwd, folder), tool('typescript/bin/tsc'), '--init');
    await node(join(cwd, folder), tool('typescript/bin/tsc'), ...options);
  }

  beforeAll(async () => {
    const needed = [...packages.values()].map(({ tarball }) => tarball);
    await install(cwd, '--ignore-scripts', ...needed);
    fs.cpSync(given, cwd, { recursive: true });
  });

  test('their types hold up under tsc --init, in ES modules and in a .cts file with fast-check', async () => {
    for (const file of ['consumer.ts', 'stacks.cts']) write(`types/${file}`, read(here(file)));
    write(
      'types/all.ts',
      each((it, index) => `export * as package${index} from '${it}';`),
    );
    write(
      'types/every.cts',
      each((it, index) => `import package${index} = require('${it}');`),
    );
    await tsc('types', '--skipLibCheck', 'false');
    expect(await node(cwd, 'types/stacks.cjs')).toBe('true entry\n');
  });

  test("so do the READMEs' examples in TypeScript, and the libraries' first ones", async () => {
    const libraries = /(classfile|zero-stack|x86-assembler|arbitraries)$/;
    write('readme/my-interpreter.ts', MY_INTERPRETER);
    for (const { folder } of packages.values()) {
      examplesIn(read(folder, 'README.md')).forEach(({ language, code }, index) => {
        if (language === 'ts' || (index === 0 && libraries.test(folder)))
          write(`readme/${basename(folder)}-${index}.ts`, code);
      });
    }
    await tsc('readme', '--noEmit', '--types', 'node', '--typeRoots', tool('@types'));
  });

  test('require and import give the same exports', async () => {
    const script = `for (const name of ${JSON.stringify(specifiers)}) import(name).then((imported) => {
      const required = require(name);
      assert.deepEqual(Object.keys(required).sort(), Object.keys(imported).sort());
      if (required !== imported) console.log(name);
    });`;
    // It alone has a second copy, which goes with the CommonJS copy of fast-check.
    expect(await node(cwd, '--input-type=commonjs', '--eval', script)).toBe(
      '@zerospot/arbitraries\n',
    );
  });

  test.each([
    ['Jest', 'cjs', ['jest/bin/jest.js', '--no-cache']],
    ['vitest', 'esm', ['vitest/vitest.mjs', 'run', '--globals']],
  ])(
    'they work in a %s project with no configuration',
    async (runner, format, [command, ...args]) => {
      const source = each((it) => `import '${it}';`) + read(here('in-runner.js'));
      write(`${runner}/package.json`, '{}');
      write(`${runner}/all.test.js`, transformSync(source, { format }).code);
      fs.cpSync(given, join(cwd, runner), { recursive: true });
      await node(join(cwd, runner), tool(command), ...args);
    },
  );

  test.each(['esm', 'cjs'] as const)("createVm works in a user's own %s bundle", async (format) => {
    const contents = `const { createVm, JavaException } = require('zerospot');
      createVm().then((vm) => vm.class('java.lang.Integer').parseInt('x'))
        .catch((error) => console.log(error instanceof JavaException, error.className));`;
    const outfile = join(cwd, `bundled/program.${format === 'esm' ? 'mjs' : 'cjs'}`);
    buildSync({
      stdin: {
        contents:
          format === 'esm'
            ? contents.replace(/const (.*) = require\((.*)\)/, 'import $1 from $2')
            : contents,
        resolveDir: cwd,
      },
      bundle: true,
      platform: 'node',
      format,
      outfile,
    });
    expect(await node(cwd, outfile)).toBe('true java.lang.NumberFormatException\n');
  });

  test('the examples of docs/stacks.md run', () =>
    runExamples(read(repositoryRoot, 'docs/stacks.md'), cwd));

  test.runIf(fs.existsSync('/usr/share/java/gson.jar'))("the repository's README's do too", () =>
    runExamples(read(repositoryRoot, 'README.md'), cwd),
  );

  test('the backends of tools/examples do what their README says', async () => {
    const folder = join(cwd, 'my backend é');
    fs.cpSync(join(repositoryRoot, 'tools/examples/backend'), folder, { recursive: true });
    const program = ['-cp', compileJava([join(folder, 'Hash.java')]), 'Hash'];
    const zerospot = (option) =>
      run(join(cwd, 'node_modules/.bin/zerospot'), [option, ...program], { cwd: folder });
    const agreement = {
      stdout: '1401181199\n-1161223891\n',
      stderr: expect.stringContaining(' agree.'),
      status: 0,
    };

    expect((await zerospot('--backend=./mine.js')).stdout).toBe('1401181199\n-1161223904\n');
    expect(await zerospot('--compare=zero,./mine.js')).toMatchObject({
      stderr: expect.stringMatching(/differ first at imul\.\n.*\n +method +Hash\.scramble/),
      status: 70,
    });
    const mended = read(folder, 'mine.js').replace('(left * right) | 0', 'Math.imul(left, right)');
    fs.writeFileSync(join(folder, 'mended.js'), mended);
    const other = backends.includes('-template') ? './my-template.js' : 'zero';
    expect(await zerospot(`--compare=${other},./mended.js`)).toEqual(agreement);
  });

  test.skipIf(!chromiumPath)('a browser bundle assembles a class and runs it', async () => {
    const stdin = { contents: read(here('in-browser.js')), resolveDir: cwd };
    const [script] = buildSync({
      stdin,
      bundle: true,
      platform: 'browser',
      write: false,
    }).outputFiles;
    const server = createServer(({ url }, response) => {
      const isPage = url === '/';
      response.writeHead(200, {
        'Content-Type': `text/${isPage ? 'html' : 'javascript'}; charset=utf-8`,
        // The arena is shared memory, which only an isolated page may have.
        'Cross-Origin-Opener-Policy': 'same-origin',
        'Cross-Origin-Embedder-Policy': 'require-corp',
      });
      response.end(isPage ? '<body><script src="bundle.js"></script>' : script.text);
    });
    await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
    try {
      const url = `http://127.0.0.1:${server.address().port}/`;
      const args = [...chromiumOptions(join(scratch, 'profile')), '--dump-dom', url];
      expect(await output(chromiumPath, args, {})).toContain('Sum.upTo(I)I 5050 on 2 frames');
    } finally {
      server.close();
    }
  });
});
