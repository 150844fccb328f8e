/** What has been found out about some class bytes, in this run or an earlier one. The VM fills it in. */
export interface ClassChecks {
  /** They pass the format checks (JVMS §4.8), and need no mending. */
  isWellFormed: boolean;
  /** The verifier has accepted them, given these answers about other classes. Empty if it has not. */
  transcript: string;
}

/** Keeps ClassChecks from run to run. */
export interface CheckedClasses {
  /**
   * The record for exactly these bytes, or a blank one, or nothing if they are not worth keeping.
   * @param source The jar, folder or module that they are said to come from. It is only a hint.
   */
  find(source: string, bytes: Uint8Array): ClassChecks | undefined;
}
