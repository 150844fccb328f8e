import { annotation, elementValue } from './annotations.js';
import { type Codec, list, struct, u1, u2 } from './codec.js';
import { stackMapFrame } from './stack-map.js';
import { typeAnnotation } from './type-annotations.js';
import type {
  AttributeLocation,
  AttributeName,
  AttributeValues,
  Code,
  ExceptionHandler,
  LocalVariable,
  ModulePackageGrant,
  RecordComponent,
} from './types.js';

/** For each attribute: its layout, and where it has a meaning (JVMS table 4.7-C). */
export type AttributeFormats = {
  [Name in AttributeName]: { codec: Codec<AttributeValues[Name]>; locations: AttributeLocation[] };
};

export const exceptionTable = (): Codec<ExceptionHandler[]> =>
  list(struct({ startPc: u2, endPc: u2, handlerPc: u2, catchType: u2 }));

/** Declares every attribute. The two structures that hold attributes of their own are passed in. */
export function attributeFormats(
  code: Codec<Code>,
  recordComponent: Codec<RecordComponent>,
): AttributeFormats {
  const on = <T>(locations: AttributeLocation[], codec: Codec<T>) => ({ codec, locations });
  const members: AttributeLocation[] = ['class', 'field', 'method'];
  const declarations: AttributeLocation[] = [...members, 'component'];

  const indices = list(u2);
  const marker = struct<Record<string, never>>({});
  const localVariables = list(
    struct<LocalVariable>({
      startPc: u2,
      length: u2,
      nameIndex: u2,
      descriptorIndex: u2,
      index: u2,
    }),
  );
  const grants = list(struct<ModulePackageGrant>({ packageIndex: u2, flags: u2, to: indices }));
  const annotations = on(declarations, list(annotation));
  const parameterAnnotations = on(['method'], list(list(annotation), u1));
  const typeAnnotations = on([...declarations, 'code'], list(typeAnnotation()));
  const remainder: Codec<Uint8Array> = {
    read: (reader) => reader.take(reader.end - reader.position),
    write: (writer, bytes) => writer.append(bytes),
  };

  return {
    ConstantValue: on(['field'], struct({ constantValueIndex: u2 })),
    Code: on(['method'], code),
    StackMapTable: on(['code'], list(stackMapFrame)),
    Exceptions: on(['method'], indices),
    InnerClasses: on(
      ['class'],
      list(
        struct({
          innerClassInfoIndex: u2,
          outerClassInfoIndex: u2,
          innerNameIndex: u2,
          innerClassAccessFlags: u2,
        }),
      ),
    ),
    EnclosingMethod: on(['class'], struct({ classIndex: u2, methodIndex: u2 })),
    Synthetic: on(members, marker),
    Signature: on(declarations, struct({ signatureIndex: u2 })),
    SourceFile: on(['class'], struct({ sourceFileIndex: u2 })),
    SourceDebugExtension: on(['class'], struct({ debugExtension: remainder })),
    LineNumberTable: on(['code'], list(struct({ startPc: u2, lineNumber: u2 }))),
    LocalVariableTable: on(['code'], localVariables),
    LocalVariableTypeTable: on(['code'], localVariables),
    Deprecated: on(members, marker),
    RuntimeVisibleAnnotations: annotations,
    RuntimeInvisibleAnnotations: annotations,
    RuntimeVisibleParameterAnnotations: parameterAnnotations,
    RuntimeInvisibleParameterAnnotations: parameterAnnotations,
    RuntimeVisibleTypeAnnotations: typeAnnotations,
    RuntimeInvisibleTypeAnnotations: typeAnnotations,
    AnnotationDefault: on(['method'], elementValue),
    BootstrapMethods: on(
      ['class'],
      list(struct({ bootstrapMethodRef: u2, bootstrapArguments: indices })),
    ),
    MethodParameters: on(['method'], list(struct({ nameIndex: u2, accessFlags: u2 }), u1)),
    Module: on(
      ['class'],
      struct({
        nameIndex: u2,
        flags: u2,
        versionIndex: u2,
        requires: list(struct({ moduleIndex: u2, flags: u2, versionIndex: u2 })),
        exports: grants,
        opens: grants,
        uses: indices,
        provides: list(struct({ serviceIndex: u2, with: indices })),
      }),
    ),
    ModulePackages: on(['class'], indices),
    ModuleMainClass: on(['class'], struct({ mainClassIndex: u2 })),
    NestHost: on(['class'], struct({ hostClassIndex: u2 })),
    NestMembers: on(['class'], indices),
    Record: on(['class'], list(recordComponent)),
    PermittedSubclasses: on(['class'], indices),
  };
}
