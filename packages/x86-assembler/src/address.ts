import type { Label } from './label.js';
import { rsp, type Register } from './registers.js';

/** What an index register is multiplied by. */
export type Scale = 1 | 2 | 4 | 8;

/** A memory operand: `[base + index * scale + displacement]`, or a label reached through rip. */
export class Address {
  constructor(
    readonly base: Register | null,
    readonly displacement = 0,
    readonly index: Register | null = null,
    readonly scale: Scale = 1,
    readonly label: Label | null = null,
  ) {
    if (index === rsp) throw new RangeError('rsp cannot be an index register');
    if ((displacement | 0) !== displacement) {
      throw new RangeError(`displacement ${displacement} is not a signed 32-bit integer`);
    }
  }

  /** The place of `label`, relative to rip, so that the code may be loaded anywhere. */
  static of(label: Label): Address {
    return new Address(null, 0, null, 1, label);
  }
}
