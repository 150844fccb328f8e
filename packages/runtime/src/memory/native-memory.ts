import type { Arena } from '@zerospot/arena';
import { javaLang } from '../utilities/java-error.js';

/** Memory that lies outside the arena, such as a mapped file. */
export interface Mapping {
  readonly size: number;
  read(offset: number, into: Uint8Array): void;
  /** A read-only mapping has none. */
  write?(offset: number, bytes: Uint8Array): void;
  /** An atomic compare-and-exchange, if other processes share the memory. */
  exchange?(offset: number, bytes: 4 | 8, expected: bigint, value: bigint): bigint;
}

/** A mapping and the address of its first byte. */
export interface Region {
  readonly start: number;
  readonly mapping: Mapping;
}

/** Addresses past the arena are given out in slots of this size. The interpreters leave all of them to natives. */
const SLOT_BYTES = 2 ** 32;
/** How much of a copy between two mappings is held at a time. */
const CHUNK_BYTES = 1 << 20;

/** An allocation for which the arena has no room. */
class Overflow implements Mapping {
  readonly bytes: Uint8Array;

  constructor(readonly size: number) {
    this.bytes = new Uint8Array(size);
  }

  read(offset: number, into: Uint8Array): void {
    into.set(this.bytes.subarray(offset, offset + into.length));
  }

  write(offset: number, bytes: Uint8Array): void {
    this.bytes.set(bytes, offset);
  }
}

/** What `Unsafe` and direct buffers see at raw addresses: byte offsets into the arena, and mappings. */
export class NativeMemory {
  /** By slot. The first is the arena's, at whose end one mapping may begin. */
  private readonly regions: (Region | undefined)[] = [undefined];
  private readonly freeSlots: number[] = [];
  private bytesInArena = 0;

  constructor(private readonly arena: Arena) {}

  /** The address of uninitialised bytes, or 0 if there is no room. */
  allocate(bytes: number): number {
    const { malloc } = this.arena;
    // The last quarter is left for stacks.
    const fits = this.bytesInArena + bytes <= (malloc.end - malloc.start) * 3;
    const address = fits ? malloc.allocate(Math.ceil(bytes / 4)) * 4 : 0;
    if (address !== 0) {
      this.bytesInArena += this.sizeOf(address);
      return address;
    }
    try {
      return this.map(new Overflow(bytes));
    } catch (error) {
      if (error instanceof RangeError) return 0;
      throw error;
    }
  }

  /** As C's `realloc`: on failure it returns 0 and the old block stays. */
  reallocate(address: number, bytes: number): number {
    const oldBytes = address === 0 ? 0 : this.sizeOf(address);
    const moved = this.allocate(bytes);
    if (moved !== 0) {
      this.copy(address, moved, Math.min(bytes, oldBytes));
      this.free(address);
    }
    return moved;
  }

  free(address: number): void {
    if (address === 0) return;
    const size = this.sizeOf(address);
    if (address >= SLOT_BYTES) return this.unmap(address);
    this.bytesInArena -= size;
    this.arena.malloc.free(address / 4);
  }

  /** Returns the address of the mapping's first byte. */
  map(mapping: Mapping): number {
    const { regions } = this;
    const slots = Math.ceil(mapping.size / SLOT_BYTES) || 1;
    const first = (slots === 1 ? this.freeSlots.pop() : undefined) ?? regions.length;
    const region = { start: first * SLOT_BYTES, mapping };
    for (let slot = first; slot < first + slots; slot++) regions[slot] = region;
    return region.start;
  }

  /**
   * Maps a read-only file for good, with a copy of its first bytes at the very end of the arena. The
   * interpreters read those with no trap, and trap for the rest. Only one mapping can lie so.
   */
  mapWithResidentHead(mapping: Mapping, headBytes: number): number {
    const { malloc, u8 } = this.arena;
    const bytes = Math.ceil(headBytes / 16) * 16;
    if (this.regions[0] || bytes > mapping.size || !malloc.shrink(bytes / 4))
      return this.map(mapping);
    const start = u8.length - bytes;
    mapping.read(0, u8.subarray(start));
    this.regions[0] = { start, mapping };
    return start;
  }

