import { AttributeOwner, Declaration, writeAttributes } from './attributes/attribute.js';
import { ByteReader, ByteWriter } from './bytes.js';
import { ConstantPool } from './constant-pool.js';
import { ClassFormatError } from './errors.js';

const magic = 0xcafebabe;

/** A field or method (JVMS §4.5, §4.6). */
export class Member extends Declaration {
  /** @internal */
  constructor(
    pool: ConstantPool,
    location: 'field' | 'method',
    public accessFlags: number,
    nameIndex: number,
    descriptorIndex: number,
    reader?: ByteReader,
  ) {
    super(pool, location, nameIndex, descriptorIndex, reader);
  }
}

/** A class file (JVMS §4.1). Change it in place, and {@link writeClassFile} writes the changes. */
export class ClassFile extends AttributeOwner {
  /** @internal */
  constructor(
    public minorVersion: number,
    public majorVersion: number,
    pool: ConstantPool,
    public accessFlags: number,
    public thisClass: number,
    /** 0 for `java/lang/Object` and for a module. */
    public superClass: number,
    /** Class indices. */
    public interfaces: number[],
    public fields: Member[],
    public methods: Member[],
    /** Where `this_class` lies in the parsed file. */
    private readonly thisClassOffset = 0,
    reader?: ByteReader,
  ) {
    super(pool, 'class', reader);
  }

  /** The internal name, as in `java/lang/String`. */
  get name(): string {
    return this.pool.className(this.thisClass, this.thisClassOffset);
  }

  /** Undefined for `java/lang/Object` and for a module. */
  get superName(): string | undefined {
    if (this.superClass === 0) return undefined;
    return this.pool.className(this.superClass, this.thisClassOffset + 2);
  }

  /** The direct superinterfaces, as a new array. */
  get interfaceNames(): string[] {
    const first = this.thisClassOffset + 6;
    return this.interfaces.map((index, at) => this.pool.className(index, first + 2 * at));
  }

  /** The first field with that name and, if one is given, that descriptor. */
  field(name: string, descriptor?: string): Member | undefined {
    return findMember(this.fields, name, descriptor);
  }

  /** The first method with that name and, if one is given, that descriptor. */
  method(name: string, descriptor?: string): Member | undefined {
    return findMember(this.methods, name, descriptor);
  }
}

function findMember(members: Member[], name: string, descriptor?: string): Member | undefined {
  return members.find(
    (member) =>
      member.name === name && (descriptor === undefined || member.descriptor === descriptor),
  );
}

/**
 * Reads a class file's outline in one pass. Constants and attributes are decoded when first asked
 * for, so `bytes` must not change afterwards, and a fault inside one is found only then.
 * @throws ClassFormatError if the bytes are not a class file.
 */
export function parseClassFile(bytes: Uint8Array): ClassFile {
  return parse(bytes, true);
}

/** @internal Reads no further than the count of interfaces, and gives a class with no members. */
export function parseClassHeader(bytes: Uint8Array): ClassFile {
  return parse(bytes, false);
}

function parse(bytes: Uint8Array, isWhole: boolean): ClassFile {
  // A plain view: subclasses such as Node's Buffer have a slow `subarray` and a `slice` that aliases.
  const reader = new ByteReader(new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.length));
  const found = reader.u4();
  if (found !== magic) throw new ClassFormatError(`Incompatible magic value ${found}`, 0);
  const minorVersion = reader.u2();
  const majorVersion = reader.u2();
  const pool = ConstantPool.skim(reader, majorVersion);
  const accessFlags = reader.u2();
  const thisClassOffset = reader.position;
  const thisClass = reader.u2();
  const superClass = reader.u2();
  const interfaceCount = reader.u2();
  if (!isWhole) {
    return new ClassFile(minorVersion, majorVersion, pool, accessFlags, thisClass, 0, [], [], []);
  }
  const interfaces: number[] = [];
  for (let left = interfaceCount; left > 0; left--) interfaces.push(reader.u2());
  const fields = skimMembers(reader, pool, 'field');
  const methods = skimMembers(reader, pool, 'method');
  const file = new ClassFile(
    minorVersion,
    majorVersion,
    pool,
    accessFlags,
    thisClass,
    superClass,
    interfaces,
    fields,
    methods,
    thisClassOffset,
    reader,
  );
  if (reader.position !== reader.end) {
    throw new ClassFormatError('Extra bytes at the end of class file', reader.position);
  }
  return file;
}

function skimMembers(
  reader: ByteReader,
  pool: ConstantPool,
  location: 'field' | 'method',
): Member[] {
  const members: Member[] = [];
  for (let left = reader.u2(); left > 0; left--) {
    members.push(new Member(pool, location, reader.u2(), reader.u2(), reader.u2(), reader));
  }
  return members;
}

/**
 * Writes a class file. One that was parsed and not changed comes back byte for byte.
 * @throws RangeError if a number does not fit its place in the file.
 */
export function writeClassFile(file: ClassFile): Uint8Array {
  const writer = new ByteWriter(file.pool.sizeHint + 1024);
  file.pool.write(writer.u4(magic).u2(file.minorVersion).u2(file.majorVersion));
  writer.u2(file.accessFlags).u2(file.thisClass).u2(file.superClass);
  writer.u2(file.interfaces.length, 'The number of interfaces');
  for (const index of file.interfaces) writer.u2(index);
  for (const members of [file.fields, file.methods]) {
    writer.u2(members.length, 'The number of fields or methods');
    for (const member of members) {
      writer.u2(member.accessFlags).u2(member.nameIndex).u2(member.descriptorIndex);
      writeAttributes(writer, member);
    }
  }
  writeAttributes(writer, file);
  return writer.toBytes();
}
