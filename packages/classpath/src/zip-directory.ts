import { type CheckedSource, getUint64, viewOf } from './byte-source.js';

/**
 * A zip file is read from its end (PKWARE's APPNOTE §4.3.6).
 *
 *   | anything, such as a script  |  recorded offsets do not count it
 *   | local header, data, ...     |
 *   | central directory           |  one header per entry
 *   | zip64 end record, locator   |  if a count, size or offset is too large for the end record
 *   | end record, comment         |
 */
export const enum Signature {
  local = 0x04034b50,
  central = 0x02014b50,
  end = 0x06054b50,
  zip64End = 0x06064b50,
  zip64Locator = 0x07064b50,
}

const enum End {
  directorySize = 12,
  directoryOffset = 16,
  commentLength = 20,
  size = 22,
}

const enum Zip64Locator {
  endOffset = 8,
  size = 20,
}

const enum Zip64End {
  directorySize = 40,
  directoryOffset = 48,
  size = 56,
}

export const enum Central {
  flags = 8,
  method = 10,
  date = 14,
  crc = 16,
  compressedSize = 20,
  uncompressedSize = 24,
  nameLength = 28,
  extraLength = 30,
  commentLength = 32,
  localOffset = 42,
  size = 46,
}

export const enum Local {
  nameLength = 26,
  extraLength = 28,
  size = 30,
}

const MAX_COMMENT_LENGTH = 0xffff;
const ZIP64_EXTRA_TAG = 1;
/** Stands in a 32-bit field whose value is in the zip64 extra field. */
const ZIP64_MARKER = 0xffff_ffff;
const ENCRYPTED_FLAG = 1;

export interface ZipEntry {
  name: string;
  method: number;
  encrypted: boolean;
  size: number;
  compressedSize: number;
  /** Where the local header lies in the file. */
  position: number;
  /** Where its header lies in the central directory. */
  header: number;
}

interface Directory {
  position: number;
  size: number;
  /** The length of whatever is in front of the archive. */
  prefixLength: number;
}

/** All of a zip file but its entries' data. */
export interface ZipLayout {
  entries: Map<string, ZipEntry>;
  /** The bytes of the central directory. */
  directory: Uint8Array;
  prefixLength: number;
  comment: Uint8Array;
}

/** Reads the central directory. Of two entries with one name the later counts, as in Java. */
export function readZipLayout(file: CheckedSource): ZipLayout {
  const [directory, comment] = findDirectory(file);
  const bytes = file.read(directory.position, directory.size, 'the central directory');
  const view = viewOf(bytes);
  const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
  const malformed = (offset: number): Error =>
    file.error(`malformed central directory entry at byte ${directory.position + offset}`);

  const entries = new Map<string, ZipEntry>();
  for (let offset = 0; offset < bytes.length;) {
    const nameStart = offset + Central.size;
    if (nameStart > bytes.length || view.getUint32(offset, true) !== Signature.central) {
      throw malformed(offset);
    }
    const extraStart = nameStart + view.getUint16(offset + Central.nameLength, true);
    const extraEnd = extraStart + view.getUint16(offset + Central.extraLength, true);
    const next = extraEnd + view.getUint16(offset + Central.commentLength, true);
    if (next > bytes.length) throw malformed(offset);

    const entry: ZipEntry = {
      name: decoder.decode(bytes.subarray(nameStart, extraStart)),
      method: view.getUint16(offset + Central.method, true),
      encrypted: (view.getUint16(offset + Central.flags, true) & ENCRYPTED_FLAG) !== 0,
      size: view.getUint32(offset + Central.uncompressedSize, true),
      compressedSize: view.getUint32(offset + Central.compressedSize, true),
      position: view.getUint32(offset + Central.localOffset, true),
      header: offset,
    };
    applyZip64Extra(entry, view, extraStart, extraEnd);
    entry.position += directory.prefixLength;
    entries.set(entry.name, entry);
    offset = next;
  }
  return { entries, directory: bytes, prefixLength: directory.prefixLength, comment };
}

/** Reads an entry's data as it is stored. */
export function readZipData(file: CheckedSource, entry: ZipEntry): Uint8Array {
  const header = viewOf(file.read(entry.position, Local.size, entry.name));
  if (header.getUint32(0, true) !== Signature.local) {
    throw file.error(`${entry.name} has no local header at byte ${entry.position}`);
  }
  const skipped =
    header.getUint16(Local.nameLength, true) + header.getUint16(Local.extraLength, true);
  return file.read(entry.position + Local.size + skipped, entry.compressedSize, entry.name);
}

function findDirectory(file: CheckedSource): [Directory, comment: Uint8Array] {
  const tailStart = Math.max(0, file.source.size - End.size - MAX_COMMENT_LENGTH);
  const bytes = file.read(tailStart, file.source.size - tailStart, 'the end record');
  const tail = viewOf(bytes);
  for (let offset = tail.byteLength - End.size; offset >= 0; offset--) {
    if (tail.getUint32(offset, true) !== Signature.end) continue;
    const directory =
      findZip64Directory(file, tailStart + offset) ??
      directoryBefore(
        tailStart + offset,
        tail.getUint32(offset + End.directorySize, true),
        tail.getUint32(offset + End.directoryOffset, true),
      );
    if (directory.prefixLength < 0) continue;

    // A comment can hold the signature too, and some tools pad the file after the comment.
    const commentEnd = offset + End.size + tail.getUint16(offset + End.commentLength, true);
    if (commentEnd === bytes.length || hasSignature(file, directory.position, Signature.central)) {
      return [directory, bytes.subarray(offset + End.size, commentEnd)];
    }
  }
  throw file.error('not a zip file, or a truncated one: it has no valid end record');
}

function findZip64Directory(file: CheckedSource, endPosition: number): Directory | undefined {
  const locatorPosition = endPosition - Zip64Locator.size;
  if (!hasSignature(file, locatorPosition, Signature.zip64Locator)) return undefined;
  const locator = viewOf(file.read(locatorPosition, Zip64Locator.size, 'the zip64 locator'));

  // The recorded offset is short by the length of any prefix, but the record is next to the locator.
  const position = [
    locatorPosition - Zip64End.size,
    getUint64(locator, Zip64Locator.endOffset),
  ].find((candidate) => hasSignature(file, candidate, Signature.zip64End));
  if (position === undefined) return undefined;
  const end = viewOf(file.read(position, Zip64End.size, 'the zip64 end record'));
  return directoryBefore(
    position,
    getUint64(end, Zip64End.directorySize),
    getUint64(end, Zip64End.directoryOffset),
  );
}

function directoryBefore(end: number, size: number, recordedOffset: number): Directory {
  return { position: end - size, size, prefixLength: end - size - recordedOffset };
}

function hasSignature(file: CheckedSource, position: number, signature: Signature): boolean {
  if (position < 0 || position + 4 > file.source.size) return false;
  return viewOf(file.read(position, 4, 'a signature')).getUint32(0, true) === signature;
}

/** The zip64 field holds, in this order, only the values that did not fit (APPNOTE §4.5.3). */
function applyZip64Extra(entry: ZipEntry, view: DataView, start: number, end: number): void {
  for (let block = start; block + 4 <= end; block += 4 + view.getUint16(block + 2, true)) {
    if (view.getUint16(block, true) !== ZIP64_EXTRA_TAG) continue;
    let offset = block + 4;
    for (const field of ['size', 'compressedSize', 'position'] as const) {
      if (entry[field] !== ZIP64_MARKER || offset + 8 > end) continue;
      entry[field] = getUint64(view, offset);
      offset += 8;
    }
  }
}
