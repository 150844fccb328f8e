import { memorySource } from '@zerospot/classpath';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { LaunchMode } from '../src/launcher/command-line.js';
import { CommandLineError } from '../src/launcher/errors.js';
import { FLAG_TABLE } from '../src/launcher/flags.js';
import { extraHelp, usage } from '../src/launcher/help.js';
import { parseCommandLine } from '../src/launcher/parse.js';
import { splitArgumentFile } from '../src/launcher/tokens.js';

const MIB = 1 << 20;
const EMPTY_JAR = `PK\x05\x06${'\0'.repeat(18)}`;

/** Parses a command line, split at spaces, on a disk that holds a few files and those of `more`. */
function parse(line, environment = {}, more = {}) {
  const disk = { 'app.jar': EMPTY_JAR, 'bad.jar': 'text', 'Hello.java': '', ...more };
  const read = (path) => (Object.hasOwn(disk, path) ? Buffer.from(disk[path]) : undefined);
  return parseCommandLine(Array.isArray(line) ? line : line.split(' '), environment, {
    kindOf: (path) => read(path) && 'file',
    list: (directory) => (directory === 'lib/' ? ['b.jar', 'notes.txt', 'a.jar'] : []),
    open: (path) => memorySource(read(path)),
    readUpTo: (path, limit) => read(path)?.subarray(0, limit),
  });
}
const property = (name, ...args) => parse(...args).vm.properties.get(name);

describe('what runs', () => {
  test.each([
    ['app.Main -version @x', LaunchMode.class, 'app.Main', ['-version', '@x']],
    ['-jar -Xmx8m app.jar a', LaunchMode.jar, 'app.jar', ['a']],
    ['-m app/app.Main -cp @x', LaunchMode.module, 'app/app.Main', ['-cp', '@x']],
    ['--module=app @x', LaunchMode.module, 'app', ['@x']],
    [
      ['--source 17 -ea', 'script', 'a b'],
      LaunchMode.source,
      expect.any(String),
      ['script', 'a b'],
    ],
    ['Missing.java', LaunchMode.class, 'Missing.java', []],
    [
      'Hello.java a',
      LaunchMode.source,
      expect.stringMatching(/^jdk.compiler/),
      ['Hello.java', 'a'],
    ],
    ['--source 11 script', LaunchMode.source, expect.stringMatching(/^jdk.compiler/), ['script']],
  ])('%s', (line, mode, what, programArguments) => {
    expect(parse(line).action).toMatchObject({ kind: 'run', mode, what, programArguments });
  });

  test.each([
    [[], { action: { kind: 'help', stream: 'stderr', status: 1 } }],
    ['-h Main', { action: { kind: 'help', stream: 'stderr', status: 0 } }],
    ['--help', { action: { kind: 'help', stream: 'stdout', status: 0 } }],
    ['-version -bad', { action: { kind: 'boot' }, showVersion: 'stderr' }],
    ['--show-version Main', { action: { kind: 'run' }, showVersion: 'stdout' }],
    ['--list-modules Main', { action: { kind: 'listModules' } }],
    ['-d java.sql', { action: { kind: 'describeModule', module: 'java.sql' } }],
    ['--dry-run Main', { action: { isDryRun: true } }],
  ])('%s', (line, expected) => expect(parse(line)).toMatchObject(expected));
});

describe('properties', () => {
  test.each([
    ['Main', {}, '.'],
    ['Main', { CLASSPATH: 'lib/*' }, 'lib/a.jar:lib/b.jar'],
    ['-cp a -classpath b --class-path=c:lib/* Main', { CLASSPATH: 'x' }, 'c:lib/a.jar:lib/b.jar'],
    ['-cp a -jar app.jar', {}, 'app.jar'],
    ['-m app', {}, ''],
  ])('the class path of %s with %o', (line, environment, expected) => {
    expect(property('java.class.path', line, environment)).toBe(expected);
  });

  test.each([
    ['-Da=b=c', 'a', 'b=c'],
    ['-Da', 'a', ''],
    ['-Da=1 -Da=2', 'a', '2'],
    ['-p mods', 'jdk.module.path', 'mods'],
    ['--add-opens a/b=c --add-opens=d/e=f', 'jdk.module.addopens.1', 'd/e=f'],
    ['-Djdk.module.addmods.0=a', 'jdk.module.addmods.0', undefined],
    ['-Dsun.java.command=other', 'sun.java.command', 'Main x'],
    ['-XX:AutoBoxCacheMax=500', 'java.lang.Integer.IntegerCache.high', '500'],
    ['-XX:MaxDirectMemorySize=1k', 'sun.nio.MaxDirectMemorySize', '1024'],
  ])('%s sets %s to %j', (options, name, value) => {
    expect(property(name, `${options} Main x`)).toBe(value);
  });

  test('the environment variables lose and win as they do in java, and are announced', () => {
    const environment = {
      JAVA_TOOL_OPTIONS: '-Da=tool -Db=tool -Dc=tool -Dd=tool',
      JDK_JAVA_OPTIONS: '-Db="j d k" -Dc=jdk -Dd=jdk',
      _JAVA_OPTIONS: '-Dd=last',
    };
    const { vm, warnings } = parse('-Dc=line -Dd=line Main', environment);
    expect([...'abcd'].map((it) => vm.properties.get(it))).toEqual([
      'tool',
      'j d k',
      'line',
      'last',
    ]);
    expect(warnings).toHaveLength(3);
  });
});

