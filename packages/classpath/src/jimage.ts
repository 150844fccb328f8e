import {
  type ByteSource,
  CheckedSource,
  type FileSystem,
  getUint64,
  openWith,
  viewOf,
} from './byte-source.js';
import { inflate } from './inflate.js';
import { nodeFileSystem } from './node-file-system.js';

/**
 * A JDK's `lib/modules`. Its index is a perfect hash table from names to locations.
 *
 *   | header    |  seven u32
 *   | redirect  |  one i32 per bucket: 0 for none, -1 - slot, or a seed to hash with again
 *   | offsets   |  one u32 per slot, into the locations
 *   | locations |  attributes: a byte (kind << 3 | length - 1), then a big-endian value
 *   | strings   |  modified UTF-8, each ending in NUL
 *   | data      |
 */
const enum Header {
  magic = 0,
  version = 4,
  tableLength = 16,
  locationsSize = 20,
  stringsSize = 24,
  size = 28,
}

/** The name `/module/parent/base.extension` is kept as four offsets into the strings. */
const enum Attribute {
  end,
  module,
  parent,
  base,
  extension,
  offset,
  compressedSize,
  size,
}
type Location = Record<Attribute, number>;

/** What jlink puts in front of a resource that it has compressed. */
const enum CompressedHeader {
  magic = 0,
  uncompressedSize = 12,
  compressorName = 20,
  size = 29,
}

const IMAGE_MAGIC = 0xcafedada;
const IMAGE_VERSION = 0x0001_0000;
const COMPRESSED_MAGIC = 0xcafefafa;
const HASH_MULTIPLIER = 0x0100_0193;

/** A class or other file in a JDK image. */
export interface JImageResource {
  readonly module: string;
  /** The path within the module, such as `java/lang/Object.class`. */
  readonly path: string;
  /** The size in bytes, uncompressed. */
  readonly size: number;
  /** Its bytes, uncompressed. */
  read(): Uint8Array;
}

/** Reads a JDK's `lib/modules`. The first search reads the index, and decodes none of the rest. */
export class JImage {
  readonly #file: CheckedSource;
  readonly #tableLength: number;
  readonly #stringsStart: number;
  readonly #dataStart: number;
  readonly #packageModules = new Map<string, string>();
  #parts: { tables: DataView; locations: Uint8Array; strings: Uint8Array } | undefined;

  /** Opens the image at `path`. */
  static open(path: string, files: FileSystem = nodeFileSystem): JImage {
    return openWith(files, path, (source) => new JImage(source, path));
  }

  /** @param name What errors call the image. */
  constructor(source: ByteSource, name = 'JDK image') {
    const file = (this.#file = new CheckedSource(source, name));
    const header = viewOf(file.read(0, Header.size, 'the header'));
    if (header.getUint32(Header.magic, true) !== IMAGE_MAGIC) {
      const bigEndian = header.getUint32(Header.magic) === IMAGE_MAGIC;
      throw file.error(bigEndian ? 'big-endian images are not supported' : 'not a JDK image');
    }
    const version = header.getUint32(Header.version, true);
    if (version !== IMAGE_VERSION) {
      throw file.error(`image version ${version >>> 16}.${version & 0xffff} is not supported`);
    }

    this.#tableLength = header.getUint32(Header.tableLength, true);
    this.#stringsStart = this.#tableLength * 8 + header.getUint32(Header.locationsSize, true);
    const indexSize = this.#stringsStart + header.getUint32(Header.stringsSize, true);
    file.checkRange(Header.size, indexSize, 'the index');
    this.#dataStart = Header.size + indexSize;
  }

  /** The size of the header and index, which come before all the data. */
  get indexBytes(): number {
    return this.#dataStart;
  }

  /** The bytes of a resource, as in `find('java.base', 'java/lang/Object.class')`. */
  find(module: string, path: string): Uint8Array | undefined {
    const name = `/${module}/${path}`;
    const location = this.#lookUp(name);
    return location && this.#read(location, name);
  }

  /** The class file of an internal name such as `java/lang/Object`, from whichever module has it. */
  findClass(name: string): Uint8Array | undefined {
    const slash = name.lastIndexOf('/');
    const module = slash < 0 ? undefined : this.moduleOfPackage(name.slice(0, slash));
    return module === undefined ? undefined : this.find(module, `${name}.class`);
  }

  /** The module that holds a package, written `java.lang` or `java/lang`. */
  moduleOfPackage(name: string): string | undefined {
    const known = this.#packageModules.get(name);
    if (known !== undefined) return known;

    // Pairs of u32: whether the module has only subpackages of this one, and the module's name.
    const pairs = this.find('packages', name.replaceAll('/', '.'));
    if (!pairs) return undefined;
    const view = viewOf(pairs);
    for (let offset = 0; offset + 8 <= pairs.length; offset += 8) {
      if (view.getUint32(offset, true) !== 0) continue;
      const module = this.#string(view.getUint32(offset + 4, true));
      this.#packageModules.set(name, module);
      return module;
    }
    return undefined;
  }

  /** Every resource of every module, in no particular order. */
  *resources(): Generator<JImageResource> {
    for (let slot = 0; slot < this.#tableLength; slot++) {
      const location = this.#location(slot);
      const module = this.#string(location[Attribute.module]);
      // These entries are the directories of the jrt file system.
      if (module === '' || module === 'modules' || module === 'packages') continue;
      const path = this.#path(location);
      const read = (): Uint8Array => this.#read(location, `/${module}/${path}`);
      yield { module, path, size: location[Attribute.size], read };
    }
  }

  /** Closes the image's file. */
  close(): void {
    this.#file.source.close();
  }

  get #index() {
    if (this.#parts) return this.#parts;
    const index = this.#file.read(Header.size, this.#dataStart - Header.size, 'the index');
    return (this.#parts = {
      tables: viewOf(index),
      locations: index.subarray(this.#tableLength * 8, this.#stringsStart),
      strings: index.subarray(this.#stringsStart),
    });
  }

  #lookUp(name: string): Location | undefined {
    const length = this.#tableLength;
    if (length === 0) return undefined;
    const redirect = this.#index.tables.getInt32((hash(name, HASH_MULTIPLIER) % length) * 4, true);
    if (redirect === 0) return undefined;
    const slot = redirect < 0 ? -1 - redirect : hash(name, redirect) % length;
    if (slot >= length) throw this.#file.error(`the index has no slot ${slot}`);

    // The hash is perfect only for names that are present. An absent one lands on some other entry.
    const location = this.#location(slot);
    const found = `/${this.#string(location[Attribute.module])}/${this.#path(location)}`;
    return found === name ? location : undefined;
  }

  #location(slot: number): Location {
    const bytes = this.#index.locations;
    const location: Location = [0, 0, 0, 0, 0, 0, 0, 0];
    let position = this.#index.tables.getUint32((this.#tableLength + slot) * 4, true);
    for (let count = 0; count <= Attribute.size && position < bytes.length; count++) {
      const tag = bytes[position++];
      const kind: Attribute = tag >> 3;
      if (kind === Attribute.end) return location;
      if (kind > Attribute.size) break;
      let value = 0;
      for (let left = tag & 7; left >= 0; left--) value = value * 256 + bytes[position++];
      location[kind] = value;
    }
    throw this.#file.error(`the location in slot ${slot} is malformed`);
  }

