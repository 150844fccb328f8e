import type { Address, Arena } from '@zerospot/arena';
import { StackField } from '@zerospot/arena/constants';
import { FrameField } from '@zerospot/zero-stack/constants';
import { textAt } from './iced.js';
import { codeletAt } from './stub-queue.js';
import type { GeneratedInterpreter } from './template-interpreter-generator.js';

/** What a Machine knows of a fault. */
export interface FaultReport {
  /** By Linux's name, on any system. */
  readonly signal: string;
  /** What could not be read or written. */
  readonly address: bigint;
  readonly pc: bigint;
  readonly bcp: number;
  readonly sp: number;
  readonly frame: number;
  /** Whether a register is not as the resume stub had set it. */
  readonly isRspChanged: boolean;
  readonly isDispatchTableChanged: boolean;
}

const hex = (value: number | bigint): string => `0x${value.toString(16)}`;

/** Generated code has raised a signal, such as SIGSEGV. Its thread cannot go on. */
export class MachineFault extends Error {
  override readonly name = 'MachineFault';

  /** @internal */
  constructor(fault: FaultReport, imageAddress: number, { image, codelets }: GeneratedInterpreter) {
    const { signal, pc } = fault;
    const offset = Number(pc) - imageAddress;
    const codelet = codeletAt(codelets, offset);
    const place = codelet
      ? `in the codelet "${codelet.name}" +${hex(offset - codelet.start)} at \`${textAt(image, offset)}\``
      : 'after a jump out of the generated code';
    const isAccess = signal === 'SIGSEGV' || signal === 'SIGBUS';
    const address = isAccess ? `, address=${hex(fault.address)}` : '';
    const changed =
      (fault.isRspChanged ? ', with rsp changed' : '') +
      (fault.isDispatchTableChanged ? ', with r15 changed' : '');
    super(`${signal} ${place} (pc=${hex(pc)}${address})${changed}`);
  }
}

/** Saves the registers of a fault as a trap would, as far as they can be believed. */
export function saveFaultingFrame(arena: Arena, thread: Address, fault: FaultReport): void {
  const { i32, metadata } = arena;
  const { bcp, sp, frame } = fault;
  if (frame < i32[thread + StackField.base] || frame >= i32[thread + StackField.top]) return;
  i32[thread + StackField.topFrame] = frame;
  if (sp >= i32[thread + StackField.base] && sp <= frame) i32[thread + StackField.sp] = sp;
  if (bcp >= metadata.start && bcp < metadata.end) i32[frame + FrameField.bcp] = bcp;
}
