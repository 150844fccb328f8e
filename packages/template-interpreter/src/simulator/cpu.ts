import { Flag } from './flags.js';
import { Kind, type Operand, Word } from './instruction.js';
import { Fault, joinHalves, type Region } from './memory.js';
import { X87Stack } from './x87-stack.js';

/** The pc after a jump out of the code. */
export const OUTSIDE = -1;

/**
 * The registers and the memory of a simulated x86-64 processor. A value travels as two int32s:
 * `load` returns the low one and leaves the other in `high`. The bits beyond an operand's size are
 * unspecified. Rare instructions use `read` and `write`, which take bigints.
 */
export class Cpu {
  readonly words = new Int32Array(Word.count);
  /** The same bytes. Index it with half a Word. */
  readonly doubles = new Float64Array(this.words.buffer);
  readonly x87 = new X87Stack();
  flags = 0;
  /** An offset into the code. */
  pc: number = OUTSIDE;
  /** The offset of the instruction that has faulted, or that is being watched. */
  offset = 0;
  /** Where the last jump out of the code went. */
  outsideTarget = 0n;
  high = 0;

  /** Whether other OS threads use the memory too. Each aligned access is then atomic. */
  isParallel = false;
  /** Whether a store must find in memory what was loaded last, and whether one has not. */
  isLocked = false;
  hasLostRace = false;
  private lastLoaded: number | bigint = 0;

  constructor(
    readonly code: Region,
    readonly data: Region,
    readonly stack: Region,
  ) {
    this.words[Word.code + 1] = code.high;
  }

  load(operand: Operand): number {
    if (operand.kind === Kind.memory) return this.loadMemory(operand);
    if (operand.kind === Kind.immediate) {
      this.high = operand.high;
      return operand.low;
    }
    this.high = this.words[operand.word + 1];
    return this.words[operand.word];
  }

  /** Stores to memory or to a general register, whose upper half a 32-bit value clears. */
  store(operand: Operand, low: number, high: number): void {
    const { size, word } = operand;
    if (operand.kind === Kind.memory) return this.storeMemory(operand, low, high);
    const { words } = this;
    if (size >= 4) {
      words[word] = low;
      words[word + 1] = size === 8 ? high : 0;
    } else {
      words[word] ^= (words[word] ^ low) & (size === 1 ? 0xff : 0xffff);
    }
  }

  /** An operand's value, unsigned. */
  read(operand: Operand): bigint {
    return BigInt.asUintN(8 * operand.size, joinHalves(this.load(operand), this.high));
  }

  write(operand: Operand, value: bigint): void {
    const half = (bits: bigint): number => Number(BigInt.asIntN(32, bits)) | 0;
    this.store(operand, half(value), half(value >> 32n));
  }

  /** Replaces all six status flags. */
  setStatus(flags: number): void {
    this.flags = (this.flags & Flag.direction) | flags;
  }

  setFlag(flag: Flag, isSet: boolean): void {
    this.flags = isSet ? this.flags | flag : this.flags & ~flag;
  }

  jump(low: number, high: number): void {
    const { code } = this;
    if (high === code.high && low >= code.codeStart && low < code.codeEnd) {
      this.pc = low;
    } else {
      this.pc = OUTSIDE;
      this.outsideTarget = joinHalves(low, high);
    }
  }

  /** The address of a memory operand, returned as `load` returns a value. */
  addressOf({ word, index, scale, low }: Operand): number {
    const { words } = this;
    const base = words[word];
    const scaled = words[index];
    const high = (words[word + 1] + Math.imul(words[index + 1], scale)) | 0;
    const sum = (base >>> 0) + (scaled >>> 0) * scale + low;
    this.high = sum >= 0 && sum < 2 ** 32 ? high : (high + Math.floor(sum / 2 ** 32)) | 0;
    return sum | 0;
  }

  private loadMemory(operand: Operand): number {
    const { size } = operand;
    const offset = this.addressOf(operand);
    const region = this.regionOf(offset, size);
    if (this.isParallel && offset % size === 0) return this.loadAtomically(region, offset, size);
    const { view } = region;
    if (size === 8) this.high = view.getInt32(offset + 4, true);
    if (size >= 4) return view.getInt32(offset, true);
    return size === 2 ? view.getUint16(offset, true) : view.getUint8(offset);
  }

  private storeMemory(operand: Operand, low: number, high: number): void {
    const { size } = operand;
    const offset = this.addressOf(operand);
    const region = this.regionOf(offset, size);
    if (offset < region.codeEnd && offset + size > region.codeStart) {
      throw new Fault('SIGSEGV', joinHalves(offset, region.high));
    }
    if (this.isParallel && offset % size === 0) {
      const value = size === 8 ? joinHalves(low, high) : low;
      const expected = this.isLocked ? this.lastLoaded : undefined;
      this.hasLostRace = !region.storeAtomically(offset, size, value, expected);
      return;
    }
    const { view } = region;
    if (size === 8) view.setInt32(offset + 4, high, true);
    if (size >= 4) view.setInt32(offset, low, true);
    else if (size === 2) view.setInt16(offset, low, true);
    else view.setInt8(offset, low);
  }

  private loadAtomically(region: Region, offset: number, size: number): number {
    const value = (this.lastLoaded = region.loadAtomically(offset, size));
    if (typeof value === 'number') return value;
    this.high = Number(value >> 32n) | 0;
    return Number(BigInt.asIntN(32, value)) | 0;
  }

  /** The region of the address that `addressOf` has just given. */
  private regionOf(offset: number, size: number): Region {
    const { high, data, code } = this;
    const region = high === data.high ? data : high === code.high ? code : this.stack;
    if (high !== region.high || offset < 0 || offset > region.size - size) {
      throw new Fault('SIGSEGV', joinHalves(offset, high));
    }
    return region;
  }
}
