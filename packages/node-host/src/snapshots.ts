import { statSync } from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { makeSnapshot } from '@zerospot/natives';
import { readSnapshot, type Snapshot, Vm, type VmFlags } from '@zerospot/runtime';
import { userCache } from './cache.js';
import { NodeHost } from './host/node-host.js';
import type { Jdk } from './jdk.js';
import type { JdkVmOptions } from './jdk-vm.js';

/** A smaller heap is better off without what a snapshot holds for the sake of speed. */
const SMALLEST_HEAP_BYTES = 16 << 20;

/** A little more than a snapshot takes. */
const SNAPSHOT_BYTES = 16 << 20;

/** The options that choose the boot layer without naming a file. Each choice has its snapshot. */
const MODULE_OPTION =
  /^jdk\.module\.(main|limitmods|illegal\.native\.access|(addmods|addopens|addexports|addreads|enable\.native\.access)\.\d+)$/;

/** What the VM that takes a snapshot sees in place of the user's own. */
const NEUTRAL_PROPERTIES = ['user.home', 'user.name', 'os.version'].map(
  (name) => [name, '?'] as const,
);

/** It has no environment and no output, and its clock stands still, so every snapshot is the same. */
class NeutralHost extends NodeHost {
  /** Real addresses would differ from one process to the next. */
  override readonly machine = 'a snapshot is being made';

  constructor(onOutput: () => void) {
    super({ environment: {}, workingDirectory: '/', stdout: onOutput, stderr: onOutput });
  }

  override monotonicNanos(): bigint {
    return 0n;
  }

  override epochNanos(): bigint {
    return 0n;
  }
}

/** Whether the boot itself is to be watched or changed. */
function needsOwnBoot(options: JdkVmOptions): boolean {
  const flags: Partial<VmFlags> = options.flags ?? {};
  return Boolean(
    options.useSnapshot === false ||
    options.invocationCounters ||
    options.natives?.length ||
    options.bootClassPath?.length ||
    options.modulePatches?.size ||
    flags.finalization === false ||
    flags.verboseClass ||
    flags.verify === 'all' ||
    flags.systemAssertions ||
    flags.assertionDirectives?.some(({ name }) => /^(java|jdk|sun)(\.|$)/.test(name)) ||
    flags.rewriteBytecodes === false ||
    flags.rewriteFrequentPairs === false ||
    (flags.heapBytes ?? Infinity) < SMALLEST_HEAP_BYTES,
  );
}

/** A snapshot that has been read. */
export interface CachedSnapshot extends Snapshot {
  /** Reads it into another arena, whose heap is small, unless the cache no longer has it. */
  readAgain(): Snapshot | undefined;
}

/**
 * The snapshot that a VM with these options can start from, if any. The first call for a JDK takes
 * one, on a VM from `newVm`, and caches it.
 */
export async function obtainSnapshot(
  jdk: Jdk,
  options: JdkVmOptions,
  newVm: (options: JdkVmOptions) => Promise<Vm>,
): Promise<CachedSnapshot | undefined> {
  const { properties = new Map<string, string>(), useSnapshot } = options;
  const moduleOptions = [...properties].filter(([name]) => name.startsWith('jdk.module.'));
  if (needsOwnBoot(options) || !moduleOptions.every(([name]) => MODULE_OPTION.test(name))) {
    return undefined;
  }
  const { size, mtimeMs, ino } = statSync(join(jdk.home, 'lib', 'modules'));
  // Later releases ask once whether preview features are on, and keep the answer.
  const flags = { enablePreview: options.flags?.enablePreview ?? false };
  const identity = JSON.stringify([jdk, size, mtimeMs, ino, moduleOptions, flags]);
  const key = `snapshot-${crc32(identity).toString(16)}`;

  const cache = userCache();
  const read = (arena = Vm.newArena(options.flags)): Snapshot | undefined =>
    readSnapshot(arena, (place) => cache.get(key, identity, place));
  const make = async (): Promise<boolean> => {
    // A boot that warns, fails or cannot be saved must be made in every run. A mark saves trying again.
    const mark = `${key}-refused`;
    if (cache.get(mark, identity) || !cache.hasRoomFor(SNAPSHOT_BYTES)) return false;
    let hasPrinted = false;
    const host = new NeutralHost(() => (hasPrinted = true));
    const neutral = new Map([...NEUTRAL_PROPERTIES, ...moduleOptions]);
    const vm = await newVm({ host, properties: neutral, flags });
    options.onMakingSnapshot?.(false);
    const bytes = makeSnapshot(vm);
    options.onMakingSnapshot?.(true);
    vm.dispose();
    if (hasPrinted) cache.set(mark, new Uint8Array(1), identity);
    else if (bytes) cache.set(key, bytes, identity);
    return true;
  };
  // Once `make` has returned, V8 can free its arena, should address space be short.
  const snapshot = read() ?? (useSnapshot !== 'ifCached' && (await make()) ? read() : undefined);
  if (!snapshot) return undefined;
  const isTooLate = (name: string): boolean =>
    !MODULE_OPTION.test(name) && snapshot.state.consultedProperties.includes(name);
  if ([...properties.keys()].some(isTooLate)) return undefined;
  const readAgain = (): Snapshot | undefined => {
    const again = read(Vm.newArena({ heapBytes: SMALLEST_HEAP_BYTES }, { malloc: 1 << 20 }));
    return again?.state.fingerprint === snapshot.state.fingerprint ? again : undefined;
  };
  return { ...snapshot, readAgain };
}
