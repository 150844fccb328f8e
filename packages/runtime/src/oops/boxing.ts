import type { Ref } from '@zerospot/arena';
import { BasicType } from '@zerospot/arena/constants';
import type { JavaValue } from '@zerospot/interpreter';
import type { Field } from './field.js';
import type { Klass } from './klass.js';
import type { Universe } from './universe.js';

/** In the order of BasicType, from boolean. */
const BOXES = ['Boolean', 'Character', 'Float', 'Double', 'Byte', 'Short', 'Integer', 'Long'].map(
  (name) => `java/lang/${name}`,
);

const contentsOf = (klass: Klass): Field => klass.fields.find(({ isStatic }) => !isStatic)!;

/** A fresh box for a primitive. A reference is returned as it is. */
export function box(universe: Universe, type: BasicType, value: JavaValue): Ref {
  if (type === BasicType.object) return value as Ref;
  const klass = universe.dictionary.bootClass(BOXES[type - BasicType.boolean]);
  const object = universe.objects.newInstance(klass);
  contentsOf(klass).set(object, value);
  return object;
}

/** The contents of a box, or undefined for null and for any other object. */
export function unbox(
  universe: Universe,
  object: Ref,
): { type: BasicType; value: JavaValue } | undefined {
  if (object === 0) return undefined;
  const klass = universe.objects.klassOf(object);
  if (!klass.loader.isBoot || !BOXES.includes(klass.name)) return undefined;
  const field = contentsOf(klass);
  return { type: field.type, value: field.get(object) };
}
