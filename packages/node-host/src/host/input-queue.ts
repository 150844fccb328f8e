/** Bytes that have arrived and have not been read yet. */
export class InputQueue {
  size = 0;
  hasEnded = false;
  private readonly chunks: Uint8Array[] = [];

  add(bytes: Uint8Array): void {
    if (bytes.length === 0) return;
    this.chunks.push(bytes);
    this.size += bytes.length;
  }

  /** At most `length` bytes; none at the end; undefined if more are yet to come. */
  take(length: number): Uint8Array | undefined {
    const [first] = this.chunks;
    if (first === undefined) return this.hasEnded ? new Uint8Array(0) : undefined;
    if (length < first.length) this.chunks[0] = first.subarray(length);
    else this.chunks.shift();
    this.size -= Math.min(length, first.length);
    return first.subarray(0, length);
  }
}
