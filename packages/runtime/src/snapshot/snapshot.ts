import type { Address, Arena } from '@zerospot/arena';
import type { HeapState } from '@zerospot/gc';
import type { ModuleDescription } from '../oops/modules.js';

/** Where some bytes that a snapshot keeps in the metadata region start and end. */
export type SavedBytes = readonly [number, number];

/** What a snapshot keeps of a boot class besides its outline. */
export interface SavedClass {
  readonly name: string;
  /** Unless the JDK's image has them. */
  readonly bytes?: SavedBytes;
  readonly nestHost?: Address;
  /** The entries of `ConstantPoolCache.roots`. */
  readonly roots?: readonly (readonly [number, Address])[];
}

export interface SavedLoader {
  readonly root: Address;
  readonly unnamedModule: number;
  readonly moduleNames: readonly string[];
  /** The name, the module's id, and the ids that it is exported to. */
  readonly packages: readonly (readonly [string, number, number[]])[];
}

export interface SavedModule {
  readonly root: Address;
  readonly description: ModuleDescription;
  readonly reads: readonly number[];
}

/** The runtime's own records, as plain data. */
export interface SavedState {
  readonly heap: Omit<HeapState, 'blockOffsets' | 'immortalReferences'>;
  readonly methodHandleForm: number;
  readonly lambdaFormEntry: number;
  readonly hashState: number;
  readonly primitives: readonly (Address | null)[];
  /** The boot loader's table. */
  readonly classes: readonly (readonly [string, Address])[];
  readonly loaders: readonly SavedLoader[];
  readonly modules: readonly SavedModule[];
  readonly bootPackageSources: readonly (readonly [string, string])[];
  /** The name, descriptor and record of each method handle linker. */
  readonly linkers: readonly (readonly [string, string, Address])[];
  /** Roots that hold the `java.lang.Thread`s: the running one, then those yet to run. */
  readonly threads: readonly Address[];
  /** The system properties whose values, or absence, the library has kept. */
  readonly consultedProperties: readonly string[];
}

const BLOCKS = [
  'immortal',
  'objects',
  'blockOffsets',
  'immortalReferences',
  'selectors',
  'strings',
  /** For each Klass id: its record, and the SavedBytes of the JSON of its SavedClass and outline. */
  'classes',
] as const;

/** What a snapshot holds besides the arena's metadata region. */
export interface SnapshotParts {
  readonly state: SavedState;
  readonly blocks: Readonly<Record<(typeof BLOCKS)[number], Int32Array>>;
}

/** A booted VM at rest, on its way into a new arena. */
export interface Snapshot extends SnapshotParts {
  /** Its metadata is in place, and the other parts lie after that until they are restored. */
  readonly arena: Arena;
  readonly end: Address;
}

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
 * Only this build reads the result. Most of it is metadata, which comes first so that it can be
 * read straight to its place.
 *
 *   | metadata | length, state as JSON | length, block | ... | length of the metadata |
 */
export function encodeSnapshot({ i32, metadata }: Arena, parts: SnapshotParts): Uint8Array {
  const blocks = [unitsOf(parts.state), ...BLOCKS.map((name) => parts.blocks[name])];
  let at = metadata.top - metadata.start;
  const units = new Int32Array(blocks.reduce((sum, block) => sum + 1 + block.length, at + 1));
  units.set(i32.subarray(metadata.start, metadata.top));
  units[units.length - 1] = at;
  for (const block of blocks) {
    units[at++] = block.length;
    units.set(block, at);
    at += block.length;
  }
  return bytesOf(units);
}

/**
 * Reads a snapshot into a new arena.
 *
 * @param read Puts what `encodeSnapshot` gave at the start of `place` and returns that part, or
 *   returns undefined if it has none. The arena is then spoilt.
 */
export function readSnapshot(
  arena: Arena,
  read: (place: Uint8Array) => Uint8Array | undefined,
): Snapshot | undefined {
  const { i32, u8, metadata } = arena;
  const bytes = read(u8.subarray(metadata.start * 4, metadata.end * 4));
  if (!bytes) return undefined;
  const end = metadata.start + bytes.length / 4;
  let at = (metadata.top = metadata.start + i32[end - 1]);
  const next = (): Int32Array => {
    const length = i32[at++];
    return i32.subarray(at, (at += length));
  };
  // A browser decodes no text from shared memory, hence the copy.
  const state = JSON.parse(new TextDecoder().decode(next().slice())) as SavedState;
  const blocks = Object.fromEntries(BLOCKS.map((name) => [name, next()]));
  return { arena, end, state, blocks: blocks as Snapshot['blocks'] };
}
