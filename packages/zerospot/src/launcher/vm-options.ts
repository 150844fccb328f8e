import { delimiter } from 'node:path';
import type { Settings, VmSettings } from './command-line.js';
import { initializationError, vmOptionError } from './errors.js';
import { defaultFlagValues } from './flags.js';
import { longOptionNames } from './help.js';
import * as sizes from './sizes.js';
import { sharkOptions, usesShark } from './shark-options.js';
import { closest } from './suggest.js';
import { applyFlag, unrecognizedFlag } from './xx-options.js';

/** The settings so far, and what else a rule may need. */
interface State {
  readonly settings: Settings;
  readonly vm: VmSettings;
  readonly option: string;
  warn(message: string): void;
}

/** The first rule whose pattern matches a whole option is applied, with the pattern's groups. */
type Rule = readonly [
  pattern: RegExp,
  apply: (state: State, ...groups: string[]) => unknown,
  /** The first release that has the option, unless all do. */
  since?: number,
];

/** What the options are read for when nobody names a release. */
export const oldestRelease = (): number => 17;

/** The class library learns of each use of these options from a numbered property. */
const NUMBERED_PROPERTIES: Readonly<Record<string, string>> = {
  'add-modules': 'jdk.module.addmods',
  'add-opens': 'jdk.module.addopens',
  'add-exports': 'jdk.module.addexports',
  'add-reads': 'jdk.module.addreads',
  'patch-module': 'jdk.module.patch',
  'enable-native-access': 'jdk.module.enable.native.access',
};

const SINGLE_PROPERTIES: Readonly<Record<string, string>> = {
  'module-path': 'jdk.module.path',
  'upgrade-module-path': 'jdk.module.upgrade.path',
  'limit-modules': 'jdk.module.limitmods',
  'illegal-native-access': 'jdk.module.illegal.native.access',
};

const ignore = (): void => {};

const RULES: readonly Rule[] = [
  [/^-D([^=]*)=?(.*)$/s, setProperty],
  [/^-(zero|template)$/, ({ vm }, name) => (vm.interpreter = name)],
  [/^-X(int|mixed|comp)$/, ({ settings }, mode) => (settings.mode = mode as Settings['mode'])],
  [/^-shark$/, ({ settings }) => settings.mode === 'comp' || (settings.mode = 'mixed')],
  [/^--backend(?:=(.*))?$/s, setBackend],

  [/^(?:-Xmx|-XX:MaxHeapSize=)(.*)$/s, setMaximumHeap],
  [/^(?:-Xms|-XX:InitialHeapSize=)(.*)$/s, setInitialHeap],
  [/^(?:-Xmn|-XX:NewSize=|-XX:MaxNewSize=)(.*)$/s, setYoungSize],
  [/^-Xss(.*)$/s, (state, size) => setStack(state, size, 1)],
  [/^-XX:ThreadStackSize=(.*)$/s, (state, size) => setStack(state, size, sizes.KIB)],

  [/^-(ea|enableassertions|da|disableassertions)(?::(.*))?$/s, setAssertions],
  [/^-(?:esa|enablesystemassertions)$/, ({ vm }) => (vm.flags.systemAssertions = true)],
  [/^-(?:dsa|disablesystemassertions)$/, ({ vm }) => (vm.flags.systemAssertions = false)],
  [/^-Xverify(?::(.*))?$/s, setVerify],
  [/^-Xnoclassgc$/, ({ settings }) => (settings.flags.ClassUnloading = false)],
  [/^-Xrs$/, ({ settings }) => (settings.flags.ReduceSignalUsage = true)],
  [
    /^-XX:AutoBoxCacheMax=(\d+)$/,
    ({ vm }, highest) => vm.properties.set('java.lang.Integer.IntegerCache.high', highest),
  ],
  [/^--enable-preview$/, ({ vm }) => (vm.flags.enablePreview = true)],
  [/^--finalization=(.*)$/s, setFinalization, 18],
  [/^--sun-misc-unsafe-memory-access=(.*)$/s, setUnsafeMemoryAccess, 23],

  [/^--patch-module=(.*)$/s, patchModule],
  [/^--(add-(?:modules|opens|exports|reads)|enable-native-access)=(.*)$/s, addNumberedProperty],
  [/^--(module-path|upgrade-module-path|limit-modules)=(.*)$/s, setSingleProperty],
  [/^--(illegal-native-access)=(.*)$/s, setSingleProperty, 24],
  [/^-Xbootclasspath\/a:(.*)$/s, appendBootClassPath],

  [/^-verbose(?::class)?$/, ({ vm }) => (vm.flags.verboseClass = true)],
  [/^-(?:verbose:gc|XX:\+PrintGC(?:Details)?)$/, ({ vm }) => (vm.flags.verboseGc = true)],
  [/^-Xlog:([^:]*)(?::([^:]*).*)?$/s, setLogging],
  [/^-Xloggc:/, refuseLogFile],
  [/^-Xshare:(on|auto|off)$/, ({ vm }, mode) => (vm.useSnapshot = mode !== 'off')],

  [/^--compare(?:=(.*))?$/s, setCompare],
  [/^--compare-(report|filter|sources)(?:=(.*))?$/s, setCompareOption],
  [/^--deterministic(?:=(.*))?$/s, setDeterministic],

  [/^-(?:javaagent:|agentlib:|agentpath:|Xrun)/, refuseAgent],
  [/^(-Xbootclasspath(?:\/p)?):/, (_, name) => refuse(`${name} is no longer a supported option.`)],
  [
    /^--illegal-access=/,
    ({ option, warn }) => warn(`Ignoring option ${option}; support was removed in 17.0`),
  ],
  [/^-X(?:batch|debug|check:jni|log)$/, ignore],
  [/^-verbose:/, ignore],
];

