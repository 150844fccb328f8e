import type { Ref } from '@zerospot/arena';
import {
  CollectionStatistics,
  type Handle,
  JavaCalls,
  javaField,
  type JavaThread,
  type MemoryUsage,
  type MemoryUsages,
  memoryUsages,
  natives,
  type Routine,
  type Vm,
} from '@zerospot/runtime';
import { reflectAll } from '../java-lang-reflect/members.js';

// The beans show the heap as one pool, which both collectors manage, and class metadata as another.

export type Pool = keyof MemoryUsages;

const HEAP = 'Java Heap';
const METASPACE = 'Metaspace';
export const YOUNG_COLLECTOR = 'Scavenge';
export const FULL_COLLECTOR = 'MarkCompact';
const METASPACE_MANAGER = 'Metaspace Manager';

const POOL = 'java/lang/management/MemoryPoolMXBean';
const MANAGER = 'java/lang/management/MemoryManagerMXBean';
const HELPER = 'sun/management/ManagementFactoryHelper';
export const MEMORY_USAGE = 'java/lang/management/MemoryUsage';

// What a threshold is at first.
const DISABLED = 0n;
const UNSUPPORTED = -1n;

const poolNameField = javaField('sun/management/MemoryPoolImpl', 'name');
const managerNameField = javaField('sun/management/MemoryManagerImpl', 'name');

/** The roots of the beans, by name. The library compares beans by identity. */
class MemoryBeans {
  readonly roots = new Map<string, number>();
}

function createBean(thread: JavaThread, name: string): Routine<Ref> {
  const text = thread.vm.strings.create(name);
  if (name === HEAP || name === METASPACE) {
    const values = [text, name === HEAP, DISABLED, name === HEAP ? DISABLED : UNSUPPORTED];
    return JavaCalls.callStatic(
      thread,
      HELPER,
      'createMemoryPool',
      `(Ljava/lang/String;ZJJ)L${POOL};`,
      values,
    );
  }
  if (name === METASPACE_MANAGER) {
    return JavaCalls.callStatic(
      thread,
      HELPER,
      'createMemoryManager',
      `(Ljava/lang/String;)L${MANAGER};`,
      [text],
    );
  }
  // The module jdk.management has a richer kind of bean, if it is there.
  const factory = thread.vm.dictionary.findBootClass(
    'com/sun/management/internal/GarbageCollectorExtImpl',
  );
  const descriptor =
    '(Ljava/lang/String;Ljava/lang/String;)Ljava/lang/management/GarbageCollectorMXBean;';
  return JavaCalls.callStatic(thread, factory ?? HELPER, 'createGarbageCollector', descriptor, [
    text,
    0,
  ]);
}

/** The one bean of a pool or a manager. */
export function* bean(thread: JavaThread, name: string): Routine<Handle> {
  const { vm } = thread;
  const { roots } = vm.attachment(MemoryBeans);
  if (!roots.has(name)) {
    const created = yield* createBean(thread, name);
    if (!roots.has(name)) roots.set(name, vm.heap.newRoot(created));
  }
  return thread.handle(vm.arena.i32[roots.get(name)!]);
}

export function poolOf(vm: Vm, pool: Ref): Pool {
  return vm.strings.read(poolNameField.get(vm, pool)) === HEAP ? 'heap' : 'metaspace';
}

function isHeap(vm: Vm, pool: Ref): boolean {
  return poolOf(vm, pool) === 'heap';
}

/** The initial size is undefined, since no page is taken until it is touched. */
export function newMemoryUsage(
  thread: JavaThread,
  { used, committed, maximum }: MemoryUsage,
): Routine<Handle> {
  const sizes = [-1, used, Math.max(used, committed), Math.max(used, committed, maximum)];
  return JavaCalls.construct(thread, MEMORY_USAGE, '(JJJJ)V', sizes.map(BigInt));
}

/** A pool's MemoryUsage as it is now, or as if so much were used. */
function* usage(thread: JavaThread, pool: Pool, used?: number): Routine<Ref> {
  const now = memoryUsages(thread.vm)[pool];
  return (yield* newMemoryUsage(thread, { ...now, used: used ?? now.used })).ref;
}

export const memoryNatives = natives('sun/management/MemoryImpl', {
  [`getMemoryPools0()[L${POOL};`]: (thread) => reflectAll(thread, POOL, [METASPACE, HEAP], bean),
  [`getMemoryManagers0()[L${MANAGER};`]: (thread) =>
    reflectAll(thread, MANAGER, [METASPACE_MANAGER, YOUNG_COLLECTOR, FULL_COLLECTOR], bean),
  'getMemoryUsage0(Z)Ljava/lang/management/MemoryUsage;': (thread, _: Ref, ofHeap: boolean) =>
    usage(thread, ofHeap ? 'heap' : 'metaspace'),
});

export const memoryPoolNatives = natives('sun/management/MemoryPoolImpl', {
  'getUsage0()Ljava/lang/management/MemoryUsage;': (thread, pool: Ref) =>
    usage(thread, poolOf(thread.vm, pool)),

  // Use falls only in a collection, so the peak is now or was just before one.
  'getPeakUsage0()Ljava/lang/management/MemoryUsage;': (thread, self: Ref) => {
    const { vm } = thread;
    const pool = poolOf(vm, self);
    const peak = vm.attachment(CollectionStatistics).peakBytes[pool];
    return usage(thread, pool, Math.max(memoryUsages(vm)[pool].used, peak));
  },
  'resetPeakUsage0()V': ({ vm }, pool: Ref) => {
    vm.attachment(CollectionStatistics).peakBytes[poolOf(vm, pool)] = 0;
  },
  'getCollectionUsage0()Ljava/lang/management/MemoryUsage;': (thread, pool: Ref) =>
    isHeap(thread.vm, pool)
      ? usage(thread, 'heap', thread.vm.attachment(CollectionStatistics).survivingBytes)
      : 0,

  [`getMemoryManagers0()[L${MANAGER};`]: (thread, pool: Ref) =>
    reflectAll(
      thread,
      MANAGER,
      isHeap(thread.vm, pool) ? [YOUNG_COLLECTOR, FULL_COLLECTOR] : [METASPACE_MANAGER],
      bean,
    ),
});

export function managerName(vm: Vm, manager: Ref): string {
  return vm.strings.read(managerNameField.get(vm, manager));
}

export const memoryManagerNatives = natives('sun/management/MemoryManagerImpl', {
  [`getMemoryPools0()[L${POOL};`]: (thread, manager: Ref) =>
    reflectAll(
      thread,
      POOL,
      [managerName(thread.vm, manager) === METASPACE_MANAGER ? METASPACE : HEAP],
      bean,
    ),
});

export function totalsOf(vm: Vm, collector: Ref): CollectionStatistics['full'] {
  return vm.attachment(CollectionStatistics)[
    managerName(vm, collector) === FULL_COLLECTOR ? 'full' : 'young'
  ];
}

export const garbageCollectorNatives = natives('sun/management/GarbageCollectorImpl', {
  'getCollectionCount()J': ({ vm }, self: Ref) => BigInt(totalsOf(vm, self).count),
  'getCollectionTime()J': ({ vm }, self: Ref) => BigInt(Math.floor(totalsOf(vm, self).millis)),
});
