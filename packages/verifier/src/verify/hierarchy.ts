/** What the verifier needs to know of a loaded class. One class must always be the same object. */
export interface ClassInfo {
  /** The internal name, as in `java/lang/String`. */
  readonly name: string;
  readonly isInterface: boolean;
  readonly superclass: ClassInfo | null;
  /** The access flags of a field or method that the class itself declares, if it does. */
  memberFlags(name: string, descriptor: string): number | undefined;
}

/** The classes as the verified class's loader sees them. `Y` is whatever loading one yields. */
export interface Hierarchy<Y> {
  /**
   * The class being verified. A hidden class must have its unique name here, so that it is not
   * taken for the class that its file names.
   */
  readonly current: ClassInfo;
  /** Loads a class or interface, never an array. What it throws ends the verification. */
  lookup(name: string): Generator<Y, ClassInfo, void>;
  /** Whether a class is in the same run-time package as `current` (JVMS §5.3). */
  isSamePackage(other: ClassInfo): boolean;
}

export function isSubclass(candidate: ClassInfo, ancestor: ClassInfo): boolean {
  for (let at: ClassInfo | null = candidate; at !== null; at = at.superclass) {
    if (at === ancestor) return true;
  }
  return false;
}
