import type { Address } from '@zerospot/arena';
import { Word as StackWord } from '@zerospot/zero-stack/constants';
import * as x86 from '@zerospot/x86-assembler';
import * as conventions from './conventions.js';
import { textAt } from './iced.js';
import { Flag } from './simulator/flags.js';
import { Operand, Word } from './simulator/instruction.js';
import type { Simulator } from './simulator/simulator.js';
import { type Codelet, codeletAt } from './stub-queue.js';
import type { GeneratedInterpreter } from './template-interpreter-generator.js';
import { isFloating, isWide, type TosState, vtos } from './tos-state.js';

type FlagName = 'carry' | 'parity' | 'adjust' | 'zero' | 'sign' | 'direction' | 'overflow';

const { rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15 } = x86;
const GENERAL = [rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15];

/** The simulated processor, just before an instruction. Each property is read afresh. */
export class MachineState {
  /** @internal */
  constructor(
    private readonly simulator: Simulator,
    private readonly generated: GeneratedInterpreter,
  ) {}

  /** Where the instruction lies in the image, as in a `ListingLine`. */
  get offset(): number {
    return this.simulator.cpu.offset;
  }

  /** The instruction in Intel syntax. */
  get text(): string {
    return textAt(this.generated.image, this.offset);
  }

  /** What the generator said about the code that starts here. */
  get comments(): readonly string[] {
    return this.generated.comments.get(this.offset) ?? [];
  }

  /** The codelet that it is in. Only a wrong jump leads to none. */
  get codelet(): Codelet | undefined {
    return codeletAt(this.generated.codelets, this.offset);
  }

  /** The general registers by name, from `rax` to `r15`, unsigned. */
  get registers(): Record<string, bigint> {
    return Object.fromEntries(GENERAL.map((each) => [each.name, this.simulator.valueOf(each)]));
  }

  /** The low 64 bits of each SSE register. */
  get xmm(): bigint[] {
    return GENERAL.map((_, index) => this.simulator.valueOf(new x86.XMMRegister(index, '')));
  }

  /** Which flags are set. */
  get flags(): Record<FlagName, boolean> {
    const has = (flag: Flag): boolean => (this.simulator.cpu.flags & flag) !== 0;
    return {
      carry: has(Flag.carry),
      parity: has(Flag.parity),
      adjust: has(Flag.adjust),
      zero: has(Flag.zero),
      sign: has(Flag.sign),
      direction: has(Flag.direction),
      overflow: has(Flag.overflow),
    };
  }

  /** The bytecode pointer. The frame's own copy is stale until the next trap. */
  get bcp(): Address {
    return Number(this.simulator.valueOf(conventions.bcp));
  }

  /** The top of the ZeroStack, without what is cached in a register. */
  get sp(): Address {
    return Number(this.simulator.valueOf(conventions.sp));
  }

  /** The running frame. */
  get frame(): Address {
    return Number(this.simulator.valueOf(conventions.frame));
  }

  /**
   * A single step spills the top of the stack, and so enters every template in `vtos`. At that entry,
   * this caches the top again and goes on at the entry for `state`, as normal dispatch would have.
   * It does nothing anywhere else, nor for a state whose entry would only spill.
   */
  enterIn(state: TosState): void {
    const { simulator, codelet, sp } = this;
    if (state === vtos || codelet?.entryPoint?.[vtos] !== this.offset) return;
    const entry = codelet.entryPoint[state];
    if (entry < codelet.start || entry >= codelet.end) return;
    const { cpu } = simulator;
    const bits = cpu.data.view.getBigUint64(4 * sp, true);
    const cache = Operand.register(isFloating(state) ? Word.xmm0 : Word.rax, 8);
    cpu.write(cache, isWide(state) ? bits : BigInt.asUintN(32, bits));
    const popped = sp + (isWide(state) ? 2 : 1) * StackWord.units;
    cpu.write(Operand.register(2 * conventions.sp.encoding, 8), BigInt(popped));
    simulator.cpu.offset = entry;
  }
}
