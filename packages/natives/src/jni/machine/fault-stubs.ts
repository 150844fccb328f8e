/** What happens when C crashes, and when the runtime follows a bad pointer of C's. */
import * as x86 from '@zerospot/x86-assembler';
import { Address, Condition, Label, type Register } from '@zerospot/x86-assembler';
import { Context, Mailbox, Request } from './layouts.js';
import { field, mailbox, type StubAssembler } from './stub-assembler.js';

const { rax, rcx, rdi, rdx, rsi } = x86;

/** As Linux numbers them on x86-64. */
export const CRASH_SIGNALS: ReadonlyMap<number, string> = new Map([
  [4, 'SIGILL'],
  [5, 'SIGTRAP'],
  [6, 'SIGABRT'],
  [7, 'SIGBUS'],
  [8, 'SIGFPE'],
  [11, 'SIGSEGV'],
]);

const SIG_DFL = 0;
const SIG_IGN = 1;
/** In `siginfo_t`. */
const FAULT_ADDRESS = 16;

/** Functions that give -1 where they would crash. None touches the stack. */
export interface GuardedAccesses {
  /** `int copy(void *to, void *from, size_t)`. An aligned int or long is not torn. */
  readonly copy: Label;
  /** `long length(char *)`. */
  readonly length: Label;
  /** `int exchange(void *place, long expectedAndNew[2], size_t)` leaves what it found in the first. */
  readonly exchange: Label;
  /** Follows them all, and gives the -1. */
  readonly fail: Label;
}

export function generateGuardedAccesses(masm: StubAssembler): GuardedAccesses {
  const succeed = (): void => {
    masm.xorl(rax, rax);
    masm.ret();
  };
  const ifSize = (bytes: number, generate: () => void): void => {
    const other = new Label();
    masm.cmpq(rdx, bytes);
    masm.jcc(Condition.notEqual, other);
    generate();
    succeed();
    masm.bind(other);
  };

  const copy = masm.here();
  for (const [bytes, move] of [[4, 'movl'] as const, [8, 'movq'] as const]) {
    ifSize(bytes, () => {
      masm[move](rax, new Address(rsi));
      masm[move](new Address(rdi), rax);
    });
  }
  masm.movq(rcx, rdx);
  masm.repMovsb();
  succeed();

  const length = masm.here();
  masm.movq(rax, -1);
  const next = masm.here();
  masm.incq(rax);
  masm.cmpb(new Address(rdi, 0, rax), 0);
  masm.jcc(Condition.notEqual, next);
  masm.ret();

  const exchange = masm.here();
  masm.movq(rax, new Address(rsi));
  masm.movq(rcx, new Address(rsi, 8));
  for (const [bytes, swap] of [[4, 'cmpxchgl'] as const, [8, 'cmpxchgq'] as const]) {
    ifSize(bytes, () => {
      masm.lock();
      masm[swap](new Address(rdi), rcx);
      masm.movq(new Address(rsi), rax);
    });
  }

  const fail = masm.here();
  masm.movq(rax, -1);
  masm.ret();
  return { copy, length, exchange, fail };
}

/**
 * The handler of the CRASH_SIGNALS. On a thread with a Mailbox it makes C suspend for good.
 *
 * @param earlier The handlers that get any other, such as V8's for WebAssembly, by signal.
 */
export function generateCrashHandler(
  masm: StubAssembler,
  loadKey: (to: Register) => void,
  suspend: Label,
  guarded: GuardedAccesses,
  earlier: ReadonlyMap<number, number>,
): Label {
  const [signal, info, context] = [rdi, rsi, rdx];
  const saved = (register: Context): Address => new Address(context, register);
  const [unguarded, notOurs] = [new Label(), new Label()];
  const returnTo = (label: Label): void => {
    masm.leaq(rax, Address.of(label));
    masm.movq(saved(Context.rip), rax);
    masm.ret();
  };

  const crashed = masm.here();
  masm.movl(rax, Request.crashed);
  masm.call(suspend);
  masm.jmp(crashed);

  const entry = masm.here();
  masm.leaq(rax, Address.of(guarded.copy));
  masm.cmpq(saved(Context.rip), rax);
  masm.jcc(Condition.below, unguarded);
  masm.leaq(rax, Address.of(guarded.fail));
  masm.cmpq(saved(Context.rip), rax);
  masm.jcc(Condition.aboveEqual, unguarded);
  returnTo(guarded.fail);

  masm.bind(unguarded);
  for (const register of [signal, info, context]) masm.push(register);
  loadKey(rdi);
  masm.callLibc('pthread_getspecific');
  for (const register of [context, info, signal]) masm.pop(register);
  masm.testq(rax, rax);
  masm.jcc(Condition.zero, notOurs);
  masm.movq(mailbox, rax);
  masm.movq(saved(Context.rbx), mailbox);
  masm.movl(field(Mailbox.signal), signal);
  masm.push(saved(Context.rip));
  masm.pop(field(Mailbox.faultPc));
  masm.push(new Address(info, FAULT_ADDRESS));
  masm.pop(field(Mailbox.faultAddress));
  masm.comment('its own stack may be ruined');
  masm.leaq(rax, field(Mailbox.size - Mailbox.stackBytes / 2));
  masm.movq(saved(Context.rsp), rax);
  returnTo(crashed);

  masm.bind(notOurs);
  for (const [number, handler] of earlier) {
    if (handler === SIG_DFL || handler === SIG_IGN) continue;
    const other = new Label();
    masm.cmpl(signal, number);
    masm.jcc(Condition.notEqual, other);
    masm.loadAddress(rax, handler);
    masm.jmp(rax);
    masm.bind(other);
  }
  masm.push(signal);
  masm.movl(rsi, SIG_DFL);
  masm.callLibc('signal');
  masm.movq(rdi, new Address(x86.rsp));
  masm.callLibc('raise');
  masm.pop(signal);
  masm.ret();
  return entry;
}
