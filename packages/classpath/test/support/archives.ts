import { deflateRawSync, deflateSync } from 'node:zlib';

export const text = (bytes) => bytes && Buffer.from(bytes).toString();

/** Little-endian fields, each given as [width in bytes, value]. */
function fields(...pairs) {
  return Buffer.concat(
    pairs.map(([width, value]) => {
      const bytes = Buffer.alloc(8);
      bytes.writeBigInt64LE(BigInt(value));
      return bytes.subarray(0, width);
    }),
  );
}
const u16 = (...values) => fields(...values.map((value) => [2, value]));
const u32 = (...values) => fields(...values.map((value) => [4, value]));
const u64 = (...values) => fields(...values.map((value) => [8, value]));

/**
 * A zip file of `{ name: content }`. With `zip64: 'end'` only its end record is wide. `claims`
 * replaces what the directory says of each entry.
 */
export function zip(files, { stored = false, zip64 = false, comment = '', claims = {} } = {}) {
  const body = [];
  const directory = [];
  let position = 0;
  for (const [path, content] of Array.isArray(files) ? files : Object.entries(files)) {
    const name = Buffer.from(path);
    const plain = Buffer.from(content);
    const data = stored ? plain : deflateRawSync(plain);
    const { flags = 0, method = stored ? 0 : 8, size = plain.length } = claims;
    const extra =
      zip64 === true ? Buffer.concat([u16(1, 24), u64(size, data.length, position)]) : u16();
    const sizes = zip64 === true ? u32(-1, -1) : u32(data.length, size);
    const common = Buffer.concat([u16(20, flags, method), u32(0, 0), sizes, u16(name.length)]);
    body.push(u32(0x04034b50), common, u16(0), name, data);
    directory.push(u32(0x02014b50), u16(20), common, u16(extra.length, 0, 0, 0));
    directory.push(u32(0, zip64 === true ? -1 : position), name, extra);
    position += 30 + name.length + data.length;
  }
  const size = Buffer.concat(directory).length;
  const count = body.length / 5;
  const end = zip64
    ? [u32(0x06064b50), u64(44), u16(45, 45), u32(0, 0), u64(count, count, size, position)]
    : [];
  if (zip64) end.push(u32(0x07064b50, 0), u64(position + size), u32(1));
  end.push(u32(0x06054b50), u16(0, 0, count, count), zip64 ? u32(-1, -1) : u32(size, position));
  end.push(u16(Buffer.from(comment).length), Buffer.from(comment));
  return Buffer.concat([...body, ...directory, ...end]);
}

const FNV_PRIME = 0x01000193;

function hash(name, seed) {
  const mix = (value, byte) => Math.imul(value, FNV_PRIME) ^ byte;
  return Buffer.from(name).reduce(mix, seed) & 0x7fffffff;
}

/** A JDK image of `{ '/module/parent/base.extension': content }`, perhaps compressed. */
export function image(resources, compressor?) {
  let strings = Buffer.alloc(1);
  let locations = Buffer.alloc(1);
  let data = Buffer.alloc(0);
  const intern = (string) => {
    const offset = strings.length;
    strings = Buffer.concat([strings, Buffer.from(`${string}\0`)]);
    return offset;
  };

  const names = Object.keys(resources);
  const offsets = names.map((name) => {
    const parts = /^\/([^/]+)\/(?:(.*)\/)?([^.]*)(?:\.(.*))?$/.exec(name).slice(1);
    const plain = Buffer.from(resources[name]);
    let stored = plain;
    if (compressor) {
      const packed = deflateSync(plain);
      const header = [u32(0xcafefafa), u64(packed.length, plain.length)];
      stored = Buffer.concat([...header, u32(intern(compressor), 0), Buffer.of(1), packed]);
    }
    const values = parts.map((part) => intern(part ?? ''));
    values.push(data.length, compressor ? stored.length : 0, plain.length);
    const attributes = values.flatMap((value, at) => [((at + 1) << 3) | 1, value >> 8, value]);
    const offset = locations.length;
    locations = Buffer.concat([locations, Buffer.from([...attributes, 0])]);
    data = Buffer.concat([data, stored]);
    return offset;
  });

  // One seed that spreads all the names serves for every bucket.
  const slotsFor = (seed) => names.map((name) => hash(name, seed) % names.length);
  let seed = 1;
  while (new Set(slotsFor(seed)).size < names.length) seed++;
  const table = names.map((_, slot) => offsets[slotsFor(seed).indexOf(slot)]);
  const sizes = [names.length, names.length, locations.length, strings.length];
  const index = u32(0xcafedada, 0x10000, 0, ...sizes, ...names.map(() => seed), ...table);
  return Buffer.concat([index, locations, strings, data]);
}
