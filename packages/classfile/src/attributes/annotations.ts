import type { ByteReader, ByteWriter } from '../bytes.js';
import { ClassFormatError } from '../errors.js';
import type { Codec } from './codec.js';

/** How deeply annotations and arrays may nest inside one annotation. Decoding refuses more. */
export const maxAnnotationDepth = 256;

/** An annotation (JVMS §4.7.16). */
export interface Annotation {
  typeIndex: number;
  elements: { nameIndex: number; value: ElementValue }[];
}

type ConstantElementTag = 'B' | 'C' | 'D' | 'F' | 'I' | 'J' | 'S' | 'Z' | 's';

/** The value of an annotation's element (JVMS §4.7.16.1). */
export type ElementValue =
  | { tag: ConstantElementTag; constValueIndex: number }
  | { tag: 'e'; typeNameIndex: number; constNameIndex: number }
  | { tag: 'c'; classInfoIndex: number }
  | { tag: '@'; annotation: Annotation }
  | { tag: '['; values: ElementValue[] };

function readAnnotation(reader: ByteReader, depth: number): Annotation {
  const annotation: Annotation = { typeIndex: reader.u2(), elements: [] };
  for (let left = reader.u2(); left > 0; left--) {
    annotation.elements.push({ nameIndex: reader.u2(), value: readValue(reader, depth) });
  }
  return annotation;
}

function readValue(reader: ByteReader, depth: number): ElementValue {
  const at = reader.position;
  if (depth > maxAnnotationDepth) {
    throw new ClassFormatError(`Annotation nested more than ${maxAnnotationDepth} deep`, at);
  }
  const tag = String.fromCharCode(reader.u1());
  switch (tag) {
    case 'e':
      return { tag, typeNameIndex: reader.u2(), constNameIndex: reader.u2() };
    case 'c':
      return { tag, classInfoIndex: reader.u2() };
    case '@':
      return { tag, annotation: readAnnotation(reader, depth + 1) };
    case '[': {
      const values: ElementValue[] = [];
      for (let left = reader.u2(); left > 0; left--) values.push(readValue(reader, depth + 1));
      return { tag, values };
    }
    default:
      if ('BCDFIJSZs'.includes(tag)) {
        return { tag: tag as ConstantElementTag, constValueIndex: reader.u2() };
      }
      throw new ClassFormatError(`Unknown element value tag ${tag.charCodeAt(0)}`, at);
  }
}

function writeAnnotation(writer: ByteWriter, { typeIndex, elements }: Annotation): void {
  writer.u2(typeIndex).u2(elements.length);
  for (const { nameIndex, value } of elements) writeValue(writer.u2(nameIndex), value);
}

function writeValue(writer: ByteWriter, value: ElementValue): void {
  writer.u1(value.tag.charCodeAt(0));
  switch (value.tag) {
    case 'e':
      writer.u2(value.typeNameIndex).u2(value.constNameIndex);
      break;
    case 'c':
      writer.u2(value.classInfoIndex);
      break;
    case '@':
      writeAnnotation(writer, value.annotation);
      break;
    case '[':
      writer.u2(value.values.length);
      for (const each of value.values) writeValue(writer, each);
      break;
    default:
      writer.u2(value.constValueIndex);
  }
}

export const annotation: Codec<Annotation> = {
  read: (reader) => readAnnotation(reader, 0),
  write: writeAnnotation,
};

export const elementValue: Codec<ElementValue> = {
  read: (reader) => readValue(reader, 0),
  write: writeValue,
};
