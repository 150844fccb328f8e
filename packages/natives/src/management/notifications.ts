import type { Address, Ref } from '@zerospot/arena';
import {
  CollectionStatistics,
  type GcInfo,
  JavaCalls,
  type JavaThread,
  materialize,
  type MemoryUsage,
  type MemoryUsages,
  memoryUsages,
  natives,
  type Routine,
  type Vm,
} from '@zerospot/runtime';
import { attachThread, type ThreadEntry } from '../library/threads.js';
import { GC_INFO, GC_INFO_BUILDER, newGcInfo } from './gc-info.js';
import {
  bean,
  FULL_COLLECTOR,
  managerName,
  MEMORY_USAGE,
  newMemoryUsage,
  type Pool,
  poolOf,
  YOUNG_COLLECTOR,
} from './memory.js';

const COLLECTOR = 'com/sun/management/internal/GarbageCollectorExtImpl';
const SENSOR = 'sun/management/Sensor';
const STRING = 'Ljava/lang/String;';

/** How often usage is held against its thresholds between collections. So allocation pays nothing. */
const POLL_MILLIS = 50;

/** One threshold of one pool. */
class SensorInfo {
  /** 0 turns it off. */
  threshold = 0;
  isOn = false;
  /** Holds the `sun.management.Sensor`, which counts and notifies. */
  root: Address = 0;
}

/** Watches memory for those who have asked, and tells them on a thread of its own. */
class Notifications {
  readonly usageSensors = { heap: new SensorInfo(), metaspace: new SensorInfo() };
  readonly collectionSensor = new SensorInfo();
  /** The names of the collectors that have listeners. */
  readonly heard = new Set<string>();
  private readonly queue: ThreadEntry[] = [];
  private readonly thread: JavaThread;

  constructor(private readonly vm: Vm) {
    const serve: ThreadEntry = (thread) => this.serve(thread);
    this.thread = attachThread(vm, 'Notification Thread', true, serve, 'system');
    vm.attachment(CollectionStatistics).onCollection = (info) => this.noteCollection(info);
  }

  setThreshold(sensor: SensorInfo, bytes: bigint): void {
    sensor.threshold = Number(bytes);
    this.checkUsage(memoryUsages(this.vm));
    this.thread.wake();
  }

  private checkUsage(usages: MemoryUsages): void {
    for (const [pool, sensor] of Object.entries(this.usageSensors)) {
      this.measure(sensor, usages[pool as Pool], false);
    }
  }

  private noteCollection(info: GcInfo): void {
    this.checkUsage(info.before);
    this.checkUsage(info.after);
    this.measure(this.collectionSensor, info.after.heap, true);
    const name = info.isFull ? FULL_COLLECTOR : YOUNG_COLLECTOR;
    if (!this.heard.has(name)) return;
    const time = this.vm.host.epochNanos() / 1_000_000n;
    this.post((thread) => announceCollection(thread, name, time, info));
  }

  /** A usage threshold fires again only after usage has fallen below it. A collection's `repeats`. */
  private measure(sensor: SensorInfo, usage: MemoryUsage, repeats: boolean): void {
    const wasOn = sensor.isOn;
    sensor.isOn = sensor.threshold > 0 && usage.used >= sensor.threshold;
    if (sensor.isOn && (repeats || !wasOn)) this.post((thread) => trigger(thread, sensor, usage));
    else if (wasOn && !sensor.isOn) this.post((thread) => clear(thread, sensor));
  }

  private post(delivery: ThreadEntry): void {
    this.queue.push(delivery);
    this.thread.wake();
  }

  private *serve(thread: JavaThread): Routine {
    for (;;) {
      const mark = thread.handleMark;
      try {
        yield* this.queue.shift()?.(thread) ?? [];
      } catch (error) {
        // The library has printed a listener's exception. Later notifications must still go out.
        yield* materialize(thread, error);
      }
      thread.releaseHandles(mark);
      if (this.queue.length > 0) continue;
      const polls = Object.values(this.usageSensors).some(({ threshold }) => threshold > 0);
      yield* thread.block(thread.deadlineIn(polls ? POLL_MILLIS : Infinity));
      this.checkUsage(memoryUsages(this.vm));
    }
  }
}

function* trigger(thread: JavaThread, { root }: SensorInfo, usage: MemoryUsage): Routine {
  const object = yield* newMemoryUsage(thread, usage);
  const values = [thread.vm.arena.i32[root], 1, object];
  yield* JavaCalls.callVirtual(thread, SENSOR, 'trigger', `(IL${MEMORY_USAGE};)V`, values);
}

function* clear(thread: JavaThread, { root }: SensorInfo): Routine {
  yield* JavaCalls.callVirtual(thread, SENSOR, 'clear', '()V', [thread.vm.arena.i32[root]]);
}

function* announceCollection(
  thread: JavaThread,
  name: string,
  time: bigint,
  info: GcInfo,
): Routine {
  const collector = yield* bean(thread, name);
  const builder = yield* JavaCalls.callSpecial(
    thread,
    COLLECTOR,
    'getGcInfoBuilder',
    `()L${GC_INFO_BUILDER};`,
    [collector],
  );
  const object = yield* newGcInfo(thread, thread.handle(builder), info);
  const texts = [name, `end of ${info.isFull ? 'major' : 'minor'} GC`, info.cause];
  const values = [collector, time, ...texts.map((text) => thread.vm.strings.create(text)), object];
  const descriptor = `(J${STRING.repeat(3)}L${GC_INFO};)V`;
  yield* JavaCalls.callVirtual(thread, COLLECTOR, 'createGCNotification', descriptor, values);
}

export const notificationNatives = [
  natives(COLLECTOR, {
    'setNotificationEnabled(Lcom/sun/management/GarbageCollectorMXBean;Z)V': (
      { vm },
      _self: Ref,
      collector: Ref,
      isOn: boolean,
    ) =>
      void vm.attachment(Notifications).heard[isOn ? 'add' : 'delete'](managerName(vm, collector)),
  }),

  // Only the heap has a collection threshold. The library sets each sensor once, before its threshold.
  natives('sun/management/MemoryPoolImpl', {
    [`setPoolUsageSensor(L${SENSOR};)V`]: ({ vm }, pool: Ref, sensor: Ref) => {
      vm.attachment(Notifications).usageSensors[poolOf(vm, pool)].root = vm.heap.newRoot(sensor);
    },
    [`setPoolCollectionSensor(L${SENSOR};)V`]: ({ vm }, _pool: Ref, sensor: Ref) => {
      vm.attachment(Notifications).collectionSensor.root = vm.heap.newRoot(sensor);
    },
    'setUsageThreshold0(JJ)V': ({ vm }, pool: Ref, _old: bigint, bytes: bigint) => {
      const notifications = vm.attachment(Notifications);
      notifications.setThreshold(notifications.usageSensors[poolOf(vm, pool)], bytes);
    },
    'setCollectionThreshold0(JJ)V': ({ vm }, _pool: Ref, _old: bigint, bytes: bigint) => {
      const notifications = vm.attachment(Notifications);
      notifications.setThreshold(notifications.collectionSensor, bytes);
    },
  }),
];
