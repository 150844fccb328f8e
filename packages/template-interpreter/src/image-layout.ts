import type { TosState } from './tos-state.js';

/**
 * The generated image, by byte offset. The tables hold offsets into it until it is loaded, and
 * machine addresses afterwards. All else is position-independent.
 *
 *   | normal DispatchTable | safepoint DispatchTable | entry table | variables | code ...
 *   |                          read and write                                  | read and execute
 *
 * A DispatchTable is [TosState][256] addresses, and the entry table has one for each MethodKind.
 */
export const enum ImageLayout {
  addressSize = 8,
  dispatchRow = 256 * addressSize,
  normalTable = 0,
  safepointTable = normalTable + 5 * dispatchRow,
  entryTable = safepointTable + 5 * dispatchRow,
  tablesEnd = entryTable + 128 * addressSize,
  heapBase = tablesEnd,
  /** The MethodKind whose entry the call templates carry inline, or -1 once that is replaced. */
  inlineKind = heapBase + addressSize,
  /** The call stub comes first. */
  code = 6 * 4096,
}

/** One code offset for each TosState. */
export type EntryPoint = number[];

/** A view of one DispatchTable in an image. */
export class DispatchTable {
  private readonly halves: Int32Array;

  constructor(image: Uint8Array, start: ImageLayout.normalTable | ImageLayout.safepointTable) {
    this.halves = new Int32Array(image.buffer, image.byteOffset + start, 5 * 256 * 2);
  }

  set(state: TosState, opcode: number, offset: number): void {
    this.halves[(state * 256 + opcode) * 2] = offset;
  }

  /** Sends every opcode to the same code. */
  fill(state: TosState, offset: number): void {
    const row = new BigInt64Array(this.halves.buffer, this.halves.byteOffset, 5 * 256);
    row.fill(BigInt(offset), state * 256, (state + 1) * 256);
  }
}

/** A result of the call stub from here up is no Trap: it asks for this MethodKind's function. */
export const enum HostMath {
  first = 0x100,
}
