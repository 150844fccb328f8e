import { Card, Global, KlassField, ThreadField } from '@zerospot/arena/constants';
import { Instruction, Trap } from '@zerospot/interpreter/constants';
import {
  Address,
  CodeBuffer,
  Condition,
  Label,
  MacroAssembler,
  rcx,
  type Register,
  rsp,
} from '@zerospot/x86-assembler';
import {
  at,
  bcp,
  budget,
  dispatchTable,
  globalField,
  heapBase,
  secondTrapArgument,
  threadField,
  trapArgument,
} from './conventions.js';
import type { CpuFeatures } from './cpu-features.js';
import { dispatchSlot, Form, ImageLayout } from './image-layout.js';
import { OperandCache } from './operand-cache.js';
import { type TosState, vtos } from './tos-state.js';

/** What shapes the generated code. */
export interface GeneratorOptions {
  readonly features: CpuFeatures;
  readonly useTosCaching: boolean;
}

/** A MacroAssembler that speaks the interpreter's terms: operands, dispatch and traps. */
export class InterpreterMacroAssembler extends MacroAssembler {
  readonly operands = new OperandCache(this);
  /** How far the instruction being generated lies past the bcp register, in a fused bytecode. */
  bcpOffset = 0;
  /** Whether each dispatch first faults if rsp is wrong, so that the culprit is the one named. */
  checksRsp = false;
  /** Saves the interpreter's state, and leaves the resume stub with the Trap in eax. */
  readonly exit = new Label();
  /** The traps that have been asked for. Their code is generated last. */
  readonly trapEntries = new Map<Trap, Label>();
  private readonly sharedPaths = new Map<string, Label>();

  constructor(readonly options: GeneratorOptions) {
    super(new CodeBuffer(1 << 19));
    this.buffer.emitRepeated(0, ImageLayout.code);
  }

  /** Starts a path that is entered with bcp at its instruction and the top cached as `state`. */
  begin(state: TosState): void {
    this.bcpOffset = 0;
    this.operands.reset(state);
  }

  /** The instruction's 16-bit operand. */
  get operandA(): Address {
    return new Address(heapBase, this.bcpOffset * 4 + Instruction.aShift / 8, bcp, 4);
  }

  /** The instruction's 32-bit operand. */
  get operandB(): Address {
    return at(bcp, this.bcpOffset + Instruction.b);
  }

  /** A table or variable of the image. */
  imageData(offset: ImageLayout): Address {
    const label = new Label();
    label.position = offset;
    return Address.of(label);
  }

  // Dispatch

  /** Runs the instruction after the current one. */
  dispatchNext(): void {
    this.dispatch(this.bcpOffset + Instruction.units);
  }

  /** Runs the instruction that lies `step` units past the bcp register. */
  dispatch(step: number = 0): void {
    const { operands } = this;
    if (this.options.useTosCaching) operands.flush();
    else operands.spill();
    this.movzwl(rcx, new Address(dispatchTable, step, bcp));
    if (step !== 0) this.addl(bcp, step);
    this.jumpToForm(operands.top);
  }

  /** Runs the form in ecx. */
  jumpToForm(state: TosState): void {
    if (this.checksRsp) {
      this.cmpq(rsp, this.imageData(ImageLayout.nativeSp));
      this.rarely(Condition.notEqual, () => this.ud2());
    }
    this.jmp(new Address(dispatchTable, dispatchSlot(state, 0), rcx, 8));
  }

  /** Runs the Bytecode in ecx on the current instruction, with nothing cached and unnoticed. */
  dispatchUnnoticed(scratch: Register): void {
    this.movq(scratch, this.imageData(ImageLayout.normalDispatch));
    this.jmp(new Address(scratch, dispatchSlot(vtos, Form.firstBytecode), rcx, 8));
  }

  /** Brings bcp and sp up to date, and all operands but the top into memory. */
  synchronize(): void {
    this.operands.flush();
    if (this.bcpOffset !== 0) this.addl(bcp, this.bcpOffset);
    this.bcpOffset = 0;
  }

  /** Spends one of the budget. Nothing may be cached, and bcp must be the next to run. */
  tick(): void {
    this.subl(budget, 1);
    this.jcc(Condition.lessEqual, this.trapEntry(Trap.poll));
  }

  // Traps

  /** Code that raises a trap with bcp and sp just as the registers have them. */
  trapEntry(trap: Trap): Label {
    let entry = this.trapEntries.get(trap);
    if (!entry) this.trapEntries.set(trap, (entry = new Label()));
    return entry;
  }

