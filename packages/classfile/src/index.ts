export {
  type Annotation,
  type ElementValue,
  maxAnnotationDepth,
} from './attributes/annotations.js';
export { type Attribute, type AttributeOwner, recordComponent } from './attributes/attribute.js';
export type { StackMapFrame, VerificationType } from './attributes/stack-map.js';
export type { TargetInfo, TypeAnnotation } from './attributes/type-annotations.js';
export type * from './attributes/types.js';
export { type ClassFile, type Member, parseClassFile, writeClassFile } from './class-file.js';
export type {
  ConstantPool,
  DynamicReference,
  MemberReference,
  MethodHandleReference,
  NameAndType,
} from './constant-pool.js';
export type { Constant, MemberTag } from './constant.js';
export { Access, ArrayType, ConstantTag, Op, ReferenceKind, VerificationTag } from './constants.js';
export {
  javaTypeName,
  type MethodDescriptor,
  parameterSlots,
  parseMethodDescriptor,
  slotsOf,
} from './descriptors.js';
export { ClassFormatError } from './errors.js';
export { decodeModifiedUtf8, encodeModifiedUtf8 } from './modified-utf8.js';
export {
  type Flow,
  instructionLength,
  type OpcodeInfo,
  opcodeInfo,
  opcodes,
  type OperandFormat,
} from './opcodes.js';
export {
  branchTargets,
  decodeInstruction,
  decodeInstructions,
  type Instruction,
  type Operands,
} from './instructions.js';
export { ClassBuilder, type ClassOptions } from './assembler/class-builder.js';
export type { CodeBuilder } from './assembler/code-builder.js';
export type { FrameItem } from './assembler/frames.js';
export type { Label } from './assembler/label.js';
export { stackEffect } from './assembler/limits.js';
export type { DynamicConstant, Loadable, MethodHandleConstant } from './assembler/loadable.js';
export { maxListingLength } from './printer/listing.js';
export { printClass, printInstruction, printMethod } from './printer/print.js';
/** @internal For `@zerospot/verifier` of the same version. It may change in any release. */
export * as dataflow from './dataflow/index.js';
