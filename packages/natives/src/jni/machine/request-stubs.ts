/**
 * The functions that C calls to reach Java. Each leaves its arguments in the thread's Mailbox and
 * suspends. The runtime may have it call further functions of C before it gives the answer.
 */
import * as x86 from '@zerospot/x86-assembler';
import { Address, Condition, Label, type Register } from '@zerospot/x86-assembler';
import { Command, Mailbox, Request, Status, Syscall, Turn, VmBlock } from './layouts.js';
import {
  field,
  FLOAT_ARGUMENTS,
  INTEGER_ARGUMENTS,
  mailbox,
  type StubAssembler,
} from './stub-assembler.js';

const { r10, r11, rax, rbp, rcx, rdi, rdx, rsi, rsp, xmm0, xmm1 } = x86;

/** The entries of `JNINativeInterface_` in release 25, the four reserved ones included. */
export const JNI_FUNCTION_COUNT = 236;
const JNI_VERSION_1_1 = 0x1_0001;
const SS_DISABLE = 2;
/** POSIX runs the destructors of a thread's keys at least four times over. */
const LAST_EXIT_ROUND = 3;

export class RequestStubs {
  /** Takes the Request in eax and the VmBlock in r10, and is otherwise any function of C's. */
  readonly enter = new Label();
  /** `Mailbox *newMailbox(VmBlock *)`. */
  readonly newMailbox = new Label();
  /** The start routine of a Java thread's own thread. Its first command is in the Mailbox. */
  readonly threadStart = new Label();
  /** The destructor of the key. */
  readonly threadExit = new Label();
  /** The entries of `JNINativeInterface_` and of `JNIInvokeInterface_`. */
  readonly environmentFunctions: readonly Label[];
  readonly vmFunctions: readonly Label[];

  private readonly converse = new Label();
  private readonly obey = new Label();
  private readonly refuse = new Label();

  /** @param loadKey Loads the pthread key under which each thread keeps its Mailbox. */
  constructor(
    private readonly masm: StubAssembler,
    private readonly loadKey: (to: Register) => void,
    suspend: Label,
  ) {
    masm.bind(this.refuse);
    masm.movl(rax, Status.error);
    masm.ret();
    this.generateConversation(suspend);
    this.generateEnter();
    this.generateNewMailbox();
    this.generateThreadStart();
    const detach = this.invocationFunction(Request.detach);
    this.generateThreadExit(detach);
    this.vmFunctions = [
      // Three are reserved. The fourth is DestroyJavaVM, which is for whoever has made the VM.
      ...[this.refuse, this.refuse, this.refuse, this.refuse],
      this.invocationFunction(Request.attach),
      detach,
      this.generateGetEnv(),
      this.invocationFunction(Request.attachAsDaemon),
    ];
    this.environmentFunctions = Array.from({ length: JNI_FUNCTION_COUNT }, (_, index) => {
      const entry = masm.here();
      masm.movl(rax, index);
      masm.movq(r10, new Address(rdi, Mailbox.vm));
      masm.jmp(this.enter);
      return entry;
    });
  }

  private loadMailbox(): void {
    this.loadKey(rdi);
    this.masm.callLibc('pthread_getspecific');
  }

  private setMailbox(value: Register | 0): void {
    this.masm.movq(rsi, value);
    this.loadKey(rdi);
    this.masm.callLibc('pthread_setspecific');
  }

  /** Makes the Mailbox the running thread's. */
  private adopt(): void {
    const { masm } = this;
    this.setMailbox(mailbox);
    masm.callLibc('__errno_location');
    masm.movq(field(Mailbox.errnoLocation), rax);
    masm.loadThreadPointer();
    masm.movq(field(Mailbox.threadPointer), rcx);
    masm.loadTimeStamp();
    masm.movq(field(Mailbox.ticks), rax);
  }

  /** `converse` makes the Request in eax, and `obey` does what the runtime says, until it answers. */
  private generateConversation(suspend: Label): void {
    const { masm } = this;
    const answer = new Label();
    masm.bind(this.converse);
    masm.call(suspend);
    masm.bind(this.obey);
    masm.cmpq(field(Mailbox.command), Command.dismiss);
    masm.jcc(Condition.belowEqual, answer);
    masm.comment('a nested call will bring a result handler of its own');
    masm.push(field(Mailbox.resultHandler));
    masm.call(field(Mailbox.command));
    masm.pop(r11);
    masm.call(r11);
    masm.movl(rax, Request.returned);
    masm.jmp(this.converse);

    masm.bind(answer);
    masm.movq(rax, field(Mailbox.results));
    masm.movq(rdx, field(Mailbox.results + 8));
    masm.movsd(xmm0, field(Mailbox.results + 16));
    masm.movsd(xmm1, field(Mailbox.results + 24));
    masm.rarely(Condition.equal, () => {
      masm.push(rax);
      this.setMailbox(0);
      masm.movq(rdi, mailbox);
      masm.callLibc('free');
      masm.pop(rax);
    });
    masm.ret();
  }

