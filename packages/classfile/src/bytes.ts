import { ClassFormatError } from './errors.js';
import { intAt } from './opcodes.js';

export const truncated = 'Truncated class file';

/** A big-endian cursor over part of a class file. Positions count from the start of the file. */
export class ByteReader {
  constructor(
    readonly bytes: Uint8Array,
    public position = 0,
    readonly end = bytes.length,
    /** The attribute whose body this is, to be named when the body is too short or too long. */
    private readonly attributeName?: string,
  ) {}

  /** Moves past `count` bytes, and returns the position of the first. */
  skip(count: number): number {
    const start = this.position;
    if (start + count > this.end) throw this.wrongLength();
    this.position = start + count;
    return start;
  }

  u1(): number {
    return this.bytes[this.skip(1)];
  }

  u2(): number {
    const at = this.skip(2);
    return (this.bytes[at] << 8) | this.bytes[at + 1];
  }

  u4(): number {
    return intAt(this.bytes, this.skip(4)) >>> 0;
  }

  /** A view of the next `count` bytes, not a copy. */
  take(count: number): Uint8Array {
    return this.bytes.subarray(this.skip(count), this.position);
  }

  wrongLength(): ClassFormatError {
    const name = this.attributeName;
    const reason = name === undefined ? truncated : `${name} attribute has wrong length`;
    return new ClassFormatError(reason, this.position);
  }
}

/** Returns `value`, or throws a RangeError unless it is an integer from `min` to `max`. */
export function checkRange(value: number, min: number, max: number, what = 'A value'): number {
  if (Number.isInteger(value) && value >= min && value <= max) return value;
  throw new RangeError(`${what} must be an integer from ${min} to ${max}, but is ${value}`);
}

/** A growing big-endian buffer. It refuses a number that does not fit its field. */
export class ByteWriter {
  buffer: Uint8Array;
  length = 0;

  constructor(capacity = 64) {
    this.buffer = new Uint8Array(capacity);
  }

  u1(value: number, what?: string): this {
    if (value !== (value & 0xff)) checkRange(value, 0, 0xff, what);
    const at = this.reserve(1);
    this.buffer[at] = value;
    return this;
  }

  u2(value: number, what?: string): this {
    if (value !== (value & 0xffff)) checkRange(value, 0, 0xffff, what);
    const at = this.reserve(2);
    this.buffer[at] = value >> 8;
    this.buffer[at + 1] = value;
    return this;
  }

  u4(value: number, what?: string): this {
    return this.integer(checkRange(value, 0, 0xffffffff, what), 4);
  }

  s1(value: number, what?: string): this {
    return this.integer(checkRange(value, -0x80, 0x7f, what), 1);
  }

  s2(value: number, what?: string): this {
    return this.integer(checkRange(value, -0x8000, 0x7fff, what), 2);
  }

  s4(value: number, what?: string): this {
    return this.integer(checkRange(value, -0x80000000, 0x7fffffff, what), 4);
  }

  append(bytes: Uint8Array, start = 0, end = bytes.length): this {
    const at = this.reserve(end - start);
    const { buffer } = this;
    // For a few bytes, a loop costs less than making a view.
    if (end - start > 64) buffer.set(bytes.subarray(start, end), at);
    else for (let from = start; from < end; from++) buffer[at + from - start] = bytes[from];
    return this;
  }

  /** Writes what `body` writes, after its length in four bytes. */
  withLength(body: () => void): void {
    const at = this.reserve(4);
    body();
    const end = this.length;
    this.length = at;
    this.u4(end - at - 4).length = end;
  }

  toBytes(): Uint8Array {
    return this.buffer.slice(0, this.length);
  }

  private integer(value: number, size: number): this {
    let at = this.reserve(size);
    for (let shift = 8 * (size - 1); shift >= 0; shift -= 8) this.buffer[at++] = value >> shift;
    return this;
  }

  private reserve(count: number): number {
    const at = this.length;
    this.length += count;
    if (this.length > this.buffer.length) {
      const larger = new Uint8Array(2 * this.length);
      larger.set(this.buffer);
      this.buffer = larger;
    }
    return at;
  }
}
