/** A jar, manifest or JDK image is malformed, uses an unsupported feature, or is past a limit. */
export class ArchiveError extends Error {
  override readonly name = 'ArchiveError';

  constructor(
    /** The name under which the file was opened. */
    readonly archive: string,
    /** What is wrong with it. */
    readonly reason: string,
  ) {
    super(`${archive}: ${reason}`);
  }
}
