import type { ProcessMemory } from './process-memory.js';

/** Fields of ELF-64's file header and of a program header, by byte offset. */
const enum Header {
  segments = 32,
  segmentCount = 56,
  size = 64,
}
const enum Segment {
  type = 0,
  flags = 4,
  start = 16,
  bytes = 40,
  size = 56,
}
const LOADED = 1;
/** The linker makes it read-only once it has been relocated. */
const RELOCATED = 0x6474_e552;
const WRITABLE = 2;

/** What a loaded library's variables held at some time. */
export type SavedVariables = readonly { readonly address: number; readonly bytes: Uint8Array }[];

/** @param library The address of its file header. */
export function saveVariables(memory: ProcessMemory, library: number): SavedVariables {
  const viewAt = (offset: number, bytes: number): DataView =>
    new DataView(memory.bytesAt(library + offset, bytes).buffer);
  const header = viewAt(0, Header.size);
  const first = Number(header.getBigUint64(Header.segments, true));
  const segments = Array.from({ length: header.getUint16(Header.segmentCount, true) }, (_, at) => {
    const view = viewAt(first + at * Segment.size, Segment.size);
    const start = library + Number(view.getBigUint64(Segment.start, true));
    const end = start + Number(view.getBigUint64(Segment.bytes, true));
    const isWritable = (view.getUint32(Segment.flags, true) & WRITABLE) !== 0;
    return { type: view.getUint32(Segment.type, true), isWritable, start, end };
  });
  const readOnlyEnd = segments.find(({ type }) => type === RELOCATED)?.end ?? 0;
  return segments
    .filter(({ type, isWritable, end }) => type === LOADED && isWritable && end > readOnlyEnd)
    .map(({ start, end }) => {
      const address = Math.max(start, readOnlyEnd);
      return { address, bytes: memory.bytesAt(address, end - address) };
    });
}
