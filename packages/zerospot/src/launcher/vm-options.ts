import { delimiter } from 'node:path';
import type { VmSettings } from './command-line.js';
import { initializationError, vmOptionError } from './errors.js';
import { defaultFlagValues } from './flags.js';
import { longOptionNames } from './help.js';
import * as sizes from './sizes.js';
import { closest } from './suggest.js';
import { applyFlag, unrecognizedFlag } from './xx-options.js';

/** The settings so far, and what else a rule may need. */
interface State {
  readonly settings: VmSettings;
  readonly option: string;
  warn(message: string): void;
}

/** The first rule whose pattern matches a whole option is applied, with the pattern's groups. */
type Rule = readonly [pattern: RegExp, apply: (state: State, ...groups: string[]) => unknown];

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
};

const ignore = (): void => {};

const RULES: readonly Rule[] = [
  [/^-D([^=]*)=?(.*)$/s, setProperty],
  [/^-(zero|template)$/, ({ settings }, name) => (settings.backend = name as 'zero' | 'template')],

  [/^(?:-Xmx|-XX:MaxHeapSize=)(.*)$/s, setMaximumHeap],
  [/^(?:-Xms|-XX:InitialHeapSize=)(.*)$/s, setInitialHeap],
  [/^(?:-Xmn|-XX:NewSize=|-XX:MaxNewSize=)(.*)$/s, setYoungSize],
  [/^-Xss(.*)$/s, (state, size) => setStack(state, size, 1)],
  [/^-XX:ThreadStackSize=(.*)$/s, (state, size) => setStack(state, size, sizes.KIB)],

  [/^-(ea|enableassertions|da|disableassertions)(?::(.*))?$/s, setAssertions],
  [/^-(?:esa|enablesystemassertions)$/, ({ settings }) => (settings.systemAssertions = true)],
  [/^-(?:dsa|disablesystemassertions)$/, ({ settings }) => (settings.systemAssertions = false)],
  [/^-Xverify(?::(.*))?$/s, setVerify],
  [/^--enable-preview$/, ({ settings }) => (settings.enablePreview = true)],

  [/^--patch-module=(.*)$/s, patchModule],
  [/^--(add-(?:modules|opens|exports|reads)|enable-native-access)=(.*)$/s, addNumberedProperty],
  [
    /^--(module-path|upgrade-module-path|limit-modules)=(.*)$/s,
    ({ settings }, name, value) => settings.properties.set(SINGLE_PROPERTIES[name], value),
  ],
  [/^-Xbootclasspath\/a:(.*)$/s, appendBootClassPath],

  [/^-verbose(?::class)?$/, ({ settings }) => (settings.verboseClass = true)],
  [/^-verbose:gc$/, ({ settings }) => (settings.verboseGc = true)],
  [/^-Xlog:([^:]*)(?::([^:]*).*)?$/s, setLogging],
  [/^-Xshare:(on|auto|off)$/, ({ settings }, mode) => (settings.useSnapshot = mode !== 'off')],

  [/^--compare$/, ({ settings }) => (settings.compare = true)],
  [/^--compare-(report|filter)(?:=(.*))?$/s, setCompareOption],
  [/^--deterministic(?:=(.*))?$/s, setDeterministic],

  [/^-(?:javaagent:|agentlib:|agentpath:|Xrun)/, refuseAgent],
  [/^(-Xbootclasspath(?:\/p)?):/, (_, name) => refuse(`${name} is no longer a supported option.`)],
  [
    /^--illegal-access=/,
    ({ option, warn }) => warn(`Ignoring option ${option}; support was removed in 17.0`),
  ],
  [/^-X(?:int|mixed|comp|batch|rs|noclassgc|debug|check:jni|log|loggc:.*)$/s, ignore],
  [/^-verbose:/, ignore],
];