describe('settings', () => {
  const vmFlags = (flags) => ({ vm: { flags } });
  test.each([
    ['-template -zero', { vm: { interpreter: 'zero' } }],
    ['-zero --backend=./a=b.js', { vm: { interpreter: './a=b.js' } }],
    ['--compare=zero,./b.js', { compare: true, compareSides: ['zero', './b.js'] }],
    [
      '-Xmx1G -Xms0x1000k -Xss2m',
      vmFlags({ heapBytes: 1024 * MIB, initialHeapBytes: 4 * MIB, stackBytes: 2 * MIB }),
    ],
    [
      '-Xmx8g -Xms4g',
      { ...vmFlags({ heapBytes: 1536 * MIB }), warnings: [expect.stringContaining('using 1536m')] },
    ],
    [
      '-server -Xint -XX:+UseG1GC -XX:MaxMetaspaceSize=1g -XX:TieredStopAtLevel=1',
      { warnings: [] },
    ],
    [
      '-Xlog:all:stderr -Xlog:gc',
      vmFlags({ verboseGc: true, tagsLoggedToStderr: ['class,load', 'thread'] }),
    ],
    ['-XX:-RestrictContended', vmFlags({ restrictContended: false })],
    ['-XX:-HeapDumpOnOutOfMemoryError -XX:+PrintGC', vmFlags({ verboseGc: true })],
    ['-XX:+PrintFlagsFinal -XX:+IgnoreUnrecognizedVMOptions', { warnings: [] }],
    ['-XX:+Nonsense -Xnonsense -XX:+IgnoreUnrecognizedVMOptions', { warnings: [] }],
    [
      '-XX:+CountBytecodes -XX:-UseTosCaching',
      { flags: { CountBytecodes: true, UseTosCaching: false } },
    ],
    ['-XX:StopInterpreterAt=2k', { flags: { StopInterpreterAt: 2048 } }],
    [
      '-Xlog:thread=off -verbose -Xlog:gc*',
      vmFlags({ verboseClass: true, verboseGc: true, verboseThreads: false }),
    ],
    [
      '--compare-report=a.json --deterministic=7',
      { compare: true, compareReport: 'a.json', deterministicSeed: 7 },
    ],
    [
      '-ea -da:a.b... -ea:a.C',
      vmFlags({
        userAssertions: true,
        assertionDirectives: [
          { name: 'a.b', isPackage: true, isEnabled: false },
          { name: 'a.C', isPackage: false, isEnabled: true },
        ],
      }),
    ],
  ])('%s', (options, expected) => expect(parse(`${options} Main`)).toMatchObject(expected));

  test.each([
    ['-cp', 'Error: -cp requires class path specification'],
    ['-jar', 'Error: -jar requires jar file specification'],
    ['-jar none.jar', 'Error: Unable to access jarfile none.jar'],
    ['-jar bad.jar', 'Error: Invalid or corrupt jarfile bad.jar'],
    ['-Xmx1.5g Main', 'Invalid maximum heap size: -Xmx1.5g'],
    ['-Xmx512 Main', 'Too small maximum heap'],
    ['-Xms64m -Xmx32m Main', 'Initial heap size set to a larger value'],
    ['-Xss1k Main', 'Specify at least 136k'],
    ['-XX:+CountBytecode Main', "Did you mean '(+/-)CountBytecodes'?"],
    ['-XX:CountBytecodes Main', 'Missing +/- setting'],
    ['-XX:StopInterpreterAt=soon Main', 'Improperly specified'],
    ['--comapre Main', "Did you mean '--compare'?"],
    ['--compare-report=a.txt Main', 'ends in .html or .json'],
    ['--compare=zero Main', 'needs two backends'],
    ['--compare=a,b,c Main', 'needs two backends'],
    ['--backend ./mine.js Main', 'needs template, zero or a module'],
    ['-javaagent:a.jar Main', 'zerospot runs no agents'],
    ['-XX:+HeapDumpOnOutOfMemoryError Main', 'is not supported, and is no mere tuning'],
    ['-XX:-StackTraceInThrowable Main', 'is not supported'],
    ['-XX:OnOutOfMemoryError=true Main', 'is not supported'],
    ['-Xlog:gc:file=gc.log Main', 'writes no log files'],
    ['-Xloggc:gc.log Main', 'writes no log files'],
    ['@none Main', "Error: could not open `none'"],
  ])('%s is refused', (line, message) => expect(() => parse(line)).toThrow(message));

  test.each(['Main', '-jar app.jar', '-version', '"open'])(
    'JDK_JAVA_OPTIONS=%s is refused',
    (it) => {
      expect(() => parse('Main', { JDK_JAVA_OPTIONS: it })).toThrow('variable JDK_JAVA_OPTIONS');
    },
  );

  test('the help lists every flag', () => {
    for (const name of Object.keys(FLAG_TABLE)) expect(usage()).toContain(name);
  });
});

