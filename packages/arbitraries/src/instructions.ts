import { Op } from '@zerospot/classfile/constants';

/** The opcodes from `first` to `last`. */
export const opsFrom = (first: Op, last: Op): Op[] =>
  Array.from({ length: last - first + 1 }, (_, index) => first + index);

/** Those that take numbers from the stack and leave one. */
export const arithmeticOps = (): Op[] => opsFrom(Op.iadd, Op.dcmpg).filter((op) => op !== Op.iinc);

export const conditionalOps = (): Op[] => [
  ...opsFrom(Op.ifeq, Op.if_acmpne),
  Op.ifnull,
  Op.ifnonnull,
];

/** An instruction that moves words, whatever their types. */
export interface Shuffle {
  readonly op: Op;
  /** The words that it takes, in groups that no long or double may straddle. The deepest is first. */
  readonly groups: readonly number[];
  /** The groups that it leaves. */
  readonly leaves: readonly number[];
}

export const shuffles: readonly Shuffle[] = [
  { op: Op.pop, groups: [1], leaves: [] },
  { op: Op.pop2, groups: [2], leaves: [] },
  { op: Op.dup, groups: [1], leaves: [0, 0] },
  { op: Op.dup_x1, groups: [1, 1], leaves: [1, 0, 1] },
  { op: Op.dup_x2, groups: [2, 1], leaves: [1, 0, 1] },
  { op: Op.dup2, groups: [2], leaves: [0, 0] },
  { op: Op.dup2_x1, groups: [1, 2], leaves: [1, 0, 1] },
  { op: Op.dup2_x2, groups: [2, 2], leaves: [1, 0, 1] },
  { op: Op.swap, groups: [1, 1], leaves: [1, 0] },
];

/** Every way to take one item from each list. */
export function product<T>(lists: readonly (readonly T[])[]): T[][] {
  return lists.reduce<T[][]>(
    (rows, list) => rows.flatMap((row) => list.map((item) => [...row, item])),
    [[]],
  );
}

/** Every way to fill a shuffle's groups with these types of one word, and with longs and doubles. */
export function formsOf({ groups }: Shuffle, narrow: readonly string[]): string[][][] {
  const pairs = [['J'], ['D'], ...product([narrow, narrow])];
  return product(groups.map((words) => (words === 1 ? product([narrow]) : pairs)));
}
