import * as fs from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { publint } from 'publint';
import { formatMessage } from 'publint/utils';
import { beforeAll, describe, expect, test } from 'vitest';
import { chromiumPath, chromiumOptions } from './support/chromium.js';
import { install, output, scratchFolder } from './support/install.js';
import { compileJava, repositoryRoot } from './support/jdk.js';
import { backends, run } from './support/launch.js';

const read = (...path) => fs.readFileSync(join(...path), 'utf8');
const scratch = scratchFolder();
const packages = new Map(
  fs.readdirSync(join(repositoryRoot, 'packages')).map((name) => {
    const folder = join(repositoryRoot, 'packages', name);
    const manifest = JSON.parse(read(folder, 'package.json'));
    const file = `${manifest.name.replace('@', '').replace('/', '-')}-${manifest.version}.tgz`;
    return [manifest.name, { folder, manifest, tarball: join(scratch, file) }];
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

beforeAll(async () => {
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
    const imported = names.filter((it) => read(folder, 'README.md').includes(`from '${it}'`));
    await install(cwd, '--ignore-scripts', ...new Set([name, ...imported].flatMap(tarballsFor)));
    const readme = read(cwd, 'node_modules', name, 'README.md');
    const examples = [...readme.matchAll(/^```js\n(.*?)^```/gms)].map((match) => match[1]);
    expect(examples, `examples in ${folder}/README.md`).not.toEqual([]);
    for (const example of examples) {
      fs.writeFileSync(join(cwd, 'example.js'), example);
      await output(process.execPath, ['example.js'], { cwd });
    }
  });
});

describe('installed together', () => {
  const cwd = join(scratch, 'together');
  const here = (file) => join(repositoryRoot, 'tools/test/packages', file);
  beforeAll(() => install(cwd, '--ignore-scripts', ...names.map((it) => packages.get(it).tarball)));

  test('their types hold up in a strict project', async () => {
    fs.copyFileSync(here('consumer.ts'), join(cwd, 'consumer.ts'));
    const imports = names.map((name, index) => `export * as package${index} from '${name}';\n`);
    fs.writeFileSync(join(cwd, 'all.ts'), imports.join(''));
    const options = '--strict --noEmit --module nodenext --target es2023 consumer.ts all.ts';
    const tsc = join(repositoryRoot, 'node_modules/typescript/bin/tsc');
    expect(await output(process.execPath, [tsc, ...options.split(' ')], { cwd })).toBe('');
  });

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
