// Which subroutines an instruction is in, and which locals each has touched (JVMS §4.10.2.5).

export interface Subroutine {
  /** The bci of its first instruction. */
  readonly entry: number;
  /** A bit for each local that has been read or written since the `jsr`. */
  readonly touched: bigint;
}

/** Outermost first. */
export type Subroutines = readonly Subroutine[];

export function touch(active: Subroutines, index: number): Subroutines {
  const bit = 1n << BigInt(index);
  return active.map(({ entry, touched }) => ({ entry, touched: touched | bit }));
}

/** Where paths join, code is in only those subroutines that it is in on both. Unchanged, it is `known`. */
export function mergeSubroutines(known: Subroutines, incoming: Subroutines): Subroutines {
  const merged: Subroutine[] = [];
  let from = 0;
  for (const { entry, touched } of known) {
    const at = incoming.findIndex((other, index) => index >= from && other.entry === entry);
    if (at < 0) continue;
    merged.push({ entry, touched: touched | incoming[at].touched });
    from = at + 1;
  }
  const isSame = known.every(
    ({ entry, touched }, at) => entry === merged[at]?.entry && touched === merged[at].touched,
  );
  return isSame ? known : merged;
}
