import { ByteReader, ByteWriter, truncated } from './bytes.js';
import {
  type Constant,
  constantSizes,
  indicesTaken,
  type MemberTag,
  readConstant,
  viewOf,
  writeConstant,
} from './constant.js';
import { ConstantTag, type ReferenceKind } from './constants.js';
import { ClassFormatError } from './errors.js';
import { decodeModifiedUtf8 } from './modified-utf8.js';
import { intAt } from './opcodes.js';

/** A NameAndType, with its texts. */
export interface NameAndType {
  readonly name: string;
  readonly descriptor: string;
}

/** A Fieldref, Methodref or InterfaceMethodref. */
export interface MemberReference extends NameAndType {
  readonly tag: MemberTag;
  readonly classIndex: number;
  readonly className: string;
}

/** A MethodHandle, with the member that it refers to. */
export interface MethodHandleReference extends MemberReference {
  readonly referenceKind: ReferenceKind;
  readonly referenceIndex: number;
}

/** A Dynamic or InvokeDynamic. */
export interface DynamicReference extends NameAndType {
  /** An index into the BootstrapMethods attribute, not into the pool. */
  readonly bootstrapMethodIndex: number;
}

/** Where `constant_pool_count` lies. A bad index is reported here if its own place is not known. */
const poolOffset = 8;

const memberTags =
  (1 << ConstantTag.fieldref) |
  (1 << ConstantTag.methodref) |
  (1 << ConstantTag.interfaceMethodref);
const dynamicTags = (1 << ConstantTag.dynamic) | (1 << ConstantTag.invokeDynamic);
const anyTag = ~(1 << ConstantTag.invalid);

/**
 * A class's constants (JVMS §4.4), decoded as they are asked for. Every accessor throws
 * ClassFormatError if its index does not hold a constant of the right kind.
 */
export class ConstantPool {
  private texts: (string | undefined)[];
  private members: (MemberReference | undefined)[] | undefined;
  /** After the first edit: a copy of the file's bytes, to which each new entry is appended. */
  private edited: ByteWriter | undefined;
  /**
   * An open hash table of indices by their entries' bytes, so that `add` finds a constant that is
   * already there. The place of a replaced entry stays taken, and no longer matches.
   */
  private table: Uint16Array | undefined;
  private tableRoom = 0;
  /** A small edit costs less by searching the pool than by making the table. */
  private searchesLeft = 24;

  private constructor(
    private bytes: Uint8Array,
    /** Where each entry's tag lies in `bytes`; 0 for an index that has no entry. */
    private offsets: Uint32Array,
    private size: number,
    private readonly allowOverlong: boolean,
  ) {
    this.texts = new Array<string | undefined>(size);
  }

  /** A pool with no constants. */
  static empty(): ConstantPool {
    return new ConstantPool(new Uint8Array(1), new Uint32Array(1), 1, false);
  }

  /** @internal Moves the reader past a pool, noting only where each entry starts. */
  static skim(reader: ByteReader, majorVersion: number): ConstantPool {
    const { bytes, end } = reader;
    const count = reader.u2();
    if (count === 0) throw new ClassFormatError('Illegal constant pool size 0', poolOffset);
    const offsets = new Uint32Array(count);
    let at = reader.position;
    for (let index = 1; index < count; index++) {
      // No entry is shorter than three bytes.
      if (at + 3 > end) throw new ClassFormatError(truncated, Math.min(at, end));
      offsets[index] = at;
      const tag = bytes[at];
      if (tag === ConstantTag.utf8) {
        at += 3 + ((bytes[at + 1] << 8) | bytes[at + 2]);
        continue;
      }
      const size = constantSizes[tag];
      if (!size) throw new ClassFormatError(`Unknown constant tag ${tag}`, at);
      if ((tag === ConstantTag.long || tag === ConstantTag.double) && ++index === count) {
        throw new ClassFormatError(`Invalid constant pool entry ${index - 1}`, at);
      }
      at += size;
    }
    reader.skip(at - reader.position);
    return new ConstantPool(bytes, offsets, count, majorVersion < 48);
  }

  /** One more than the highest index, as in `constant_pool_count`. */
  get count(): number {
    return this.size;
  }

  /** @internal About as many bytes as the whole class takes. */
  get sizeHint(): number {
    return this.edited?.length ?? this.bytes.length;
  }

  /** The kind of an entry, or `ConstantTag.invalid` if the index has none. It never throws. */
  tag(index: number): ConstantTag {
    const at = this.offsets[index];
    return at ? this.bytes[at] : ConstantTag.invalid;
  }

  /** Any entry, as a fresh object. To change it, pass it to {@link set}. */
  get(index: number): Constant {
    const at = this.locate(index, anyTag);
    if (this.bytes[at] !== ConstantTag.utf8) return readConstant(new ByteReader(this.bytes, at));
    return { tag: ConstantTag.utf8, value: this.utf8(index) };
  }

  /** Every entry with its index, in order. */
  *entries(): Generator<[index: number, constant: Constant]> {
    for (let index = 1; index < this.size; index++) {
      if (this.offsets[index]) yield [index, this.get(index)];
    }
  }

