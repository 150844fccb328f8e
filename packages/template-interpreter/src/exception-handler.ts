/** How a fault in generated code gets back to JavaScript on Windows: each image has a vectored handler. */
import { Address, Condition, Label, r8, r9, rax, rcx, rdx } from '@zerospot/x86-assembler';
import { dispatchTable } from './conventions.js';
import { type FaultContext, generateFaultEntry } from './fault-entry.js';
import { ImageLayout } from './image-layout.js';
import type { InterpreterMacroAssembler } from './interpreter-macro-assembler.js';
import { systemFunction } from './native-code.js';

/** The codes of the exceptions that an instruction can raise, and the signals that Linux would send. */
export const EXCEPTION_SIGNALS: ReadonlyMap<number, string> = new Map([
  [0x8000_0003, 'SIGTRAP'],
  [0xc000_0005, 'SIGSEGV'],
  [0xc000_001d, 'SIGILL'],
  [0xc000_0094, 'SIGFPE'],
  [0xc000_0095, 'SIGFPE'],
  [0xc000_0096, 'SIGSEGV'],
]);

const [record, context, code] = [r8, rdx, r9];

/** The offsets are those of `EXCEPTION_RECORD` and `CONTEXT`. */
const CONTEXT: FaultContext = {
  cause: code,
  address: new Address(record, 40),
  pc: new Address(context, 0xf8),
  saved: (register) => new Address(context, 0x78 + 8 * register.encoding),
};

const EXCEPTION_CONTINUE_SEARCH = 0;

/** `LONG handler(EXCEPTION_POINTERS *)`. It knows its own faults by `dispatchTable`, or else by rip. */
export function generateExceptionHandler(masm: InterpreterMacroAssembler, leave: Label): void {
  const [isFault, foreign, own] = [new Label(), new Label(), new Label()];
  masm.movq(record, new Address(rcx));
  masm.movq(context, new Address(rcx, 8));
  masm.movl(code, new Address(record));
  for (const each of EXCEPTION_SIGNALS.keys()) {
    masm.cmpl(code, each | 0);
    masm.jcc(Condition.equal, isFault);
  }
  masm.bind(foreign);
  masm.movl(rax, EXCEPTION_CONTINUE_SEARCH);
  masm.ret();

  masm.bind(isFault);
  masm.movq(rax, CONTEXT.saved(dispatchTable));
  for (const table of [ImageLayout.normalDispatch, ImageLayout.safepointDispatch]) {
    masm.cmpq(rax, masm.imageData(table));
    masm.jcc(Condition.equal, own);
  }
  masm.leaq(rcx, masm.imageData(ImageLayout.code));
  masm.movq(rax, CONTEXT.pc);
  masm.cmpq(rax, rcx);
  masm.jcc(Condition.below, foreign);
  masm.cmpq(rax, masm.imageData(ImageLayout.normalDispatch));
  masm.jcc(Condition.aboveEqual, foreign);
  masm.bind(own);
  generateFaultEntry(masm, CONTEXT, leave);
}

/** Puts the handler at a machine address before all others. Gives the function that removes it. */
export function addExceptionHandler(address: number): () => void {
  const handle = systemFunction('intptr_t AddVectoredExceptionHandler(uint32_t, intptr_t)')(
    1,
    address,
  );
  return () => systemFunction('uint32_t RemoveVectoredExceptionHandler(intptr_t)')(handle);
}
