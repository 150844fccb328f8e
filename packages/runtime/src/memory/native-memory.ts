import type { Arena } from '@zerospot/arena';
import { Global, RawAddress } from '@zerospot/arena/constants';
import type { Host } from '../host/host.js';
import type { Machine } from '../host/machine.js';
import { javaLang } from '../utilities/java-error.js';

/** Memory that lies outside the arena, such as a mapped file. */
export interface Mapping {
  readonly size: number;
  /** Where it lies in the process, if it does and the Host has a Machine. */
  readonly address?: number;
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

const ALIAS = 2 ** RawAddress.aliasBit;
/** A mapping with no real address gets one from here on. */
const FIRST_SYNTHETIC = 2 * ALIAS;
const PAGE_BYTES = 4096;
/** How much of a copy between two mappings is held at a time. */
const CHUNK_BYTES = 1 << 20;

/** An allocation for which the arena has no room. */
class Overflow implements Mapping {
  readonly bytes: Uint8Array;
  readonly address: number | undefined;

  constructor(
    readonly size: number,
    machine: Machine | undefined,
  ) {
    this.bytes = new Uint8Array(new ArrayBuffer(size));
    this.address = machine?.addressOf(this.bytes);
  }

  read(offset: number, into: Uint8Array): void {
    into.set(this.bytes.subarray(offset, offset + into.length));
  }

  write(offset: number, bytes: Uint8Array): void {
    this.bytes.set(bytes, offset);
  }
}

/**
 * What `Unsafe` and direct buffers see at raw addresses: the arena, mappings, and C's own memory. On
 * a Host with a Machine the addresses are real, so that C can follow them.
 */
export class NativeMemory {
  /** The raw address of the arena's first byte. */
  readonly base: number;
  /** All of the process's memory from address 0 on, once C may have given Java a pointer. */
  process: Region | undefined = undefined;
  private readonly machine: Machine | undefined;
  /** In the order of their addresses. */
  private readonly regions: Region[] = [];
  private hasResidentHead = false;
  private bytesInArena = 0;

  constructor(
    private readonly arena: Arena,
    { machine }: Host,
  ) {
    this.machine = typeof machine === 'object' ? machine : undefined;
    this.base = this.machine?.addressOf(arena.u8) ?? 0;
    arena.i64[Global.arenaAddress >> 1] = BigInt(this.base);
  }

  /** The address of uninitialised bytes, or 0 if there is no room. */
  allocate(bytes: number): number {
    const { malloc } = this.arena;
    // The last quarter is left for stacks.
    const fits = this.bytesInArena + bytes <= (malloc.end - malloc.start) * 3;
    const block = fits ? malloc.allocate(Math.ceil(bytes / 4)) : 0;
    if (block !== 0) {
      this.bytesInArena += malloc.sizeOf(block)! * 4;
      return this.base + block * 4;
    }
    try {
      return this.map(new Overflow(bytes || 1, this.machine));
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
    if (this.locate(address, 0)) return this.unmap(address);
    this.bytesInArena -= size;
    this.arena.malloc.free((address - this.base) / 4);
  }

  /** Returns the address of the mapping's first byte. */
  map(mapping: Mapping): number {
    if (this.machine && mapping.address) return this.add(mapping.address, mapping);
    const last = this.regions.at(-1);
    const end = Math.max(FIRST_SYNTHETIC, last ? last.start + last.mapping.size : 0);
    // With a page between two, an access that runs over the end of one faults.
    return this.add((Math.ceil(end / PAGE_BYTES) + 1) * PAGE_BYTES, mapping);
  }

  /**
   * Maps a read-only file for good, with a copy of its first bytes at the very end of the arena. The
   * interpreters read those with no trap, and trap for the rest. Only one mapping can lie so.
   */
  mapWithResidentHead(mapping: Mapping, headBytes: number): number {
    const { malloc, u8 } = this.arena;
    const bytes = Math.ceil(headBytes / 16) * 16;
    if (this.hasResidentHead || bytes > mapping.size || !malloc.shrink(bytes / 4))
      return this.map(mapping);
    this.hasResidentHead = true;
    mapping.read(0, u8.subarray(u8.length - bytes));
    return this.add(ALIAS + this.base + u8.length - bytes, mapping);
  }

  unmap(address: number): void {
    const index = this.countUpTo(address) - 1;
    if (this.regions[index]?.start === address) this.regions.splice(index, 1);
  }

  /** Checks a range, and gives the region that it lies in. Undefined is the arena. */
  locate(address: number, length: number): Region | undefined {
    const { u8, immortal } = this.arena;
    const offset = address - this.base;
    if (length < 0) throw memoryFault();
    if (offset >= 0 && offset < u8.length) {
      if (offset < immortal.start * 4 || offset + length > u8.length) throw memoryFault();
      return undefined;
    }
    const region = this.regions[this.countUpTo(address) - 1];
    if (region && address + length <= region.start + region.mapping.size) return region;
    if (this.process && address >= 0 && address + length <= ALIAS) return this.process;
    throw memoryFault();
  }

  /** The memory itself, unless it is a file's or C's. */
  view(address: number, length: number): Uint8Array | undefined {
    if (length === 0) return new Uint8Array(0);
    const region = this.locate(address, length);
    if (region === undefined) return this.inArena(address, length);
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
    else into.set(this.inArena(address, into.length));
    return into;
  }

  write(address: number, bytes: Uint8Array): void {
    if (bytes.length === 0) return;
    const region = this.locate(address, bytes.length);
    if (!region) this.arena.u8.set(bytes, address - this.base);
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
    const source = this.locate(from, length);
    const target = this.locate(to, length);
    const { arena, base } = this;
    if (!source && !target)
      return void arena.u8.copyWithin(to - base, from - base, from - base + length);
    if (!target) return void this.readInto(from, this.inArena(to, length));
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
    const end = region ? region.start + region.mapping.size : this.base + this.arena.u8.length;
    const rest = this.view(address, end - address);
    if (!rest) throw memoryFault();
    return rest.slice(0, rest.indexOf(0));
  }

  private inArena(address: number, length: number): Uint8Array {
    return this.arena.u8.subarray(address - this.base, address - this.base + length);
  }

  private add(start: number, mapping: Mapping): number {
    this.regions.splice(this.countUpTo(start), 0, { start, mapping });
    return start;
  }

  /** How many regions start at or below an address. */
  private countUpTo(address: number): number {
    let [low, high] = [0, this.regions.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.regions[middle].start <= address) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** The size of an allocation. */
  private sizeOf(address: number): number {
    const region = this.locate(address, 0);
    if (region?.start === address && region.mapping instanceof Overflow) return region.mapping.size;
    const units = region ? undefined : this.arena.malloc.sizeOf((address - this.base) / 4);
    if (units === undefined) throw memoryFault();
    return units * 4;
  }
}

/** What an access to memory that is not there throws. */
export function memoryFault(): unknown {
  return javaLang('InternalError', 'a fault occurred in an unsafe memory access operation');
}
