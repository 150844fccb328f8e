import type { Ref } from '@zerospot/arena';
import { BasicType, ObjectField } from '@zerospot/arena/constants';
import type { Member } from '@zerospot/classfile';
import { Access } from '@zerospot/classfile/constants';
import { basicTypeOf, type JavaValue, wordsOf } from '@zerospot/interpreter';
import type { Klass } from './klass.js';
import type { ClassOutline, MemberOutline } from './outline.js';

/** Where a ClassLoader and a Module keep the index of the runtime's record of them. */
export const INJECTED_ID: number = ObjectField.first;

/** The offsets of a class's own fields, in units, by their index in the class file. */
export interface FieldLayout {
  readonly offsets: readonly number[];
  /** See `contendedPadding`. */
  readonly padding: readonly number[];
  readonly instanceEnd: number;
  /** Statics lie in the mirror, after the fields of `java.lang.Class`. */
  readonly staticEnd: number;
  readonly instanceReferences: readonly number[];
  readonly staticReferences: readonly number[];
}

/** HotSpot's ContendedPaddingWidth: two cache lines, since processors fetch them in pairs. */
const PADDING_UNITS = 128 / 4;

/** Places fields in the order of their declaration. A gap left by aligning a long is filled later. */
class Placer {
  readonly references: number[] = [];
  private gap = 0;

  constructor(public end: number) {}

  pad(): void {
    this.end += PADDING_UNITS;
    this.gap = 0;
  }

  place(type: BasicType): number {
    let offset = this.end;
    if (wordsOf(type) === 2) {
      if (offset & 1) this.gap = offset++;
      this.end = offset + 2;
    } else if (this.gap !== 0) {
      offset = this.gap;
      this.gap = 0;
    } else {
      this.end++;
    }
    if (type === BasicType.object) this.references.push(offset);
    return offset;
  }
}

/**
 * @param first The offset of the first instance field.
 * @param leading Instance fields that are placed before the others.
 */
export function layOutFields(
  file: ClassOutline,
  first: number,
  mirrorSize: number,
  leading: readonly string[] = [],
  padding: readonly number[] = [],
): FieldLayout {
  const instance = new Placer(first);
  const statics = new Placer(mirrorSize);
  const place = ({ accessFlags, descriptor }: MemberOutline): number =>
    (accessFlags & Access.static ? statics : instance).place(basicTypeOf(descriptor));
  const placed = leading.map((name) => place(file.fields.find((field) => field.name === name)!));
  const offsets = file.fields.map((field, index) => {
    if (padding.includes(index)) instance.pad();
    return leading.includes(field.name) ? placed[leading.indexOf(field.name)] : place(field);
  });
  if (padding.includes(offsets.length)) instance.pad();
  return {
    offsets,
    padding,
    instanceEnd: instance.end,
    staticEnd: statics.end,
    instanceReferences: instance.references,
    staticReferences: statics.references,
  };
}

/** A field of a loaded class. */
export class Field {
  readonly name: string;
  readonly descriptor: string;
  readonly accessFlags: number;
  readonly type: BasicType;

  constructor(
    readonly holder: Klass,
    /** Its place in the class file, and so `Field.slot`. */
    readonly index: number,
    member: MemberOutline,
    /** In units, from the object or, for a static, from the holder's mirror. */
    readonly offset: number,
  ) {
    this.name = member.name;
    this.descriptor = member.descriptor;
    this.accessFlags = member.accessFlags;
    this.type = basicTypeOf(this.descriptor);
  }

  get member(): Member {
    return this.holder.file!.fields[this.index];
  }

  get isStatic(): boolean {
    return (this.accessFlags & Access.static) !== 0;
  }

  /** Reads the field of `object`, which for a static is the holder's mirror. */
  get(object: Ref): JavaValue {
    return this.holder.universe.objects.load(object + this.offset, this.type);
  }

  set(object: Ref, value: JavaValue): void {
    this.holder.universe.objects.store(object + this.offset, this.type, value);
  }
}
