import { Address, Condition, Label, rax, type Register, rsp } from '@zerospot/x86-assembler';
import { bcp, dispatchTable, frame, sp } from './conventions.js';
import { ImageLayout, Request } from './image-layout.js';
import type { InterpreterMacroAssembler } from './interpreter-macro-assembler.js';

/** The words at `ImageLayout.fault`. */
export const enum FaultField {
  /** The number of the signal, or on Windows the code of the exception. */
  cause,
  address,
  pc,
  bcp,
  sp,
  frame,
  isRspChanged,
  isDispatchTableChanged,
  count,
}

/** Where the system tells a handler of a fault. */
export interface FaultContext {
  readonly cause: Register;
  readonly address: Address;
  readonly pc: Address;
  saved(register: Register): Address;
}

/** What a handler returns to have Windows go on with the context. Linux always does. */
const EXCEPTION_CONTINUE_EXECUTION = -1;

/** The rest of a handler for a fault of this image: it notes the fault, and unwinds to `leave`. */
export function generateFaultEntry(
  masm: InterpreterMacroAssembler,
  { cause, address, pc, saved }: FaultContext,
  leave: Label,
): void {
  const unwind = new Label();
  const copy = (to: Address, from: Address): void => {
    masm.movq(rax, from);
    masm.movq(to, rax);
  };
  const field = (index: FaultField): Address => masm.imageData(ImageLayout.fault + index * 8);

  masm.movl(field(FaultField.cause), cause);
  copy(field(FaultField.address), address);
  copy(field(FaultField.pc), pc);
  copy(field(FaultField.bcp), saved(bcp));
  copy(field(FaultField.sp), saved(sp));
  copy(field(FaultField.frame), saved(frame));
  const noteChange = (index: FaultField, register: Register, ...values: ImageLayout[]): void => {
    const isRight = new Label();
    masm.movq(rax, saved(register));
    masm.movl(field(index), 0);
    for (const value of values) {
      masm.cmpq(rax, masm.imageData(value));
      masm.jcc(Condition.equal, isRight);
    }
    masm.movl(field(index), 1);
    masm.bind(isRight);
  };
  const tables = [ImageLayout.normalDispatch, ImageLayout.safepointDispatch];
  noteChange(FaultField.isRspChanged, rsp, ImageLayout.nativeSp);
  noteChange(FaultField.isDispatchTableChanged, dispatchTable, ...tables);
  masm.leaq(rax, Address.of(unwind));
  masm.movq(pc, rax);
  copy(saved(rsp), masm.imageData(ImageLayout.nativeSp));
  masm.movl(rax, EXCEPTION_CONTINUE_EXECUTION);
  masm.ret();

  masm.bind(unwind);
  masm.comment('the system goes on here, once the handler has returned');
  masm.cld();
  masm.movl(rax, Request.reportFault);
  masm.jmp(leave);
}