/** Reads the options that HotSpot itself would, in order. Warnings are added to `warnings`. */
export function parseVmOptions(options: readonly string[], warnings: string[]): VmSettings {
  const settings = defaultSettings(options);
  const warn = (message: string): void => {
    const line = `zerospot warning: ${message}`;
    if (!warnings.includes(line)) warnings.push(line);
  };
  // This one also covers the options in front of it.
  const isLenient = options
    .findLast((option) => /^-XX:[+-]IgnoreUnrecognizedVMOptions$/.test(option))
    ?.includes('+');

  for (const option of options) {
    const rule = RULES.find(([pattern]) => pattern.test(option));
    if (rule) {
      rule[1]({ settings, option, warn }, ...rule[0].exec(option)!.slice(1));
    } else if (option.startsWith('-XX:')) {
      const setting = option.slice('-XX:'.length);
      if (!applyFlag(settings.flags, setting) && !isLenient) throw unrecognizedFlag(setting);
    } else if (!isLenient) {
      const meant = closest(option.split('=')[0], longOptionNames());
      refuse(`Unrecognized option: ${option}${meant ? `\nDid you mean '${meant}'?` : ''}`);
    }
  }

  const hasMaximum = options.some((option) => /^(-Xmx|-XX:MaxHeapSize=)/.test(option));
  settleHeap(settings, hasMaximum, warn);
  const directBytes = settings.flags.MaxDirectMemorySize;
  if (directBytes !== undefined) {
    settings.properties.set('sun.nio.MaxDirectMemorySize', String(directBytes));
  }
  return settings;
}

function defaultSettings(options: readonly string[]): VmSettings {
  const launchersOwn = /^-D(java\.class\.path|sun\.java\.command|sun\.java\.launcher)/;
  return {
    backend: undefined,
    properties: new Map([
      ['java.class.path', ''],
      ['sun.java.launcher', 'SUN_STANDARD'],
    ]),
    vmArguments: options.filter((option) => !launchersOwn.test(option)),
    bootClassPath: [],
    modulePatches: new Map(),
    heapBytes: sizes.DEFAULT_HEAP_BYTES,
    initialHeapBytes: undefined,
    youngBytes: undefined,
    stackBytes: sizes.DEFAULT_STACK_BYTES,
    verify: 'remote',
    enablePreview: false,
    userAssertions: false,
    systemAssertions: false,
    assertionDirectives: [],
    verboseClass: false,
    verboseGc: false,
    verboseThreads: false,
    useSnapshot: true,
    flags: defaultFlagValues(),
    compare: false,
    compareReport: undefined,
    compareFilter: undefined,
    deterministicSeed: undefined,
  };
}

function refuse(message: string): never {
  throw vmOptionError(message);
}

function refuseAgent({ option }: State): never {
  refuse(`${option} is not supported: zerospot runs no agents, debuggers included.`);
}

function setProperty({ settings, option, warn }: State, name: string, value: string): void {
  const reserved = [...Object.values(NUMBERED_PROPERTIES), ...Object.values(SINGLE_PROPERTIES)];
  if (reserved.some((prefix) => name === prefix || name.startsWith(`${prefix}.`))) {
    warn(`Ignoring -D${name}: the name is reserved for the module options.`);
  } else if (value !== '' && (name === 'java.ext.dirs' || name === 'java.endorsed.dirs')) {
    refuse(`${option} is not supported.  Use -classpath instead.`);
  } else {
    settings.properties.set(name, value);
  }
}

function addNumberedProperty({ settings }: State, option: string, value: string): void {
  const prefix = NUMBERED_PROPERTIES[option];
  let number = 0;
  while (settings.properties.has(`${prefix}.${number}`)) number++;
  settings.properties.set(`${prefix}.${number}`, value);
}

function patchModule(state: State, value: string): void {
  const [, module, path] =
    /^([^=]*)=(.*)$/s.exec(value) ?? refuse("Missing '=' in --patch-module specification");
  if (state.settings.modulePatches.has(module)) {
    throw initializationError(`Cannot specify ${module} more than once to --patch-module`);
  }
  state.settings.modulePatches.set(module, path.split(delimiter).filter(Boolean));
  addNumberedProperty(state, 'patch-module', value);
}

function appendBootClassPath({ settings }: State, path: string): void {
  settings.bootClassPath.push(...path.split(delimiter).filter(Boolean));
  // The boot loader's Java side finds resources through this property.
  settings.properties.set('jdk.boot.class.path.append', settings.bootClassPath.join(delimiter));
}

function setMaximumHeap({ settings, option }: State, size: string): void {
  settings.heapBytes = sizes.parseSize(size) || refuse(`Invalid maximum heap size: ${option}`);
}

