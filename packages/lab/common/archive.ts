/**
 * Named files in one buffer, which is downloaded once and shared by all workers.
 *
 *   | length of the table: u32 | table: JSON of [name, length][] | the files, in that order |
 */
export type Archive = ReadonlyMap<string, Uint8Array>;

const TABLE = 4;

export const encodeJson = (value: unknown): Uint8Array =>
  new TextEncoder().encode(JSON.stringify(value));

/** A browser decodes no text from shared memory, hence the copy. */
export const decodeJson = <Value>(bytes: Uint8Array): Value =>
  JSON.parse(new TextDecoder().decode(bytes.slice()));

/** The parts to write, one after another. */
export function packArchive(archive: Archive): Uint8Array[] {
  const table = encodeJson(Array.from(archive, ([name, { length }]) => [name, length]));
  const header = new Uint8Array(TABLE);
  new DataView(header.buffer).setUint32(0, table.length);
  return [header, table, ...archive.values()];
}

export function unpackArchive(buffer: ArrayBufferLike): Archive {
  let at = TABLE;
  const next = (length: number): Uint8Array =>
    new Uint8Array(buffer, (at += length) - length, length);
  const table = decodeJson<[string, number][]>(next(new DataView(buffer).getUint32(0)));
  return new Map(table.map(([name, length]) => [name, next(length)]));
}
