import type { Address, Arena } from '@zerospot/arena';
import type { HeapState } from '@zerospot/gc';
import type { ModuleDescription } from '../oops/modules.js';
import { type Image, type ImageReader, readImage } from './image.js';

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
  /** A digest of the metadata. An archive fits only the snapshot that it was made on. */
  readonly fingerprint: number;
  /** By Klass id. An array or a primitive type has none. */
  readonly names: readonly string[];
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

export const SNAPSHOT_BLOCKS = [
  'immortal',
  'objects',
  'blockOffsets',
  'immortalReferences',
  'selectors',
  'strings',
  /** By Klass id: its SavedClass record, or 0 for an array or a primitive type. */
  'classes',
] as const;

/** A booted VM at rest, on its way into a new arena. */
export interface Snapshot extends Image<SavedState, (typeof SNAPSHOT_BLOCKS)[number]> {
  /** Its metadata is in place, and the other parts lie after that until they are restored. */
  readonly arena: Arena;
  readonly end: Address;
}

/** Reads what `takeSnapshot` gave into a new arena. */
export function readSnapshot(arena: Arena, read: ImageReader): Snapshot | undefined {
  const image = readImage<SavedState, (typeof SNAPSHOT_BLOCKS)[number]>(
    arena,
    SNAPSHOT_BLOCKS,
    read,
  );
  return image && { ...image, arena };
}
