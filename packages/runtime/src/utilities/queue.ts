/** A fresh iterator is cheap while a Set is this small. */
const SMALL = 64;

/** A Set from which members are taken in the order in which they came, each in constant time. */
export class Queue<Member> extends Set<Member> {
  /** V8 leaves a hole for each member that is deleted, and a fresh iterator steps over them all. */
  private cursor: Iterator<Member, undefined> | undefined = undefined;

  shift(): Member | undefined {
    if (this.size === 0) return undefined;
    this.cursor = this.size > SMALL ? (this.cursor ?? this.values()) : undefined;
    const first = (this.cursor ?? this.values()).next().value!;
    this.delete(first);
    return first;
  }
}
