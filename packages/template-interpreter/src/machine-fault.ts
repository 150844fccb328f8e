import type { Address, Arena } from '@zerospot/arena';
import { StackField } from '@zerospot/arena/constants';
import { FrameField } from '@zerospot/zero-stack/constants';
import { FAULT_SIGNALS, FaultField } from './signal-handler.js';
import type { Codelet } from './stub-queue.js';

const hex = (value: number | bigint): string => `0x${value.toString(16)}`;

/** Generated code has raised a signal, such as SIGSEGV. Its thread cannot go on. */
export class MachineFault extends Error {
  override readonly name = 'MachineFault';

  /** @param imageAddress The machine address from which the codelets' offsets count. */
  constructor(fault: BigUint64Array, imageAddress: number, codelets: readonly Codelet[]) {
    const signal = FAULT_SIGNALS.get(Number(fault[FaultField.signal]));
    const pc = fault[FaultField.pc];
    // An `int3` has already been passed.
    const offset = Number(pc) - imageAddress - (signal === 'SIGTRAP' ? 1 : 0);
    const codelet = codelets.find(({ start, end }) => start <= offset && offset < end);
    const place = codelet
      ? `in the codelet "${codelet.name}" +${hex(offset - codelet.start)}`
      : 'after a jump out of the generated code';
    const isAccess = signal === 'SIGSEGV' || signal === 'SIGBUS';
    const address = isAccess ? `, address=${hex(fault[FaultField.address])}` : '';
    const changed =
      (fault[FaultField.isRspChanged] ? ', with rsp changed' : '') +
      (fault[FaultField.isDispatchTableChanged] ? ', with r15 changed' : '');
    super(`${signal} ${place} (pc=${hex(pc)}${address})${changed}`);
  }
}

/** Saves the registers of a fault as a trap would, as far as they can be believed. */
export function saveFaultingFrame(arena: Arena, thread: Address, fault: BigUint64Array): void {
  const { i32, metadata } = arena;
  const [bcp, sp, frame] = [FaultField.bcp, FaultField.sp, FaultField.frame].map((field) =>
    Number(fault[field]),
  );
  if (frame < i32[thread + StackField.base] || frame >= i32[thread + StackField.top]) return;
  i32[thread + StackField.topFrame] = frame;
  if (sp >= i32[thread + StackField.base] && sp <= frame) i32[thread + StackField.sp] = sp;
  if (bcp >= metadata.start && bcp < metadata.end) i32[frame + FrameField.bcp] = bcp;
}
