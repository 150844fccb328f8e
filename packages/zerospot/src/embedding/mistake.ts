/**
 * The caller asked for what cannot be done, and will get a TypeError. Any other JavaScript error in
 * a routine is a fault of the VM itself, which cannot go on.
 */
export class Mistake {
  constructor(
    readonly message: string,
    readonly cause?: unknown,
  ) {}
}
