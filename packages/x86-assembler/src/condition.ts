import { upTo } from './checks.js';

/** Condition codes. Less and greater are signed; below and above are unsigned. */
export const Condition = {
  overflow: 0,
  noOverflow: 1,
  below: 2,
  aboveEqual: 3,
  equal: 4,
  zero: 4,
  notEqual: 5,
  notZero: 5,
  belowEqual: 6,
  above: 7,
  negative: 8,
  positive: 9,
  parity: 10,
  noParity: 11,
  less: 12,
  greaterEqual: 13,
  lessEqual: 14,
  greater: 15,
} as const;

/** One of the sixteen condition codes. */
export type Condition = (typeof Condition)[keyof typeof Condition];

/** The condition that holds exactly when `condition` does not. */
export function negate(condition: Condition): Condition {
  return (conditionCode(condition) ^ 1) as Condition;
}

export function conditionCode(condition: Condition): number {
  return upTo(15, condition, 'condition');
}