  unmap(address: number): void {
    const { regions } = this;
    for (let slot = address / SLOT_BYTES; regions[slot]?.start === address; slot++) {
      regions[slot] = undefined;
      this.freeSlots.push(slot);
    }
  }

  /** Checks a range, and gives the region that it lies in. Undefined is the arena. */
  locate(address: number, length: number): Region | undefined {
    const region = this.regions[Math.floor(address / SLOT_BYTES)];
    const isMapped = region !== undefined && address >= region.start;
    const end = isMapped ? region.start + region.mapping.size : this.arena.u8.length;
    if (length < 0 || address < this.arena.immortal.start * 4 || address + length > end)
      throw memoryFault();
    return isMapped ? region : undefined;
  }

  /** The memory itself, unless it is a file's. */
  view(address: number, length: number): Uint8Array | undefined {
    if (length === 0) return new Uint8Array(0);
    const region = this.locate(address, length);
    if (region === undefined) return this.arena.u8.subarray(address, address + length);
    const { mapping, start } = region;
    return mapping instanceof Overflow
      ? mapping.bytes.subarray(address - start, address - start + length)
      : undefined;
  }

  /** The bytes at an address, not to be changed. They may be the memory itself. */
  read(address: number, length: number): Uint8Array {
    return this.view(address, length) ?? this.readInto(address, new Uint8Array(length));
  }

  readInto(address: number, into: Uint8Array): Uint8Array {
    const region = this.locate(address, into.length);
    if (region) region.mapping.read(address - region.start, into);
    else into.set(this.arena.u8.subarray(address, address + into.length));
    return into;
  }

  write(address: number, bytes: Uint8Array): void {
    if (bytes.length === 0) return;
    const region = this.locate(address, bytes.length);
    if (!region) this.arena.u8.set(bytes, address);
    else if (region.mapping.write) region.mapping.write(address - region.start, bytes);
    else throw memoryFault();
  }

  /** Lets a call of the Host fill the start of a range. It returns how many bytes, if any. */
  receive<Count extends number | undefined>(
    address: number,
    length: number,
    fill: (into: Uint8Array) => Count,
  ): Count {
    const view = this.view(address, length);
    const into = view ?? new Uint8Array(length);
    const count = fill(into);
    if (!view && count) this.write(address, into.subarray(0, count));
    return count;
  }

  /** As C's `memmove`. */
  copy(from: number, to: number, length: number): void {
    if (length === 0) return;
    const [source, target] = [this.locate(from, length), this.locate(to, length)];
    const { u8 } = this.arena;
    if (!source && !target) return void u8.copyWithin(to, from, from + length);
    if (!target) return void this.readInto(from, u8.subarray(to, to + length));
    for (let done = 0; done < length; done += CHUNK_BYTES) {
      const count = Math.min(CHUNK_BYTES, length - done);
      const offset = to > from ? length - done - count : done;
      this.write(to + offset, this.read(from + offset, count));
    }
  }

  fill(address: number, length: number, value: number): void {
    if (this.view(address, length)?.fill(value)) return;
    const chunk = new Uint8Array(Math.min(length, CHUNK_BYTES)).fill(value);
    for (let done = 0; done < length; done += CHUNK_BYTES)
      this.write(address + done, chunk.subarray(0, length - done));
  }

  /** A copy of the bytes up to the first NUL. */
  readCString(address: number): Uint8Array {
    const region = this.locate(address, 1);
    const end = region ? region.start + region.mapping.size : this.arena.u8.length;
    const rest = this.view(address, end - address);
    if (!rest) throw memoryFault();
    return rest.slice(0, rest.indexOf(0));
  }

  /** The size of an allocation. */
  private sizeOf(address: number): number {
    const region = this.locate(address, 0);
    if (region?.start === address && region.mapping instanceof Overflow) return region.mapping.size;
    const units = region ? undefined : this.arena.malloc.sizeOf(address / 4);
    if (units === undefined) throw memoryFault();
    return units * 4;
  }
}

/** What an access to memory that is not there throws. */
export function memoryFault(): unknown {
  return javaLang('InternalError', 'a fault occurred in an unsafe memory access operation');
}
