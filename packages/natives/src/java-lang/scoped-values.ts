import type { Ref } from '@zerospot/arena';
import { ThreadField } from '@zerospot/arena/constants';
import { forEachFrame, javaField, type JavaThread, natives } from '@zerospot/runtime';
import { FrameField, Word } from '@zerospot/zero-stack/constants';

const THREAD = 'java/lang/Thread';
const bindingsField = javaField(THREAD, 'scopedValueBindings');

/** The classes whose `runWith` has the bindings that it has made current in local 1. */
const BINDERS = [THREAD, 'java/lang/VirtualThread', 'java/lang/ScopedValue$Carrier'];

function setCache({ vm, address }: JavaThread, cache: Ref): void {
  vm.arena.i32[address + ThreadField.scopedValueCache] = cache;
}

/** Code that overflows may fail to put the outer bindings back. So the library is made to look for them. */
export function forgetScopedValues(thread: JavaThread): void {
  setCache(thread, 0);
  bindingsField.set(thread.vm, thread.currentObject, 0);
}

function findBindings(thread: JavaThread): Ref {
  const { i32 } = thread.vm.arena;
  let bindings = 0;
  forEachFrame(thread, ({ name, holder }, _, frame) => {
    if (name !== 'runWith' || !BINDERS.includes(holder.name)) return false;
    bindings = i32[i32[frame + FrameField.locals] - Word.units];
    return bindings !== 0;
  });
  return bindings;
}

export const scopedValueNatives = natives(THREAD, {
  'scopedValueCache()[Ljava/lang/Object;': ({ vm, address }) =>
    vm.arena.i32[address + ThreadField.scopedValueCache],
  'setScopedValueCache([Ljava/lang/Object;)V': setCache,
  'findScopedValueBindings()Ljava/lang/Object;': findBindings,
});
