import type { Address, Arena, Region } from '@zerospot/arena';
import { Global } from '@zerospot/arena/constants';
import { Bailout } from './compiler/compilation.js';
import { CodeCacheField, ModuleField, NMethodField, Stub } from './records.js';

const CHUNK_UNITS = 0x8000;

/** What the engine keeps for a byte of WebAssembly in its two tiers, and for a slot in each instance. */
const ENGINE_BYTES_PER_BYTE = 8;
const ENGINE_BYTES_PER_SLOT = 24;

/**
 * The modules, their records and the profiles, in the arena, where every OS thread can read them.
 * Nothing is freed by itself: once the cache is full, all of it is thrown away.
 */
export class CodeCache {
  readonly address: Address;
  /** An estimate of the memory that it costs, in the arena and in the engine. */
  bytes = 0;
  private chunks: Address[] = [];
  private top: Address = 0;
  private end: Address = 0;
  private lastModule: Address = 0;
  private regionTop: Address;

  /**
   * @param region All that it may use. By default it takes what it needs from malloc.
   * @throws Bailout if the arena is full.
   */
  constructor(
    private readonly arena: Arena,
    private readonly region?: Region,
  ) {
    this.regionTop = region?.start ?? 0;
    this.address = this.zeroed(CodeCacheField.size);
    this.set(CodeCacheField.slotCount, Stub.end);
    arena.i32[Global.codeCache] = this.address;
  }

  get(field: CodeCacheField): number {
    return this.arena.i32[this.address + field];
  }

  set(field: CodeCacheField, value: number): void {
    this.arena.i32[this.address + field] = value;
  }

  /** Zeroed units. @throws Bailout if the arena is full. */
  readonly allocate = (units: number): Address => {
    if (units > this.end - this.top) {
      const size = Math.max(units, CHUNK_UNITS);
      this.chunks.push((this.top = this.zeroed(size)));
      this.end = this.top + size;
      this.bytes += 4 * size;
    }
    this.top += units;
    return this.top - units;
  };

  readonly store = (record: readonly number[]): Address => {
    const address = this.allocate(record.length);
    this.arena.i32.set(record, address);
    return address;
  };

  newSlot(): number {
    return this.arena.i32[this.address + CodeCacheField.slotCount]++;
  }

  /** No OS thread may be running. Each instantiates the module before it runs again. */
  addModule(bytes: Uint8Array, nmethods: readonly Address[]): void {
    const { i32, u8 } = this.arena;
    const module = this.allocate(ModuleField.bytes + Math.ceil(bytes.length / 4));
    i32[module + ModuleField.byteLength] = bytes.length;
    u8.set(bytes, 4 * (module + ModuleField.bytes));
    i32[module + ModuleField.firstNMethod] = nmethods[0] ?? 0;
    nmethods.forEach((each, index) => (i32[each + NMethodField.next] = nmethods[index + 1] ?? 0));
    if (this.lastModule === 0) this.set(CodeCacheField.firstModule, module);
    else i32[this.lastModule + ModuleField.next] = module;
    this.lastModule = module;
    this.bytes +=
      ENGINE_BYTES_PER_BYTE * bytes.length +
      ENGINE_BYTES_PER_SLOT * this.get(CodeCacheField.slotCount);
    i32[this.address + CodeCacheField.version]++;
  }

  /** No OS thread may be running. */
  clear(): void {
    const { i32, malloc } = this.arena;
    for (const chunk of this.chunks.splice(0)) if (!this.region) malloc.free(chunk);
    this.regionTop = this.address + CodeCacheField.size;
    this.bytes = this.top = this.end = this.lastModule = 0;
    this.set(CodeCacheField.firstModule, 0);
    this.set(CodeCacheField.slotCount, Stub.end);
    i32.fill(0, this.address + CodeCacheField.heat, this.address + CodeCacheField.size);
    i32[this.address + CodeCacheField.version]++;
    i32[this.address + CodeCacheField.epoch]++;
  }

  private zeroed(units: number): Address {
    const { region } = this;
    const address = region ? this.regionTop : this.arena.malloc.allocate(units);
    if (address === 0 || (region && (this.regionTop += units) > region.end))
      throw new Bailout('no memory');
    this.arena.i32.fill(0, address, address + units);
    return address;
  }
}
