import { ArchiveError } from './errors.js';

/** Random access to the bytes of one file. */
export interface ByteSource {
  readonly size: number;
  /** Returns bytes that the caller may keep and change: `length` of them, or fewer at the end. */
  read(position: number, length: number): Uint8Array;
  /** Releases the file, if there is one. */
  close(): void;
}

/** All that a class path needs from a file system. */
export interface FileSystem {
  /** What `path` leads to, following links; undefined if it is neither, or out of reach. */
  kindOf(path: string): 'file' | 'directory' | undefined;
  /** The names in a directory. */
  list(directory: string): string[];
  /** Opens a file for reading. */
  open(path: string): ByteSource;
}

/** The largest resource, index or central directory that is read into memory: 256 MiB. */
export const MAX_ENTRY_SIZE = 0x1000_0000;

/** A source over bytes that are already in memory. */
export function memorySource(bytes: Uint8Array): ByteSource {
  return {
    size: bytes.length,
    read: (position, length) => new Uint8Array(bytes.subarray(position, position + length)),
    close() {},
  };
}

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** Reads a 64-bit size or offset. Any that would lose precision is far past the end of the file. */
export function getUint64(view: DataView, offset: number): number {
  return Number(view.getBigUint64(offset, true));
}

/** A source whose positions and lengths come from the file itself, and so are not trusted. */
export class CheckedSource {
  constructor(
    readonly source: ByteSource,
    readonly name: string,
  ) {}

  error(reason: string): ArchiveError {
    return new ArchiveError(this.name, reason);
  }

  checkSize(size: number, what: string): void {
    if (size > MAX_ENTRY_SIZE) {
      throw this.error(`${what} has ${size} bytes; the limit is ${MAX_ENTRY_SIZE >> 20} MiB`);
    }
  }

  checkRange(position: number, length: number, what: string): void {
    if (!(position >= 0 && position + length <= this.source.size)) throw this.outside(what);
    this.checkSize(length, what);
  }

  read(position: number, length: number, what: string): Uint8Array {
    this.checkRange(position, length, what);
    const bytes = this.source.read(position, length);
    if (bytes.length !== length) throw this.outside(what);
    return bytes;
  }

  private outside(what: string): ArchiveError {
    return this.error(`${what} lies outside the file, which may be truncated`);
  }
}

/** Opens a file for `read`, and closes it again if that fails. */
export function openWith<T>(files: FileSystem, path: string, read: (source: ByteSource) => T): T {
  const source = files.open(path);
  try {
    return read(source);
  } catch (error) {
    source.close();
    throw error;
  }
}
