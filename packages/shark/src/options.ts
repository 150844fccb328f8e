import type { Method } from '@zerospot/runtime';

/** One function that has been compiled. */
export interface CompiledCode {
  readonly method: Method;
  readonly name: string;
  /** Among the module's functions. */
  readonly index: number;
}

/** How Shark is to compile. */
export interface SharkOptions {
  /** Compiles each method at its first call, as `-Xcomp` does. */
  readonly compileAtOnce?: boolean;
  /** Has compiled code leave for the interpreter at all sorts of places. With either, a fault of the compiler is fatal. */
  readonly deoptimizeALot?: boolean;
  /** About how many calls and backward branches a method takes before it is compiled. */
  readonly compileThreshold?: number;
  /** How many more it takes, with a profile kept, before it is optimised. */
  readonly optimizeThreshold?: number;
  /** When compiled code and its records take about this much, all of it is thrown away. */
  readonly codeCacheBytes?: number;
  /**
   * Has compiled code tick, trap, allocate and leave its frames exactly as an interpreter does, so that
   * the VM can be compared with one that has had `prepareForLockstep`. Nothing is printed then.
   */
  readonly lockstep?: boolean;
  readonly printCompilation?: boolean;
  readonly printInlining?: boolean;
  /** Which methods may be compiled or inlined. By default, all. */
  compileOnly?(method: Method): boolean;
  /** Is shown each module before it is used. What it returns, if anything, is used in its place. */
  onModule?(bytes: Uint8Array, functions: readonly CompiledCode[]): Uint8Array | void;
}
