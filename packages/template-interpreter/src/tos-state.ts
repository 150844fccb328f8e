/**
 * What is cached of the top of the stack. HotSpot has five more states; here a reference is 32 bits
 * and narrow ints are already extended, so its btos, ztos, ctos, stos and atos are all `itos`.
 */
export enum TosState {
  /** Nothing: the whole stack is in memory. */
  vtos,
  /** One word in eax: an int, a reference, or the bits of a float. */
  itos,
  /** Two words in rax: a long, or the bits of a double. */
  ltos,
  /** A float in xmm0. */
  ftos,
  /** A double in xmm0. */
  dtos,
}

/** Short for {@link TosState.vtos}. */
export const vtos = TosState.vtos;
/** Short for {@link TosState.itos}. */
export const itos = TosState.itos;
/** Short for {@link TosState.ltos}. */
export const ltos = TosState.ltos;
/** Short for {@link TosState.ftos}. */
export const ftos = TosState.ftos;
/** Short for {@link TosState.dtos}. */
export const dtos = TosState.dtos;

export const tosStates: readonly TosState[] = [vtos, itos, ltos, ftos, dtos];

export function isWide(state: TosState): boolean {
  return state === ltos || state === dtos;
}

export function isFloating(state: TosState): boolean {
  return state === ftos || state === dtos;
}
