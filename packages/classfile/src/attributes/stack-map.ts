import { type ByteReader, checkRange } from '../bytes.js';
import { VerificationTag } from '../constants.js';
import { ClassFormatError } from '../errors.js';
import type { Codec } from './codec.js';

/** The type of a local or operand. A long or double is one item, though it takes two slots. */
export type VerificationType =
  | { tag: Exclude<VerificationTag, VerificationTag.object | VerificationTag.uninitialized> }
  | { tag: VerificationTag.object; classIndex: number }
  /** `offset` is the bci of the `new` that made the object. */
  | { tag: VerificationTag.uninitialized; offset: number };

/**
 * A frame of a StackMapTable (JVMS §4.7.4). The first lies at bci `offsetDelta`, and each later one
 * `offsetDelta + 1` past the one before. `extended` keeps the long form where the short one would do.
 */
export type StackMapFrame = { offsetDelta: number } & (
  | { kind: 'same'; extended?: boolean }
  | { kind: 'sameLocalsOneStackItem'; stack: [VerificationType]; extended?: boolean }
  | { kind: 'chop'; count: number }
  | { kind: 'append'; locals: VerificationType[] }
  | { kind: 'full'; locals: VerificationType[]; stack: VerificationType[] }
);

/** The first `frame_type` of each form. */
export const enum FrameType {
  oneStackItem = 64,
  reserved = 128,
  oneStackItemExtended = 247,
  /** The three types below this one chop locals, and the three above append them. */
  sameExtended = 251,
  full = 255,
}

function readType(reader: ByteReader): VerificationType {
  const tag = reader.u1();
  if (tag < VerificationTag.object) return { tag };
  if (tag === VerificationTag.object) return { tag, classIndex: reader.u2() };
  if (tag === VerificationTag.uninitialized) return { tag, offset: reader.u2() };
  throw new ClassFormatError(
    'StackMapTable format error: bad verification type',
    reader.position - 1,
  );
}

function readTypes(reader: ByteReader, count: number): VerificationType[] {
  const types: VerificationType[] = [];
  while (types.length < count) types.push(readType(reader));
  return types;
}

export const stackMapFrame: Codec<StackMapFrame> = {
  read(reader) {
    const type = reader.u1();
    if (type < FrameType.oneStackItem) return { kind: 'same', offsetDelta: type };
    if (type < FrameType.reserved) {
      const offsetDelta = type - FrameType.oneStackItem;
      return { kind: 'sameLocalsOneStackItem', offsetDelta, stack: [readType(reader)] };
    }
    if (type < FrameType.oneStackItemExtended) {
      throw new ClassFormatError(
        'StackMapTable format error: reserved frame type',
        reader.position - 1,
      );
    }
    const offsetDelta = reader.u2();
    if (type === FrameType.oneStackItemExtended) {
      return {
        kind: 'sameLocalsOneStackItem',
        offsetDelta,
        stack: [readType(reader)],
        extended: true,
      };
    }
    if (type === FrameType.full) {
      const locals = readTypes(reader, reader.u2());
      return { kind: 'full', offsetDelta, locals, stack: readTypes(reader, reader.u2()) };
    }
    const growth = type - FrameType.sameExtended;
    if (growth < 0) return { kind: 'chop', offsetDelta, count: -growth };
    if (growth > 0) return { kind: 'append', offsetDelta, locals: readTypes(reader, growth) };
    return { kind: 'same', offsetDelta, extended: true };
  },

  write(writer, frame) {
    const writeTypes = (types: VerificationType[]): void => {
      for (const type of types) {
        writer.u1(type.tag);
        if (type.tag === VerificationTag.object) writer.u2(type.classIndex);
        if (type.tag === VerificationTag.uninitialized) writer.u2(type.offset);
      }
    };
    const delta = checkRange(frame.offsetDelta, 0, 0xffff, "A frame's offsetDelta");
    const short = delta < FrameType.oneStackItem && !('extended' in frame && frame.extended);
    switch (frame.kind) {
      case 'same':
        if (short) writer.u1(delta);
        else writer.u1(FrameType.sameExtended).u2(delta);
        break;
      case 'sameLocalsOneStackItem':
        if (short) writer.u1(FrameType.oneStackItem + delta);
        else writer.u1(FrameType.oneStackItemExtended).u2(delta);
        writeTypes(frame.stack);
        break;
      case 'chop':
        checkRange(frame.count, 1, 3, 'The number of locals chopped');
        writer.u1(FrameType.sameExtended - frame.count).u2(delta);
        break;
      case 'append':
        checkRange(frame.locals.length, 1, 3, 'The number of locals appended');
        writer.u1(FrameType.sameExtended + frame.locals.length).u2(delta);
        writeTypes(frame.locals);
        break;
      case 'full':
        writer.u1(FrameType.full).u2(delta).u2(frame.locals.length);
        writeTypes(frame.locals);
        writer.u2(frame.stack.length);
        writeTypes(frame.stack);
    }
  },
};
