/** Bytes that grow, with the number formats of WebAssembly's binary format. */
export class ByteWriter {
  length = 0;
  private buffer = new Uint8Array(256);

  get bytes(): Uint8Array<ArrayBuffer> {
    return this.buffer.subarray(0, this.length);
  }

  byte(value: number): this {
    if (this.length === this.buffer.length) this.grow(1);
    this.buffer[this.length++] = value;
    return this;
  }

  append(bytes: ArrayLike<number>): this {
    if (this.length + bytes.length > this.buffer.length) this.grow(bytes.length);
    this.buffer.set(bytes, this.length);
    this.length += bytes.length;
    return this;
  }

  /** A vector of bytes, after its length. */
  vector(bytes: ArrayLike<number>): this {
    return this.unsigned(bytes.length).append(bytes);
  }

  /** LEB128. */
  unsigned(value: number): this {
    for (; value >>> 7 !== 0; value >>>= 7) this.byte(value | 0x80);
    return this.byte(value);
  }

  signed(value: number): this {
    for (; value < -64 || value > 63; value >>= 7) this.byte(value | 0x80);
    return this.byte(value & 0x7f);
  }

  signedLong(value: bigint): this {
    for (; value < -64n || value > 63n; value >>= 7n) this.byte(Number(value & 0x7fn) | 0x80);
    return this.byte(Number(value & 0x7fn));
  }

  private grow(needed: number): void {
    const { buffer } = this;
    this.buffer = new Uint8Array(2 * (buffer.length + needed));
    this.buffer.set(buffer);
  }
}
