/** Bytes that are not a well-formed class file. Reading one throws nothing else. */
export class ClassFormatError extends Error {
  override readonly name = 'ClassFormatError';

  constructor(
    /** What is wrong, in HotSpot's words where it has some: "Truncated class file". */
    readonly reason: string,
    /** Where it is wrong, in bytes from the start of the input. */
    readonly offset: number,
  ) {
    super(`${reason} at offset ${offset}`);
  }
}
