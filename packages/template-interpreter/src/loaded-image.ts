import type { Arena, Region } from '@zerospot/arena';
import { methodKindTraits } from '@zerospot/interpreter';
import { MethodKind } from '@zerospot/interpreter/constants';
import { DispatchArea, ImageLayout } from './image-layout.js';
import { addressOf, CodePages, PAGE_BYTES, readMemory } from './native-code.js';
import { FaultField, installSignalHandler, SIGNATURE } from './signal-handler.js';

const roundToPages = (bytes: number): number => Math.ceil(bytes / PAGE_BYTES) * PAGE_BYTES;

/**
 * An image in memory, bound to one arena.
 *
 *   | image | normal DispatchArea | safepoint DispatchArea |
 */
export class LoadedImage {
  readonly address: number;
  /** The offset of each MethodKind's code. */
  readonly generatedEntries: readonly number[];
  resume: (thread: number) => number;
  private pages: CodePages | undefined;
  private readonly matches: Region;

  constructor(image: Uint8Array, arena: Arena) {
    const imageEnd = roundToPages(image.length);
    // An instruction has two units, and its match two bytes.
    const areaBytes = roundToPages(arena.metadata.end) - DispatchArea.signature;
    const pages = (this.pages = new CodePages(imageEnd + 2 * areaBytes));
    const address = (this.address = pages.address);
    const normal = imageEnd - DispatchArea.signature;
    const safepoint = normal + areaBytes;
    this.matches = { start: normal, end: imageEnd + areaBytes };
    const header = new DataView(image.buffer, image.byteOffset);
    const offsetAt = (slot: number): number => header.getInt32(slot, true);
    this.generatedEntries = methodKindTraits.map((_, kind) =>
      offsetAt(ImageLayout.entryTable + kind * ImageLayout.addressSize),
    );

    pages.write(0, image);
    this.setVariables(ImageLayout.heapBase, addressOf(arena.u8));
    this.setVariables(ImageLayout.normalDispatch, address + normal);
    this.setVariables(ImageLayout.safepointDispatch, address + safepoint);
    const faultEntry = address + offsetAt(ImageLayout.faultEntry);
    for (const table of [normal, safepoint]) {
      const signature = table + DispatchArea.signature;
      this.setVariables(signature, SIGNATURE, address + signature, faultEntry, address);
    }
    pages.seal(ImageLayout.code, imageEnd);
    installSignalHandler(
      image.subarray(offsetAt(ImageLayout.signalHandler), offsetAt(ImageLayout.signalHandlerEnd)),
    );
    pages.functionAt(offsetAt(ImageLayout.relocationStub))(0);
    this.resume = pages.functionAt(ImageLayout.code);
  }

  /** Fills the entry table, given the offset of each MethodKind's entry. */
  setEntries(entries: readonly number[]): void {
    this.setVariables(ImageLayout.entryTable, ...entries.map((entry) => this.address + entry));
    const kind = MethodKind.zerolocals;
    this.setVariables(
      ImageLayout.inlineKind,
      entries[kind] === this.generatedEntries[kind] ? kind : -1,
    );
  }

  /** Makes every instruction unmatched again. */
  clearMatches(): void {
    this.pages?.clear(this.matches.start, this.matches.end);
  }

  /** The words that the fault entry has left, by FaultField. */
  lastFault(): BigUint64Array {
    const words = new BigUint64Array(FaultField.count);
    readMemory(this.address + ImageLayout.fault, words);
    return words;
  }

  unmap(): void {
    this.pages?.unmap();
    this.pages = undefined;
    this.resume = disposed;
  }

  private setVariables(offset: number, ...values: (number | bigint)[]): void {
    (this.pages ?? disposed()).write(offset, BigInt64Array.from(values, BigInt));
  }
}

function disposed(): never {
  throw new Error('the template interpreter has been disposed of');
}
