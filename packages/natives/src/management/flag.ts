import type { Ref } from '@zerospot/arena';
import { BasicType } from '@zerospot/arena/constants';
import { box, initializeClass, javaField, natives, nothingToDo, type Vm } from '@zerospot/runtime';
import { newFilledInstance } from '../java-lang-reflect/members.js';

const FLAG = 'com/sun/management/internal/Flag';
const ORIGIN = 'com/sun/management/VMOption$Origin';

const otherOriginField = javaField(ORIGIN, 'OTHER');

/** The options that libraries ask HotSpotDiagnosticMXBean about, to size their objects and buffers. */
function optionsOf({ flags, heap }: Vm): Map<string, number | boolean> {
  return new Map<string, number | boolean>([
    ['DisableExplicitGC', flags.disableExplicitGc],
    ['MaxHeapSize', heap.maximumBytes],
    ['MaxJavaStackTraceDepth', flags.maxStackTraceDepth],
    ['ObjectAlignmentInBytes', 8],
    ['ThreadStackSize', flags.stackBytes >>> 10],
    ['UseCompressedOops', true],
  ]);
}

export const flagNatives = natives(FLAG, {
  'initialize()V': nothingToDo,
  'getInternalFlagCount()I': ({ vm }) => optionsOf(vm).size,
  'getAllFlagNames()[Ljava/lang/String;': ({ vm }) =>
    vm.strings.createArray([...optionsOf(vm).keys()]),

  *[`getFlags([Ljava/lang/String;[L${FLAG};I)I`](thread, names: Ref, array: Ref) {
    const { vm } = thread;
    const options = optionsOf(vm);
    const asked =
      names === 0
        ? [...options.keys()]
        : vm.objects.elements(names).map((name) => vm.strings.read(name));
    const result = thread.handle(array);
    yield* initializeClass(thread, vm.dictionary.bootClass(ORIGIN));
    let count = 0;
    for (const name of asked) {
      const value = options.get(name);
      if (value === undefined) continue;
      const flag = yield* newFilledInstance(thread, FLAG, () => ({
        name: vm.strings.create(name),
        value:
          typeof value === 'boolean'
            ? box(vm, BasicType.boolean, +value)
            : box(vm, BasicType.long, BigInt(value)),
        origin: otherOriginField.getStatic(vm),
      }));
      vm.objects.setElement(result.ref, count++, flag.ref);
    }
    return count;
  },
});
