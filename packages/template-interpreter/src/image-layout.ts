import type { TosState } from './tos-state.js';

/**
 * A *form* is the number of a bytecode's codelet, or of a fused sequence's. An instruction's
 * *match* is the form that runs it, and is `unmatched` until it first runs.
 */
export const enum Form {
  unmatched,
  /** A Bytecode's form is this much more than the Bytecode. */
  firstBytecode,
  firstSequence = firstBytecode + 256,
  limit = 2048,
}

/**
 * The generated image, by byte offset. Its tables hold offsets into it, of which loading makes
 * machine addresses. All else is position-independent.
 *
 *   | entry table | variables | normal DispatchTable | code ... | trie | replaced templates |
 *   |                 read and write                 |           read and execute           |
 *
 * The entry table has an address for each MethodKind, and a DispatchTable is [TosState][form].
 */
export enum ImageLayout {
  addressSize = 8,
  entryTable = 0,
  entryTableEnd = entryTable + 128 * addressSize,
  /** The offset of the stub that fills in the machine addresses. */
  relocationStub = entryTableEnd,
  /** The offset of the resume stub's exit. */
  exit = relocationStub + addressSize,
  /** The offset of the fault entry, and the start and end of the signal handler. */
  faultEntry = exit + addressSize,
  signalHandler = faultEntry + addressSize,
  signalHandlerEnd = signalHandler + addressSize,
  /** The offsets of the resume stub's entry and of the handler of faults, for Windows. */
  windowsEntry = signalHandlerEnd + addressSize,
  exceptionHandler = windowsEntry + addressSize,
  heapBase = exceptionHandler + addressSize,
  /** What the `dispatchTable` register holds in normal dispatch, and in safepoint-noticing. */
  normalDispatch = heapBase + addressSize,
  safepointDispatch = normalDispatch + addressSize,
  /** The MethodKind whose entry the call templates carry inline, or -1 once that is replaced. */
  inlineKind = safepointDispatch + addressSize,
  /** rsp in the resume stub, to which a fault goes back. */
  nativeSp = inlineKind + addressSize,
  /** What the fault entry has found: a word for each FaultField. */
  fault = nativeSp + addressSize,
  /** A byte for each Bytecode: its symbol in the trie of fused sequences, or 0 if it is in none. */
  symbols = fault + 8 * addressSize,
  /** The normal DispatchTable, as offsets of four bytes. */
  formEntries = 4096,
  /** The resume stub comes first. */
  code = formEntries + 5 * Form.limit * 4,
}

/** The offset that a slot of an image holds. */
export function offsetIn(image: Uint8Array, slot: ImageLayout): number {
  return new DataView(image.buffer, image.byteOffset).getInt32(slot, true);
}

export const PAGE_BYTES = 4096;

export const roundToPages = (bytes: number): number => Math.ceil(bytes / PAGE_BYTES) * PAGE_BYTES;

/**
 * What lies around the `dispatchTable` register, by byte offset. There are two such areas.
 *
 *   | signature | DispatchTable | matches: the two bytes at each bcp |
 *                               ↑ dispatchTable
 *
 * Nothing is ever matched in the area for noticing safepoints, so only its first forms are used.
 */
export const enum DispatchArea {
  row = Form.limit * ImageLayout.addressSize,
  table = -5 * row,
  /** Four words for the signal handler: a mark, their own address, the fault entry and the image. */
  signature = table - 4096,
}

/** Where the address of a form's code for a TosState lies, from the `dispatchTable` register. */
export function dispatchSlot(state: TosState, form: number): number {
  return DispatchArea.table + state * DispatchArea.row + form * ImageLayout.addressSize;
}

/** One code offset for each TosState. */
export type EntryPoint = number[];

/** The resume stub's results that are no Traps. */
export const enum Request {
  /** The code has faulted. */
  reportFault = 0xff,
  /** Those from here up ask for a MethodKind's function. */
  hostMath = 0x100,
}
