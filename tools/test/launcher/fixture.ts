import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { zip } from '../../../packages/classpath/test/support/archives.js';
import { cachedDirectory, compileJava, jdkTool, quickToolOptions } from '../support/jdk.js';

const read = (...path) => fs.readFileSync(join(...path));
const here = fileURLToPath(import.meta.url);
const probeSource = read(dirname(here), 'Probe.java').toString();

function library(name) {
  const source = `package lib; public class Library { public static String NAME = "${name}"; }`;
  return read(compileJava({ 'lib/Library.java': source }), 'lib/Library.class');
}

function files() {
  const classes = compileJava({
    'app/Probe.java': probeSource,
    'module-info.java': 'module probe {}',
  });
  const probe = { 'app/Probe.class': read(classes, 'app/Probe.class') };
  const odd = compileJava({
    'Odd.java': `class NoMain {}
      class NotStatic { public void main(String[] args) {} }
      class Failing { static int x = 1 / Integer.parseInt("0"); public static void main(String[] args) {} }
      class Bare { static void main() { System.out.println("bare"); } }
      class BareHeir extends BareParent {}
      abstract class BareParent { protected void main() { System.out.println(getClass()); } }
      class NoConstructor { NoConstructor(int x) {} void main() {} }
      class Finalized {
        protected void finalize() { System.out.println("finalized"); }
        public static void main(String[] args) { new Finalized(); System.gc(); System.runFinalization(); }
      }
      class Heir extends Parent {}
      class Parent { public static void main(String[] args) { System.out.println("inherited"); } }`,
  });
  const jar = (lines, more = {}, layout = {}) =>
    zip({ 'META-INF/MANIFEST.MF': `${lines.join('\r\n')}\r\n`, ...probe, ...more }, layout);
  const main = 'Main-Class: app.Probe';
  const base = { 'lib/Library.class': library('base') };
  const future = Buffer.from(probe['app/Probe.class']).fill(99, 7, 8);

  return {
    ...Object.fromEntries(fs.readdirSync(odd).map((name) => [name, read(odd, name)])),
    'classes/app/Probe.class': probe['app/Probe.class'],
    'dir é/app/Probe.class': probe['app/Probe.class'],
    'truncated/app/Probe.class': probe['app/Probe.class'].subarray(0, 300),
    'future/app/Probe.class': future,
    'modules/probe/app/Probe.class': probe['app/Probe.class'],
    'modules/probe/module-info.class': read(classes, 'module-info.class'),
    'patch/lib/Library.class': library('patch'),
    'libs/a b.jar': zip(base),
    'app.jar': jar([
      'Main-Class: app.Pr',
      ' obe',
      'Class-Path: missing.jar libs/a%20',
      ' b.jar',
      'Implementation-Version: 1.2',
      'Add-Opens: java.base/java.lang',
    ]),
    'stored64.jar': jar([main], base, { stored: true, zip64: 'end' }),
    'script.jar': Buffer.concat([
      Buffer.from('#!/bin/sh\nexec java -jar "$0"\n'),
      jar([main], base),
    ]),
    'multi.jar': jar([main, 'Multi-Release: true'], {
      ...base,
      'META-INF/versions/11/lib/Library.class': library('eleven'),
      'META-INF/versions/21/lib/Library.class': library('twenty-one'),
    }),
    'no-main.jar': jar(['Manifest-Version: 1.0']),
    'cut.jar': jar([main]).subarray(0, 500),
    options: '# saved on Windows\r\n-cp "dir é"\r\n-Dx="a b"\r\napp.Probe property=x\r\n',
    'sources/Compact.java': 'void main() { IO.println(Beside.NAME); }',
    'sources/Beside.java': 'class Beside { static String NAME = "beside"; }',
    'Hello.java':
      'public class Hello { public static void main(String[] a) { System.out.println(a[0]); System.exit(4); } }',
  };
}

/** A folder of classes, jars, modules and sources of every kind that the launcher takes. */
export const fixture = cachedDirectory('launcher', [probeSource, read(here).toString()], (root) => {
  for (const [path, content] of Object.entries(files())) {
    fs.mkdirSync(dirname(join(root, path)), { recursive: true });
    fs.writeFileSync(join(root, path), content);
  }
  const options = ['-c', '-f', 'modular.jar', '-e', 'app.Probe', '-C', 'modules/probe', '.'];
  execFileSync(jdkTool('jar'), [...quickToolOptions, ...options], { cwd: root });
});
