// Holds the built command to what it promises on Windows, under Wine. It is a step of .ci/run.
//
//   npm run build && node tools/scripts/windows/check.js
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../setup/commands.js';
import { provideJdk } from '../setup/jdk.js';
import { driveC, onDriveZ, runZerospot, setUp } from './wine.js';

await provideJdk(['bin/javac']);
setUp();

const cwd = join(driveC, 'my é');
rmSync(cwd, { recursive: true, force: true });
mkdirSync(join(cwd, 'src'), { recursive: true });
writeFileSync(
  join(cwd, 'src/Hello.java'),
  'public class Hello {\r\n  public static void main(String[] args) { System.out.println("Hello, World"); }\r\n}\r\n',
);
const sources = ['scripts/windows/OnWindows.java', 'test/compare/Faults.java'];
execFileSync(
  join(process.env.JAVA_HOME, 'bin/javac'),
  ['-encoding', 'UTF-8', '-d', 'classes', ...sources.map((path) => join(root, 'tools', path))],
  { cwd },
);

function check(what, args, { stdout = '', stderr = /^$/, status = 0, env, input }) {
  const outcome = runZerospot(args, {
    cwd,
    input,
    env: { JAVA_HOME: onDriveZ(process.env.JAVA_HOME), ...env },
  });
  assert.match(outcome.stderr, stderr);
  assert.equal(outcome.stdout, stdout);
  assert.equal(outcome.status, status);
  console.log(`On Windows, ${what}`);
}

const javac = ['-m', 'jdk.compiler/com.sun.tools.javac.Main'];
const hello = ['-cp', 'C:\\none;C:\\my é\\out', 'Hello'];
const stdout = 'Hello, World\n';
check('javac takes its paths', [...javac, '-d', 'C:\\my é\\out', 'src\\Hello.java'], {});
check('the switch runs', ['-zero', ...hello], { stdout });
check('the CPU runs the templates', ['-template', '-XX:-UseSimulator', ...hello], { stdout });
check('the two agree', ['--compare-report=C:\\my é\\report.html', ...hello], {
  stdout,
  stderr: /^TemplateInterpreter and CppInterpreter agree\.[^]*Report: C:\\my é\\report\.html\n$/,
});

const faulty = onDriveZ(join(root, 'tools/test/compare/faulting-template.js'));
check(
  'a template that faults gets a verdict',
  [`--compare=zero,${faulty}`, '-cp', 'classes', 'Faults'],
  {
    stderr:
      /^CppInterpreter and TemplateInterpreter differ first at dup2_x1\.[^]*SIGSEGV in the codelet "dup2_x1 .*address=0x18/,
    status: 70,
  },
);

check(
  'Java has drive letters',
  ['-Dfile.encoding=UTF-8', '-cp', '.\\classes', 'OnWindows', 'c:\\my é'],
  {
    input: 'typed\r\n',
    stdout: `C:/my é ;
C:/my é/sub/../é.txt true é.txt C:/my é/é.txt
C:/ null C:/a
C:/my é/out/a C:/a b
UNC:/server/share
[sub, sub/b.txt, sub/deep, sub/deep/c.txt]
C:/my é/sub/deep /C:/my é/sub/deep/ true
text
java.nio.file.NoSuchFileException: C:/none/x
java.nio.file.InvalidPathException: Nul character not allowed: a\\0b
java.nio.file.DirectoryNotEmptyException: C:/my é/sub/deep
true true
false true
typed
child 0
`,
  },
);

writeFileSync(join(cwd, 'release'), 'JAVA_VERSION="21.0.4"\r\nOS_NAME="Windows"\r\n');
check("Windows' own JDK is refused", hello, {
  env: { JAVA_HOME: 'C:\\my é', XDG_DATA_HOME: 'C:\\none' },
  stderr: /is a JDK 21 for Windows\.\n.*\n {2}npx zerospot --fetch-jdk=21\n$/,
  status: 1,
});
