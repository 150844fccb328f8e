import { refuse, signed32 } from './checks.js';
import { Label } from './label.js';
import { Register, rsp } from './registers.js';

/** What an index register is multiplied by. */
export type Scale = 1 | 2 | 4 | 8;

/** A memory operand: `[base + index * scale + displacement]`, or a label reached through rip. */
export class Address {
  // Declared only: V8 would otherwise define each field, and then assign it, for every operand.
  declare readonly base: Register | null;
  declare readonly displacement: number;
  declare readonly index: Register | null;
  declare readonly scale: Scale;
  declare readonly label: Label | null;

  constructor(
    base: Register | null,
    displacement: number = 0,
    index: Register | null = null,
    scale: Scale = 1,
    label: Label | null = null,
  ) {
    if (index === rsp) throw new RangeError('rsp cannot be an index register');
    if (base !== null && !(base instanceof Register))
      refuse('a Register or null as the base', base);
    if (index !== null && !(index instanceof Register)) refuse('a Register as the index', index);
    if (scale !== 1 && scale !== 2 && scale !== 4 && scale !== 8) {
      refuse('1, 2, 4 or 8 as the scale', scale);
    }
    signed32(displacement, 'displacement');
    if (label !== null && (base || index || displacement)) {
      throw new TypeError('the Address of a label can have no base, index or displacement');
    }
    this.base = base;
    this.displacement = displacement;
    this.index = index;
    this.scale = scale;
    this.label = label;
  }

  /** The place of `label`, relative to rip, so that the code may be loaded anywhere. */
  static of(label: Label): Address {
    if (!(label instanceof Label)) refuse('a Label', label);
    return new Address(null, 0, null, 1, label);
  }
}
