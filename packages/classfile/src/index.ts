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
export { ClassFormatError, StackMapError } from './errors.js';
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
export { Label } from './assembler/label.js';
export { stackEffect } from './assembler/limits.js';
export type { DynamicConstant, Loadable, MethodHandleConstant } from './assembler/loadable.js';
export type { ClassSource } from './class-source.js';
export { type BasicBlock, ControlFlowGraph } from './editing/control-flow.js';
export { type Emit, InstructionList } from './editing/instruction-list.js';
export type { CodeItem, Handler, Line, ListedInstruction, Variable } from './editing/items.js';
export { FrameComputer } from './frames/frame-computer.js';
export { Remapper } from './remapping/remapper.js';
export type { MemberMap, NameMap, Renaming } from './remapping/renaming.js';
export { maxListingLength } from './printer/listing.js';
export { printClass, printInstruction, printMethod } from './printer/print.js';
/** @internal For `@zerospot/verifier` of the same version. */
export { parseClassHeader } from './class-file.js';
/** @internal For `@zerospot/verifier` of the same version. It may change in any release. */
export * as dataflow from './dataflow/index.js';
