/** What a local variable or operand stack slot holds. */
export enum SlotKind {
  /** Never written, or written differently on different paths. Its bits are garbage. */
  dead,
  int,
  float,
  long,
  double,
  /** The slot after a long or double. */
  secondHalf,
  /** An object, initialised or not, or null. */
  reference,
  returnAddress,
}
