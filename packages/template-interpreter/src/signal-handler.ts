/**
 * How a fault in generated code gets back to JavaScript on Linux.
 *
 * The process has one *signal handler*, which lies in a page of its own and outlives every image.
 * It keeps no list of them, so Workers need share nothing. It looks for an image's signature: by the
 * `dispatchTable` register, which outlasts a jump to a wild address, and then in the pages after the
 * code that faulted. The signature leads to that image's *fault entry*, which has the resume stub
 * return. With none, the fault goes to the earlier handler, such as V8's for WebAssembly.
 */
import * as x86 from '@zerospot/x86-assembler';
import { Address, Condition, Label, type Register } from '@zerospot/x86-assembler';
import { dispatchTable } from './conventions.js';
import type { FaultContext } from './fault-entry.js';
import { DispatchArea, PAGE_BYTES } from './image-layout.js';
import type { InterpreterMacroAssembler } from './interpreter-macro-assembler.js';
import { CodePages, readMemory, systemCall } from './native-code.js';

const { r8, r9, r10, r11, r12, r13, r14, r15, rax, rbp, rbx, rcx, rdi, rdx, rsi, rsp } = x86;

/** The signals that an instruction can raise, as Linux numbers them on x86-64. */
export const FAULT_SIGNALS: ReadonlyMap<number, string> = new Map([
  [4, 'SIGILL'],
  [5, 'SIGTRAP'],
  [7, 'SIGBUS'],
  [8, 'SIGFPE'],
  [11, 'SIGSEGV'],
]);

/** The first word of a DispatchArea's signature. */
export const SIGNATURE = 0x7a65_726f;

/** Its other words, by byte offset. */
const enum Signature {
  self = 8,
  faultEntry = 16,
  image = 24,
}

/** How far past the faulting code a signature is sought. An image has about a quarter of this. */
const LARGEST_IMAGE_BYTES = 2 << 20;
/** Room for the kernel's signal frame with the widest vector registers, and for any handler. */
const ALTERNATE_STACK_BYTES = 64 << 10;

/** `struct sigaction` of glibc and musl, and `siginfo_t`, by byte offset. */
const enum Action {
  handler = 0,
  flags = 136,
  size = 152,
}
const enum Info {
  /** Above 0 if the kernel raised the signal, and no `kill` sent it. */
  code = 8,
  address = 16,
}
const SIG_IGN = 1;
const SA_SIGINFO = 4;
const SA_ONSTACK = 0x0800_0000;
const SA_RESETHAND = 1 << 31;
const SS_DISABLE = 2n;

const enum Syscall {
  rtSigaction = 13,
  getpid = 39,
  gettid = 186,
  futex = 202,
  tgkill = 234,
}
const FUTEX_CMP_REQUEUE_PRIVATE = 4 | 128;

/** The order of the registers in a `ucontext_t`, which rip follows. */
const CONTEXT = [r8, r9, r10, r11, r12, r13, r14, r15, rdi, rsi, rbp, rbx, rdx, rax, rcx, rsp];
const CONTEXT_START = 40;

/** A handler's arguments. */
const [signal, info, context] = [rdi, rsi, rdx];
const saved = (register: Register): Address =>
  new Address(context, CONTEXT_START + 8 * CONTEXT.indexOf(register));
const SAVED_PC = new Address(context, CONTEXT_START + 8 * CONTEXT.length);

/** What the handler passes on to the fault entry. */
export const SIGNAL_CONTEXT: FaultContext = {
  cause: signal,
  address: new Address(info, Info.address),
  pc: SAVED_PC,
  saved,
};

/** Where in the handler's page the earlier action of signal 0 would lie. The others follow it. */
const EARLIER_ACTIONS = 1024;