/** What an embedder has chosen. Options are read on top of it. */
export interface Preset extends Pick<VmSettings, 'interpreter'> {
  readonly mode?: Settings['mode'];
  readonly heapBytes?: number;
  /** Gives the release of the JDK. */
  readonly release?: () => number;
  readonly properties?: Iterable<readonly [name: string, value: string]>;
}

/** Reads the options that HotSpot itself would, in order. Warnings are added to `warnings`. */
export function parseVmOptions(
  options: readonly string[],
  warnings: string[],
  preset: Preset = {},
): Settings {
  const settings = defaultSettings(options, preset);
  const { vm } = settings;
  const { release = oldestRelease } = preset;
  const warn = (message: string): void => {
    const line = `zerospot warning: ${message}`;
    if (!warnings.includes(line)) warnings.push(line);
  };
  // This one also covers the options in front of it.
  const isLenient = options
    .findLast((option) => /^-XX:[+-]IgnoreUnrecognizedVMOptions$/.test(option))
    ?.includes('+');

  for (const [name, value] of preset.properties ?? []) {
    setProperty({ settings, vm, option: name, warn }, name, value);
  }
  for (const option of options) {
    const rule = RULES.find(([pattern]) => pattern.test(option));
    if (rule) {
      const [pattern, apply, since] = rule;
      if (since === undefined || release() >= since) {
        apply({ settings, vm, option, warn }, ...pattern.exec(option)!.slice(1));
      } else if (!isLenient) {
        refuse(
          `Unrecognized option: ${option}\nIt came with JDK ${since}, and this is JDK ${release()}.`,
        );
      }
    } else if (option.startsWith('-XX:')) {
      const setting = option.slice('-XX:'.length);
      if (!applyFlag(settings.flags, setting) && !isLenient) throw unrecognizedFlag(setting);
    } else if (!isLenient) {
      const meant = closest(option.split('=')[0], longOptionNames());
      refuse(`Unrecognized option: ${option}${meant ? `\nDid you mean '${meant}'?` : ''}`);
    }
  }

  settleHeap(vm.flags, warn);
  passOnFlags(settings);
  vm.shark = usesShark(settings) ? sharkOptions(settings) : undefined;
  return settings;
}

