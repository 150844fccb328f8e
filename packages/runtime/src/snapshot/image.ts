import type { Address, Arena } from '@zerospot/arena';

/** What a snapshot or an archive holds besides its part of the arena's metadata region. */
export interface Image<State, Block extends string> {
  readonly state: State;
  readonly blocks: Readonly<Record<Block, Int32Array>>;
}

/** Puts the bytes of an image at the start of `place` and gives that part, or gives undefined if it has none. */
export type ImageReader = (place: Uint8Array) => Uint8Array | undefined;

function bytesOf({ buffer, byteOffset, byteLength }: ArrayBufferView): Uint8Array {
  return new Uint8Array(buffer, byteOffset, byteLength);
}

/** JSON, padded with spaces to whole units. */
function unitsOf(value: unknown): Int32Array {
  const bytes = new TextEncoder().encode(JSON.stringify(value));
  const units = new Int32Array(Math.ceil(bytes.length / 4));
  bytesOf(units).fill(' '.charCodeAt(0), bytes.length).set(bytes);
  return units;
}

/**
 * Saves the metadata from `start` up, with `image`. Only this build reads the result. The metadata
 * comes first, so that it can be read straight to its place.
 *
 *   | metadata | length, state as JSON | length, block | ... | length of the metadata |
 */
export function encodeImage<Block extends string>(
  { i32, metadata }: Arena,
  start: Address,
  names: readonly Block[],
  image: Image<unknown, Block>,
): Uint8Array {
  const blocks = [unitsOf(image.state), ...names.map((name) => image.blocks[name])];
  let at = metadata.top - start;
  const units = new Int32Array(blocks.reduce((sum, block) => sum + 1 + block.length, at + 1));
  units.set(i32.subarray(start, metadata.top));
  units[units.length - 1] = at;
  for (const block of blocks) {
    units[at++] = block.length;
    units.set(block, at);
    at += block.length;
  }
  return bytesOf(units);
}

/**
 * Adds an image's metadata to the arena's. Its blocks lie after that, up to `end`, and must be
 * copied and zeroed before more metadata is allocated.
 */
export function readImage<State, Block extends string>(
  { i32, u8, metadata }: Arena,
  names: readonly Block[],
  read: ImageReader,
): (Image<State, Block> & { readonly end: Address }) | undefined {
  const bytes = read(u8.subarray(metadata.top * 4, metadata.end * 4));
  if (!bytes) return undefined;
  const end = metadata.top + bytes.length / 4;
  let at = (metadata.top += i32[end - 1]);
  const next = (): Int32Array => {
    const length = i32[at++];
    return i32.subarray(at, (at += length));
  };
  // A browser decodes no text from shared memory, hence the copy.
  const state = JSON.parse(new TextDecoder().decode(next().slice())) as State;
  const blocks = Object.fromEntries(names.map((name) => [name, next()]));
  return { end, state, blocks: blocks as Record<Block, Int32Array> };
}
