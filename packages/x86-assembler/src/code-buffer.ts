import type { Label } from './label.js';

/** The longest x86 instruction has 15 bytes. */
const LONGEST_INSTRUCTION = 15;

/** A growing run of machine code, with comments attached to offsets. */
export class CodeBuffer {
  /** @internal Storage, of which the first `size` bytes are in use. */
  bytes: Uint8Array;
  /** The number of bytes emitted, which is also the offset of the next instruction. */
  size = 0;
  /** Comments by the offset of the instruction that they precede. */
  readonly comments = new Map<number, string[]>();
  private limit: number;
  private waitingUses = 0;

  /** @param capacity The size to start with, in bytes. The buffer grows when it must. */
  constructor(capacity = 4096) {
    this.bytes = new Uint8Array(capacity + LONGEST_INSTRUCTION);
    this.limit = capacity;
  }

  /** The finished code. Throws if it refers to a label that was never bound. */
  code(): Uint8Array {
    if (this.waitingUses > 0) throw new Error('the code refers to a label that was never bound');
    return this.bytes.subarray(0, this.size);
  }

  /** Attaches a comment to the next instruction. */
  comment(text: string): void {
    const earlier = this.comments.get(this.size);
    if (earlier) earlier.push(text);
    else this.comments.set(this.size, [text]);
  }

  /** @internal Makes room for one instruction, and returns the storage to write it to. */
  reserve(): Uint8Array {
    if (this.size > this.limit) {
      this.limit = this.size * 2;
      const larger = new Uint8Array(this.limit + LONGEST_INSTRUCTION);
      larger.set(this.bytes);
      this.bytes = larger;
    }
    return this.bytes;
  }

  emitInt8(value: number): void {
    this.reserve()[this.size++] = value;
  }

  emitInt16(value: number): void {
    const bytes = this.reserve();
    bytes[this.size++] = value;
    bytes[this.size++] = value >> 8;
  }

  emitInt32(value: number): void {
    this.reserve();
    this.setInt32(this.size, value);
    this.size += 4;
  }

  emitRepeated(byte: number, count: number): void {
    this.size += count;
    this.reserve().fill(byte, this.size - count, this.size);
  }

  emitInt64(value: bigint): void {
    this.emitInt32(Number(BigInt.asIntN(32, value)));
    this.emitInt32(Number(BigInt.asIntN(32, value >> 32n)));
  }

  /**
   * @internal Emits the 32-bit distance to `label` from the end of the instruction, which has
   * `trailing` more bytes after this field.
   */
  emitNearDistance(label: Label, trailing: number): void {
    const field = this.size;
    if (label.position >= 0) return this.emitInt32(label.position - (field + 4 + trailing));
    this.emitInt32((label.lastNearUse << 3) | trailing);
    label.lastNearUse = field;
    this.waitingUses++;
  }

  /** @internal Emits the 8-bit distance to `label`. */
  emitShortDistance(label: Label): void {
    const field = this.size;
    if (label.position >= 0) return this.emitInt8(checkShort(label.position - (field + 1)));
    this.emitInt8(label.lastShortUse === 0 ? 0 : checkShort(field - label.lastShortUse));
    label.lastShortUse = field;
    this.waitingUses++;
  }

  /** Places `label` at the next instruction, and patches its earlier uses. */
  bind(label: Label): void {
    if (label.position >= 0) throw new Error('the label is already bound');
    const { bytes, size } = this;
    label.position = size;
    for (let field = label.lastNearUse; field !== 0; this.waitingUses--) {
      const link =
        bytes[field] |
        (bytes[field + 1] << 8) |
        (bytes[field + 2] << 16) |
        (bytes[field + 3] << 24);
      this.setInt32(field, size - (field + 4 + (link & 7)));
      field = link >>> 3;
    }
    for (let field = label.lastShortUse; field !== 0; this.waitingUses--) {
      const link = bytes[field];
      bytes[field] = checkShort(size - (field + 1));
      field = link === 0 ? 0 : field - link;
    }
  }

  private setInt32(offset: number, value: number): void {
    const { bytes } = this;
    bytes[offset] = value;
    bytes[offset + 1] = value >> 8;
    bytes[offset + 2] = value >> 16;
    bytes[offset + 3] = value >> 24;
  }
}

function checkShort(distance: number): number {
  if (distance < -128 || distance > 127) {
    throw new RangeError(`a short jump cannot span ${distance} bytes`);
  }
  return distance;
}
