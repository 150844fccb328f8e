import {
  Address,
  type MacroAssembler,
  r8,
  r9,
  r10,
  rax,
  type Register,
  xmm0,
  xmm4,
  xmm5,
  xmm6,
  type XMMRegister,
} from '@zerospot/x86-assembler';
import { Word } from '@zerospot/zero-stack/constants';
import { at, sp } from './conventions.js';
import { dtos, ftos, isFloating, isWide, itos, ltos, type TosState, vtos } from './tos-state.js';

export type AnyRegister = Register | XMMRegister;

const PENDING_REGISTERS = [r8, r9, r10];
const PENDING_FLOAT_REGISTERS = [xmm4, xmm5, xmm6];

/** The register that caches the top of the stack in this state. */
export const tosRegister = (state: TosState): AnyRegister => (isFloating(state) ? xmm0 : rax);

const pendingRegister = (state: TosState, index: number): AnyRegister =>
  (isFloating(state) ? PENDING_FLOAT_REGISTERS : PENDING_REGISTERS)[index];

const unitsOf = (state: TosState): number => (isWide(state) ? 2 * Word.units : Word.units);

/**
 * Knows, while code is generated, where the expression stack will be when it runs:
 *
 *   | top, in rax or xmm0 | pending operands, in registers | memory, from sp + spOffset ...
 *
 * Templates push and pop beneath the top through this, so the same generator serves a lone bytecode
 * and a part of a fused one, where operands pass in registers and sp moves once. Nothing that it
 * emits changes the flags.
 */
export class OperandCache {
  top: TosState = vtos;
  /** Whether another template follows in this codelet, so that a push may wait in a register. */
  mayHold = false;
  /** The first operand that had to be loaded from memory: a cached top would have saved that. */
  firstLoad: TosState = vtos;
  private pending: TosState[] = [];
  private spOffset = 0;

  constructor(private readonly masm: MacroAssembler) {}

  /** Starts afresh, as after a dispatch in this state. */
  reset(top: TosState): void {
    this.mayHold = false;
    this.firstLoad = vtos;
    this.discard(top);
  }

  /** Forgets all that lies under the top, since sp is about to be set anew. */
  discard(top: TosState): void {
    this.top = top;
    this.pending.length = 0;
    this.spOffset = 0;
  }

  /** The same knowledge, for a path that branches off here. */
  fork(): OperandCache {
    const copy = new OperandCache(this.masm);
    copy.top = this.top;
    copy.pending = this.pending.slice();
    copy.spOffset = this.spOffset;
    return copy;
  }

  /** Pops an operand and says where it is: in the register where it waited, or in `scratch`. */
  pop<Kind extends AnyRegister>(state: TosState, scratch: Kind): Kind {
    const { pending } = this;
    if (pending.length > 0 && isWide(pending[pending.length - 1]) === isWide(state)) {
      const held = pending.pop() as TosState;
      const register = pendingRegister(held, pending.length);
      if (held === state) return register as Kind;
      this.reinterpret(state, scratch, register);
    } else {
      this.storePending();
      if (this.firstLoad === vtos) this.firstLoad = state;
      this.move(state, scratch, at(sp, this.spOffset));
      this.spOffset += unitsOf(state);
    }
    return scratch;
  }

  popInto(state: TosState, register: AnyRegister): void {
    const holder = this.pop(state, register);
    if (holder !== register) this.move(state, register, holder);
  }

  push(state: TosState, register: AnyRegister): void {
    const { pending } = this;
    if (!this.mayHold || pending.length === PENDING_REGISTERS.length) this.storePending();
    if (!this.mayHold) return this.store(state, register);
    this.move(state, pendingRegister(state, pending.length), register);
    pending.push(state);
  }

  /** Makes the top of the stack cached as `wanted`. */
  transition(wanted: TosState): void {
    const { top } = this;
    if (top === wanted) return;
    if (top !== vtos && wanted !== vtos && isWide(top) === isWide(wanted)) {
      this.reinterpret(wanted, tosRegister(wanted), tosRegister(top));
    } else {
      if (top !== vtos) this.push(top, tosRegister(top));
      if (wanted !== vtos) this.popInto(wanted, tosRegister(wanted));
    }
    this.top = wanted;
  }

  /** Puts all but the top in memory, and brings sp up to date. That frees r8 to r10. */
  flush(): void {
    this.storePending();
    if (this.spOffset !== 0) this.masm.leal(sp, new Address(sp, this.spOffset));
    this.spOffset = 0;
  }

  /** Puts the whole stack in memory. */
  spill(): void {
    this.storePending();
    if (this.top !== vtos) this.store(this.top, tosRegister(this.top));
    this.top = vtos;
    this.flush();
  }

  /** Moves a value at its own width, since a load wider than the store before it would stall. */
  move(state: TosState, to: AnyRegister | Address, from: AnyRegister | Address): void {
    const { masm } = this;
    if (state === itos) masm.movl(to as Register, from as Register);
    else if (state === ltos) masm.movq(to as Register, from as Register);
    else if (!(to instanceof Address || from instanceof Address)) {
      masm.movaps(to as XMMRegister, from as XMMRegister);
    } else if (state === ftos) masm.movss(to as XMMRegister, from as XMMRegister);
    else if (state === dtos) masm.movsd(to as XMMRegister, from as XMMRegister);
  }

  private reinterpret(state: TosState, to: AnyRegister, from: AnyRegister): void {
    if (isWide(state)) this.masm.movdq(to, from);
    else this.masm.movdl(to, from);
  }

  private store(state: TosState, register: AnyRegister): void {
    this.spOffset -= unitsOf(state);
    this.move(state, at(sp, this.spOffset), register);
  }

  private storePending(): void {
    const { pending } = this;
    if (pending.length === 0) return;
    for (let index = 0; index < pending.length; index++) {
      this.store(pending[index], pendingRegister(pending[index], index));
    }
    pending.length = 0;
  }
}
