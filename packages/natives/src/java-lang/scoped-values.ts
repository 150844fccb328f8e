import type { Ref } from '@zerospot/arena';
import { ThreadField } from '@zerospot/arena/constants';
import { MethodKind } from '@zerospot/interpreter/constants';
import { forEachFrame, intrinsic, javaField, type JavaThread, natives } from '@zerospot/runtime';
import { FrameField, Word } from '@zerospot/zero-stack/constants';

const THREAD = 'java/lang/Thread';
const bindingsField = javaField(THREAD, 'scopedValueBindings');

/** The classes whose `runWith` has the bindings that it has made current in local 1. */
const BINDERS = [THREAD, 'java/lang/VirtualThread', 'java/lang/ScopedValue$Carrier'];

/** Code that overflows may fail to put the outer bindings back. So the library is made to look for them. */
export function forgetScopedValues({ vm, address, currentObject }: JavaThread): void {
  vm.arena.i32[address + ThreadField.scopedValueCache] = 0;
  bindingsField.set(vm, currentObject, 0);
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
  'scopedValueCache()[Ljava/lang/Object;': intrinsic(
    MethodKind.getThreadField,
    undefined,
    ThreadField.scopedValueCache,
  ),
  'setScopedValueCache([Ljava/lang/Object;)V': intrinsic(
    MethodKind.setThreadField,
    undefined,
    ThreadField.scopedValueCache,
  ),
  'findScopedValueBindings()Ljava/lang/Object;': findBindings,
});