  private generateEnter(): void {
    const { masm } = this;
    const saved = (word: number): Address => new Address(rsp, 8 * word);
    const floats = INTEGER_ARGUMENTS.length;
    const [request, vm, outerMailbox] = [14, 15, 16].map(saved);
    const leave = new Label();

    masm.bind(this.enter);
    masm.push(rbp);
    masm.movq(rbp, rsp);
    masm.subq(rsp, 8 * 18);
    INTEGER_ARGUMENTS.forEach((register, index) => masm.movq(saved(index), register));
    FLOAT_ARGUMENTS.forEach((register, index) => masm.movsd(saved(floats + index), register));
    masm.movl(request, rax);
    masm.movq(vm, r10);
    masm.movq(outerMailbox, mailbox);
    this.loadMailbox();
    masm.movq(mailbox, rax);
    masm.testq(rax, rax);
    masm.rarely(Condition.zero, () => {
      masm.comment('nobody would answer the VM thread itself, as in a static destructor');
      masm.movl(rax, Status.error);
      masm.movq(rdi, vm);
      masm.loadThreadPointer();
      masm.cmpq(rcx, new Address(rdi, VmBlock.threadPointer));
      masm.jcc(Condition.equal, leave);
      masm.call(this.newMailbox);
      masm.movq(mailbox, rax);
      masm.movl(field(Mailbox.isNew), 1);
      this.adopt();
    });
    for (let word = 0; word < floats + FLOAT_ARGUMENTS.length; word++) {
      const to = word < floats ? Mailbox.integers : Mailbox.floats - 8 * floats;
      masm.movq(rax, saved(word));
      masm.movq(field(to + 8 * word), rax);
    }
    masm.leaq(rax, new Address(rbp, 16));
    masm.movq(field(Mailbox.stackArguments), rax);
    masm.movq(rax, vm);
    masm.movq(field(Mailbox.calledVm), rax);
    masm.movl(rax, request);
    masm.call(this.converse);
    masm.bind(leave);
    masm.movq(mailbox, outerMailbox);
    masm.leave();
    masm.ret();
  }

  private generateNewMailbox(): void {
    const { masm } = this;
    masm.bind(this.newMailbox);
    masm.push(rdi);
    masm.movl(rdi, 1);
    masm.movl(rsi, Mailbox.size);
    masm.callLibc('calloc');
    masm.pop(rdi);
    masm.movq(new Address(rax, Mailbox.vm), rdi);
    masm.movq(rdi, new Address(rdi, VmBlock.environmentFunctions));
    masm.movq(new Address(rax, Mailbox.functions), rdi);
    masm.movl(new Address(rax, Mailbox.turn), Turn.running);
    masm.ret();
  }

  private generateThreadStart(): void {
    const { masm } = this;
    const setAlternateStack = (flags: number): void => {
      masm.push(Mailbox.stackBytes);
      masm.push(flags);
      masm.leaq(rax, field(Mailbox.alternateStack));
      masm.push(rax);
      masm.callKernel(Syscall.sigaltstack, rsp, 0);
      masm.addq(rsp, 24);
    };
    masm.bind(this.threadStart);
    masm.push(mailbox);
    masm.movq(mailbox, rdi);
    masm.comment('so that a crash can be reported even if C has used up its stack');
    setAlternateStack(0);
    this.adopt();
    masm.call(this.obey);
    setAlternateStack(SS_DISABLE);
    masm.pop(mailbox);
    masm.ret();
  }

  /** A thread that ends is detached, but only after the destructors of libraries could do so. */
  private generateThreadExit(detach: Label): void {
    const { masm } = this;
    masm.bind(this.threadExit);
    masm.push(rdi);
    this.setMailbox(rdi);
    masm.pop(rax);
    masm.movq(rdi, new Address(rax, Mailbox.vm));
    masm.incl(new Address(rax, Mailbox.exitRounds));
    masm.cmpl(new Address(rax, Mailbox.exitRounds), LAST_EXIT_ROUND);
    masm.jcc(Condition.equal, detach);
    masm.ret();
  }

  private invocationFunction(request: Request): Label {
    const { masm } = this;
    const entry = masm.here();
    masm.cmpl(new Address(rdi, VmBlock.doorbell), 0);
    masm.jcc(Condition.less, this.refuse);
    masm.movl(rax, request);
    masm.movq(r10, rdi);
    masm.jmp(this.enter);
    return entry;
  }

  /** `jint GetEnv(JavaVM *, void **, jint version)` needs nothing of the runtime. */
  private generateGetEnv(): Label {
    const { masm } = this;
    const [entry, done] = [masm.here(), new Label()];
    const [vm, place, version, found] = [rdi, rsi, rdx, rcx];
    for (const register of [vm, place, version]) masm.push(register);
    this.loadMailbox();
    masm.movq(found, rax);
    for (const register of [version, place, vm]) masm.pop(register);
    masm.movq(new Address(place), 0);
    masm.movl(rax, Status.badVersion);
    masm.cmpl(version, JNI_VERSION_1_1);
    masm.jcc(Condition.less, done);
    masm.cmpl(version, new Address(vm, VmBlock.newestVersion));
    masm.jcc(Condition.greater, done);
    masm.movl(rax, Status.detached);
    masm.testq(found, found);
    masm.jcc(Condition.zero, done);
    masm.cmpq(vm, new Address(found, Mailbox.vm));
    masm.jcc(Condition.notEqual, done);
    masm.movq(new Address(place), found);
    masm.movl(rax, Status.ok);
    masm.bind(done);
    masm.ret();
    return entry;
  }
}