  /** @param usedAt the offset at which the index was read, for the error if it is wrong. */
  utf8(index: number, usedAt?: number): string {
    const cached = this.texts[index];
    if (cached !== undefined) return cached;
    const at = this.locate(index, 1 << ConstantTag.utf8, usedAt);
    const end = at + 3 + this.u2(at + 1);
    return (this.texts[index] = decodeModifiedUtf8(this.bytes, at + 3, end, this.allowOverlong));
  }

  /** A Class entry's name, as in `java/lang/String` or `[I`. */
  className(index: number, usedAt?: number): string {
    return this.utf8At(this.locate(index, 1 << ConstantTag.class, usedAt) + 1);
  }

  /** A String entry's text. */
  string(index: number): string {
    return this.utf8At(this.locate(index, 1 << ConstantTag.string) + 1);
  }

  /** A Module entry's name, as in `java.base`. */
  moduleName(index: number): string {
    return this.utf8At(this.locate(index, 1 << ConstantTag.module) + 1);
  }

  /** A Package entry's name, as in `java/lang`. */
  packageName(index: number): string {
    return this.utf8At(this.locate(index, 1 << ConstantTag.package) + 1);
  }

  /** A MethodType entry's descriptor. */
  methodType(index: number): string {
    return this.utf8At(this.locate(index, 1 << ConstantTag.methodType) + 1);
  }

  /** An Integer entry's value. */
  integer(index: number): number {
    return intAt(this.bytes, this.locate(index, 1 << ConstantTag.integer) + 1);
  }

  /** A Float entry's value. */
  float(index: number): number {
    return viewOf(this.bytes).getFloat32(this.locate(index, 1 << ConstantTag.float) + 1);
  }

  /** A float's bits as a signed int, which keeps a NaN's payload. */
  floatBits(index: number): number {
    return intAt(this.bytes, this.locate(index, 1 << ConstantTag.float) + 1);
  }

  /** A Long entry's value. */
  long(index: number): bigint {
    return viewOf(this.bytes).getBigInt64(this.locate(index, 1 << ConstantTag.long) + 1);
  }

  /** A Double entry's value. */
  double(index: number): number {
    return viewOf(this.bytes).getFloat64(this.locate(index, 1 << ConstantTag.double) + 1);
  }

  /** A double's bits as a signed long, which keeps a NaN's payload. */
  doubleBits(index: number): bigint {
    return viewOf(this.bytes).getBigInt64(this.locate(index, 1 << ConstantTag.double) + 1);
  }

  /** A NameAndType entry. */
  nameAndType(index: number, usedAt?: number): NameAndType {
    const at = this.locate(index, 1 << ConstantTag.nameAndType, usedAt);
    return { name: this.utf8At(at + 1), descriptor: this.utf8At(at + 3) };
  }

  /** A Fieldref, Methodref or InterfaceMethodref entry. */
  memberReference(index: number, usedAt?: number): MemberReference {
    const members = (this.members ??= new Array<MemberReference | undefined>(this.size));
    const cached = members[index];
    if (cached !== undefined) return cached;
    const at = this.locate(index, memberTags, usedAt);
    const classIndex = this.u2(at + 1);
    const className = this.className(classIndex, at + 1);
    const { name, descriptor } = this.nameAndType(this.u2(at + 3), at + 3);
    return (members[index] = { tag: this.bytes[at], classIndex, className, name, descriptor });
  }

  /** @internal The descriptor of a member or call site, for when its names need not be decoded. */
  descriptorOf(index: number): string {
    const at = this.locate(index, memberTags | dynamicTags) + 3;
    return this.utf8At(this.locate(this.u2(at), 1 << ConstantTag.nameAndType, at) + 3);
  }

  /** A MethodHandle entry. */
  methodHandle(index: number): MethodHandleReference {
    const at = this.locate(index, 1 << ConstantTag.methodHandle);
    const referenceIndex = this.u2(at + 2);
    const member = this.memberReference(referenceIndex, at + 2);
    return { referenceKind: this.bytes[at + 1], referenceIndex, ...member };
  }

  /** A Dynamic or InvokeDynamic entry. */
  dynamic(index: number): DynamicReference {
    const at = this.locate(index, dynamicTags);
    return { bootstrapMethodIndex: this.u2(at + 1), ...this.nameAndType(this.u2(at + 3), at + 3) };
  }

  /** Replaces an entry. A long or double can replace, and be replaced by, only one of those. */
  set(index: number, constant: Constant): void {
    const tag = this.tag(index);
    if (tag === ConstantTag.invalid) throw new RangeError(`There is no constant #${index}`);
    if (indicesTaken(tag) !== indicesTaken(constant.tag)) {
      throw new RangeError(
        `Constant #${index} and its replacement differ in the indices they take`,
      );
    }
    this.store(index, writeConstant(new ByteWriter(), constant).toBytes());
    this.texts[index] = this.members = undefined;
    if (this.table !== undefined) this.enter(index);
  }

