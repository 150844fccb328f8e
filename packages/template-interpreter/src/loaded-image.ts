import type { Arena } from '@zerospot/arena';
import { MethodKind } from '@zerospot/interpreter/constants';
import { DispatchArea, ImageLayout } from './image-layout.js';
import { addressOf, CodePages } from './native-code.js';

const PAGE_BYTES = 4096;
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
  callStub: (thread: number) => number;
  private pages: CodePages | undefined;

  constructor(image: Uint8Array, arena: Arena) {
    const imageEnd = roundToPages(image.length);
    // An instruction has two units, and its selection two bytes.
    const areaBytes = roundToPages(arena.metadata.end) - DispatchArea.table;
    const pages = (this.pages = new CodePages(imageEnd + 2 * areaBytes));
    const address = (this.address = pages.address);
    const normal = imageEnd - DispatchArea.table;
    const safepoint = normal + areaBytes;
    const header = new DataView(image.buffer, image.byteOffset);
    const offsetAt = (slot: number): number => header.getInt32(slot, true);
    this.generatedEntries = Array.from(
      { length: ImageLayout.entryTableEnd / ImageLayout.addressSize },
      (_, kind) => offsetAt(ImageLayout.entryTable + kind * ImageLayout.addressSize),
    );

    pages.write(0, image);
    this.setVariable(ImageLayout.heapBase, addressOf(arena.u8));
    this.setVariable(ImageLayout.normalDispatch, address + normal);
    this.setVariable(ImageLayout.safepointDispatch, address + safepoint);
    pages.seal(ImageLayout.code, imageEnd);
    pages.functionAt(offsetAt(ImageLayout.relocationStub))(0);
    this.callStub = pages.functionAt(ImageLayout.code);
  }

  setEntry(kind: MethodKind, entry: number): void {
    this.setVariable(ImageLayout.entryTable + kind * ImageLayout.addressSize, this.address + entry);
    if (kind === MethodKind.zerolocals) {
      this.setVariable(ImageLayout.inlineKind, entry === this.generatedEntries[kind] ? kind : -1);
    }
  }

  unmap(): void {
    this.pages?.unmap();
    this.pages = undefined;
    this.callStub = disposed;
  }

  private setVariable(offset: number, value: number | bigint): void {
    (this.pages ?? disposed()).write(offset, BigInt64Array.of(BigInt(value)));
  }
}

function disposed(): never {
  throw new Error('the template interpreter has been disposed of');
}
