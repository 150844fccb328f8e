// StrictMath prescribes the results of the algorithms of fdlibm 5.3, down to the last bit. So in this
// folder every coefficient, every bound between two branches and the order of every operation is
// part of the specification. V8's own functions will not do: they change with its release and its
// compiler. fdlibm states its bounds as high words, and so do we.

const scratch = new DataView(new ArrayBuffer(8));

/** The exponent and the first 20 bits of the fraction, without the sign. */
export function highWord(x: number): number {
  scratch.setFloat64(0, x);
  return scratch.getInt32(0) & 0x7fff_ffff;
}

/** x with another high word. */
export function withHighWord(x: number, high: number): number {
  scratch.setFloat64(0, x);
  scratch.setInt32(0, high);
  return scratch.getFloat64(0);
}

/** x without its low word, so that the product of two such numbers is exact. */
export function shortened(x: number): number {
  scratch.setFloat64(0, x);
  scratch.setInt32(4, 0);
  return scratch.getFloat64(0);
}

/** Of a normal number. */
export const exponentOf = (x: number): number => (highWord(x) >> 20) - 1023;

/** For a normal result. */
export const powerOfTwo = (exponent: number): number => withHighWord(0, (exponent + 1023) << 20);

/** The value of an odd function at x, from that at |x|. */
export const withSignOf = (x: number, value: number): number => (x < 0 ? -value : value);

/** c₀ + x (c₁ + x (c₂ + …)) */
export function polynomial(x: number, coefficients: readonly number[]): number {
  let index = coefficients.length - 1;
  let value = coefficients[index];
  while (index > 0) value = coefficients[--index] + x * value;
  return value;
}
