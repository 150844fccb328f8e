import type { Address } from '@zerospot/arena';
import type { HeapState } from '@zerospot/gc';
import type { ModuleDescription } from '../classes/modules.js';

/** A class that the boot loader has: in the JDK's image, or defined from the bytes in a block. */
export interface SavedClass {
  readonly name: string;
  readonly address: Address;
  /** Where its bytes start and end in the `classes` block. */
  readonly bytes?: readonly [number, number];
  readonly nestHost?: Address;
  /** The entries of `ConstantPoolCache.roots`. */
  readonly roots?: readonly (readonly [number, Address])[];
}

export interface SavedLoader {
  readonly root: Address;
  readonly unnamedModule: number;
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
  readonly klassCount: number;
  readonly primitives: readonly (Address | null)[];
  readonly classes: readonly SavedClass[];
  readonly loaders: readonly SavedLoader[];
  readonly modules: readonly SavedModule[];
  readonly bootPackageSources: readonly (readonly [string, string])[];
  /** The name, descriptor and record of each method handle linker. */
  readonly linkers: readonly (readonly [string, string, Address])[];
  /** Roots that hold the `java.lang.Thread`s: the running one, then those yet to run. */
  readonly threads: readonly Address[];
  /** Every string that the Java code may have used as the name of a system property. */
  readonly consultedProperties: readonly string[];
}

const BLOCKS = [
  'metadata',
  'immortal',
  'objects',
  'blockOffsets',
  'immortalReferences',
  'selectors',
  'strings',
  'classes',
] as const;

/** A booted VM at rest: the used parts of its arena, and what the runtime knows about them. */
export interface Snapshot {
  readonly state: SavedState;
  readonly blocks: Readonly<Record<(typeof BLOCKS)[number], Int32Array>>;
}

export function bytesOf({ buffer, byteOffset, byteLength }: ArrayBufferView): Uint8Array {
  return new Uint8Array(buffer, byteOffset, byteLength);
}

/** A copy of some bytes, padded to whole units with `padding`. */
export function unitsOf(bytes: Uint8Array, padding: number = 0): Int32Array {
  const units = new Int32Array(Math.ceil(bytes.length / 4));
  bytesOf(units).fill(padding, bytes.length).set(bytes);
  return units;
}

/** The state as JSON and then the blocks, each after its length in units. Only this build reads it. */
export function encodeSnapshot({ state, blocks }: Snapshot): Uint8Array {
  const json = unitsOf(new TextEncoder().encode(JSON.stringify(state)), ' '.charCodeAt(0));
  const parts = [json, ...BLOCKS.map((name) => blocks[name])];
  const units = new Int32Array(parts.reduce((sum, part) => sum + 1 + part.length, 0));
  let at = 0;
  for (const part of parts) {
    units[at++] = part.length;
    units.set(part, at);
    at += part.length;
  }
  return bytesOf(units);
}

/** @param bytes Whole and 4-aligned. The blocks are views of them. */
export function decodeSnapshot(bytes: Uint8Array): Snapshot {
  const units = new Int32Array(bytes.buffer, bytes.byteOffset, bytes.length / 4);
  let at = 0;
  const next = (): Int32Array => {
    const length = units[at++];
    return units.subarray(at, (at += length));
  };
  const state = JSON.parse(new TextDecoder().decode(next())) as SavedState;
  const blocks = Object.fromEntries(BLOCKS.map((name) => [name, next()]));
  return { state, blocks: blocks as Snapshot['blocks'] };
}