function defaultSettings(options: readonly string[], preset: Preset): Settings {
  const { interpreter, heapBytes } = preset;
  const launchersOwn = /^-D(java\.class\.path|sun\.java\.command|sun\.java\.launcher)/;
  return {
    vm: {
      interpreter,
      properties: new Map([
        ['java.class.path', ''],
        ['sun.java.launcher', 'SUN_STANDARD'],
      ]),
      vmArguments: options.filter((option) => !launchersOwn.test(option)),
      bootClassPath: [],
      modulePatches: new Map(),
      flags: { heapBytes, assertionDirectives: [] },
    },
    flags: defaultFlagValues(),
    mode: preset.mode,
    compare: false,
    compareSides: undefined,
    compareReport: undefined,
    compareFilter: undefined,
    compareSources: undefined,
    deterministicSeed: undefined,
  };
}

/** Gives the VM those of the `-XX` flags that are its own. */
function passOnFlags({ vm, flags }: Settings): void {
  vm.backendOptions = {
    useTosCaching: flags.UseTosCaching,
    useSimulator: flags.UseSimulator,
    writePerfMap: flags.WritePerfMap,
  };
  vm.flags = {
    ...vm.flags,
    rewriteBytecodes: flags.RewriteBytecodes,
    rewriteFrequentPairs: flags.RewriteFrequentPairs,
    scavengeALot: flags.ScavengeALot,
    classUnloading: flags.ClassUnloading,
    restrictContended: flags.RestrictContended,
    disableExplicitGc: flags.DisableExplicitGC,
    exitOnOutOfMemoryError: flags.ExitOnOutOfMemoryError,
    maxStackTraceDepth: flags.MaxJavaStackTraceDepth,
    showCodeDetailsInExceptionMessages: flags.ShowCodeDetailsInExceptionMessages,
    useOSThreadsALot: flags.UseOSThreadsALot,
    activeProcessorCount: flags.ActiveProcessorCount,
    borrowNativeThreads: flags.BorrowNativeThreads,
    useFastSignatureHandlers: flags.UseFastSignatureHandlers,
    printSignatureHandlers: flags.PrintSignatureHandlers,
  };
  if (flags.MaxDirectMemorySize !== undefined) {
    vm.properties.set('sun.nio.MaxDirectMemorySize', String(flags.MaxDirectMemorySize));
  }
}

function refuse(message: string): never {
  throw vmOptionError(message);
}

function refuseAgent({ option }: State): never {
  refuse(`${option} is not supported: zerospot runs no agents, debuggers included.`);
}

function refuseLogFile({ option }: State): never {
  refuse(`${option} is not supported: zerospot writes no log files.`);
}

/** What only the VM and its other options may set. `java` ignores a `-D` of these without a word. */
const FIXED_PROPERTY = new RegExp(
  `^(${[
    'java\\.vm\\.(name|vendor|version|info|specification\\.(name|vendor|version))',
    'jdk\\.debug',
    'jdk\\.boot\\.class\\.path\\.append',
    'sun\\.nio\\.MaxDirectMemorySize',
  ].join('|')})$`,
);

function setProperty({ vm, option, warn }: State, name: string, value: string): void {
  const reserved = [...Object.values(NUMBERED_PROPERTIES), ...Object.values(SINGLE_PROPERTIES)];
  if (reserved.some((prefix) => name === prefix || name.startsWith(`${prefix}.`))) {
    warn(`Ignoring -D${name}: the name is reserved for the module options.`);
  } else if (/^java\.(ext|endorsed)\.dirs$/.test(name) && value !== '' && value !== '""') {
    refuse(`${option} is not supported.  Use -classpath instead.`);
  } else if (!FIXED_PROPERTY.test(name)) {
    vm.properties.set(name, value);
  }
}

