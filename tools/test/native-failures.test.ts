// What zerospot says when C code is missing, crashes or cannot run, and what it loads when.
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { compileJava, repositoryRoot } from './support/jdk.js';
import { run, runZerospot } from './support/launch.js';
import { compileC, runsC } from './support/native.js';

const directory = join(repositoryRoot, 'tools/native/trials');
const scratch = mkdtempSync(join(tmpdir(), 'zerospot-native-'));
afterAll(() => rmSync(scratch, { recursive: true }));

const classes = () => compileJava([join(directory, 'Trials.java')]);
const libraries = () => compileC('trials', readFileSync(join(directory, 'trials.c'), 'utf8'));
const library = () => join(libraries(), 'libtrials.so');
const built = (name, source) => join(compileC(name, source), `lib${name}.so`);

/** A library that opens itself once more, so that closing it does not unload it. */
const STAYS_LOADED = `#define _GNU_SOURCE
  #include <dlfcn.h>
  int JNI_OnLoad(void) { Dl_info self; dladdr(JNI_OnLoad, &self); dlopen(self.dli_fname, RTLD_LAZY); return 0x10008; }`;

function trial(args, flags = []) {
  const options = [`-Djava.library.path=${libraries()}`, '-Djava.awt.headless=true'];
  return runZerospot([...flags, ...options, '-cp', classes(), 'Trials', ...args]);
}

describe.runIf(runsC)('C code', { timeout: 120_000 }, () => {
  // After many short calls, C runs on the VM thread.
  test.each([
    ['store', 0, /SIGSEGV in .* at \[.*libtrials\.so\+0x\w+\] Java_Trials_fail\+.*address=0x10\)/],
    ['abort', 1000, /SIGABRT in the native method Trials\.fail/],
    ['recurse', 0, /SIGSEGV in the native method Trials\.fail.*\] recurse\+/],
    ['recurse', 1000, /SIGSEGV in the native method Trials\.fail.*\] recurse\+/],
    ['fatal', 0, /FATAL ERROR in native method: no way on/],
    ['stale', 0, /C code has passed a reference that was deleted/],
  ])('"%s" after %i calls is reported with the Java stack', async (how, calls, report) => {
    const { stderr, status } = await trial(['crash', how, `${calls}`]);
    expect(stderr).toMatch(report);
    expect(stderr).toMatch(/at Trials\.fail\(Native Method\)\n# +at Trials\.crash\(Trials\.java/);
    expect(stderr).not.toContain('JavaScript');
    expect(status).toBe(134);
  });

  test('a crash in a constructor of a library is reported too', async () => {
    const source = '__attribute__((constructor)) void start(void) { *(volatile int *)0 = 1; }';
    const { stderr, status } = await trial(['load', built('early', source)]);
    expect(stderr).toMatch(/SIGSEGV[^]*at java\.lang\.System\.load\(/);
    expect(status).toBe(134);
  });

  test('may end the process', async () => {
    expect(await trial(['crash', 'exit', '0'])).toMatchObject({ stdout: 'buffered\n', status: 7 });
  });

  test('a library that cannot be used is named, with the reason', async () => {
    const text = join(scratch, 'libtext é.so');
    writeFileSync(text, 'no library'.repeat(20));
    const lacking = built('lacking', 'extern int absent; int *use(void) { return &absent; }');
    const future = built('future', 'int JNI_OnLoad(void) { return 0x7f0000; }');
    const { stdout } = await trial(['load', '/nowhere.so', text, lacking, future]);
    expect(stdout.replaceAll('java.lang.UnsatisfiedLinkError: ', '').split('\n')).toEqual([
      "Can't load library: /nowhere.so",
      `${text}: ${text}: invalid ELF header`,
      `${lacking}: ${lacking}: undefined symbol: absent`,
      `unsupported JNI version 0x007F0000 required by ${future}`,
      '',
    ]);
  });

  test('finds its own symbols before those of Node, and needs no library of the JDK', async () => {
    expect((await trial(['surroundings'])).stdout.split('\n')).toEqual([
      '[]',
      'its own zlib, environ 1, 1 VM, same 1, 1 load',
      'java.lang.InternalError: a fault occurred in an unsafe memory access operation',
      '[]',
      '[libawt.so, libawt_headless.so, libjava.so, libjvm.so]',
      '',
    ]);
  });

  test('is unloaded with its class loader', async () => {
    expect((await trial(['reload'])).stdout).toBe('after one load\n'.repeat(2));
  });

  test('serves one VM of a process at a time, and comes to the next as new', async () => {
    const stuck = built('stuck', STAYS_LOADED);
    const script = join(directory, 'two-vms.js');
    const { stdout, stderr } = await run(process.execPath, [script, classes(), library(), stuck]);
    const described = 'its own zlib, environ 1, 1 VM, same 1, 1 load';
    const refusal = (path) =>
      `java.lang.UnsatisfiedLinkError: ${path}: another VM of this process has loaded it`;
    expect(stdout.split('\n'), stderr).toEqual([
      ...[described, 'drawn: -65536'],
      ...[refusal(library()), refusal(library())],
      ...[refusal(stuck), described, 'drawn: -65536', ''],
    ]);
  });

  test('keeps the memory of a VM that ends while it runs', async () => {
    const args = [join(directory, 'outlived-vm.js'), classes(), library()];
    const outcome = await run(process.execPath, args, { cwd: scratch });
    expect(outcome).toEqual({ stdout: 'still there\n', stderr: '', status: 0 });
  });

  test('is refused by --compare, even if the program hides that', async () => {
    const { stdout, stderr } = await trial(['load', library()], ['--compare']);
    const reason = /zerospot cannot run C code here: --compare and --deterministic cannot record/;
    expect(stdout).toMatch(reason);
    expect(stderr).toMatch(reason);
  });

  test('is not needed for images, but only for drawing', async () => {
    const { stdout } = await trial(['image'], ['--deterministic=1']);
    expect(stdout).toMatch(
      /^ff123456\n.*UnsatisfiedLinkError: '.*' needs libawt\. zerospot cannot/,
    );
  });

  test.runIf(existsSync('/usr/share/java/pdfbox2.jar'))('the example makes a PDF', async () => {
    const file = join(scratch, 'hello.pdf');
    const example = join(repositoryRoot, 'tools/examples/pdf.js');
    const { stderr, status } = await run(process.execPath, [example, file]);
    expect(status, stderr).toBe(0);
    expect(readFileSync(file, 'latin1')).toMatch(/^%PDF[^]*\/Width 200[^]*\/Helvetica[^]*%%EOF\n$/);
  });
});
