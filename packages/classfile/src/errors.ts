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

/** Why a method's stack map frames cannot be computed. The message names the method and the bci. */
export class StackMapError extends Error {
  override readonly name = 'StackMapError';

  constructor(
    message: string,
    /** The class that was needed and not found. If there is none, the fault is in the code. */
    readonly missingClass?: string,
  ) {
    super(message);
  }
}