function addNumberedProperty({ vm }: State, option: string, value: string): void {
  const prefix = NUMBERED_PROPERTIES[option];
  let number = 0;
  while (vm.properties.has(`${prefix}.${number}`)) number++;
  vm.properties.set(`${prefix}.${number}`, value);
}

function setSingleProperty({ vm }: State, option: string, value: string): void {
  vm.properties.set(SINGLE_PROPERTIES[option], value);
}

function setFinalization({ vm }: State, value: string): void {
  if (value !== 'enabled' && value !== 'disabled') {
    refuse(`Invalid finalization value '${value}', must be 'disabled' or 'enabled'.`);
  }
  vm.flags.finalization = value === 'enabled';
}

function setUnsafeMemoryAccess({ vm }: State, value: string): void {
  if (!['allow', 'warn', 'debug', 'deny'].includes(value)) {
    refuse(`Value specified to --sun-misc-unsafe-memory-access not recognized: '${value}'`);
  }
  vm.properties.set('sun.misc.unsafe.memory.access', value);
}

function patchModule(state: State, value: string): void {
  const [, module, path] =
    /^([^=]*)=(.*)$/s.exec(value) ?? refuse("Missing '=' in --patch-module specification");
  if (state.vm.modulePatches.has(module)) {
    throw initializationError(`Cannot specify ${module} more than once to --patch-module`);
  }
  state.vm.modulePatches.set(module, path.split(delimiter).filter(Boolean));
  addNumberedProperty(state, 'patch-module', value);
}

function appendBootClassPath({ vm }: State, path: string): void {
  vm.bootClassPath.push(...path.split(delimiter).filter(Boolean));
  // The boot loader's Java side finds resources through this property.
  vm.properties.set('jdk.boot.class.path.append', vm.bootClassPath.join(delimiter));
}

function setMaximumHeap({ vm, option }: State, size: string): void {
  vm.flags.heapBytes = sizes.parseSize(size) || refuse(`Invalid maximum heap size: ${option}`);
}

function setInitialHeap({ vm, option }: State, size: string): void {
  const bytes = sizes.parseSize(size) ?? refuse(`Invalid initial heap size: ${option}`);
  vm.flags.initialHeapBytes = bytes || undefined;
}

function setYoungSize({ vm, option }: State, size: string): void {
  vm.flags.youngBytes =
    sizes.parseSize(size) || refuse(`Invalid initial young generation size: ${option}`);
}

/** Checks the heap's sizes against one another, and brings them within our limit. */
function settleHeap(flags: VmSettings['flags'], warn: State['warn']): void {
  const initial = flags.initialHeapBytes;
  flags.heapBytes ??= Math.max(sizes.DEFAULT_HEAP_BYTES, initial ?? 0);
  if (flags.heapBytes < sizes.MIN_HEAP_BYTES) throw initializationError('Too small maximum heap');
  if (initial !== undefined && initial < sizes.MIN_INITIAL_HEAP_BYTES) {
    throw initializationError('Too small initial heap');
  }
  if (initial !== undefined && initial > flags.heapBytes) {
    throw initializationError('Initial heap size set to a larger value than the maximum heap size');
  }

  if (flags.heapBytes > sizes.MAX_HEAP_BYTES) {
    const asked = Math.ceil(flags.heapBytes / sizes.MIB);
    warn(`A heap of ${asked}m is above the limit; using ${sizes.MAX_HEAP_BYTES / sizes.MIB}m.`);
    flags.heapBytes = sizes.MAX_HEAP_BYTES;
  }
  flags.initialHeapBytes &&= Math.min(flags.initialHeapBytes, flags.heapBytes);
  if (flags.youngBytes !== undefined && flags.youngBytes >= flags.heapBytes) {
    warn('The young generation must be smaller than the heap; using the default size.');
    flags.youngBytes = undefined;
  }
}

