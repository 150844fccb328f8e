import type { GeneratorOptions } from './interpreter-macro-assembler.js';
import { TemplateInterpreterGenerator } from './template-interpreter-generator.js';

/**
 * Keeps generated images, to save generating them at the next start; a Map will do. The key is a
 * plain file name that covers the CPU's features and the options. It does not cover the generator,
 * so each build needs a cache of its own. The images are run: only their owner may write them.
 */
export interface ImageCache {
  /** The image that was stored under `key`, if any. */
  get(key: string): Uint8Array | undefined;
  /** Stores an image. */
  set(key: string, image: Uint8Array): unknown;
}

const CHECKSUM_BYTES = 4;

function keyOf({ features, useTosCaching }: GeneratorOptions): string {
  const traits = { ...features, tos: useTosCaching };
  const present = Object.entries(traits).flatMap(([name, isOn]) => (isOn ? [name] : []));
  return ['x64', ...present].join('-');
}

const viewOf = (bytes: Uint8Array): DataView => new DataView(bytes.buffer, bytes.byteOffset);

/** Generation repeats exactly and nothing writes to an image, so a process needs each only once. */
const obtained = new Map<string, Uint8Array>();

/** The image for these options: from the cache if it is there and whole, or else generated. */
export function obtainImage(options: GeneratorOptions, cache?: ImageCache): Uint8Array {
  const key = keyOf(options);
  const generate = (): Uint8Array =>
    obtained.get(key) ?? new TemplateInterpreterGenerator(options).generateAll().image;
  const image = cache ? throughCache(cache, key, generate) : generate();
  obtained.set(key, image);
  return image;
}

function throughCache(cache: ImageCache, key: string, generate: () => Uint8Array): Uint8Array {
  // Not imported, since a browser has no such module, and needs no cache.
  const { crc32 } = process.getBuiltinModule('node:zlib');
  const checksum = (image: Uint8Array): number => crc32(image, crc32(key));
  const cached = cache.get(key);
  if (cached && cached.length > CHECKSUM_BYTES) {
    const image = cached.subarray(CHECKSUM_BYTES);
    if (viewOf(cached).getUint32(0) === checksum(image)) return image;
  }
  const image = generate();
  const entry = new Uint8Array(CHECKSUM_BYTES + image.length);
  viewOf(entry).setUint32(0, checksum(image));
  entry.set(image, CHECKSUM_BYTES);
  cache.set(key, entry);
  return image;
}
