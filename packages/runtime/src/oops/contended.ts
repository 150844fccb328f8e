import { type AttributeOwner, type ClassFile, ClassFormatError } from '@zerospot/classfile';
import { Access } from '@zerospot/classfile/constants';

/** Undefined without the annotation. Each owner that names no group is a group of its own. */
function groupOf({ pool }: ClassFile, owner: AttributeOwner, annotation: string): unknown {
  try {
    const found = owner
      .attribute('RuntimeVisibleAnnotations')
      ?.find(({ typeIndex }) => pool.utf8(typeIndex) === annotation);
    const value = found?.elements[0]?.value;
    return (value?.tag === 's' && pool.utf8(value.constValueIndex)) || found;
  } catch (error) {
    // A faulty annotation does not make its class faulty (JVMS §4.8).
    if (error instanceof ClassFormatError) return undefined;
    throw error;
  }
}

/**
 * Where `@Contended` asks for padding, so that threads which write different fields do not fight over
 * a cache line: the indices of the fields that it precedes, and their count if it also comes last.
 */
export function contendedPadding(file: ClassFile, annotation: string): number[] {
  const padding: number[] = [];
  const ofClass = groupOf(file, file, annotation) && file;
  let last: unknown;
  file.fields.forEach((field, index) => {
    if (field.accessFlags & Access.static) return;
    const group = groupOf(file, field, annotation) ?? ofClass;
    if (group !== last) padding.push(index);
    last = group;
  });
  if (last ?? ofClass) padding.push(file.fields.length);
  return padding;
}
