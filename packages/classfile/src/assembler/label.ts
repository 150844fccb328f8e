/** A place in a method's code. It may be used before it is bound. */
export class Label {
  /** @internal */
  position: number | undefined;

  constructor(readonly name = 'A label') {}

  /** Where the label is bound. */
  get bci(): number {
    if (this.position === undefined) throw new Error(`${this.name} is used but not bound`);
    return this.position;
  }
}
