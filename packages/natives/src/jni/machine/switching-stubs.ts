/**
 * How C stops and goes on.
 *
 * C runs on the stack and with the thread-local storage of a real thread, and stops by calling
 * `suspend`, which leaves all its state on that stack. Either of two OS threads may go on from there:
 *
 * - Its own, which the VM wakes. That takes microseconds, but C may block there for as long as it likes.
 * - The VM thread, which *borrows* the stack and the storage for a few nanoseconds. The own thread
 *   watches meanwhile. If C does not stop soon it *recalls* it, by a signal whose handler suspends.
 */
import * as x86 from '@zerospot/x86-assembler';
import { Address, Condition, Label } from '@zerospot/x86-assembler';
import { Context, Futex, Mailbox, Request, Syscall, Turn, VmBlock } from './layouts.js';
import { field, mailbox, type StubAssembler } from './stub-assembler.js';

const { r10, r12, r13, rax, rcx, rdi, rdx, rsi, rsp } = x86;

/** The real-time signal below the one that the JDK's own libraries use. */
export const RECALL_SIGNAL = 61;
/** Marks our signals, in `si_errno`. */
const RECALL_MARK = 0x7a65_726f;
/** C that is found in the same run after this long is recalled. */
const WATCH_NANOS = 2_000_000;

const SI_QUEUE = -1;
const SIG_BLOCK = 0;
const SIG_UNBLOCK = 1;
const ETIMEDOUT = 110;
const enum Info {
  signal = 0,
  errno = 4,
  code = 8,
  value = 24,
}

/**
 * `void borrow(void)`: runs C on the calling thread until it stops.
 *
 * @param argument Where the Mailbox's address lies. A call from JavaScript costs less with no values.
 */
export function generateBorrow(masm: StubAssembler, argument: number): Label {
  const entry = masm.here();
  masm.pushCalleeSaved();
  masm.loadThreadPointer();
  masm.push(rcx);
  masm.loadAddress(mailbox, argument);
  masm.movq(mailbox, new Address(mailbox));
  masm.movq(field(Mailbox.vmSp), rsp);
  masm.incl(field(Mailbox.borrowings));
  masm.cmpl(field(Mailbox.turn), Turn.watching);
  masm.rarely(Condition.notEqual, () => {
    masm.movl(field(Mailbox.turn), Turn.watching);
    masm.callKernel(Syscall.futex, field(Mailbox.turn), Futex.wake, 1);
  });
  masm.movq(rcx, field(Mailbox.threadPointer));
  masm.setThreadPointer();
  masm.movq(rsp, field(Mailbox.nativeSp));
  masm.movl(field(Mailbox.isBorrowed), 1);
  masm.popCalleeSaved();
  masm.ret();
  return entry;
}

/** Stops C with the Request in eax, and returns when it is to go on, perhaps on another OS thread. */
export function generateSuspend(masm: StubAssembler): Label {
  const [entry, onOwnThread] = [masm.here(), new Label()];
  masm.pushCalleeSaved();
  masm.comment('one instruction reads and clears it, so that no recall can come between');
  masm.shrl(field(Mailbox.isBorrowed), 1);
  masm.movq(field(Mailbox.nativeSp), rsp);
  masm.movl(field(Mailbox.request), rax);
  masm.jcc(Condition.aboveEqual, onOwnThread);

  masm.movq(rsp, field(Mailbox.vmSp));
  masm.pop(rcx);
  masm.setThreadPointer();
  masm.incl(field(Mailbox.borrowings));
  masm.cmpl(rax, Request.recalled);
  masm.rarely(Condition.equal, () => {
    masm.comment('this thread leaves the handler by no sigreturn, so the signal is still blocked');
    masm.loadConstant(rax, 1n << BigInt(RECALL_SIGNAL - 1));
    masm.push(rax);
    masm.callKernel(Syscall.sigprocmask, SIG_UNBLOCK, rsp, 0, 8);
    masm.pop(rax);
  });
  masm.popCalleeSaved();
  masm.ret();

  masm.bind(onOwnThread);
  masm.loadTimeStamp();
  masm.subq(rax, field(Mailbox.ticks));
  masm.movq(field(Mailbox.ticks), rax);
  masm.comment('the stack may be borrowed from now on, so a signal must not land on it');
  masm.leaq(rsp, field(Mailbox.size));
  tellVm(masm);
  waitForTurn(masm);
  masm.loadTimeStamp();
  masm.movq(field(Mailbox.ticks), rax);
  masm.movq(rsp, field(Mailbox.nativeSp));
  masm.popCalleeSaved();
  masm.ret();
  return entry;
}

const vm = r13;