describe('argument files', () => {
  test.each([
    ['a  b\tc\r\nd\re\f', ['a', 'b', 'c', 'd', 'e']],
    ['# comment\na # more\r\n"b # c"', ['a', 'b # c']],
    [`-Da="b c"'d "e"' ""\n`, ['-Da=b cd "e"', '']],
    ['C:\\lib\\a.jar "C:\\\\new\\tab"', ['C:\\lib\\a.jar', 'C:\\new\tab']],
    ['"one:\\\r\n    two"', ['one:two']],
    ['"open\nnext', ['open', 'next']],
  ])('%j', (text, expected) => expect(splitArgumentFile(text)).toEqual(expected));

  test('any arguments survive quoting', () => {
    const unit = fc.constantFrom(...' \t\n\r"\'\\#@aé😀');
    const escape = (it) => ({ '\n': '\\n', '\r': '\\r' })[it] ?? `\\${it}`;
    const quoted = (argument) => `"${argument.replace(/["\\\n\r]/g, escape)}"\n`;
    fc.assert(
      fc.property(fc.array(fc.string({ unit })), (args) => {
        expect(splitArgumentFile(args.map(quoted).join(''))).toEqual(args);
      }),
    );
  });

  test('a file may have a byte order mark and name the main class; files do not nest', () => {
    const { action, vm } = parse('@a @a', {}, { a: '\ufeff-Dx=é\r\nMain @b\r\n' });
    expect(vm.properties.get('x')).toBe('é');
    expect(action).toMatchObject({ what: 'Main', programArguments: ['@b', '@a'] });
  });

  test('a comment need not be UTF-8', () => {
    expect(parse('@a', {}, { a: Buffer.from('# für\nMain', 'latin1') }).action.what).toBe('Main');
  });

  test('a source file may end in .JAVA', () => {
    expect(parse('A.JAVA', {}, { 'A.JAVA': '' }).action.mode).toBe(LaunchMode.source);
  });

  test('@@ and --disable-@files keep an argument as it is', () => {
    expect(parse('@@a').action.what).toBe('@a');
    expect(parse('--disable-@files @a').action.what).toBe('@a');
  });

  test.each([
    ['not UTF-8 text', Buffer.from('Main', 'utf16le')],
    ['larger than 16 MiB', Buffer.alloc(16 * MIB + 1, ' ')],
  ])('one that is %s is refused', (message, a) => {
    expect(() => parse('@a', {}, { a })).toThrow(message);
  });

  test('one with very many arguments is read', () => {
    const { action } = parse(
      '@a',
      {},
      { a: `${'-ea '.repeat(200_000)}Main ${'x '.repeat(200_000)}` },
    );
    expect(action.programArguments).toHaveLength(200_000);
  });

  test('any mix of options and syntax is parsed, or refused with a CommandLineError', () => {
    const options = `${usage()} ${extraHelp()}`.match(/(?<=\s)-[\w:+/@-]*[a-z:]/g);
    const odd = [...' \n\r"\'\\#=:@-+0', '-XX:', '9g', 'app.jar', 'a', 'constructor', '__proto__'];
    const unit = fc.oneof(
      fc.constantFrom(...options.map((it) => ` ${it}`)),
      fc.constantFrom(...odd),
    );
    const outcomes = new Set();
    const check = (a, variable) => {
      try {
        const environment = variable ? { [variable]: a } : {};
        outcomes.add(parse(variable ? 'Main' : '@a Main', environment, { a }).action.kind);
      } catch (error) {
        if (!(error instanceof CommandLineError)) throw error;
        outcomes.add('refused');
      }
    };
    const variable = fc.constantFrom('', 'JDK_JAVA_OPTIONS', 'JAVA_TOOL_OPTIONS');
    fc.assert(fc.property(fc.string({ unit, maxLength: 6 }), variable, check), { numRuns: 3000 });
    expect([...outcomes]).toEqual(expect.arrayContaining(['run', 'help', 'refused']));
  });
});
