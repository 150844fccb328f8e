// The attributes of JVMS §4.7, decoded. Items keep the specification's names, in camel case. A
// reference to a constant stays an index, since equal constants may lie at several.
import type { AttributeOwner } from './attribute.js';
import type { Annotation, ElementValue } from './annotations.js';
import type { StackMapFrame } from './stack-map.js';
import type { TypeAnnotation } from './type-annotations.js';

/** The Code attribute (JVMS §4.7.3). */
export interface Code extends AttributeOwner {
  maxStack: number;
  maxLocals: number;
  /** A view of the parsed bytes, not a copy. */
  code: Uint8Array;
  exceptionTable: ExceptionHandler[];
}

/** A row of the exception table. */
export interface ExceptionHandler {
  startPc: number;
  /** Exclusive. */
  endPc: number;
  handlerPc: number;
  /** A Class index, or 0 to catch everything. */
  catchType: number;
}

/** A row of InnerClasses (JVMS §4.7.6). */
export interface InnerClass {
  innerClassInfoIndex: number;
  /** 0 unless the class is a member of another. */
  outerClassInfoIndex: number;
  /** 0 if the class is anonymous. */
  innerNameIndex: number;
  innerClassAccessFlags: number;
}

/** A row of a LineNumberTable (JVMS §4.7.12). */
export interface LineNumber {
  startPc: number;
  lineNumber: number;
}

/** A row of a LocalVariableTable or LocalVariableTypeTable (JVMS §4.7.13, §4.7.14). */
export interface LocalVariable {
  startPc: number;
  length: number;
  nameIndex: number;
  /** In a LocalVariableTypeTable, this names a signature. */
  descriptorIndex: number;
  /** The local's slot. */
  index: number;
}

/** A row of BootstrapMethods (JVMS §4.7.23), in pool indices. */
export interface BootstrapMethod {
  bootstrapMethodRef: number;
  bootstrapArguments: number[];
}

/** A row of MethodParameters (JVMS §4.7.24). */
export interface MethodParameter {
  /** 0 if the parameter has no name. */
  nameIndex: number;
  accessFlags: number;
}

/** A component of a Record attribute (JVMS §4.7.30). */
export interface RecordComponent extends AttributeOwner {
  nameIndex: number;
  descriptorIndex: number;
  readonly name: string;
  readonly descriptor: string;
}

/** A package that a module exports or opens, to the modules in `to` or, if there are none, to all. */
export interface ModulePackageGrant {
  packageIndex: number;
  flags: number;
  to: number[];
}

/** The Module attribute (JVMS §4.7.25). */
export interface ModuleDeclaration {
  nameIndex: number;
  flags: number;
  versionIndex: number;
  requires: { moduleIndex: number; flags: number; versionIndex: number }[];
  exports: ModulePackageGrant[];
  opens: ModulePackageGrant[];
  uses: number[];
  provides: { serviceIndex: number; with: number[] }[];
}

/** What each attribute decodes to. One that is a single table decodes to an array. */
export interface AttributeValues {
  ConstantValue: { constantValueIndex: number };
  Code: Code;
  StackMapTable: StackMapFrame[];
  /** Class indices. */
  Exceptions: number[];
  InnerClasses: InnerClass[];
  EnclosingMethod: { classIndex: number; methodIndex: number };
  Synthetic: Record<string, never>;
  Signature: { signatureIndex: number };
  SourceFile: { sourceFileIndex: number };
  SourceDebugExtension: { debugExtension: Uint8Array };
  LineNumberTable: LineNumber[];
  LocalVariableTable: LocalVariable[];
  LocalVariableTypeTable: LocalVariable[];
  Deprecated: Record<string, never>;
  RuntimeVisibleAnnotations: Annotation[];
  RuntimeInvisibleAnnotations: Annotation[];
  RuntimeVisibleParameterAnnotations: Annotation[][];
  RuntimeInvisibleParameterAnnotations: Annotation[][];
  RuntimeVisibleTypeAnnotations: TypeAnnotation[];
  RuntimeInvisibleTypeAnnotations: TypeAnnotation[];
  AnnotationDefault: ElementValue;
  BootstrapMethods: BootstrapMethod[];
  MethodParameters: MethodParameter[];
  Module: ModuleDeclaration;
  /** Package indices. */
  ModulePackages: number[];
  ModuleMainClass: { mainClassIndex: number };
  NestHost: { hostClassIndex: number };
  /** Class indices. */
  NestMembers: number[];
  Record: RecordComponent[];
  /** Class indices. */
  PermittedSubclasses: number[];
}

/** The name of an attribute that the JVMS defines. */
export type AttributeName = keyof AttributeValues;

/** The structures that have attributes. */
export type AttributeLocation = 'class' | 'field' | 'method' | 'code' | 'component';