/** `void handler(int signal, siginfo_t *info, ucontext_t *context)`. It runs only as a copy. */
export function generateSignalHandler(masm: InterpreterMacroAssembler): void {
  const start = masm.here();
  const [byPc, foreign, byDefault, done] = [new Label(), new Label(), new Label(), new Label()];
  const keepingArguments = (generate: () => void): void => {
    for (const register of [signal, info, context]) masm.push(register);
    generate();
    for (const register of [context, info, signal]) masm.pop(register);
  };
  const syscall = (number: Syscall): void => {
    masm.movl(rax, number);
    masm.syscall();
  };
  const restoreDefault = (): void =>
    keepingArguments(() => {
      masm.comment('the kernel’s own action has four words, and zeros are SIG_DFL');
      for (let word = 0; word < 4; word++) masm.push(0);
      masm.movq(rsi, rsp);
      masm.xorl(rdx, rdx);
      masm.movl(r10, 8);
      syscall(Syscall.rtSigaction);
      masm.addq(rsp, 32);
    });

  /** Falls through if rax points to a signature. */
  const requireSignature = (otherwise: Label): void => {
    keepingArguments(() => {
      masm.comment('the address may be anything, so the kernel compares: it requeues no waiter');
      masm.movq(rdi, rax);
      masm.movl(rsi, FUTEX_CMP_REQUEUE_PRIVATE);
      masm.xorl(rdx, rdx);
      masm.xorl(r10, r10);
      masm.movq(r8, rsp);
      masm.movl(r9, SIGNATURE);
      masm.push(rdi);
      syscall(Syscall.futex);
      masm.testq(rax, rax);
      masm.pop(rax);
    });
    masm.jcc(Condition.notZero, otherwise);
    masm.cmpq(rax, new Address(rax, Signature.self));
    masm.jcc(Condition.notEqual, otherwise);
  };

  masm.cmpl(new Address(info, Info.code), 0);
  masm.jcc(Condition.lessEqual, foreign);
  masm.movq(rax, saved(dispatchTable));
  masm.addq(rax, DispatchArea.signature);
  masm.andq(rax, -PAGE_BYTES);
  requireSignature(byPc);
  masm.jmp(new Address(rax, Signature.faultEntry));

  masm.bind(byPc);
  masm.movq(rax, SAVED_PC);
  masm.andq(rax, -PAGE_BYTES);
  const nextPage = masm.here();
  masm.addq(rax, PAGE_BYTES);
  masm.movq(rcx, rax);
  masm.subq(rcx, SAVED_PC);
  masm.cmpq(rcx, LARGEST_IMAGE_BYTES);
  masm.jcc(Condition.above, foreign);
  requireSignature(nextPage);
  masm.movq(rcx, SAVED_PC);
  masm.cmpq(rcx, new Address(rax, Signature.image));
  masm.jcc(Condition.below, foreign);
  masm.jmp(new Address(rax, Signature.faultEntry));

  masm.bind(foreign);
  const earlier = r8;
  masm.leaq(earlier, Address.of(start));
  masm.movl(rax, Action.size);
  masm.imull(rax, signal);
  masm.leaq(earlier, new Address(earlier, EARLIER_ACTIONS, rax));
  masm.cmpq(new Address(earlier, Action.handler), SIG_IGN);
  masm.jcc(Condition.below, byDefault);
  masm.rarely(Condition.equal, () => {
    masm.comment('only a signal that was sent can be ignored');
    masm.cmpl(new Address(info, Info.code), 0);
    masm.jcc(Condition.lessEqual, done);
    masm.jmp(byDefault);
  });
  masm.testl(new Address(earlier, Action.flags), SA_RESETHAND);
  masm.rarely(Condition.notZero, restoreDefault);
  masm.jmp(new Address(earlier, Action.handler));

  masm.bind(byDefault);
  restoreDefault();
  masm.movl(rdx, signal);
  syscall(Syscall.getpid);
  masm.movl(rdi, rax);
  syscall(Syscall.gettid);
  masm.movl(rsi, rax);
  syscall(Syscall.tgkill);
  masm.bind(done);
  masm.ret();
}

type Struct = ArrayBufferView | null;

const sigaction = (number: number, action: Struct, earlier: Struct): number =>
  systemCall(-1, 'int sigaction(int, void *, void *)', number, action, earlier);
const sigaltstack = (stack: Struct, earlier: Struct): number =>
  systemCall(-1, 'int sigaltstack(void *, void *)', stack, earlier);

/** Whether a handler is a copy of `code`, which this thread or another may have installed. */
function isCopy(handler: bigint, code: Uint8Array): boolean {
  if (handler === 0n || handler % BigInt(PAGE_BYTES) !== 0n) return false;
  const found = new Uint8Array(code.length);
  readMemory(handler, found);
  return Buffer.compare(found, code) === 0;
}

/** Puts a copy of the handler's code before the present handlers, unless one is there. */
export function installSignalHandler(code: Uint8Array): void {
  const actions = new Map<number, DataView>();
  for (const number of FAULT_SIGNALS.keys()) {
    const action = new DataView(new ArrayBuffer(Action.size));
    sigaction(number, null, action);
    if (!isCopy(action.getBigUint64(Action.handler, true), code)) actions.set(number, action);
  }
  if (actions.size === 0) return;

  const page = new CodePages(PAGE_BYTES);
  page.write(0, code);
  for (const [number, action] of actions)
    page.write(EARLIER_ACTIONS + number * Action.size, action);
  page.seal(0, PAGE_BYTES);
  for (const [number, action] of actions) {
    // The earlier handler keeps its mask and flags, and the alternate stack if the thread has one.
    const flags = action.getInt32(Action.flags, true) & ~SA_RESETHAND;
    action.setInt32(Action.flags, flags | SA_SIGINFO | SA_ONSTACK, true);
    action.setBigUint64(Action.handler, BigInt(page.address), true);
    sigaction(number, action, null);
  }
}

/**
 * Gives this thread a stack for handlers unless it has one, since the kernel could not start ours
 * on a ruined rsp. The pages are never unmapped, for nothing tells when the thread ends.
 */
export function provideAlternateStack(): void {
  // A `stack_t` has the address, the flags and the size.
  const present = new BigUint64Array(3);
  sigaltstack(null, present);
  if (!(present[1] & SS_DISABLE)) return;
  const { address, size } = new CodePages(ALTERNATE_STACK_BYTES);
  sigaltstack(BigUint64Array.from([address, 0, size], BigInt), null);
}
