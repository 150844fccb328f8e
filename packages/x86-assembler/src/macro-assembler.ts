import { Address } from './address.js';
import { Assembler } from './assembler.js';
import { fitting64, refuse, upTo } from './checks.js';
import { MAX_SIZE } from './code-buffer.js';
import { type Condition, conditionCode } from './condition.js';
import { Label } from './label.js';
import { rsp, type Register } from './registers.js';

/** An Assembler with idioms of several instructions, and with slow paths kept out of line. */
export class MacroAssembler extends Assembler {
  private readonly slowPaths: { entry: Label; generate: () => void }[] = [];

  /** A new label, bound to the next instruction. */
  here(): Label {
    const label = new Label();
    this.buffer.bind(label);
    return label;
  }

  /** Pads with no-operations up to a multiple of `alignment`, a power of two. */
  align(alignment: number): void {
    this.nop(this.paddingFor(alignment));
  }

  /** The same after a jump or return: the padding never runs, so it is made of `int3`. */
  alignUnreached(alignment: number): void {
    this.buffer.emitRepeated(0xcc, this.paddingFor(alignment));
  }

  /** Loads a 64-bit constant with the shortest instruction that leaves the flags alone. */
  loadConstant(to: Register, value: bigint): void {
    const signed = BigInt.asIntN(64, fitting64(value));
    if (signed === BigInt.asUintN(32, value)) this.movl(to, Number(signed));
    else if (signed === BigInt.asIntN(32, value)) this.movq(to, Number(signed));
    else this.mov64(to, signed);
  }

  /** Orders earlier stores before later loads. A locked add does that sooner than `mfence`. */
  storeLoadFence(): void {
    this.lock();
    this.addl(new Address(rsp, -64), 0);
  }

  /** The entry of code that `generate` will emit at the next {@link emitSlowPaths}. */
  slowPath(generate: () => void): Label {
    if (typeof generate !== 'function') refuse('a function', generate);
    const entry = new Label();
    this.slowPaths.push({ entry, generate });
    return entry;
  }

  /** If the condition holds, runs the code of `generate` out of line, and then comes back. */
  rarely(condition: Condition, generate: () => void): void {
    conditionCode(condition);
    if (typeof generate !== 'function') refuse('a function', generate);
    const back = new Label();
    const entry = this.slowPath(() => {
      generate();
      this.jmp(back);
    });
    this.jcc(condition, entry);
    this.bind(back);
  }

  /** Emits the slow paths that are waiting, and any that those ask for. */
  emitSlowPaths(): void {
    for (let index = 0; index < this.slowPaths.length; index++) {
      const { entry, generate } = this.slowPaths[index];
      this.bind(entry);
      generate();
    }
    this.slowPaths.length = 0;
  }

  private paddingFor(alignment: number): number {
    const mask = upTo(MAX_SIZE, alignment, 'alignment') - 1;
    if (mask < 0 || alignment & mask)
      throw new RangeError(`alignment ${alignment} is no power of two`);
    return -this.buffer.size & mask;
  }
}
