import { join } from 'node:path';
import type { Address } from '@zerospot/arena';
import { Global } from '@zerospot/arena/constants';
import { ClassPath, isUnreadable, JImage, type Resource } from '@zerospot/classpath';
import type { InterpreterFactory } from '@zerospot/interpreter';
import { jdkLibraries, withDriveLetters } from '@zerospot/natives';
import {
  drivePath,
  javaLang,
  rootedPath,
  Vm,
  VmError,
  type VmOptions,
  whereabouts,
} from '@zerospot/runtime';
import { type SharkOptions, startShark, withShark } from '@zerospot/shark';
import { CachedArchive } from './archives.js';
import { type Backend, type BackendOptions, isBuiltIn, loadBuiltInBackend } from './backends.js';
import { CachedClassChecks } from './checked-classes.js';
import { NodeHost } from './host/node-host.js';
import { IS_WINDOWS } from './host/system.js';
import { findJdk, type Jdk, JdkNotFoundError, releaseOf } from './jdk.js';
import { workerThreads } from './os-threads.js';
import { type CachedSnapshot, obtainSnapshot } from './snapshots.js';

/** What a VM on an installed JDK is made from. The command line is parsed to one of these. */
export interface JdkVmOptions extends Partial<
  Pick<
    VmOptions,
    'host' | 'natives' | 'properties' | 'vmArguments' | 'flags' | 'invocationCounters'
  >
> {
  /** No Worker can load a factory, so with one all Java threads share the VM thread. */
  readonly interpreter?: Backend;
  /** If given, Shark compiles the hot methods, unless `invocationCounters` has the counters. */
  readonly shark?: SharkOptions;
  readonly backendOptions?: BackendOptions;
  /** By default, what `findJdk` finds. */
  readonly jdk?: Jdk;
  /** Directories and jars: those of `-Xbootclasspath/a`, and of `--patch-module` by module. */
  readonly bootClassPath?: readonly string[];
  readonly modulePatches?: ReadonlyMap<string, readonly string[]>;
  /** False to boot from the start, and check every class afresh. `'ifCached'` reads a snapshot, but makes none. */
  readonly useSnapshot?: boolean | 'ifCached';
  /** Whether to use the archive of the program's classes, and to save one when the VM is disposed of. */
  readonly useArchive?: boolean;
  /** Told that the VM or its process is ending, and what the run has found out has been cached. */
  readonly onCachesSaved?: (vm: Vm) => void;
  /** Told when a snapshot is about to be made, which takes seconds, and then that it has been. */
  readonly onMakingSnapshot?: (isDone: boolean) => void;
}

const NO_ADDRESS_SPACE = `Could not reserve 2 GiB of address space, which each VM needs whatever its heap.
For one VM, allow 4 GiB with ulimit -v and 3 GiB with ulimit -d.
Without Node's option --disable-wasm-trap-handler, each VM needs 8 GiB more of the former.`;

type Interpreters = Pick<VmOptions, 'interpreter' | 'osThreads'>;

async function loadInterpreters(
  { interpreter: backend, backendOptions: options }: JdkVmOptions,
  hasShark: boolean,
  locate: (thread: Address) => string,
): Promise<Interpreters> {
  if (isBuiltIn(backend)) {
    const interpreter = await loadBuiltInBackend(backend, options);
    return { interpreter, osThreads: workerThreads({ name: backend, options }, hasShark) };
  }
  const { guard } = await import('./backend-guard.js');
  // A factory takes no options, so the arena tells it, and tells those of the OS threads too.
  const asked =
    (factory: InterpreterFactory): InterpreterFactory =>
    (arena) => {
      arena.i32[Global.simulated] = Number(options?.useSimulator ?? false);
      return factory(arena);
    };
  if (typeof backend === 'function') {
    return { interpreter: guard({ factory: asked(backend), label: 'factory' }, locate) };
  }
  const { importFactory, resolveModule } = await import('./backend-module.js');
  const label = String(backend);
  const url = await resolveModule(backend);
  return {
    interpreter: guard({ factory: asked(await importFactory(url, label)), label, url }, locate),
    osThreads: workerThreads({ href: url.href, label }, hasShark),
  };
}

