/** A field or method without its attributes. */
export interface MemberOutline {
  readonly name: string;
  readonly descriptor: string;
  readonly accessFlags: number;
  /** A snapshot's copy of `Method.vmAnnotations`. */
  readonly vmAnnotations?: readonly string[];
}

/**
 * What linking needs to know of a class's members. A ClassFile is one. A snapshot keeps each
 * class's outline, so that most of their files are never parsed again.
 */
export interface ClassOutline {
  readonly fields: readonly MemberOutline[];
  readonly methods: readonly MemberOutline[];
  /** A snapshot's copy of `FieldLayout.padding`. */
  readonly padding?: readonly number[];
}
