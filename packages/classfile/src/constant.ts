import { type ByteReader, type ByteWriter, checkRange } from './bytes.js';
import { ConstantTag, type ReferenceKind } from './constants.js';
import { encodeModifiedUtf8 } from './modified-utf8.js';

/** The tags of references to fields and methods. */
export type MemberTag =
  ConstantTag.fieldref | ConstantTag.methodref | ConstantTag.interfaceMethodref;

/**
 * A constant pool entry as the file has it (JVMS §4.4). JavaScript does not keep a NaN's payload,
 * so floats and doubles carry their `bits`, which are written only while `value` is NaN.
 */
export type Constant =
  | { tag: ConstantTag.utf8; value: string }
  | { tag: ConstantTag.integer; value: number }
  | { tag: ConstantTag.float; value: number; bits?: number }
  | { tag: ConstantTag.long; value: bigint }
  | { tag: ConstantTag.double; value: number; bits?: bigint }
  | { tag: ConstantTag.class | ConstantTag.module | ConstantTag.package; nameIndex: number }
  | { tag: ConstantTag.string; stringIndex: number }
  | { tag: MemberTag; classIndex: number; nameAndTypeIndex: number }
  | { tag: ConstantTag.nameAndType; nameIndex: number; descriptorIndex: number }
  | { tag: ConstantTag.methodHandle; referenceKind: ReferenceKind; referenceIndex: number }
  | { tag: ConstantTag.methodType; descriptorIndex: number }
  | {
      tag: ConstantTag.dynamic | ConstantTag.invokeDynamic;
      bootstrapMethodIndex: number;
      nameAndTypeIndex: number;
    };

/** An entry's size with its tag, by tag. A Utf8's text is not counted, and 0 marks an unknown tag. */
export const constantSizes = [0, 3, 0, 5, 5, 9, 9, 3, 3, 5, 5, 5, 5, 0, 0, 4, 3, 5, 5, 3, 3];

/** How many pool indices an entry takes (JVMS §4.4.5). */
export function indicesTaken(tag: ConstantTag): number {
  return tag === ConstantTag.long || tag === ConstantTag.double ? 2 : 1;
}

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** Reads an entry other than a Utf8, which the pool decodes and caches itself. */
export function readConstant(reader: ByteReader): Constant {
  const tag = reader.u1() as Exclude<Constant['tag'], ConstantTag.utf8>;
  switch (tag) {
    case ConstantTag.integer:
      return { tag, value: reader.u4() | 0 };
    case ConstantTag.float: {
      const view = viewOf(reader.take(4));
      return { tag, value: view.getFloat32(0), bits: view.getInt32(0) };
    }
    case ConstantTag.long:
      return { tag, value: viewOf(reader.take(8)).getBigInt64(0) };
    case ConstantTag.double: {
      const view = viewOf(reader.take(8));
      return { tag, value: view.getFloat64(0), bits: view.getBigInt64(0) };
    }
    case ConstantTag.class:
    case ConstantTag.module:
    case ConstantTag.package:
      return { tag, nameIndex: reader.u2() };
    case ConstantTag.string:
      return { tag, stringIndex: reader.u2() };
    case ConstantTag.fieldref:
    case ConstantTag.methodref:
    case ConstantTag.interfaceMethodref:
      return { tag, classIndex: reader.u2(), nameAndTypeIndex: reader.u2() };
    case ConstantTag.nameAndType:
      return { tag, nameIndex: reader.u2(), descriptorIndex: reader.u2() };
    case ConstantTag.methodHandle:
      return { tag, referenceKind: reader.u1(), referenceIndex: reader.u2() };
    case ConstantTag.methodType:
      return { tag, descriptorIndex: reader.u2() };
    case ConstantTag.dynamic:
    case ConstantTag.invokeDynamic:
      return { tag, bootstrapMethodIndex: reader.u2(), nameAndTypeIndex: reader.u2() };
  }
}

export function writeConstant(writer: ByteWriter, constant: Constant): ByteWriter {
  writer.u1(constant.tag, "A constant's tag");
  switch (constant.tag) {
    case ConstantTag.utf8: {
      const bytes = encodeModifiedUtf8(constant.value);
      return writer.u2(bytes.length, "A string's length in bytes").append(bytes);
    }
    case ConstantTag.integer:
      return writer.s4(constant.value, 'An int');
    case ConstantTag.float: {
      const { value, bits = 0x7fc00000 } = constant;
      const bytes = new Uint8Array(4);
      if (Number.isNaN(value)) viewOf(bytes).setInt32(0, bits);
      else viewOf(bytes).setFloat32(0, value);
      return writer.append(bytes);
    }
    case ConstantTag.long:
      checkRange(Number(constant.value >> 32n), -(2 ** 31), 2 ** 31 - 1, "A long's upper half");
      return writeLong(writer, constant.value);
    case ConstantTag.double: {
      const { value, bits = 0x7ff8000000000000n } = constant;
      if (Number.isNaN(value)) return writeLong(writer, bits);
      const bytes = new Uint8Array(8);
      viewOf(bytes).setFloat64(0, value);
      return writer.append(bytes);
    }
    case ConstantTag.class:
    case ConstantTag.module:
    case ConstantTag.package:
      return writer.u2(constant.nameIndex);
    case ConstantTag.string:
      return writer.u2(constant.stringIndex);
    case ConstantTag.fieldref:
    case ConstantTag.methodref:
    case ConstantTag.interfaceMethodref:
      return writer.u2(constant.classIndex).u2(constant.nameAndTypeIndex);
    case ConstantTag.nameAndType:
      return writer.u2(constant.nameIndex).u2(constant.descriptorIndex);
    case ConstantTag.methodHandle:
      return writer.u1(constant.referenceKind).u2(constant.referenceIndex);
    case ConstantTag.methodType:
      return writer.u2(constant.descriptorIndex);
    case ConstantTag.dynamic:
    case ConstantTag.invokeDynamic:
      return writer.u2(constant.bootstrapMethodIndex).u2(constant.nameAndTypeIndex);
    default:
      throw new RangeError(`Unknown constant tag ${(constant as Constant).tag}`);
  }
}

function writeLong(writer: ByteWriter, value: bigint): ByteWriter {
  return writer.u4(Number((value >> 32n) & 0xffffffffn)).u4(Number(value & 0xffffffffn));
}
