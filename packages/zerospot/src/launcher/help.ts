import { type Flag, FLAG_TABLE } from './flags.js';
import { DEFAULT_HEAP_BYTES, MAX_HEAP_BYTES, MIB } from './sizes.js';

type Row = readonly [option: string, help: string];

const OWN_OPTIONS: readonly Row[] = [
  ['-template', 'run on generated x86-64 code (the default where the CPU can)'],
  ['-zero', 'run on the switch interpreter'],
  ['-shark, -Xmixed', 'also compile hot methods, as when no interpreter is named'],
  ['-Xcomp', 'compile each method at its first call'],
  ['-Xint', 'compile nothing'],
  ['--backend=BACKEND', 'run on template, zero or a module of your own, as in ./mine.js'],
  ['--compare[=BACKEND,BACKEND]', 'run on two in lockstep, and name the first difference'],
  ['--compare-report=FILE', 'also write a report: FILE.html or FILE.json'],
  ['--compare-filter=PATTERN', 'the method at which the report starts stepping'],
  ['--compare-sources=PATH', 'the folders and jars in which the report finds sources'],
  ['--deterministic[=SEED]', 'fix the schedule, clock and hashes, so that a run repeats'],
  ['--fetch-jdk[=RELEASE]', 'get the data files of a Linux JDK, which serve on any system'],
];

const STANDARD_OPTIONS: readonly Row[] = [
  ['-cp, -classpath, --class-path PATH', 'directories and jars; DIR/* is every jar in DIR'],
  ['-p, --module-path PATH', 'directories of modules'],
  ['--upgrade-module-path PATH', "modules that replace the JDK's upgradeable ones"],
  ['--add-modules MODULE,...', 'further root modules'],
  ['--enable-native-access MODULE,...', 'modules that may use restricted methods'],
  ['--illegal-native-access=MODE', 'allow, warn or deny for the other modules (JDK 25)'],
  ['--list-modules', 'list the observable modules'],
  ['-d, --describe-module MODULE', 'describe a module'],
  ['--validate-modules', 'check the module path for conflicts'],
  ['--show-module-resolution', 'print how modules are resolved'],
  ['--dry-run', 'load the main class, but do not run it'],
  ['--enable-preview', 'allow classes that use preview features'],
  ['-DNAME=VALUE', 'set a system property'],
  ['-ea, -da[:CLASS|:PACKAGE...]', 'enable or disable assertions'],
  ['-esa, -dsa', "the same for the JDK's own classes"],
  ['-verbose:class, -verbose:gc', 'log class loading or garbage collection'],
  ['-version, --version', 'print the version on stderr or stdout'],
  ['-showversion, --show-version', 'the same, and go on'],
  ['-h, -help, --help', 'print this text'],
  ['-X, --help-extra', 'print the further options'],
  ['@FILE', 'read arguments from a file'],
  ['--disable-@files', 'take later arguments that start with @ as they are'],
];

const EXTRA_OPTIONS: readonly Row[] = [
  ['-XmxSIZE', `maximum heap (${DEFAULT_HEAP_BYTES / MIB}m; at most ${MAX_HEAP_BYTES / MIB}m)`],
  ['-XmsSIZE', 'initial heap'],
  ['-XmnSIZE', 'young generation'],
  ['-XssSIZE', "each thread's stack (1m)"],
  ['-Xbootclasspath/a:PATH', 'add to the boot class path'],
  ['-Xverify:all|remote|none', 'which classes to verify (remote: all but boot classes)'],
  ['-Xlog:gc,class+load,thread', 'log any of these topics'],
  ['-Xrs', 'leave signals alone, so that Ctrl-C runs no shutdown hooks'],
  ['-Xnoclassgc', 'unload no classes'],
  ['-XX:AutoBoxCacheMax=N', 'the highest int whose Integer is shared'],
  ['-Xshare:off', 'start without the snapshot of a booted VM'],
  ['-XshowSettings[:vm|properties|locale]', 'print settings, and go on'],
  ['-XX:VMOptionsFile=FILE', 'read options from a file'],
  ['--add-opens MODULE/PACKAGE=TARGET', 'open a package to reflection; TARGET may be ALL-UNNAMED'],
  ['--add-exports MODULE/PACKAGE=TARGET', 'export a package'],
  ['--add-reads MODULE=TARGET', 'let one module read another'],
  ['--limit-modules MODULE,...', 'limit the observable modules'],
  ['--patch-module MODULE=PATH', "add to a module's classes, or replace them"],
  ['--finalization=enabled|disabled', 'whether finalize methods run (JDK 21 and 25)'],
  ['--sun-misc-unsafe-memory-access=MODE', 'allow, warn, debug or deny (JDK 25)'],
  ['--source RELEASE', 'run a source file of any name, at this language level'],
];

/** The text of `--help`. */
export function usage(): string {
  return `Usage: zerospot [options] <mainclass> [args...]
   or  zerospot [options] -jar <jarfile> [args...]
   or  zerospot [options] -m <module>[/<mainclass>] [args...]
   or  zerospot [options] <sourcefile> [args...]

Options of zerospot's own:
${table(OWN_OPTIONS)}
Options, as for java:
${table(STANDARD_OPTIONS)}
Flags (+ turns one on, - turns it off):
${table(Object.entries(FLAG_TABLE).map(([name, flag]) => flagRow(name, flag)))}`;
}

/** The text of `--help-extra`. */
export function extraHelp(): string {
  return `${table(EXTRA_OPTIONS)}
HotSpot's tuning options, such as -server and -XX:+UseG1GC, are accepted and ignored.
Those that would change what a program does are refused, unless this text or --help lists them.
`;
}

/** The documented options that are long enough for a slip in them to be recognised. */
export function longOptionNames(): string[] {
  return [...OWN_OPTIONS, ...STANDARD_OPTIONS, ...EXTRA_OPTIONS].flatMap(
    ([option]) => option.match(/(?<!\S)--?[a-z][a-z@-]{3,}/g) ?? [],
  );
}

function flagRow(name: string, flag: Flag<unknown>): Row {
  const isBoolean = flag.type === 'boolean';
  const option = isBoolean ? `-XX:+${name}` : `-XX:${name}=${flag.placeholder}`;
  if (!flag.default) return [option, flag.help];
  return [option, `${flag.help} (default: ${isBoolean ? 'on' : flag.default})`];
}

function table(rows: readonly Row[]): string {
  return rows.map(([option, help]) => `  ${option.padEnd(39)} ${help}\n`).join('');
}
