import type { Ref } from '@zerospot/arena';
import {
  CollectionStatistics,
  type Handle,
  JavaCalls,
  javaField,
  type JavaThread,
  natives,
  type Routine,
  type Vm,
} from '@zerospot/runtime';
import { reflectAll } from '../java-lang-reflect/members.js';

// The beans show the heap as one pool, which both collectors manage, and class metadata as another.

const HEAP = 'Java Heap';
const METASPACE = 'Metaspace';
const YOUNG_COLLECTOR = 'Scavenge';
const FULL_COLLECTOR = 'MarkCompact';
const METASPACE_MANAGER = 'Metaspace Manager';

const POOL = 'java/lang/management/MemoryPoolMXBean';
const MANAGER = 'java/lang/management/MemoryManagerMXBean';
const HELPER = 'sun/management/ManagementFactoryHelper';
const NO_THRESHOLDS = -1n;

const poolNameField = javaField('sun/management/MemoryPoolImpl', 'name');
const managerNameField = javaField('sun/management/MemoryManagerImpl', 'name');

/** The roots of the beans, by name. The library compares beans by identity. */
class MemoryBeans {
  readonly roots = new Map<string, number>();
}

function createBean(thread: JavaThread, name: string): Routine<Ref> {
  const text = thread.vm.strings.create(name);
  if (name === HEAP || name === METASPACE) {
    const values = [text, name === HEAP, NO_THRESHOLDS, NO_THRESHOLDS];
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

function* bean(thread: JavaThread, name: string): Routine<Handle> {
  const { vm } = thread;
  const { roots } = vm.attachment(MemoryBeans);
  if (!roots.has(name)) {
    const created = yield* createBean(thread, name);
    if (!roots.has(name)) roots.set(name, vm.heap.newRoot(created));
  }
  return thread.handle(vm.arena.i32[roots.get(name)!]);
}

function isHeap(vm: Vm, pool: Ref): boolean {
  return vm.strings.read(poolNameField.get(vm, pool)) === HEAP;
}

/** A MemoryUsage. The initial size is undefined, since no page is taken until it is touched. */
function* usage(
  thread: JavaThread,
  used: number,
  committed: number,
  maximum: number,
): Routine<Ref> {
  const sizes = [-1, used, Math.max(used, committed), Math.max(used, committed, maximum)].map(
    BigInt,
  );
  return (yield* JavaCalls.construct(thread, 'java/lang/management/MemoryUsage', '(JJJJ)V', sizes))
    .ref;
}

function heapUsage(thread: JavaThread, used: number = thread.vm.heap.usedBytes): Routine<Ref> {
  const { committedBytes, maximumBytes } = thread.vm.heap;
  return usage(thread, used, committedBytes, maximumBytes);
}

function metaspaceUsage(thread: JavaThread): Routine<Ref> {
  const { start, top, end, room } = thread.vm.arena.metadata;
  return usage(thread, 4 * (end - start - room), 4 * (top - start), 4 * (end - start));
}

export const memoryNatives = natives('sun/management/MemoryImpl', {
  [`getMemoryPools0()[L${POOL};`]: (thread) => reflectAll(thread, POOL, [METASPACE, HEAP], bean),
  [`getMemoryManagers0()[L${MANAGER};`]: (thread) =>
    reflectAll(thread, MANAGER, [METASPACE_MANAGER, YOUNG_COLLECTOR, FULL_COLLECTOR], bean),
  'getMemoryUsage0(Z)Ljava/lang/management/MemoryUsage;': (thread, _: Ref, ofHeap: boolean) =>
    ofHeap ? heapUsage(thread) : metaspaceUsage(thread),
});

export const memoryPoolNatives = natives('sun/management/MemoryPoolImpl', {
  'getUsage0()Ljava/lang/management/MemoryUsage;': (thread, pool: Ref) =>
    isHeap(thread.vm, pool) ? heapUsage(thread) : metaspaceUsage(thread),

  // Use falls only in a collection, so the peak is now or was just before one.
  'getPeakUsage0()Ljava/lang/management/MemoryUsage;': (thread, pool: Ref) => {
    const { vm } = thread;
    if (!isHeap(vm, pool)) return metaspaceUsage(thread);
    return heapUsage(
      thread,
      Math.max(vm.heap.usedBytes, vm.attachment(CollectionStatistics).peakBytes),
    );
  },
  'resetPeakUsage0()V': ({ vm }, pool: Ref) => {
    if (isHeap(vm, pool)) vm.attachment(CollectionStatistics).peakBytes = 0;
  },
  'getCollectionUsage0()Ljava/lang/management/MemoryUsage;': (thread, pool: Ref) =>
    isHeap(thread.vm, pool)
      ? heapUsage(thread, thread.vm.attachment(CollectionStatistics).survivingBytes)
      : 0,

  [`getMemoryManagers0()[L${MANAGER};`]: (thread, pool: Ref) =>
    reflectAll(
      thread,
      MANAGER,
      isHeap(thread.vm, pool) ? [YOUNG_COLLECTOR, FULL_COLLECTOR] : [METASPACE_MANAGER],
      bean,
    ),
});

function managerName(vm: Vm, manager: Ref): string {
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

function totalsOf(vm: Vm, collector: Ref): { count: number; millis: number } {
  return vm.attachment(CollectionStatistics)[
    managerName(vm, collector) === FULL_COLLECTOR ? 'full' : 'young'
  ];
}

export const garbageCollectorNatives = natives('sun/management/GarbageCollectorImpl', {
  'getCollectionCount()J': ({ vm }, self: Ref) => BigInt(totalsOf(vm, self).count),
  'getCollectionTime()J': ({ vm }, self: Ref) => BigInt(Math.floor(totalsOf(vm, self).millis)),
});
