import { fitting, fitting64, refuse, upTo } from './checks.js';
import { Label } from './label.js';

/** The longest x86 instruction has 15 bytes. */
const LONGEST_INSTRUCTION = 15;

/** A label's list of uses holds offsets of 29 bits. */
export const MAX_SIZE = 2 ** 29;

/** A growing run of machine code, with comments attached to offsets. */
export class CodeBuffer {
  /** @internal Storage, of which the first `size` bytes are in use. */
  bytes: Uint8Array;
  /** The number of bytes emitted, which is also the offset of the next instruction. */
  size = 0;
  /** Comments by the offset of the instruction that they precede. */
  readonly comments = new Map<number, string[]>();
  /** @internal The offset after the latest lock prefix. */
  afterLock = -1;
  private limit: number;
  private waitingUses = 0;

  /** @param capacity The size to start with, in bytes. The buffer grows when it must. */
  constructor(capacity = 4096) {
    this.bytes = new Uint8Array(upTo(MAX_SIZE, capacity, 'capacity') + LONGEST_INSTRUCTION);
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

  /** Emits a byte of data, which may be given as signed or as unsigned. */
  emitInt8(value: number): void {
    fitting(1, value);
    this.reserve()[this.size++] = value;
  }

  /** Emits two bytes of data, the low one first. */
  emitInt16(value: number): void {
    this.put(2, fitting(2, value));
  }

  /** Emits four bytes of data, the lowest first. */
  emitInt32(value: number): void {
    this.put(4, fitting(4, value));
  }

  /** Emits eight bytes of data, the lowest first. */
  emitInt64(value: bigint): void {
    this.put(4, Number(BigInt.asIntN(32, fitting64(value))));
    this.put(4, Number(BigInt.asIntN(32, value >> 32n)));
  }

  /** Emits one byte `count` times. */
  emitRepeated(byte: number, count: number): void {
    fitting(1, byte);
    this.size += upTo(MAX_SIZE, count, 'count');
    this.reserve().fill(byte, this.size - count, this.size);
  }

  /** @internal Emits the low `count` bytes of a number, which is not checked. */
  put(count: number, value: number): void {
    // There is room for all four, and what comes next overwrites the rest.
    this.reserve();
    this.setInt32(this.size, value);
    this.size += count;
  }

  /** @internal Refuses all but a label of this buffer. Call it before emitting the label's use. */
  claim(label: Label): void {
    if (!(label instanceof Label)) refuse('a Label', label);
    if ((label.owner ??= this) !== this) throw new Error('the label belongs to another CodeBuffer');
  }

  /**
   * @internal Emits the 32-bit distance to `label` from the end of the instruction, which has
   * `trailing` more bytes after this field.
   */
  emitNearDistance(label: Label, trailing: number): void {
    const field = this.size;
    if (label.position >= 0) return this.put(4, label.position - (field + 4 + trailing));
    this.put(4, (label.lastNearUse << 3) | trailing);
    label.lastNearUse = field;
    this.waitingUses++;
  }

  /** @internal Emits an opcode and the 8-bit distance to `label`. */
  emitShortJump(opcode: number, label: Label): void {
    this.claim(label);
    const field = this.size + 1;
    if (label.position >= 0) {
      return this.put(2, opcode | (checkShort(label.position - (field + 1)) << 8));
    }
    const link = label.lastShortUse === 0 ? 0 : checkShort(field - label.lastShortUse);
    this.put(2, opcode | (link << 8));
    label.lastShortUse = field;
    this.waitingUses++;
  }

  /** Places `label` at the next instruction, and patches its earlier uses. */
  bind(label: Label): void {
    this.claim(label);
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