  #path(location: Location): string {
    const parent = this.#string(location[Attribute.parent]);
    const base = this.#string(location[Attribute.base]);
    const extension = this.#string(location[Attribute.extension]);
    return `${parent && `${parent}/`}${base}${extension && `.${extension}`}`;
  }

  /** Decodes modified UTF-8 (JVMS §4.4.7) up to its NUL. */
  #string(offset: number): string {
    const bytes = this.#index.strings;
    const end = Math.min(bytes.length, offset + 0x10000);
    let text = '';
    for (let position = offset; position < end;) {
      let unit = bytes[position++];
      if (unit === 0) return text;
      if (unit >= 0xc0) {
        const hasThirdByte = unit >= 0xe0;
        unit = ((unit & 0x1f) << 6) | (bytes[position++] & 0x3f);
        if (hasThirdByte) unit = (unit << 6) | (bytes[position++] & 0x3f);
      }
      text += String.fromCharCode(unit);
    }
    throw this.#file.error(`the string at offset ${offset} is malformed`);
  }

  #read(location: Location, name: string): Uint8Array {
    const file = this.#file;
    const position = this.#dataStart + location[Attribute.offset];
    const compressedSize = location[Attribute.compressedSize];
    if (compressedSize === 0) return file.read(position, location[Attribute.size], name);

    const packed = file.read(position, compressedSize, name);
    const compressor = this.#compressorOf(packed);
    if (compressor === undefined) throw file.error(`${name} has no compression header`);
    if (compressor !== 'zip') throw this.#unsupported(name, compressor);
    const size = getUint64(viewOf(packed), CompressedHeader.uncompressedSize);
    const bytes = inflate(file, name, 'zlib', packed.subarray(CompressedHeader.size), size);

    // jlink can stack one compressor on another.
    const inner = this.#compressorOf(bytes);
    if (inner !== undefined) throw this.#unsupported(name, inner);
    return bytes;
  }

  #compressorOf(bytes: Uint8Array): string | undefined {
    if (bytes.length < CompressedHeader.size) return undefined;
    const header = viewOf(bytes);
    if (header.getUint32(CompressedHeader.magic, true) !== COMPRESSED_MAGIC) return undefined;
    return this.#string(header.getUint32(CompressedHeader.compressorName, true));
  }

  #unsupported(name: string, compressor: string): Error {
    return this.#file.error(
      `${name} is compressed with ${compressor}, which is not supported; ` +
        'link the image with --compress=0 or --compress=2',
    );
  }
}

/** FNV-1 over the name's modified UTF-8, cut to 31 bits. */
function hash(name: string, seed: number): number {
  let value = seed;
  for (let index = 0; index < name.length; index++) {
    const unit = name.charCodeAt(index);
    if (unit !== 0 && unit < 0x80) {
      value = mix(value, unit);
      continue;
    }
    if (unit < 0x800) value = mix(value, 0xc0 | (unit >> 6));
    else value = mix(mix(value, 0xe0 | (unit >> 12)), 0x80 | ((unit >> 6) & 0x3f));
    value = mix(value, 0x80 | (unit & 0x3f));
  }
  return value & 0x7fff_ffff;
}

function mix(value: number, byte: number): number {
  return Math.imul(value, HASH_MULTIPLIER) ^ byte;
}
