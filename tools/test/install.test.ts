import * as fs from 'node:fs';
import { basename, join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { install, output, scratchFolder } from './support/install.js';
import { compileJava, repositoryRoot } from './support/jdk.js';
import { backends, run } from './support/launch.js';

const scratch = scratchFolder();
const copy = join(scratch, 'repository');
const manifestIn = (folder) => JSON.parse(fs.readFileSync(join(folder, 'package.json'), 'utf8'));
const hasTemplates = backends.includes('-template');

const classPath = compileJava({
  'Race.java': `public class Race extends Thread {
    long sum;
    public void run() { for (int n = 0; n < 2_000_000; n++) sum += n; }
    public static void main(String[] args) throws Exception {
      Race one = new Race(), other = new Race();
      one.start(); other.start(); one.join(); other.join();
      System.out.println(one.sum + other.sum);
    }
  }`,
});
const PROGRAM = ['-cp', classPath, 'Race'];
const SUM = '3999998000000\n';

/** What is in the checkout now, committed or not, becomes a repository and a tarball of it. */
beforeAll(async () => {
  const filter = (path) => !['node_modules', '.git', '.nx'].includes(basename(path));
  fs.cpSync(repositoryRoot, copy, { recursive: true, filter });
  const author = '-c user.name=test -c user.email=test@localhost -c commit.gpgsign=false';
  for (const command of ['init', 'add .', `${author} commit --no-verify --message=test`]) {
    await output('git', command.split(' '), { cwd: copy });
  }
  // The copy has been built already. The install from git, which has not, runs `prepare`.
  const manifest = manifestIn(copy);
  delete manifest.scripts.prepare;
  fs.writeFileSync(join(copy, 'package.json'), JSON.stringify(manifest));
  await output('npm', ['pack', '--pack-destination', scratch], { cwd: copy });
});

test('the repository has the version and the dependencies of the product', () => {
  const { version, dependencies, engines } = manifestIn(join(repositoryRoot, 'packages/zerospot'));
  expect(manifestIn(repositoryRoot)).toMatchObject({ version, dependencies, engines });
});

describe.each([
  ['a tarball', join(scratch, `zerospot-${manifestIn(repositoryRoot).version}.tgz`)],
  ['git', `git+file://${copy}`],
])('installed from %s', (kind, source) => {
  const cwd = join(scratch, `from ${kind} é`);
  const command = join(cwd, 'node_modules/.bin/zerospot');
  const zerospot = (...args) => run(command, args, { cwd });
  beforeAll(() => install(cwd, source), 400_000);

  test.each(backends)('the command runs on %s', async (backend) => {
    expect(await zerospot(backend, ...PROGRAM)).toEqual({ stdout: SUM, stderr: '', status: 0 });
  });

  test.runIf(hasTemplates)('threads move to OS threads', async () => {
    const flags = ['-XX:ActiveProcessorCount=2', '-XX:+UseOSThreadsALot', '-Xlog:thread'];
    const { stdout } = await zerospot(...flags, ...PROGRAM);
    expect(stdout).toMatch(/moves to OSThread/);
    expect(stdout).toContain(SUM);
  });

  test.runIf(hasTemplates)('--compare agrees, and writes its report', async () => {
    const outcome = await zerospot('--compare', '--compare-report=report.html', ...PROGRAM);
    expect(outcome).toMatchObject({
      stdout: SUM,
      stderr: expect.stringMatching(/agree/),
      status: 0,
    });
    expect(fs.readFileSync(join(cwd, 'report.html'), 'utf8')).toContain('Race');
  });

  test('createVm is imported by the name of the package, with its types', async () => {
    const script = `import { createVm } from 'zerospot';
      const vm = await createVm({ classPath: process.argv[1], javaOptions: ['-XX:+UseOSThreadsALot'] });
      await vm.class('Race').call('main', []);`;
    const args = ['--input-type=module', '--eval', script, classPath];
    expect(await output(process.execPath, args, { cwd })).toBe(SUM);
    const installed = join(cwd, 'node_modules/zerospot');
    expect(
      fs.existsSync(join(installed, manifestIn(installed).main.replace('.cjs', '.d.ts'))),
    ).toBe(true);
  });

  if (kind === 'git') return;

  test("without koffi's binary, -zero is the default", async () => {
    fs.rmSync(join(cwd, 'node_modules/@koromix'), { recursive: true, force: true });
    expect(await zerospot(...PROGRAM)).toEqual({ stdout: SUM, stderr: '', status: 0 });
    const compared = await zerospot('--compare=zero,zero', '--compare-report=a.json', '-version');
    expect(compared.status, compared.stderr).toBe(0);
    expect((await zerospot('-template', '-version')).status).toBe(0);
    const { stdout, stderr, status } = await zerospot('-template', '-XX:-UseSimulator', ...PROGRAM);
    expect(stdout + stderr).toMatch(/template interpreter needs the simulator here: .*koffi/);
    expect(status).toBe(1);
  });
});

describe('in a clone that has not been built', () => {
  const clone = join(scratch, 'clone');
  const cwd = join(scratch, 'project é #1');
  const nx = join(scratch, 'nx');
  const env = {
    NX_CACHE_DIRECTORY: join(nx, 'cache'),
    NX_WORKSPACE_DATA_DIRECTORY: join(nx, 'data'),
  };
  const script = join(clone, 'tools/scripts/install.js');
  beforeAll(async () => {
    await output('git', ['clone', copy, clone], {});
    fs.symlinkSync(join(repositoryRoot, 'node_modules'), join(clone, 'node_modules'));
    fs.mkdirSync(cwd);
    fs.writeFileSync(join(cwd, 'package.json'), '{}');
  });

  test('packing builds', async () => {
    const args = ['pack', '--workspace=packages/arena', '--json', '--dry-run'];
    const [{ files }] = JSON.parse(await output('npm', args, { cwd: clone, env }));
    expect(files.map(({ path }) => path)).toContain('dist/index.js');
  });

  test('one command installs a package and its sibling, with no registry', async () => {
    await output(process.execPath, [script, 'zero-stack', '--offline', '--no-audit'], { cwd, env });
    const use = "require('@zerospot/zero-stack').ZeroStack.create(8).totalWords";
    expect(await output(process.execPath, ['--print', `String(${use})`], { cwd })).toBe('8\n');
    expect(Object.values(manifestIn(cwd).dependencies)).toEqual([
      expect.stringMatching(/^file:vendor.zerospot-arena-/),
      expect.stringMatching(/^file:vendor.zerospot-zero-stack-/),
    ]);
  });

  test('that command lists the packages if it is given a wrong name', async () => {
    expect(await run(process.execPath, [script, 'zerostack'], { cwd })).toMatchObject({
      stderr: expect.stringMatching(/^There is no package zerostack.\n.*\nPackages: .*zero-stack/),
      status: 1,
    });
  });
});
