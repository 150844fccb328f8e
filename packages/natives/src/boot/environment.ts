import { JavaCalls, javaField, type JavaThread, type Routine, type Vm } from '@zerospot/runtime';
import { jdkOf } from '../library/release.js';
import type { BootRead } from './boot-reads.js';

const SYSTEM = 'java/lang/System';
const VM = 'jdk/internal/misc/VM';
const LOCALE = 'java/util/Locale';
const DESCRIPTOR = 'java/io/FileDescriptor';
const STATIC_PROPERTY = 'jdk/internal/util/StaticProperty';
const CONCURRENT_MAP = 'java/util/concurrent/ConcurrentHashMap';
const IMMUTABLE_COLLECTIONS = 'java/util/ImmutableCollections';
const CLASS_LOADERS = 'jdk/internal/loader/ClassLoaders';
const STRING_FUNCTION = '(Ljava/lang/String;)Ljava/lang/String;';

/** The properties that differ from run to run. No snapshot depends on one. */
export const PER_RUN_PROPERTY = new RegExp(
  `^(${[
    'user\\..*',
    'os\\..*',
    'java\\.(class|library)\\.path',
    'java\\.io\\.tmpdir',
    '(file|native|sun\\.jnu|(sun\\.)?std(in|out|err))\\.encoding',
    'sun\\.java\\.(command|launcher)',
    'sun\\.nio\\.MaxDirectMemorySize',
    'jdk\\.serialFilter(Factory)?',
  ].join('|')})$`,
);

/** For each reader, the properties and Host methods whose answers `adoptEnvironment` replaces. */
const LEARNED_AGAIN: Readonly<Record<string, RegExp | undefined>> = {
  [`${SYSTEM}.initPhase1`]: /./,
  [STATIC_PROPERTY]: /./,
  [CONCURRENT_MAP]: /^availableProcessors$/,
  [IMMUTABLE_COLLECTIONS]: /^monotonicNanos$/,
  [CLASS_LOADERS]: /^(java\.class\.path|paths\.(realPath|status|modeOf))$/,
  [DESCRIPTOR]: /^files\.isAppending$/,
  [LOCALE]: /^user\./,
  'java/io/File': /^user\.dir$/,
};

/**
 * What a snapshot made after these reads depends on: properties that only a `-D` can change, and
 * perhaps a `stale` read, whose answer may be wrong in any later run.
 */
export function dependenciesOf(reads: readonly BootRead[]): {
  properties: string[];
  stale: BootRead | undefined;
} {
  const kept = reads.filter(({ reader, name }) => !LEARNED_AGAIN[reader]?.test(name));
  return {
    properties: [...new Set(kept.map(({ name }) => name))],
    stale: kept.find(
      ({ kind, name }) => kind === 'host' || name === '*' || PER_RUN_PROPERTY.test(name),
    ),
  };
}

/** What `System.initPhase1` fills in only if it is empty. */
const FILLED_ONCE = [
  [VM, 'initLevel'],
  [VM, 'savedProps'],
  ['java/lang/Terminator', 'handler'],
  ['java/nio/charset/Charset', 'defaultCharset'],
];

function clearStatic(vm: Vm, className: string, name: string): void {
  javaField(className, name).setStatic(vm, 0);
}

function* repeatPhase1(thread: JavaThread): Routine {
  const { vm } = thread;
  for (const [className, name] of FILLED_ONCE) clearStatic(vm, className, name);
  yield* jdkOf(vm).forgetPhase1(thread) ?? [];
  yield* JavaCalls.callStatic(thread, SYSTEM, 'initPhase1', '()V');
  yield* JavaCalls.callStatic(thread, STATIC_PROPERTY, '<clinit>', '()V');

  for (const [number, name] of ['in', 'out', 'err'].entries()) {
    const append = yield* JavaCalls.callStatic(thread, DESCRIPTOR, 'getAppend', '(I)Z', [number]);
    javaField(DESCRIPTOR, 'append').set(vm, javaField(DESCRIPTOR, name).getStatic(vm), append);
  }
}

/** The module system has already taken in its options, and hides all but one from the program. */
function* skipPhase2(thread: JavaThread): Routine {
  const { vm } = thread;
  for (const name of vm.properties.keys()) {
    if (!name.startsWith('jdk.module.') || name === 'jdk.module.main') continue;
    const values = [vm.strings.create(name)];
    yield* JavaCalls.callStatic(thread, SYSTEM, 'clearProperty', STRING_FUNCTION, values);
  }
  javaField(VM, 'initLevel').setStatic(vm, 2);
}

function* setClassPath(thread: JavaThread): Routine {
  const { vm } = thread;
  const { properties } = vm;
  // An empty class path is the working directory, unless the program is a module.
  const path =
    properties.get('java.class.path') || (properties.has('jdk.module.main') ? undefined : '');
  const classPath = yield* JavaCalls.construct(
    thread,
    'jdk/internal/loader/URLClassPath',
    '(Ljava/lang/String;Z)V',
    [vm.strings.createOrNull(path), false],
  );
  const loader = javaField(CLASS_LOADERS, 'APP_LOADER').getStatic(vm);
  javaField('jdk/internal/loader/BuiltinClassLoader', 'ucp').set(vm, loader, classPath.ref);
}

/**
 * `Set.of` and `Map.of` iterate in another order in each run, so that no program comes to rely on
 * one. The salt says where an iterator starts, not where elements lie, so the old sets stay valid.
 */
function drawIterationOrder(vm: Vm): void {
  const seed = vm.host.monotonicNanos() + BigInt(vm.flags.seed);
  const mixed = BigInt.asUintN(64, seed * 0x9e37_79b9_7f4a_7c15n);
  javaField<bigint>(IMMUTABLE_COLLECTIONS, 'SALT32L').setStatic(vm, mixed >> 32n);
  javaField(IMMUTABLE_COLLECTIONS, 'REVERSE').setStatic(vm, Number((mixed >> 32n) & 1n));
}

/** Replaces all that a library from a snapshot has learned of the machine and the command line. */
export function* adoptEnvironment(thread: JavaThread): Routine {
  const { vm } = thread;
  javaField(CONCURRENT_MAP, 'NCPU').setStatic(vm, vm.availableProcessors);
  drawIterationOrder(vm);
  yield* repeatPhase1(thread);
  yield* skipPhase2(thread);

  const fileSystem = javaField('java/io/File', jdkOf(vm).fileSystemField).getStatic(vm);
  const directory = javaField(STATIC_PROPERTY, 'USER_DIR').getStatic(vm);
  javaField('java/io/UnixFileSystem', 'userDir').set(vm, fileSystem, directory);

  const locale = yield* JavaCalls.callStatic(thread, LOCALE, 'initDefault', `()L${LOCALE};`);
  javaField(LOCALE, 'defaultLocale').setStatic(vm, locale);
  clearStatic(vm, LOCALE, 'defaultDisplayLocale');
  clearStatic(vm, LOCALE, 'defaultFormatLocale');
  yield* setClassPath(thread);
}
