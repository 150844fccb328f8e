const sizeClass = (units: number): number => 31 - Math.clz32(units);

/** The gaps below an allocator's top. The books lie outside the arena, and neighbours merge. */
export class FreeList {
  /** The size of all the gaps. */
  units = 0;
  private readonly sizeByStart = new Map<number, number>();
  private readonly startByEnd = new Map<number, number>();
  private readonly bySizeClass: (Set<number> | undefined)[] = [];

  /** The address of `size` units out of a gap, or 0. */
  reuse(size: number): number {
    for (let index = sizeClass(size); index < this.bySizeClass.length; index++) {
      // Only the first class can hold blocks that are too small; a few tries bound the search.
      let tries = 8;
      for (const start of this.bySizeClass[index] ?? []) {
        if (this.sizeByStart.get(start)! >= size) {
          const rest = this.take(start) - size;
          if (rest > 0) this.give(start + size, rest);
          return start;
        }
        if (--tries === 0) break;
      }
    }
    return 0;
  }

  /** Takes a block back, and returns what the allocator's `top` is then. */
  release(address: number, size: number, top: number): number {
    const start = this.startByEnd.get(address) ?? address;
    if (start !== address) this.take(start);
    let end = address + size;
    if (this.sizeByStart.has(end)) end += this.take(end);
    if (end === top) return start;
    this.give(start, end - start);
    return top;
  }

  private give(start: number, size: number): void {
    this.units += size;
    this.sizeByStart.set(start, size);
    this.startByEnd.set(start + size, start);
    (this.bySizeClass[sizeClass(size)] ??= new Set()).add(start);
  }

  private take(start: number): number {
    const size = this.sizeByStart.get(start)!;
    this.units -= size;
    this.sizeByStart.delete(start);
    this.startByEnd.delete(start + size);
    this.bySizeClass[sizeClass(size)]!.delete(start);
    return size;
  }
}
