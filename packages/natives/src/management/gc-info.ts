import type { Ref } from '@zerospot/arena';
import { ArrayField, BasicType } from '@zerospot/arena/constants';
import {
  box,
  type GcInfo,
  type Handle,
  JavaCalls,
  type JavaThread,
  type MemoryUsages,
  natives,
  type Routine,
} from '@zerospot/runtime';
import { reflectAll } from '../java-lang-reflect/members.js';
import { MEMORY_USAGE, newMemoryUsage, totalsOf } from './memory.js';

export const GC_INFO = 'com/sun/management/GcInfo';
export const GC_INFO_BUILDER = 'com/sun/management/internal/GcInfoBuilder';
const COLLECTOR = 'Ljava/lang/management/GarbageCollectorMXBean;';
const USAGES = `[L${MEMORY_USAGE};`;
const STRINGS = '[Ljava/lang/String;';

/** In the order of the pools' beans. */
function* usageArray(thread: JavaThread, { metaspace, heap }: MemoryUsages): Routine<Handle> {
  return thread.handle(yield* reflectAll(thread, MEMORY_USAGE, [metaspace, heap], newMemoryUsage));
}

/** A `com.sun.management.GcInfo`. Like HotSpot's, it has one attribute more: `GcThreadCount`. */
export function* newGcInfo(thread: JavaThread, builder: Handle, info: GcInfo): Routine<Ref> {
  const { vm } = thread;
  const numbers = [info.id, info.startMillis, info.endMillis].map((each) =>
    BigInt(Math.floor(each)),
  );
  const before = yield* usageArray(thread, info.before);
  const after = yield* usageArray(thread, info.after);
  const attributes = vm.objects.newObjectArray('java/lang/Object', [box(vm, BasicType.int, 1)]);
  const values = [builder, ...numbers, before, after, thread.handle(attributes)];
  const descriptor = `(L${GC_INFO_BUILDER};JJJ${USAGES}${USAGES}[Ljava/lang/Object;)V`;
  return (yield* JavaCalls.construct(thread, GC_INFO, descriptor, values)).ref;
}

export const gcInfoNatives = natives(GC_INFO_BUILDER, {
  [`getNumGcExtAttributes(${COLLECTOR})I`]: () => 1,
  [`fillGcAttributeInfo(${COLLECTOR}I${STRINGS}[C${STRINGS})V`]: (
    { vm },
    _self: Ref,
    _collector: Ref,
    _count: number,
    names: Ref,
    types: Ref,
    descriptions: Ref,
  ) => {
    vm.objects.setElement(names, 0, vm.strings.create('GcThreadCount'));
    vm.arena.u16[2 * (types + ArrayField.elements)] = 'I'.charCodeAt(0);
    vm.objects.setElement(descriptions, 0, vm.strings.create('Number of GC threads'));
  },
  [`getLastGcInfo0(${COLLECTOR}I[Ljava/lang/Object;[C${USAGES}${USAGES})L${GC_INFO};`]: (
    thread,
    self: Ref,
    collector: Ref,
  ) => {
    const { last } = totalsOf(thread.vm, collector);
    return last ? newGcInfo(thread, thread.handle(self), last) : 0;
  },
});
