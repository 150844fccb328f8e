/** What one call of zlib's `inflate` has done. */
export interface Inflated {
  /** How many bytes it has given, and how many it has taken. */
  readonly count: number;
  readonly used: number;
  /** zlib's own, such as 1 for `Z_STREAM_END`. */
  readonly status: number;
  /** What is wrong with the data, if the status is `Z_DATA_ERROR`. */
  readonly message: string | undefined;
}

/** The inflating streams of the best zlib that a Host has. Every class in a jar passes through one. */
export interface Inflaters {
  /** As `inflateInit2`. It gives the number of a new stream, which is never 0. */
  open(windowBits: number): number;
  /** As `inflate` with `Z_SYNC_FLUSH`. */
  read(stream: number, into: Uint8Array, input: Uint8Array): Inflated;
  /** False if the stream does not want this dictionary. */
  setDictionary(stream: number, dictionary: Uint8Array): boolean;
  /** The Adler-32 checksum of the output so far, or of the dictionary that the stream wants. */
  adler(stream: number): number;
  reset(stream: number): void;
  close(stream: number): void;
}
