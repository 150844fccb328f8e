import type { Ref } from '@zerospot/arena';
import { BasicType } from '@zerospot/arena/constants';
import type { JavaValue } from '@zerospot/interpreter';
import type { Vm } from '../vm.js';

/** In the order of BasicType, from boolean. */
const BOXES = ['Boolean', 'Character', 'Float', 'Double', 'Byte', 'Short', 'Integer', 'Long'].map(
  (name) => `java/lang/${name}`,
);

/** A fresh box for a primitive. A reference is returned as it is. */
export function box(vm: Vm, type: BasicType, value: JavaValue): Ref {
  if (type === BasicType.object) return value as Ref;
  const klass = vm.dictionary.bootClass(BOXES[type - BasicType.boolean]);
  const object = vm.objects.newInstance(klass);
  klass.findField('value')!.set(object, value);
  return object;
}

/** The contents of a box, or undefined for null and for any other object. */
export function unbox(vm: Vm, object: Ref): { type: BasicType; value: JavaValue } | undefined {
  if (object === 0) return undefined;
  const klass = vm.objects.klassOf(object);
  if (!klass.loader.isBoot || !BOXES.includes(klass.name)) return undefined;
  const field = klass.findField('value')!;
  return { type: field.type, value: field.get(object) };
}
