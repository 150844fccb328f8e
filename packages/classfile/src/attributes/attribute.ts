import { ByteReader, ByteWriter } from '../bytes.js';
import type { ConstantPool } from '../constant-pool.js';
import { intAt } from '../opcodes.js';
import type { Codec } from './codec.js';
import { type AttributeFormats, attributeFormats, exceptionTable } from './formats.js';
import type {
  AttributeLocation,
  AttributeName,
  AttributeValues,
  Code,
  ExceptionHandler,
  RecordComponent,
} from './types.js';

type AttributeValue = AttributeValues[AttributeName];

/** The name's index and the length, which come before an attribute's body. */
const headerSize = 6;
const noBytes = new Uint8Array(0);

let formats: Map<string, AttributeFormats[AttributeName]> | undefined;

/** The attribute's layout, or undefined if the JVMS gives it no meaning at that location. */
function codecOf(name: string, location: AttributeLocation): Codec<AttributeValue> | undefined {
  formats ??= new Map(Object.entries(attributeFormats(codeCodec(), recordComponentCodec)));
  const format = formats.get(name);
  return format?.locations.includes(location) ? format.codec : undefined;
}

/** One attribute. Its body stays bytes until `value` is asked for. */
export class Attribute {
  /** @internal */
  constructor(
    private readonly owner: AttributeOwner,
    readonly nameIndex: number,
    private readonly source: Uint8Array,
    /** Where the body starts in the parsed file; 0 if the attribute was added later. */
    readonly offset: number,
    private readonly end: number,
    private decoded?: AttributeValue,
  ) {}

  /** Such as `Code`. */
  get name(): string {
    return this.owner.pool.utf8(this.nameIndex, this.offset - headerSize);
  }

  /** The body, without the name and length. It may be a view of the parsed bytes. */
  get bytes(): Uint8Array {
    if (this.decoded === undefined) return this.source.subarray(this.offset, this.end);
    const writer = new ByteWriter();
    this.writeBody(writer);
    return writer.toBytes();
  }

  /**
   * The decoded body, or undefined if the JVMS defines no such attribute in this place. It is the
   * same object each time, and changes to it are written with the class.
   */
  get value(): AttributeValue | undefined {
    if (this.decoded !== undefined) return this.decoded;
    const { name, owner } = this;
    const codec = codecOf(name, owner.location);
    if (codec === undefined) return undefined;
    const reader = new ByteReader(this.source, this.offset, this.end, name);
    const value = codec.read(reader, owner.pool);
    if (reader.position !== this.end) throw reader.wrongLength();
    return (this.decoded = value);
  }

  /** @internal */
  writeBody(writer: ByteWriter): void {
    if (this.decoded === undefined) {
      writer.append(this.source, this.offset, this.end);
      return;
    }
    const codec = codecOf(this.name, this.owner.location);
    if (codec === undefined) throw new RangeError(`Cannot encode the attribute ${this.name} here`);
    codec.write(writer, this.decoded);
  }
}

/** A class, field, method, Code attribute or record component: whatever has attributes. */
export abstract class AttributeOwner {
  private list: Attribute[] | undefined;
  private readonly source: Uint8Array;
  private readonly start: number;

  /** Moves the reader past a table of attributes, checking only their lengths. No reader, no table. */
  protected constructor(
    readonly pool: ConstantPool,
    readonly location: AttributeLocation,
    reader?: ByteReader,
  ) {
    if (reader === undefined) {
      this.list = [];
      this.source = noBytes;
      this.start = 0;
      return;
    }
    const bytes = (this.source = reader.bytes);
    this.start = reader.position;
    for (let left = reader.u2(); left > 0; left--) {
      reader.skip(intAt(bytes, reader.skip(headerSize) + 2) >>> 0);
    }
  }

  /** Every attribute, known or not, in the file's order. Changes to the array are written. */
  get attributes(): Attribute[] {
    if (this.list !== undefined) return this.list;
    const { source, start } = this;
    // Sized exactly: a VM keeps one of these for each method, and `push` would reserve 17 places.
    const list = new Array<Attribute>((source[start] << 8) | source[start + 1]);
    for (let index = 0, at = start + 2; index < list.length; index++) {
      const nameIndex = (source[at] << 8) | source[at + 1];
      const end = at + headerSize + intAt(source, at + 2);
      list[index] = new Attribute(this, nameIndex, source, at + headerSize, end);
      at = end;
    }
    return (this.list = list);
  }

