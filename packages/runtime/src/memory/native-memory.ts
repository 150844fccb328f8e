import type { Arena } from '@zerospot/arena';
import { javaLang } from '../utilities/java-error.js';

/** Memory that lies outside the arena and is fetched as it is touched, such as a mapped file. */
export interface Mapping {
  readonly size: number;
  read(offset: number, length: number): Uint8Array;
  /** A read-only mapping has none. */
  write?(offset: number, bytes: Uint8Array): void;
}

/** Each mapping has 4 GiB of addresses to itself. The interpreters leave all of them to natives. */
const MAPPING_SPAN = 2 ** 32;

/** What `Unsafe` and direct buffers see at raw addresses: byte offsets into the arena, and mappings. */
export class NativeMemory {
  private readonly mappings: (Mapping | undefined)[] = [undefined];
  /** The mapping that begins in the arena, if there is one. */
  private straddling: { readonly address: number; readonly mapping: Mapping } | undefined;

  constructor(private readonly arena: Arena) {}

  /** The address of uninitialised bytes, or 0 if there is no room. */
  allocate(bytes: number): number {
    return this.arena.malloc.allocate(Math.ceil(bytes / 4)) * 4;
  }

  /** As C's `realloc`: on failure it returns 0 and the old block stays. */
  reallocate(address: number, bytes: number): number {
    const oldBytes = address === 0 ? 0 : this.sizeOf(address);
    const moved = this.allocate(bytes);
    if (moved !== 0) {
      this.arena.u8.copyWithin(moved, address, address + Math.min(bytes, oldBytes));
      this.free(address);
    }
    return moved;
  }

  free(address: number): void {
    if (address === 0) return;
    this.sizeOf(address);
    this.arena.malloc.free(address / 4);
  }

  /** Returns the address of the mapping's first byte. It may hold 4 GiB at most. */
  map(mapping: Mapping): number {
    const free = this.mappings.indexOf(undefined, 1);
    const index = free < 0 ? this.mappings.length : free;
    this.mappings[index] = mapping;
    return index * MAPPING_SPAN;
  }

  /**
   * Maps a read-only file for good, with a copy of its first bytes at the very end of the arena. The
   * interpreters read those with no trap, and trap for the rest. Only one mapping can lie so.
   */
  mapWithResidentHead(mapping: Mapping, headBytes: number): number {
    const { malloc, u8 } = this.arena;
    const bytes = Math.ceil(headBytes / 16) * 16;
    if (this.straddling || bytes > mapping.size || !malloc.shrink(bytes / 4))
      return this.map(mapping);
    const address = u8.length - bytes;
    u8.set(mapping.read(0, bytes), address);
    this.straddling = { address, mapping };
    return address;
  }

  unmap(address: number): void {
    this.mappings[Math.floor(address / MAPPING_SPAN)] = undefined;
  }

  /** The mapping that an address lies in, if any. */
  mappingAt(address: number): Mapping | undefined {
    const { straddling } = this;
    if (address >= MAPPING_SPAN) return this.mappings[Math.floor(address / MAPPING_SPAN)];
    return straddling && address >= straddling.address ? straddling.mapping : undefined;
  }

  /** The bytes at an address, not to be changed. They may be a view of the arena. */
  read(address: number, length: number): Uint8Array {
    if (length === 0) return new Uint8Array(0);
    const mapping = this.locate(address, length);
    if (mapping) return mapping.read(this.offsetOf(address), length);
    return this.arena.u8.subarray(address, address + length);
  }

  write(address: number, bytes: Uint8Array): void {
    if (bytes.length === 0) return;
    const mapping = this.locate(address, bytes.length);
    if (!mapping) this.arena.u8.set(bytes, address);
    else if (mapping.write) mapping.write(this.offsetOf(address), bytes);
    else throw fault();
  }

  fill(address: number, length: number, value: number): void {
    if (this.locate(address, length)) this.write(address, new Uint8Array(length).fill(value));
    else this.arena.u8.fill(value, address, address + length);
  }

  /** A copy of the bytes up to the first NUL. */
  readCString(address: number): Uint8Array {
    const { u8 } = this.arena;
    if (this.locate(address, 1)) throw fault();
    return u8.slice(address, u8.indexOf(0, address));
  }

  /** Where in its mapping an address lies. */
  private offsetOf(address: number): number {
    return address < MAPPING_SPAN ? address - this.straddling!.address : address % MAPPING_SPAN;
  }

  private sizeOf(address: number): number {
    const units = this.arena.malloc.sizeOf(address / 4);
    if (units === undefined) throw fault();
    return units * 4;
  }

  /** Checks a range. Undefined means that it lies in the arena. */
  private locate(address: number, length: number): Mapping | undefined {
    const mapping = this.mappingAt(address);
    const isValid = mapping
      ? this.offsetOf(address) + length <= mapping.size
      : address >= this.arena.immortal.start * 4 && address + length <= this.arena.u8.length;
    if (!isValid || length < 0) throw fault();
    return mapping;
  }
}

function fault(): unknown {
  return javaLang('InternalError', 'a fault occurred in an unsafe memory access operation');
}
