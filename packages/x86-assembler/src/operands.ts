import { Address } from './address.js';
import { refuse } from './checks.js';
import { Register, XMMRegister } from './registers.js';

/** A register, or a place in memory. */
export type Operand = Register | Address;

/** An SSE register, or a place in memory. */
export type FloatOperand = XMMRegister | Address;

// Each kind of operand is a function that lets only that kind through.

export function general(value: Register): Register {
  return value instanceof Register ? value : refuse('a general-purpose register', value);
}

export function vector(value: XMMRegister): XMMRegister {
  return value instanceof XMMRegister ? value : refuse('an SSE register', value);
}

export function memory(value: Address): Address {
  return value instanceof Address ? value : refuse('an Address', value);
}

export function operand(value: Operand): Operand {
  if (value instanceof Register || value instanceof Address) return value;
  return refuse('a general-purpose register or an Address', value);
}

export function floatOperand(value: FloatOperand): FloatOperand {
  if (value instanceof XMMRegister || value instanceof Address) return value;
  return refuse('an SSE register or an Address', value);
}
