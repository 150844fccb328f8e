import type { Address } from '@zerospot/arena';
import { BasicType, ThreadField } from '@zerospot/arena/constants';
import { FrameLayouts, type JavaThread, kindsOf, resultTypeIn, type Vm } from '@zerospot/runtime';
import type { FrameMap } from '@zerospot/verifier';
import { SlotKind } from '@zerospot/verifier/constants';
import { stackBaseOf, type ZeroFrame } from '@zerospot/zero-stack';
import { Word } from '@zerospot/zero-stack/constants';

/** Where the operands of a frame begin: what its sp is when it has none. */
export function operandBase(frame: ZeroFrame): Address {
  return stackBaseOf(frame.stack.arena.i32, frame.address);
}

export function isWide(kind: SlotKind): boolean {
  return kind === SlotKind.long || kind === SlotKind.double;
}

const NOTHING: FrameMap = { locals: [], stack: [] };

/** Tells what each word of a frame holds, since frames carry no tags. One serves one VM. */
export class SlotKinds {
  private readonly byBcp = new Map<Address, FrameMap>();

  constructor(private readonly vm: Vm) {
    vm.klasses.unloadListeners.push(() => this.byBcp.clear());
  }

  /** The kinds of a frame's locals and operands. It may own fewer operands than are given. */
  of(thread: JavaThread, frame: ZeroFrame): FrameMap {
    const { arena, klasses } = this.vm;
    const map = this.beforeInstruction(thread, frame);
    const callee = arena.i32[thread.address + ThreadField.callee];
    if (callee === 0 || frame.address !== thread.stack.topFrameAddress) return map;
    // The linkers push and pop arguments, so only the callee knows what they are.
    const parameters = kindsOf(klasses.methodAt(callee).parameterTypes);
    const kept = (operandBase(frame) - frame.sp) / Word.units - parameters.length;
    return { locals: map.locals, stack: [...map.stack.slice(0, kept), ...parameters] };
  }

  private beforeInstruction(thread: JavaThread, frame: ZeroFrame): FrameMap {
    const { klasses } = this.vm;
    if (frame.isEntryFrame()) {
      const type = resultTypeIn(thread, frame.address);
      return type === BasicType.void ? NOTHING : { locals: [], stack: kindsOf([type]) };
    }
    if (!frame.isInterpreterFrame()) return NOTHING;
    let map = this.byBcp.get(frame.bcp);
    if (map === undefined) {
      const method = klasses.methodAt(frame.method);
      map = FrameLayouts.of(method).mapOf(frame.address);
      // Inside a subroutine the map depends on who called it, and a native has no bcp of its own.
      const isInSubroutine = [...map.locals, ...map.stack].includes(SlotKind.returnAddress);
      if (!isInSubroutine && !method.isNative) this.byBcp.set(frame.bcp, map);
    }
    return map;
  }
}
