/** The counters that say what is worth compiling. Threads share them with no lock: a lost count is harmless. */
import type { Address } from '@zerospot/arena';
import { CodeCacheField } from '../records.js';

/** What an event costs, in the interpreter's ticks. */
export const enum Cost {
  /** From an interpreter into compiled code, and back. */
  crossing = 16,
  /** Leaving all compiled activations. */
  unwinding = 256,
  /** Resolving an instruction, which shows that more code is new, in an archived class too. */
  resolving = 3000,
}

/** Each step of maturity, up to the last, doubles the speed at which heat gathers. */
const MATURITY_STEP = 12_000_000;
const MATURITY_STEPS = 2;
const LEAST_MATURITY = -50_000_000;

/** From here on, ticks and resolving change nothing. */
export const FULL_MATURITY: number = 4 * MATURITY_STEP;

/** The counter of an instruction's heat. Two may share one, which only has them compiled sooner. */
export function heatOf(cache: Address, bcp: Address): Address {
  return cache + CodeCacheField.heat + ((bcp >> 1) & CodeCacheField.heatMask);
}

/**
 * A program that still meets new code is starting, and may well end before compiling has paid.
 * Ticks make it more mature, and resolving less.
 */
export function mature(i32: Int32Array, cache: Address, ticks: number): void {
  const maturity = cache + CodeCacheField.maturity;
  if (i32[maturity] < FULL_MATURITY)
    i32[maturity] = Math.max(i32[maturity] + ticks, LEAST_MATURITY);
}

/** Adds a cost to an instruction's heat. True if it is time to ask for a compilation. */
export function warm(i32: Int32Array, cache: Address, bcp: Address, cost: number): boolean {
  const maturity = i32[cache + CodeCacheField.maturity];
  const shift = maturity < 0 ? 8 : Math.max(0, MATURITY_STEPS - ((maturity / MATURITY_STEP) | 0));
  const counter = heatOf(cache, bcp);
  // It rounds up, so that even a starting program does not keep crossing for ever.
  const heat = (i32[counter] += ((cost - 1) >> shift) + 1);
  if (heat < i32[cache + CodeCacheField.threshold]) return false;
  i32[counter] = 0;
  return true;
}
