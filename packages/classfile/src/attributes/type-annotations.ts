import { ClassFormatError } from '../errors.js';
import { type Annotation, annotation } from './annotations.js';
import { type Codec, list, struct, u1, u2 } from './codec.js';

/** Which type is annotated (JVMS §4.7.20.1). The annotation's `targetType` decides the form. */
export type TargetInfo =
  | { typeParameterIndex: number }
  | { supertypeIndex: number }
  | { typeParameterIndex: number; boundIndex: number }
  | Record<string, never>
  | { formalParameterIndex: number }
  | { throwsTypeIndex: number }
  | { table: { startPc: number; length: number; index: number }[] }
  | { exceptionTableIndex: number }
  | { offset: number }
  | { offset: number; typeArgumentIndex: number };

/** An annotation on the use of a type (JVMS §4.7.20). */
export interface TypeAnnotation extends Annotation {
  targetType: number;
  targetInfo: TargetInfo;
  targetPath: { typePathKind: number; typeArgumentIndex: number }[];
}

export function typeAnnotation(): Codec<TypeAnnotation> {
  /** JVMS tables 4.7.20-A and B, as ranges of `target_type`. */
  const forms: [first: number, last: number, form: Codec<object>][] = [
    [0x00, 0x01, struct({ typeParameterIndex: u1 })],
    [0x10, 0x10, struct({ supertypeIndex: u2 })],
    [0x11, 0x12, struct({ typeParameterIndex: u1, boundIndex: u1 })],
    [0x13, 0x15, struct<object>({})],
    [0x16, 0x16, struct({ formalParameterIndex: u1 })],
    [0x17, 0x17, struct({ throwsTypeIndex: u2 })],
    [0x40, 0x41, struct({ table: list(struct({ startPc: u2, length: u2, index: u2 })) })],
    [0x42, 0x42, struct({ exceptionTableIndex: u2 })],
    [0x43, 0x46, struct({ offset: u2 })],
    [0x47, 0x4b, struct({ offset: u2, typeArgumentIndex: u1 })],
  ];
  const formOf = (type: number): Codec<object> | undefined =>
    forms.find(([first, last]) => first <= type && type <= last)?.[2];
  const path: Codec<TypeAnnotation['targetPath']> = list(
    struct({ typePathKind: u1, typeArgumentIndex: u1 }),
    u1,
  );

  return {
    read(reader, pool) {
      const targetType = reader.u1();
      const form = formOf(targetType);
      if (!form)
        throw new ClassFormatError(`Unknown target type ${targetType}`, reader.position - 1);
      const targetInfo = form.read(reader, pool) as TargetInfo;
      const targetPath = path.read(reader, pool);
      return { targetType, targetInfo, targetPath, ...annotation.read(reader, pool) };
    },
    write(writer, value) {
      const form = formOf(value.targetType);
      if (!form) throw new RangeError(`Unknown target type ${value.targetType}`);
      form.write(writer.u1(value.targetType), value.targetInfo);
      path.write(writer, value.targetPath);
      annotation.write(writer, value);
    },
  };
}

/** The attributes in which code has its type annotations. */
export const codeTypeAnnotations = [
  'RuntimeVisibleTypeAnnotations',
  'RuntimeInvisibleTypeAnnotations',
] as const;
