import type { Ref } from '@zerospot/arena';
import type { JavaValue } from '@zerospot/interpreter';
import { type Vm, VmError } from '@zerospot/runtime';

/** Fills in an object that stands for one of C's structures, by the names of its fields. */
export function setFields(vm: Vm, object: Ref, values: Record<string, JavaValue>): void {
  const klass = vm.objects.klassOf(object);
  for (const name in values) {
    const field = klass.findField(name);
    if (!field) throw new VmError(`this JDK has no field ${klass.name}.${name}`);
    field.set(object, values[name]);
  }
}
