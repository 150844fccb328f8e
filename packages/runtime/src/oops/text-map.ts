/** V8 hashes a longer string by its length alone. */
const LONGEST_HASHED = 16_383;

export function hashOf(text: string): number {
  let hash = 0;
  for (let index = 0; index < text.length; index++) {
    hash = Math.imul(hash ^ text.charCodeAt(index), 0x0100_0193);
  }
  return hash ^ (hash >>> 15);
}

/** A string, and what it stands for. */
export interface TextEntry {
  readonly text: string;
  value: number;
}

/** A map from strings that stays quick when many long ones have the same length. */
export class TextMap {
  private readonly short = new Map<string, TextEntry>();
  private readonly longByHash = new Map<number, Map<string, TextEntry>>();

  get(text: string): TextEntry | undefined {
    return (text.length > LONGEST_HASHED ? this.longByHash.get(hashOf(text)) : this.short)?.get(
      text,
    );
  }

  add(entry: TextEntry): void {
    const { text } = entry;
    if (text.length <= LONGEST_HASHED) return void this.short.set(text, entry);
    const hash = hashOf(text);
    this.longByHash.set(hash, (this.longByHash.get(hash) ?? new Map()).set(text, entry));
  }

  delete(text: string): void {
    if (text.length <= LONGEST_HASHED) return void this.short.delete(text);
    const hash = hashOf(text);
    const bucket = this.longByHash.get(hash);
    if (bucket?.delete(text) && bucket.size === 0) this.longByHash.delete(hash);
  }

  entries(): TextEntry[] {
    return [this.short, ...this.longByHash.values()].flatMap((bucket) => [...bucket.values()]);
  }
}