function setInitialHeap({ settings, option }: State, size: string): void {
  const bytes = sizes.parseSize(size) ?? refuse(`Invalid initial heap size: ${option}`);
  settings.initialHeapBytes = bytes || undefined;
}

function setYoungSize({ settings, option }: State, size: string): void {
  settings.youngBytes =
    sizes.parseSize(size) || refuse(`Invalid initial young generation size: ${option}`);
}

/** Checks the heap's sizes against one another, and brings them within our limit. */
function settleHeap(settings: VmSettings, hasMaximum: boolean, warn: State['warn']): void {
  const initial = settings.initialHeapBytes;
  if (!hasMaximum) settings.heapBytes = Math.max(settings.heapBytes, initial ?? 0);
  if (settings.heapBytes < sizes.MIN_HEAP_BYTES)
    throw initializationError('Too small maximum heap');
  if (initial !== undefined && initial < sizes.MIN_INITIAL_HEAP_BYTES) {
    throw initializationError('Too small initial heap');
  }
  if (initial !== undefined && initial > settings.heapBytes) {
    throw initializationError('Initial heap size set to a larger value than the maximum heap size');
  }

  if (settings.heapBytes > sizes.MAX_HEAP_BYTES) {
    const asked = Math.ceil(settings.heapBytes / sizes.MIB);
    warn(`A heap of ${asked}m is above the limit; using ${sizes.MAX_HEAP_BYTES / sizes.MIB}m.`);
    settings.heapBytes = sizes.MAX_HEAP_BYTES;
  }
  settings.initialHeapBytes &&= Math.min(settings.initialHeapBytes, settings.heapBytes);
  if (settings.youngBytes !== undefined && settings.youngBytes >= settings.heapBytes) {
    warn('The young generation must be smaller than the heap; using the default size.');
    settings.youngBytes = undefined;
  }
}

function setStack({ settings, option }: State, size: string, unit: number): void {
  const invalid = `Invalid thread stack size: ${option}`;
  const bytes = (sizes.parseSize(size) ?? refuse(invalid)) * unit || sizes.DEFAULT_STACK_BYTES;
  if (bytes > sizes.MAX_STACK_BYTES) {
    refuse(`${invalid}\nThe specified size exceeds the maximum representable size.`);
  }
  if (bytes < sizes.MIN_STACK_BYTES) {
    const least = `${sizes.MIN_STACK_BYTES / sizes.KIB}k`;
    refuse(`The Java thread stack size specified is too small. Specify at least ${least}`);
  }
  settings.stackBytes = Math.ceil(bytes / sizes.KIB) * sizes.KIB;
}

function setAssertions({ settings }: State, verb: string, target?: string): void {
  const isEnabled = verb.startsWith('e');
  if (target === undefined) {
    settings.userAssertions = isEnabled;
    return;
  }
  const isPackage = target.endsWith('...');
  const name = isPackage ? target.slice(0, -'...'.length) : target;
  settings.assertionDirectives.push({ name, isPackage, isEnabled });
}

function setVerify({ settings, option, warn }: State, mode = 'all'): void {
  if (mode !== 'none' && mode !== 'remote' && mode !== 'all') {
    refuse(`Unrecognized verification option: ${option}`);
  }
  if (mode === 'none') warn('Without verification, a malformed class can crash the VM.');
  settings.verify = mode;
}

/** Of unified logging there are three topics. A log that is sent to a file is not written. */
function setLogging({ settings }: State, selections: string, output = ''): void {
  if (!['', 'stdout', 'stderr'].includes(output)) return;
  for (const selection of selections.toLowerCase().split(',')) {
    const [tags, level] = selection.replace('*', '').split('=');
    const isOn = tags !== 'disable' && !['off', 'error', 'warning'].includes(level);
    const selects = (...topics: string[]): boolean =>
      tags === 'all' || tags === 'disable' || topics.includes(tags);
    if (selects('gc')) settings.verboseGc = isOn;
    if (selects('class+load')) settings.verboseClass = isOn;
    if (selects('thread', 'os+thread')) settings.verboseThreads = isOn;
  }
}

function setCompareOption({ settings, option }: State, name: string, value = ''): void {
  settings.compare = true;
  if (name === 'filter') {
    settings.compareFilter = value || refuse(`${option} needs a pattern: --compare-filter=PATTERN`);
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