  /** The index of an equal entry, which is appended if there is none. */
  add(constant: Constant): number {
    const entry = writeConstant(new ByteWriter(), constant).toBytes();
    const known = this.find(entry);
    if (known !== 0) return known;

    const index = this.size;
    const size = index + indicesTaken(constant.tag);
    if (size > 0xffff) throw new RangeError("The pool's size would exceed 65535 constants");
    this.size = size;
    if (this.size > this.offsets.length) {
      const larger = new Uint32Array(2 * this.size);
      larger.set(this.offsets);
      this.offsets = larger;
    }
    this.store(index, entry);
    if (this.table !== undefined) this.enter(index);
    return index;
  }

  /** As {@link add}, for a Utf8. */
  addUtf8(value: string): number {
    return this.add({ tag: ConstantTag.utf8, value });
  }

  /** As {@link add}, for a Class and its name. */
  addClass(name: string): number {
    return this.add({ tag: ConstantTag.class, nameIndex: this.addUtf8(name) });
  }

  /** As {@link add}, for a String and its text. */
  addString(value: string): number {
    return this.add({ tag: ConstantTag.string, stringIndex: this.addUtf8(value) });
  }

  /** As {@link add}, for a NameAndType and its texts. */
  addNameAndType(name: string, descriptor: string): number {
    const [nameIndex, descriptorIndex] = [this.addUtf8(name), this.addUtf8(descriptor)];
    return this.add({ tag: ConstantTag.nameAndType, nameIndex, descriptorIndex });
  }

  /** As {@link add}, for a reference to a field or method and all its parts. */
  addMemberReference(tag: MemberTag, className: string, name: string, descriptor: string): number {
    const classIndex = this.addClass(className);
    return this.add({ tag, classIndex, nameAndTypeIndex: this.addNameAndType(name, descriptor) });
  }

  /** @internal */
  write(writer: ByteWriter): void {
    writer.u2(this.size);
    // Most entries lie end to end, and are copied in one piece.
    let [start, end] = [0, 0];
    for (let index = 1; index < this.size; index++) {
      const at = this.offsets[index];
      if (at === 0) continue;
      if (at !== end) {
        writer.append(this.bytes, start, end);
        start = at;
      }
      end = at + this.sizeAt(at);
    }
    writer.append(this.bytes, start, end);
  }

  /** The offset of an entry, whose tag must be in the bit set `tags`. */
  private locate(index: number, tags: number, usedAt = poolOffset): number {
    const at = this.offsets[index];
    if (at && (tags >> this.bytes[at]) & 1) return at;
    throw new ClassFormatError(`Invalid constant pool index ${index}`, usedAt);
  }

  private u2(at: number): number {
    return (this.bytes[at] << 8) | this.bytes[at + 1];
  }

  private utf8At(at: number): string {
    return this.utf8(this.u2(at), at);
  }

  private sizeAt(at: number): number {
    const tag = this.bytes[at];
    return constantSizes[tag] + (tag === ConstantTag.utf8 ? this.u2(at + 1) : 0);
  }

  /** The index of the entry that has these bytes, or 0. */
  private find(entry: Uint8Array): number {
    if (this.table === undefined && this.searchesLeft-- > 0) {
      for (let index = 1; index < this.size; index++) {
        if (this.matches(index, entry, 0, entry.length)) return index;
      }
      return 0;
    }
    return (this.table ?? this.rehash())[this.placeOf(entry, 0, entry.length)];
  }

  private matches(index: number, entry: Uint8Array, start: number, size: number): boolean {
    const { bytes } = this;
    const at = this.offsets[index];
    // The third byte is the low one of a length or an index, so it nearly always decides.
    if (bytes[at + 2] !== entry[start + 2] || at === 0) return false;
    let same = 0;
    while (same < size && bytes[at + same] === entry[start + same]) same++;
    return same === size;
  }

  /** The place in the table of the entry that equals these bytes, or else the free place for it. */
  private placeOf(entry: Uint8Array, start: number, size: number): number {
    const table = this.table!;
    let hash = 0;
    for (let at = start; at < start + size; at++) hash = Math.imul(hash ^ entry[at], 0x01000193);
    for (let place = hash ^ (hash >>> 15); ; place++) {
      place &= table.length - 1;
      if (table[place] === 0 || this.matches(table[place], entry, start, size)) return place;
    }
  }

  private enter(index: number): void {
    if (this.tableRoom-- === 0) return void this.rehash();
    const at = this.offsets[index];
    this.table![this.placeOf(this.bytes, at, this.sizeAt(at))] ||= index;
  }

  private rehash(): Uint16Array {
    this.table = new Uint16Array(4 << (32 - Math.clz32(this.size)));
    this.tableRoom = this.table.length / 2;
    for (let index = 1; index < this.size; index++) if (this.offsets[index]) this.enter(index);
    return this.table;
  }

  private store(index: number, entry: Uint8Array): void {
    this.edited ??= new ByteWriter(this.bytes.length + 256).append(this.bytes);
    this.offsets[index] = this.edited.length;
    this.bytes = this.edited.append(entry).buffer;
  }
}