function tellVm(masm: StubAssembler): void {
  masm.movq(vm, field(Mailbox.vm));
  masm.movl(field(Mailbox.turn), Turn.asleep);
  masm.shrl(field(Mailbox.isNew), 1);
  masm.rarely(Condition.below, () => {
    masm.movq(rax, new Address(vm, VmBlock.arrivals));
    const again = masm.here();
    masm.movq(field(Mailbox.next), rax);
    masm.lock();
    masm.cmpxchgq(new Address(vm, VmBlock.arrivals), mailbox);
    masm.jcc(Condition.notEqual, again);
  });
  masm.push(1);
  masm.movslq(rdi, new Address(vm, VmBlock.doorbell));
  masm.callKernel(Syscall.write, rdi, rsp, 8);
}

function waitForTurn(masm: StubAssembler): void {
  const seen = r12;
  const changeTurn = (from: Turn, to: Turn): void => {
    masm.movl(rax, from);
    masm.movl(rcx, to);
    masm.lock();
    masm.cmpxchgl(field(Mailbox.turn), rcx);
  };
  const [done, recall] = [new Label(), new Label()];
  masm.push(WATCH_NANOS);
  masm.push(0);

  const wait = masm.here();
  masm.movl(seen, field(Mailbox.borrowings));
  masm.movl(rdx, field(Mailbox.turn));
  masm.cmpl(rdx, Turn.running);
  masm.jcc(Condition.equal, done);
  masm.xorl(r10, r10);
  masm.cmpl(rdx, Turn.asleep);
  masm.cmovq(Condition.notEqual, r10, rsp);
  masm.callKernel(Syscall.futex, field(Mailbox.turn), Futex.wait, rdx, r10);
  masm.cmpl(rax, -ETIMEDOUT);
  masm.jcc(Condition.notEqual, wait);
  masm.cmpl(seen, field(Mailbox.borrowings));
  masm.jcc(Condition.notEqual, wait);
  masm.testl(seen, 1);
  masm.jcc(Condition.notZero, recall);

  masm.comment('nothing has been borrowed for a whole period');
  changeTurn(Turn.drowsy, Turn.asleep);
  changeTurn(Turn.watching, Turn.drowsy);
  masm.jmp(wait);

  masm.bind(recall);
  masm.cmpl(seen, field(Mailbox.recalled));
  masm.jcc(Condition.equal, wait);
  masm.movl(field(Mailbox.recalled), seen);
  masm.comment('the signal will interrupt any system call, and hide which it was');
  masm.movslq(rdi, new Address(vm, VmBlock.reportFile));
  masm.callKernel(Syscall.pread, rdi, field(Mailbox.report), Mailbox.reportEnd - Mailbox.report, 0);
  masm.movl(field(Mailbox.reportLength), rax);
  masm.movl(field(Mailbox.signalInfo + Info.signal), RECALL_SIGNAL);
  masm.movl(field(Mailbox.signalInfo + Info.errno), RECALL_MARK);
  masm.movl(field(Mailbox.signalInfo + Info.code), SI_QUEUE);
  masm.movq(field(Mailbox.signalInfo + Info.value), mailbox);
  masm.movl(rdi, new Address(vm, VmBlock.processId));
  masm.movl(rsi, new Address(vm, VmBlock.threadId));
  masm.callKernel(Syscall.queueSignal, rdi, rsi, RECALL_SIGNAL, field(Mailbox.signalInfo));
  masm.jmp(wait);
  masm.bind(done);
}

/** The handler of RECALL_SIGNAL. It begins on the VM thread, on C's stack, and ends on C's own thread. */
export function generateRecallHandler(masm: StubAssembler, suspend: Label): Label {
  const [entry, done] = [masm.here(), new Label()];
  const [info, context] = [rsi, r12];
  masm.cmpl(new Address(info, Info.errno), RECALL_MARK);
  masm.jcc(Condition.notEqual, done);
  masm.comment('sigreturn restores every register');
  masm.movq(mailbox, new Address(info, Info.value));
  masm.cmpl(field(Mailbox.isBorrowed), 0);
  masm.jcc(
    Condition.equal,
    masm.slowPath(() => {
      masm.comment('too early or too late: the watcher may ask again');
      masm.movl(field(Mailbox.recalled), 0);
      masm.ret();
    }),
  );
  masm.movq(context, rdx);
  masm.movq(field(Mailbox.context), context);
  masm.movl(rax, Request.recalled);
  masm.call(suspend);
  masm.comment('sigreturn must not give this thread the mask and the alternate stack of the other');
  masm.callKernel(Syscall.sigprocmask, SIG_BLOCK, 0, new Address(context, Context.signalMask), 8);
  masm.callKernel(Syscall.sigaltstack, 0, new Address(context, Context.alternateStack));
  masm.bind(done);
  masm.ret();
  return entry;
}
