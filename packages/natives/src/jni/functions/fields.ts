import type { Ref } from '@zerospot/arena';
import { BasicType } from '@zerospot/arena/constants';
import type { JavaValue } from '@zerospot/interpreter';
import { type Field, nonNull } from '@zerospot/runtime';
import type { JniEnvironment } from '../jni-environment.js';
import { forEachType, type JniFunctions, PRIMITIVES } from '../jni-function.js';
import { misuse } from '../native-crash.js';

/** Libraries do mistake one primitive type for another, which HotSpot lets pass. */
function checkType(field: Field, type: BasicType): void {
  if (field.type !== type && (field.type === BasicType.object || type === BasicType.object))
    throw misuse(`the field ${field.holder.externalName}.${field.name} as one of another type`);
}

function get(field: Field, type: BasicType, object: Ref): JavaValue {
  checkType(field, type);
  return field.get(field.isStatic ? field.holder.mirror : nonNull(object));
}

function set(
  { vm }: JniEnvironment,
  field: Field,
  type: BasicType,
  object: Ref,
  value: JavaValue,
): void {
  checkType(field, type);
  const { holder, isStatic } = field;
  if (!isStatic && !vm.objects.isInstance(nonNull(object), holder)) {
    const { externalName } = vm.objects.klassOf(object);
    throw misuse(`a ${externalName} with the field ${holder.externalName}.${field.name}`);
  }
  if (field.type !== type) value = field.type === BasicType.long ? BigInt(value) : Number(value);
  field.set(isStatic ? holder.mirror : object, value);
}

export function fieldFunctions(): JniFunctions {
  return forEachType(['Object', ...PRIMITIVES], (name, word, type) => ({
    [`${word} Get${name}Field(object, field)`]: (_, object: Ref, field: Field) =>
      get(field, type, object),
    [`${word} GetStatic${name}Field(reference, field)`]: (_, _class: number, field: Field) =>
      get(field, type, 0),
    [`void Set${name}Field(object, field, ${word})`]: (
      env,
      object: Ref,
      field: Field,
      value: JavaValue,
    ) => set(env, field, type, object, value),
    [`void SetStatic${name}Field(reference, field, ${word})`]: (
      env,
      _class: number,
      field: Field,
      value: JavaValue,
    ) => set(env, field, type, 0, value),
  }));
}
