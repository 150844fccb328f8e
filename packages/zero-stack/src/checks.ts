import type { Address, Arena } from '@zerospot/arena';

/** A push found no room, or a pop found no operand. The stack is as it was before. */
export class StackBoundsError extends RangeError {
  override readonly name = 'StackBoundsError';

  constructor(readonly kind: 'overflow' | 'underflow') {
    super(`stack ${kind}`);
  }
}

// A typed array ignores a bad index and truncates a bad value, so either would pass unseen.

function refuse(what: string, value: unknown, expected: string): never {
  throw new RangeError(`${what} must be ${expected}, not ${String(value)}`);
}

export function checkCount(count: number, what: string): void {
  if (!Number.isInteger(count) || count < 0) refuse(what, count, 'a whole number from 0 up');
}

export function checkInt(value: number, what: string): void {
  if ((value | 0) !== value) refuse(what, value, 'a 32-bit integer');
}

export function checkAddress({ i32 }: Arena, address: Address, what: string): void {
  if ((address | 0) !== address || address <= 0 || address >= i32.length) {
    refuse(what, address, 'an address in the arena');
  }
}

/** Words are aligned, so that a long or a double can be read in one access. */
export function checkWordAddress(address: Address, highest: Address, what: string): void {
  if ((address & ~1) !== address || address <= 0 || address > highest) {
    refuse(what, address, `an even address from 2 to ${highest}`);
  }
}

export function checkedIndex(index: number, count: number, what: string): number {
  if ((index | 0) === index && index >= 0 && index < count) return index;
  throw new RangeError(`no ${what} ${index}: the frame has ${count}`);
}
