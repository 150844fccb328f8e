import * as x86 from '@zerospot/x86-assembler';
import { Address, MacroAssembler, type Register, type XMMRegister } from '@zerospot/x86-assembler';
import type { Mailbox, Syscall } from './layouts.js';
import type { Libc } from './libc.js';

const { r8, r9, r10, r12, r13, r14, r15, rax, rbp, rbx, rcx, rdi, rdx, rsi, rsp } = x86;

/** Where the System V ABI passes arguments (§3.2.3). */
export const INTEGER_ARGUMENTS: readonly Register[] = [rdi, rsi, rdx, rcx, r8, r9];
export const FLOAT_ARGUMENTS: readonly XMMRegister[] = [
  ...[x86.xmm0, x86.xmm1, x86.xmm2, x86.xmm3, x86.xmm4, x86.xmm5, x86.xmm6, x86.xmm7],
];

/** Holds the thread's Mailbox in all the stubs. C keeps it for them. */
export const mailbox: Register = rbx;

export const field = (offset: Mailbox): Address => new Address(mailbox, offset);

const CALLEE_SAVED = [rbx, rbp, r12, r13, r14, r15];

/** The idioms of the code that lies between the runtime and C. */
export class StubAssembler extends MacroAssembler {
  constructor(private readonly libc: Libc) {
    super();
  }

  loadAddress(to: Register, address: number): void {
    this.loadConstant(to, BigInt(address));
  }

  callLibc(name: string): void {
    this.loadAddress(rax, this.libc.symbol(name));
    this.call(rax);
  }

  /** Leaves errno alone, and changes rax, rcx, r11 and the arguments' registers. An Address is not read. */
  callKernel(number: Syscall, ...values: (number | Register | Address)[]): void {
    values.forEach((value, index) => {
      const register = [rdi, rsi, rdx, r10][index];
      if (value instanceof Address) this.leaq(register, value);
      else if (value !== register) this.movq(register, value);
    });
    this.movl(rax, number);
    this.syscall();
  }

  /** Pushes all that a callee must keep, the rounding modes too: an odd number of words. */
  pushCalleeSaved(): void {
    for (const register of CALLEE_SAVED) this.push(register);
    this.push(rax);
    this.stmxcsr(new Address(rsp));
    this.bytes('fnstcw [rsp+4]', 0xd9, 0x7c, 0x24, 0x04);
  }

  popCalleeSaved(): void {
    this.ldmxcsr(new Address(rsp));
    this.bytes('fldcw [rsp+4]', 0xd9, 0x6c, 0x24, 0x04);
    this.pop(rcx);
    for (const register of CALLEE_SAVED.toReversed()) this.pop(register);
  }

  /** Into rcx. The first word of thread-local storage points to itself. */
  loadThreadPointer(): void {
    this.bytes('mov rcx, fs:[0]', 0x64, 0x48, 0x8b, 0x0c, 0x25, 0, 0, 0, 0);
  }

  /** From rcx. From then on libc takes this OS thread for the one whose pointer that is. */
  setThreadPointer(): void {
    this.bytes('wrfsbase rcx', 0xf3, 0x48, 0x0f, 0xae, 0xd1);
  }

  /** Into rax. It changes rdx. */
  loadTimeStamp(): void {
    this.rdtsc();
    this.shlq(rdx, 32);
    this.orq(rax, rdx);
  }

  private bytes(instruction: string, ...bytes: number[]): void {
    this.comment(instruction);
    for (const byte of bytes) this.buffer.emitInt8(byte);
  }
}
