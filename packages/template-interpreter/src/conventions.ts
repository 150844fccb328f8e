/**
 * What the registers hold while generated code runs. An arena address is an index of 4-byte units,
 * just as frames store it, so saving and restoring one is a plain move.
 *
 *   rax, xmm0         the top of the stack, as the TosState says; an int is zero-extended
 *   rcx, rdx, r11     scratch; xmm1 to xmm3 too
 *   r8 to r10         operands that are pending inside a fused bytecode; xmm4 to xmm6 too
 *
 * rsp stays on the native stack, so the kernel's signal frames never land in the arena.
 */
import type { Global, StackField, ThreadField } from '@zerospot/arena/constants';
import * as x86 from '@zerospot/x86-assembler';
import { Address, type Register } from '@zerospot/x86-assembler';
import type { FrameField } from '@zerospot/zero-stack/constants';

// Machine addresses.
export const heapBase = x86.rbx;
export const thread = x86.r14;
export const locals = x86.rdi;
export const dispatchTable = x86.r15;

// Arena addresses.
export const bcp = x86.rsi;
export const sp = x86.rbp;
export const frame = x86.r12;
/** The Method that is being entered. */
export const method = x86.r11;

export const budget = x86.r13;

/** Where a trap's arguments are passed. A selector lookup keeps its Klass and selector there. */
export const trapArgument = x86.rdx;
export const secondTrapArgument = x86.r11;

/** The unit that lies `units` after the arena address in a register. */
export function at(address: Register, units: number = 0): Address {
  return new Address(heapBase, units * 4, address, 4);
}

/** 32 bytes of the native stack for a template's own use. Windows has no red zone below rsp. */
export function nativeScratch(offset: number = 0): Address {
  return new Address(x86.rsp, 8 + offset);
}

export function globalField(field: Global): Address {
  return new Address(heapBase, field * 4);
}

export function threadField(field: ThreadField | StackField): Address {
  return new Address(thread, field * 4);
}

export function frameField(field: FrameField): Address {
  return at(frame, field);
}

/** The stack word that has `depth` words on top of it, when nothing is cached. */
export function stackWord(depth: number): Address {
  return new Address(heapBase, depth * 8, sp, 4);
}
