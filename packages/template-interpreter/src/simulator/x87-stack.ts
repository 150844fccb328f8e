import { EXTENDED, type Real, round } from './real.js';

/** x87's ring of eight registers. Its exceptions are masked, so misuse gives NaN. */
export class X87Stack {
  /** The condition codes C0 to C3, as they lie in the status word. */
  conditions = 0;
  private top = 0;
  private readonly registers = new Array<Real | undefined>(8).fill(undefined);

  /** The status word, without the flags of exceptions. */
  get status(): number {
    return this.conditions | (this.top << 11);
  }

  get(index: number): Real {
    return this.registers[(this.top + index) & 7] ?? NaN;
  }

  set(index: number, value: Real): void {
    this.registers[(this.top + index) & 7] = round(value, EXTENDED);
  }

  push(value: Real): void {
    this.top = (this.top - 1) & 7;
    this.set(0, this.registers[this.top] === undefined ? value : NaN);
  }

  pop(): void {
    this.registers[this.top] = undefined;
    this.top = (this.top + 1) & 7;
  }
}