  /** The first attribute of that name, decoded, or undefined if there is none. */
  attribute<Name extends AttributeName>(name: Name): AttributeValues[Name] | undefined {
    return this.rawAttribute(name)?.value as AttributeValues[Name] | undefined;
  }

  /** The first attribute of that name, not decoded. */
  rawAttribute(name: string): Attribute | undefined {
    const { attributes } = this;
    for (let at = 0; at < attributes.length; at++) {
      if (attributes[at].name === name) return attributes[at];
    }
    return undefined;
  }

  /** Adds an attribute, or replaces the first of its name. Bytes are taken as the body, unchecked. */
  setAttribute<Name extends AttributeName>(name: Name, value: AttributeValues[Name]): void;
  setAttribute(name: string, body: Uint8Array): void;
  setAttribute(name: string, value: AttributeValue | Uint8Array): void {
    const old = this.rawAttribute(name);
    const added = this.addAttribute(name, value as Uint8Array);
    if (old === undefined) return;
    this.attributes.pop();
    this.attributes[this.attributes.indexOf(old)] = added;
  }

  /** Appends an attribute, even if there is already one of its name. */
  addAttribute<Name extends AttributeName>(name: Name, value: AttributeValues[Name]): Attribute;
  addAttribute(name: string, body: Uint8Array): Attribute;
  addAttribute(name: string, value: AttributeValue | Uint8Array): Attribute {
    const isRaw = ArrayBuffer.isView(value);
    if (!isRaw && codecOf(name, this.location) === undefined) {
      throw new RangeError(`The JVMS defines no ${name} attribute for a ${this.location}`);
    }
    const nameIndex = this.pool.addUtf8(name);
    const attribute = isRaw
      ? new Attribute(this, nameIndex, value, 0, value.length)
      : new Attribute(this, nameIndex, noBytes, 0, 0, value);
    this.attributes.push(attribute);
    return attribute;
  }

  /** Removes every attribute of that name. */
  removeAttribute(name: string): void {
    if (this.rawAttribute(name) === undefined) return;
    this.list = this.attributes.filter((attribute) => attribute.name !== name);
  }
}

export function writeAttributes(writer: ByteWriter, { attributes }: AttributeOwner): void {
  writer.u2(attributes.length, 'The number of attributes');
  for (const attribute of attributes) {
    writer.u2(attribute.nameIndex).withLength(() => attribute.writeBody(writer));
  }
}

/** Something with a name, a descriptor and attributes: a field, a method or a record component. */
export class Declaration extends AttributeOwner {
  /** Where `name_index` lies in the parsed file. */
  private readonly offset: number;

  constructor(
    pool: ConstantPool,
    location: AttributeLocation,
    public nameIndex: number,
    public descriptorIndex: number,
    reader?: ByteReader,
  ) {
    const offset = reader === undefined ? 0 : reader.position - 4;
    super(pool, location, reader);
    this.offset = offset;
  }

  get name(): string {
    return this.pool.utf8(this.nameIndex, this.offset);
  }

  get descriptor(): string {
    return this.pool.utf8(this.descriptorIndex, this.offset + 2);
  }
}

export class CodeAttribute extends AttributeOwner implements Code {
  constructor(
    pool: ConstantPool,
    public maxStack: number,
    public maxLocals: number,
    public code: Uint8Array,
    public exceptionTable: ExceptionHandler[],
    reader?: ByteReader,
  ) {
    super(pool, 'code', reader);
  }
}

function codeCodec(): Codec<Code> {
  const handlers = exceptionTable();
  return {
    read(reader, pool) {
      const maxStack = reader.u2();
      const maxLocals = reader.u2();
      const code = reader.take(reader.u4());
      return new CodeAttribute(
        pool,
        maxStack,
        maxLocals,
        code,
        handlers.read(reader, pool),
        reader,
      );
    },
    write(writer, value) {
      writer.u2(value.maxStack, 'maxStack').u2(value.maxLocals, 'maxLocals');
      writer.u4(value.code.length).append(value.code);
      handlers.write(writer, value.exceptionTable);
      writeAttributes(writer, value);
    },
  };
}

const recordComponentCodec: Codec<RecordComponent> = {
  read: (reader, pool) => new Declaration(pool, 'component', reader.u2(), reader.u2(), reader),
  write(writer, component) {
    writeAttributes(writer.u2(component.nameIndex).u2(component.descriptorIndex), component);
  },
};

/** A component for a Record attribute that is being built. */
export function recordComponent(
  pool: ConstantPool,
  name: string,
  descriptor: string,
): RecordComponent {
  return new Declaration(pool, 'component', pool.addUtf8(name), pool.addUtf8(descriptor));
}