function setStack({ vm, option }: State, size: string, unit: number): void {
  const invalid = `Invalid thread stack size: ${option}`;
  const bytes = (sizes.parseSize(size) ?? refuse(invalid)) * unit || sizes.DEFAULT_STACK_BYTES;
  if (bytes > sizes.MAX_STACK_BYTES) {
    refuse(`${invalid}\nThe specified size exceeds the maximum representable size.`);
  }
  if (bytes < sizes.MIN_STACK_BYTES) {
    const least = `${sizes.MIN_STACK_BYTES / sizes.KIB}k`;
    refuse(`The Java thread stack size specified is too small. Specify at least ${least}`);
  }
  vm.flags.stackBytes = Math.ceil(bytes / sizes.KIB) * sizes.KIB;
}

function setAssertions({ vm }: State, verb: string, target?: string): void {
  const isEnabled = verb.startsWith('e');
  if (target === undefined) {
    vm.flags.userAssertions = isEnabled;
    return;
  }
  const isPackage = target.endsWith('...');
  const name = isPackage ? target.slice(0, -'...'.length) : target;
  vm.flags.assertionDirectives.push({ name, isPackage, isEnabled });
}

function setVerify({ vm, option, warn }: State, mode = 'all'): void {
  if (mode !== 'none' && mode !== 'remote' && mode !== 'all') {
    refuse(`Unrecognized verification option: ${option}`);
  }
  if (mode === 'none') warn('Without verification, a malformed class can crash the VM.');
  vm.flags.verify = mode;
}

/** Of unified logging there are three topics. Each has its flag, its tags, and other names for those. */
const LOG_TOPICS = [
  ['verboseGc', 'gc'],
  ['verboseClass', 'class,load', 'class+load'],
  ['verboseThreads', 'thread', 'os+thread'],
] as const;

function setLogging(state: State, selections: string, output = ''): void {
  const { vm } = state;
  if (!['', 'stdout', 'stderr'].includes(output)) refuseLogFile(state);
  for (const selection of selections.toLowerCase().split(',')) {
    const [tags, level] = selection.replace('*', '').split('=');
    const isOn = tags !== 'disable' && !['off', 'error', 'warning'].includes(level);
    for (const [flag, topic, ...names] of LOG_TOPICS) {
      if (!['all', 'disable', topic, ...names].includes(tags)) continue;
      vm.flags[flag] = isOn;
      const others = vm.flags.tagsLoggedToStderr?.filter((each) => each !== topic) ?? [];
      vm.flags.tagsLoggedToStderr = output === 'stderr' ? [...others, topic] : others;
    }
  }
}

function setBackend({ vm, option }: State, backend = ''): void {
  vm.interpreter =
    backend || refuse(`${option} needs template, zero or a module: --backend=./mine.js`);
}

function setCompare({ settings, option }: State, sides?: string): void {
  settings.compare = true;
  if (sides === undefined) return;
  const [, first, second] =
    /^([^,]+),([^,]+)$/.exec(sides) ??
    refuse(`${option} needs two backends with one comma between: --compare=zero,./mine.js`);
  settings.compareSides = [first, second];
}

function setCompareOption({ settings, option }: State, name: string, value = ''): void {
  settings.compare = true;
  if (name === 'filter') {
    settings.compareFilter = value || refuse(`${option} needs a pattern: --compare-filter=PATTERN`);
  } else if (name === 'sources') {
    settings.compareSources = value || refuse(`${option} needs a path: --compare-sources=PATH`);
  } else if (/\.(html|json)$/.test(value)) {
    settings.compareReport = value;
  } else {
    refuse(`${option} needs a file that ends in .html or .json: --compare-report=FILE`);
  }
}

function setDeterministic({ settings, option }: State, seed = '0'): void {
  if (!/^\d+$/.test(seed) || Number(seed) > 0xffff_ffff) {
    refuse(`Invalid seed: ${option}. It must be a whole number from 0 to ${0xffff_ffff}.`);
  }
  settings.deterministicSeed = Number(seed);
}
