import { BumpAllocator, type Region } from './bump-allocator.js';
import { Card, Global } from './constants.js';
import { Malloc } from './malloc.js';

/** The index of a 4-byte unit of the arena. */
export type Address = number;

/** The address of a Java object, or 0 for null. */
export type Ref = number;

/** The sizes of an arena's regions, in bytes. */
export interface ArenaSizes {
  readonly metadata: number;
  readonly immortal: number;
  readonly heap: number;
  readonly malloc: number;
}

const PAGE_BYTES = 0x10000;

/** Just under 2 GiB, so that every byte offset and the length itself are int32s. */
const MAXIMUM_BYTES = 2 ** 31 - PAGE_BYTES;
const CARD_TABLE_BYTES = (2 ** 29) >> Card.shift;
const FIXED_BYTES = Card.table + CARD_TABLE_BYTES;

/** Enough for tests and experiments with no class library. */
const SMALL: ArenaSizes = {
  metadata: 16 << 20,
  immortal: 1 << 20,
  heap: 16 << 20,
  malloc: 16 << 20,
};

const roundToPages = (bytes: number): number => Math.ceil(bytes / PAGE_BYTES) * PAGE_BYTES;

/** The one linear memory that holds all that a running bytecode can see. */
export class Arena {
  readonly sizes: ArenaSizes;
  readonly memory: WebAssembly.Memory;
  readonly i8: Int8Array;
  readonly u8: Uint8Array;
  readonly i16: Int16Array;
  readonly u16: Uint16Array;
  readonly i32: Int32Array;
  readonly f32: Float32Array;
  /** Index these two with half the address. */
  readonly f64: Float64Array;
  readonly i64: BigInt64Array;
  readonly view: DataView;

  /** Klass and Method records, and rewritten code. */
  readonly metadata: BumpAllocator;
  /** What never moves: mirrors, and the slots of global roots. */
  readonly immortal: BumpAllocator;
  readonly heap: Region;
  /** Threads, their stacks, and `Unsafe`'s memory. */
  readonly malloc: Malloc;

  /**
   * Reserves the memory; a page costs nothing until it is touched. A `malloc` size of Infinity takes
   * all that is left of 2 GiB. Another OS thread passes the first arena's `sizes` and `memory` to
   * see the same bytes, and must leave the allocators alone.
   */
  constructor(sizes: Partial<ArenaSizes> = {}, memory?: WebAssembly.Memory) {
    const wanted = { ...SMALL, ...sizes };
    let end: number = FIXED_BYTES;
    const carve = (bytes: number): Region => {
      const start = end;
      end = bytes === Infinity ? Math.max(start, MAXIMUM_BYTES) : start + roundToPages(bytes);
      return { start: start / 4, end: end / 4 };
    };
    this.metadata = new BumpAllocator('metadata', carve(wanted.metadata));
    this.immortal = new BumpAllocator('immortal', carve(wanted.immortal));
    this.heap = carve(wanted.heap);
    this.malloc = new Malloc(carve(wanted.malloc));
    if (end > MAXIMUM_BYTES) throw new RangeError(`an arena of ${end} bytes exceeds 2 GiB`);

    const pages = end / PAGE_BYTES;
    this.sizes = wanted;
    this.memory =
      memory ?? new WebAssembly.Memory({ initial: pages, maximum: pages, shared: true });
    const { buffer } = this.memory;
    this.i8 = new Int8Array(buffer);
    this.u8 = new Uint8Array(buffer);
    this.i16 = new Int16Array(buffer);
    this.u16 = new Uint16Array(buffer);
    this.i32 = new Int32Array(buffer);
    this.f32 = new Float32Array(buffer);
    this.f64 = new Float64Array(buffer);
    this.i64 = new BigInt64Array(buffer);
    this.view = new DataView(buffer);
    this.i32[Global.arenaBytes] = end;
  }

  /** Takes back all that was allocated, and zeroes the globals. The heap's owner wipes the heap. */
  reset(): void {
    for (const region of [this.metadata, this.immortal]) {
      this.i32.fill(0, region.start, region.top);
      region.top = region.start;
    }
    this.malloc.reset();
    this.i32.fill(0, Global.parallel, Global.arenaBytes);
    this.i32[Global.codeCache] = 0;
  }

  /** Stores a reference in an object or a root, and marks the card. */
  storeReference(address: Address, value: Ref): void {
    this.i32[address] = value;
    this.u8[Card.table + (address >> Card.shift)] = Card.dirty;
  }

  /** Marks the cards of `count` references that were stored from `address` up. */
  dirtyCards(address: Address, count: number): void {
    if (count === 0) return;
    const last = Card.table + ((address + count - 1) >> Card.shift);
    for (let card = Card.table + (address >> Card.shift); card <= last; card++) {
      this.u8[card] = Card.dirty;
    }
  }
}
