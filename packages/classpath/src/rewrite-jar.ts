// Writes a zip file (PKWARE's APPNOTE §4.3) from the records of another.
import { crc32, deflateRawSync } from 'node:zlib';
import { CheckedSource, memorySource, viewOf } from './byte-source.js';
import {
  Central,
  Local,
  readZipData,
  readZipLayout,
  Signature,
  type ZipEntry,
} from './zip-directory.js';

const DEFLATED = 8;
const DATA_DESCRIPTOR_FLAG = 8;
const UTF8_FLAG = 0x800;
/** The fields from "version needed" to the name's length lie alike in both kinds of header. */
const SHARED = { central: 6, local: 4, size: 24 };
/** 1 February 1980. A new entry has a fixed date, so that one input always gives one output. */
const FIXED_DATE = (2 << 5) | 1;
const ZIP64_EXTRA_TAG = 1;

/**
 * A copy of a jar with some entries replaced, added or, for null, removed. All else stays as it is:
 * the order, the directories, the times, the comments, whether an entry is stored, and a script in front.
 *
 * @param name What errors call the jar.
 * @throws ArchiveError if the jar is damaged, or the copy would reach 4 GiB.
 */
export function rewriteJar(
  jar: Uint8Array,
  changes: ReadonlyMap<string, Uint8Array | null>,
  name = 'jar',
): Uint8Array {
  const file = new CheckedSource(memorySource(jar), name);
  const { entries, directory, prefixLength, comment } = readZipLayout(file);
  const front = [...entries.values()].reduce(
    (first, { position }) => Math.min(first, position),
    jar.length,
  );
  const parts = [jar.subarray(0, entries.size > 0 ? front : prefixLength)];
  const headers: Uint8Array[] = [];
  let offset = parts[0].length - prefixLength;

  for (const entryName of new Set([...entries.keys(), ...changes.keys()])) {
    const content = changes.get(entryName);
    if (content === null) continue;
    const entry = entries.get(entryName);
    const header = entry ? headerOf(directory, entry) : newHeader(entryName);
    const view = viewOf(header);
    const deflates = view.getUint16(Central.method, true) === DEFLATED;
    const data = content
      ? deflates
        ? deflateRawSync(content)
        : content
      : readZipData(file, entry!);
    const size = content?.length ?? entry!.size;
    if (Math.max(size, offset + data.length) >= 0xffff_0000)
      throw file.error('its copy would reach 4 GiB');
    if (content) view.setUint32(Central.crc, crc32(content), true);
    view.setUint16(
      Central.flags,
      view.getUint16(Central.flags, true) & ~DATA_DESCRIPTOR_FLAG,
      true,
    );
    view.setUint32(Central.compressedSize, data.length, true);
    view.setUint32(Central.uncompressedSize, size, true);
    view.setUint32(Central.localOffset, offset, true);

    const local = localHeader(header, entry ? localExtra(file, entry) : new Uint8Array());
    parts.push(local, data);
    headers.push(header);
    offset += local.length + data.length;
  }
  const central = Buffer.concat(headers);
  return Buffer.concat([
    ...parts,
    central,
    ...endRecords(headers.length, central.length, offset, comment),
    comment,
  ]);
}

/** A copy of the entry's central header. */
function headerOf(directory: Uint8Array, { header }: ZipEntry): Uint8Array {
  const view = viewOf(directory.subarray(header));
  const extraStart = header + Central.size + view.getUint16(Central.nameLength, true);
  const extraEnd = extraStart + view.getUint16(Central.extraLength, true);
  const extra = withoutZip64(directory.subarray(extraStart, extraEnd));
  const comment = directory.subarray(
    extraEnd,
    extraEnd + view.getUint16(Central.commentLength, true),
  );
  const copy = Buffer.concat([directory.subarray(header, extraStart), extra, comment]);
  copy.writeUint16LE(extra.length, Central.extraLength);
  return copy;
}

function newHeader(name: string): Uint8Array {
  const header = Buffer.concat([new Uint8Array(Central.size), Buffer.from(name)]);
  header.writeUint32LE(Signature.central, 0);
  // Made by, and needs, version 2.0.
  header.writeUint32LE(0x0014_0014, 4);
  header.writeUint16LE(UTF8_FLAG, Central.flags);
  header.writeUint16LE(DEFLATED, Central.method);
  header.writeUint16LE(FIXED_DATE, Central.date);
  header.writeUint16LE(header.length - Central.size, Central.nameLength);
  return header;
}

function localExtra(file: CheckedSource, { position, name }: ZipEntry): Uint8Array {
  const view = viewOf(file.read(position, Local.size, name));
  const start = position + Local.size + view.getUint16(Local.nameLength, true);
  return withoutZip64(file.read(start, view.getUint16(Local.extraLength, true), name));
}

function localHeader(central: Uint8Array, extra: Uint8Array): Uint8Array {
  const name = central.subarray(
    Central.size,
    Central.size + viewOf(central).getUint16(Central.nameLength, true),
  );
  const header = Buffer.concat([new Uint8Array(Local.size), name, extra]);
  header.writeUint32LE(Signature.local, 0);
  header.set(central.subarray(SHARED.central, SHARED.central + SHARED.size), SHARED.local);
  header.writeUint16LE(extra.length, Local.extraLength);
  return header;
}

/** The sizes and the offset now fit their own fields. */
function withoutZip64(extra: Uint8Array): Uint8Array {
  const view = viewOf(extra);
  for (let at = 0, end; at + 4 <= extra.length; at = end) {
    end = at + 4 + view.getUint16(at + 2, true);
    if (view.getUint16(at, true) === ZIP64_EXTRA_TAG) {
      return Buffer.concat([extra.subarray(0, at), extra.subarray(end)]);
    }
  }
  return extra;
}

/** With 65,535 entries or more, a zip64 end record and its locator come first (APPNOTE §4.3.14). */
function endRecords(
  count: number,
  size: number,
  offset: number,
  comment: Uint8Array,
): Uint8Array[] {
  const shortCount = Math.min(count, 0xffff);
  const end = record(
    [4, Signature.end],
    [4, 0],
    [2, shortCount],
    [2, shortCount],
    [4, size],
    [4, offset],
    [2, comment.length],
  );
  if (count < 0xffff) return [end];
  return [
    record(
      [4, Signature.zip64End],
      [8, 44],
      [2, 45],
      [2, 45],
      [8, 0],
      [8, count],
      [8, count],
      [8, size],
      [8, offset],
    ),
    record([4, Signature.zip64Locator], [4, 0], [8, offset + size], [4, 1]),
    end,
  ];
}

function record(...fields: [size: number, value: number][]): Uint8Array {
  return Uint8Array.from(
    fields.flatMap(([size, value]) => Array.from({ length: size }, (_, at) => value / 256 ** at)),
  );
}