/** A broken jar is passed over. A class whose own file cannot be read fails to load, with the reason. */
class BootClassPath extends ClassPath {
  constructor(path: readonly string[]) {
    super(path, { ignoresBrokenJars: true });
  }

  override find(name: string): Resource | undefined {
    try {
      return super.find(name);
    } catch (error) {
      throw isUnreadable(error) ? javaLang('NoClassDefFoundError', error.message) : error;
    }
  }
}

function openVm(jdk: Jdk, options: JdkVmOptions & Interpreters, snapshot?: CachedSnapshot): Vm {
  const { bootClassPath = [], modulePatches = [], properties = [] } = options;
  const library = jdkLibraries.get(releaseOf(jdk.version));
  if (!library)
    throw new JdkNotFoundError(`zerospot cannot boot JDK ${jdk.version} (${jdk.home}).`);
  const image = JImage.open(join(jdk.home, 'lib', 'modules'));
  // The boot loader reads only the base entries of a multi-release jar (JEP 238).
  const appended = new BootClassPath(bootClassPath);
  const patches = new Map(
    Array.from(modulePatches, ([name, path]) => [name, new BootClassPath(path)]),
  );
  const checkedClasses = options.useSnapshot === false ? undefined : new CachedClassChecks();
  const archiveStore =
    snapshot && options.useArchive ? new CachedArchive(options, snapshot) : undefined;
  const close = (): void => {
    for (const each of [image, appended, ...patches.values()]) each.close();
  };
  try {
    const vm: Vm = new Vm(
      {
        ...options,
        host: options.host ?? new NodeHost(),
        library: IS_WINDOWS ? withDriveLetters(library) : library,
        javaHome: IS_WINDOWS ? drivePath(rootedPath(jdk.home)) : jdk.home,
        image,
        bootClassPath: appended,
        modulePatches: patches,
        properties: new Map([['java.vm.version', jdk.version], ...properties]),
        checkedClasses,
        archiveStore,
        saveCaches() {
          archiveStore?.save(vm);
          checkedClasses?.save();
          options.onCachesSaved?.(vm);
        },
        onDispose: close,
      },
      snapshot,
    );
    return vm;
  } catch (error) {
    close();
    throw error;
  }
}

/**
 * Makes a VM on an installed JDK, for `startMainClass` or `startProgram`. The Host is a new
 * NodeHost unless one is given, and `natives` are added to the JDK's.
 *
 * @throws JdkNotFoundError
 * @throws VmError if the system refuses the memory.
 * @throws BackendError if a backend from outside does not load, or makes no interpreter.
 */
export function newJdkVm(options: JdkVmOptions = {}): Promise<Vm> {
  return assemble(options).catch((error) => {
    const lacksRoom = error instanceof RangeError && error.message.includes('WebAssembly.Memory');
    throw lacksRoom ? new VmError(NO_ADDRESS_SPACE) : error;
  });
}

async function assemble(options: JdkVmOptions): Promise<Vm> {
  const { jdk = findJdk(), interpreter: backend } = options;
  const shark = options.invocationCounters ? undefined : options.shark;
  const { interpreter, osThreads } = await loadInterpreters(options, !!shark, (address) => {
    const thread = [...vm.threads.list.values()].find((each) => each.address === address)!;
    return `\n${whereabouts(thread)}`;
  });
  // Other runs will trust the snapshot, so a backend from outside never takes part in making it.
  const snapshot = await obtainSnapshot(jdk, options, async (neutral) => {
    const interpreter = await loadBuiltInBackend(backend === 'zero' ? 'zero' : undefined);
    return openVm(jdk, { ...neutral, interpreter });
  });
  const backends = { interpreter: shark ? withShark(interpreter) : interpreter, osThreads };
  const useArchive = options.useArchive && isBuiltIn(backend);
  const vm: Vm = openVm(jdk, { ...options, ...backends, useArchive }, snapshot);
  if (shark) startShark(vm, shark);
  return vm;
}