  /** Code that raises a trap after which the current instruction's operands do not matter. */
  throwing(trap: Trap): Label {
    const entry = this.trapEntry(trap);
    const { bcpOffset } = this;
    if (bcpOffset === 0) return entry;
    return this.sharedPath(`${trap}+${bcpOffset}`, () => {
      this.addl(bcp, bcpOffset);
      this.jmp(entry);
    });
  }

  /**
   * Code that raises a trap with the stack as it is now. Ask for it before popping, and leave rax
   * and the pending operands alone until the last jump to it.
   */
  unchanged(trap: Trap): Label {
    const operands = this.operands.fork();
    const entry = this.throwing(trap);
    return this.slowPath(() => {
      operands.spill();
      this.jmp(entry);
    });
  }

  /** A slow path that is generated only once, for all who ask with the same key. */
  sharedPath(key: string, generate: () => void): Label {
    let entry = this.sharedPaths.get(key);
    if (!entry) this.sharedPaths.set(key, (entry = this.slowPath(generate)));
    return entry;
  }

  /** Throws NullPointerException if the register holds null. */
  nullCheck(object: Register): void {
    this.jumpIfZero(object, this.throwing(Trap.nullPointer));
  }

  /** Jumps if the low 32 bits of the register are zero. */
  jumpIfZero(value: Register, target: Label): void {
    this.testl(value, value);
    this.jcc(Condition.zero, target);
  }

  // Objects

  /** The write barrier, for a reference just stored at this arena address. Destroys the register. */
  markCard(address: Register): void {
    this.shrl(address, Card.shift);
    this.movb(new Address(heapBase, Card.table, address), Card.dirty);
  }

  /** Sets the flags to "not equal" if other OS threads may be running. */
  testParallel(): void {
    this.cmpl(globalField(Global.parallel), 0);
  }

  /** x86 reorders only a store with a later load, so only a volatile store needs a fence. */
  fenceIfParallel(): void {
    this.testParallel();
    this.rarely(Condition.notEqual, () => this.storeLoadFence());
  }

  /** Takes `size` units, a 64-bit count, from the TLAB. Leaves the new top in `size`. */
  tlabAllocate(object: Register, size: Register, full: Label): void {
    this.movl(object, threadField(ThreadField.tlabTop));
    this.movl(rcx, threadField(ThreadField.tlabEnd));
    this.addq(size, object);
    this.cmpq(size, rcx);
    this.jcc(Condition.above, full);
    this.movl(threadField(ThreadField.tlabTop), size);
  }

  /**
   * Looks up the selector in `secondTrapArgument` in the table of the Klass in `trapArgument`, which
   * is where `Trap.selectorMiss` wants them. Uses rcx.
   */
  lookUpSelector(value: Register, miss: Label): void {
    const entry = rcx;
    this.movl(entry, at(trapArgument, KlassField.selectorMask));
    this.andl(entry, secondTrapArgument);
    this.addl(entry, at(trapArgument, KlassField.selectorTable));
    this.cmpl(secondTrapArgument, at(entry));
    this.rarely(Condition.notEqual, () => {
      const probe = this.here();
      this.cmpl(at(entry), 0);
      this.jcc(Condition.equal, miss);
      this.addl(entry, 2);
      this.cmpl(secondTrapArgument, at(entry));
      this.jcc(Condition.notEqual, probe);
    });
    this.movl(value, at(entry, 1));
  }

  /**
   * Sets the flags to "equal" if the Klass in `trapArgument` is a subtype of the one in
   * `secondTrapArgument`, which it destroys. Uses rcx.
   */
  checkSubtype(miss: Label): void {
    const target = secondTrapArgument;
    const done = new Label();
    const secondary = this.slowPath(() => {
      this.checkSecondarySubtype(miss);
      this.jmp(done);
    });
    this.movl(rcx, at(target, KlassField.superCheckOffset));
    this.jumpIfZero(rcx, secondary);
    this.addl(rcx, trapArgument);
    this.cmpl(target, at(rcx));
    this.bind(done);
  }

  /** The same, for a target that has no place in the display. */
  checkSecondarySubtype(miss: Label): void {
    const target = secondTrapArgument;
    const done = new Label();
    this.cmpl(trapArgument, target);
    this.jccb(Condition.equal, done);
    this.movl(target, at(target, KlassField.selector));
    this.lookUpSelector(rcx, miss);
    this.cmpl(rcx, 1);
    this.bind(done);
  }

  /** Turns the flags into a Java boolean. */
  setBoolean(condition: Condition, to: Register): void {
    this.setb(condition, to);
    this.movzbl(to, to);
  }
}
