import type { Arena } from '@zerospot/arena';
import { MethodKind } from '@zerospot/interpreter/constants';
import { DispatchArea, dispatchSlot, Form, ImageLayout } from './image-layout.js';
import { addressOf, CodePages } from './native-code.js';
import { tosStates } from './tos-state.js';

const PAGE_BYTES = 4096;
const roundToPages = (bytes: number): number => Math.ceil(bytes / PAGE_BYTES) * PAGE_BYTES;

/** The 32-bit words of an image from `start` to `end`, wherever the image lies in its buffer. */
function wordsOf(image: Uint8Array, start: number, end: number): Uint32Array {
  return new Uint32Array(new Uint8Array(image.subarray(start, end)).buffer);
}

/** Machine addresses for code offsets, each as two halves. */
function relocate(offsets: Uint32Array, base: number): Uint32Array {
  const low = base % 2 ** 32;
  const high = (base - low) / 2 ** 32;
  const halves = new Uint32Array(offsets.length * 2);
  for (let index = 0; index < offsets.length; index++) {
    const sum = low + offsets[index];
    halves[2 * index] = sum;
    halves[2 * index + 1] = sum > 0xffff_ffff ? high + 1 : high;
  }
  return halves;
}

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

    pages.write(0, image.subarray(0, ImageLayout.formEntries));
    pages.write(ImageLayout.code, image.subarray(ImageLayout.code));
    const entries = wordsOf(image, 0, ImageLayout.relocatedEnd).filter((_, half) => half % 2 === 0);
    const addresses = relocate(entries, address);
    pages.write(0, addresses);
    this.generatedEntries = [
      ...entries.subarray(0, ImageLayout.entryTableEnd / ImageLayout.addressSize),
    ];

    const forms = wordsOf(image, ImageLayout.formEntries, ImageLayout.code);
    pages.write(normal + DispatchArea.table, relocate(forms, address));
    for (const state of tosStates) {
      const half = ImageLayout.safepointEntries / 4 + 2 * state;
      const slot = safepoint + dispatchSlot(state, Form.unselected);
      pages.write(slot, addresses.subarray(half, half + 2));
    }
    this.setVariable(ImageLayout.heapBase, addressOf(arena.u8));
    this.setVariable(ImageLayout.normalDispatch, address + normal);
    this.setVariable(ImageLayout.safepointDispatch, address + safepoint);
    this.callStub = pages.seal(ImageLayout.code, imageEnd);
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
