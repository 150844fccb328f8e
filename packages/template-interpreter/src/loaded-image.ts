import type { Arena, Region } from '@zerospot/arena';
import { methodKindTraits } from '@zerospot/interpreter';
import { MethodKind } from '@zerospot/interpreter/constants';
import { DispatchArea, ImageLayout, offsetIn, roundToPages } from './image-layout.js';
import type { Machine } from './machine.js';
import { SIGNATURE } from './signal-handler.js';

/**
 * An image in memory, bound to one arena.
 *
 *   | image | normal DispatchArea | safepoint DispatchArea |
 */
export class LoadedImage {
  /** The offset of each MethodKind's code. */
  readonly generatedEntries: readonly number[];
  resume: (thread: number) => number;
  private live: Machine | undefined;
  private readonly matches: Region;

  constructor(
    image: Uint8Array,
    arena: Arena,
    MachineKind: new (image: Uint8Array, size: number, arena: Arena) => Machine,
  ) {
    const imageEnd = roundToPages(image.length);
    // An instruction has two units, and its match two bytes.
    const areaBytes = roundToPages(arena.metadata.end) - DispatchArea.signature;
    const machine = (this.live = new MachineKind(image, imageEnd + 2 * areaBytes, arena));
    const { address } = machine;
    const normal = imageEnd - DispatchArea.signature;
    const safepoint = normal + areaBytes;
    this.matches = { start: normal, end: imageEnd + areaBytes };
    this.generatedEntries = methodKindTraits.map((_, kind) =>
      offsetIn(image, ImageLayout.entryTable + kind * ImageLayout.addressSize),
    );

    this.setVariables(ImageLayout.heapBase, machine.arenaAddress);
    this.setVariables(ImageLayout.normalDispatch, address + normal);
    this.setVariables(ImageLayout.safepointDispatch, address + safepoint);
    const faultEntry = address + offsetIn(image, ImageLayout.faultEntry);
    for (const table of [normal, safepoint]) {
      const signature = table + DispatchArea.signature;
      this.setVariables(signature, SIGNATURE, address + signature, faultEntry, address);
    }
    this.resume = machine.start();
  }

  get machine(): Machine {
    return this.live ?? disposed();
  }

  /** Fills the entry table, given the offset of each MethodKind's entry. */
  setEntries(entries: readonly number[]): void {
    this.setVariables(
      ImageLayout.entryTable,
      ...entries.map((entry) => this.machine.address + entry),
    );
    const kind = MethodKind.zerolocals;
    this.setVariables(
      ImageLayout.inlineKind,
      entries[kind] === this.generatedEntries[kind] ? kind : -1,
    );
  }

  /** Makes every instruction unmatched again. */
  clearMatches(): void {
    this.live?.clear(this.matches.start, this.matches.end);
  }

  unmap(): void {
    this.live?.dispose();
    this.live = undefined;
    this.resume = disposed;
  }

  private setVariables(offset: number, ...values: (number | bigint)[]): void {
    this.machine.write(offset, BigInt64Array.from(values, BigInt));
  }
}

function disposed(): never {
  throw new Error('the template interpreter has been disposed of');
}
