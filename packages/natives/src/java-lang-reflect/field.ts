import type { Ref } from '@zerospot/arena';
import { type Field, natives, nonNull, type Vm } from '@zerospot/runtime';
import { illegalArgument } from './conversion.js';
import { attributeBytes, fieldOf } from './members.js';

export const fieldNatives = natives('java/lang/reflect/Field', {
  'getTypeAnnotationBytes0()[B': ({ vm }, object: Ref) =>
    attributeBytes(vm, fieldOf(vm, object).member, 'RuntimeVisibleTypeAnnotations'),
});

function expectField(vm: Vm, object: Ref, isStatic: boolean): Field {
  const field = fieldOf(vm, nonNull(object));
  if (field.isStatic !== isStatic) throw illegalArgument();
  return field;
}

/** The natives of Unsafe that take a `java.lang.reflect.Field`. */
export const unsafeFieldNatives = natives('jdk/internal/misc/Unsafe', {
  'objectFieldOffset0(Ljava/lang/reflect/Field;)J': ({ vm }, _: Ref, field: Ref) =>
    BigInt(4 * expectField(vm, field, false).offset),
  'staticFieldOffset0(Ljava/lang/reflect/Field;)J': ({ vm }, _: Ref, field: Ref) =>
    BigInt(4 * expectField(vm, field, true).offset),
  'staticFieldBase0(Ljava/lang/reflect/Field;)Ljava/lang/Object;': ({ vm }, _: Ref, field: Ref) =>
    expectField(vm, field, true).holder.mirror,
});
