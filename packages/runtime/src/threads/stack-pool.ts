import type { Address, Arena } from '@zerospot/arena';
import type { StackAllocator } from './stack-block.js';

const LARGEST_UNITS = 2 ** 13;
/** How much it keeps in all: 4 MiB. */
const CAPACITY_UNITS = 2 ** 20;
const BLOCKS_PER_SIZE = 64;

/**
 * Keeps some freed stacks for the next continuation that starts, grows or shrinks. Beside very many
 * live blocks, Malloc is slow to give out and take back one address again and again.
 */
export class StackPool implements StackAllocator {
  private readonly bySize = new Map<number, Address[]>();
  private units = 0;

  constructor(private readonly arena: Arena) {}

  allocate(units: number): Address {
    const address = this.bySize.get(units)?.pop();
    if (address === undefined) return this.arena.malloc.allocate(units);
    this.units -= units;
    return address;
  }

  free(address: Address, units: number): void {
    const blocks = this.bySize.get(units) ?? [];
    if (units > LARGEST_UNITS || blocks.length === BLOCKS_PER_SIZE)
      return this.arena.malloc.free(address);
    if (this.units > CAPACITY_UNITS) this.empty();
    blocks.push(address);
    this.bySize.set(units, blocks);
    this.units += units;
  }

  private empty(): void {
    for (const blocks of this.bySize.values()) {
      for (const address of blocks.splice(0)) this.arena.malloc.free(address);
    }
    this.units = 0;
  }
}
