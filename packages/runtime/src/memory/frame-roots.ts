import type { Address, Ref } from '@zerospot/arena';
import { BasicType, Global, MethodField, StackField, ThreadField } from '@zerospot/arena/constants';
import { wordsOf } from '@zerospot/interpreter';
import { type FrameMap, FrameMaps } from '@zerospot/verifier';
import { SlotKind } from '@zerospot/verifier/constants';
import { EntryFrameField, FrameField, FrameType, Word } from '@zerospot/zero-stack/constants';
import type { Method } from '../oops/method.js';
import type { JavaThread } from '../threads/java-thread.js';

/** How far below a frame's `locals` and its `stackBase` the references lie, in units. */
interface ReferenceSlots {
  readonly locals: readonly number[];
  readonly operands: readonly number[];
}

function distancesOfReferences(kinds: ArrayLike<SlotKind>, first: number): number[] {
  const distances: number[] = [];
  for (let index = 0; index < kinds.length; index++) {
    if (kinds[index] === SlotKind.reference) distances.push(first + index * Word.units);
  }
  return distances;
}

const KIND_OF_TYPE: Partial<Record<BasicType, SlotKind>> = {
  [BasicType.object]: SlotKind.reference,
  [BasicType.long]: SlotKind.long,
  [BasicType.double]: SlotKind.double,
  [BasicType.float]: SlotKind.float,
};

/** What each word holds when values of these types lie on a stack. */
export function kindsOf(types: readonly BasicType[]): SlotKind[] {
  return types.flatMap((type) => {
    const kind = KIND_OF_TYPE[type] ?? SlotKind.int;
    return wordsOf(type) === 2 ? [kind, SlotKind.secondHalf] : [kind];
  });
}

/** Tells what the words of one method's frames hold, since they carry no tags. */
export class FrameLayouts {
  private readonly maps: FrameMaps | undefined;
  private readonly byBcp = new Map<Address, ReferenceSlots>();

  constructor(private readonly method: Method) {
    if (!method.isNative) this.maps = new FrameMaps(method.holder.file!, method.member!);
  }

  static of(method: Method): FrameLayouts {
    return (method.frameLayouts ??= new FrameLayouts(method));
  }

  /** The state before the frame's current instruction. The frame may own fewer operands by now. */
  mapOf(frame: Address): FrameMap {
    const { method } = this;
    if (!this.maps) return { locals: kindsOf(method.parameterTypes), stack: [] };
    const { i32 } = method.holder.vm.arena;
    return this.maps.at(method.bciAt(i32[frame + FrameField.bcp]), (area, index) => {
      const first =
        area === 'local'
          ? i32[frame + FrameField.locals]
          : i32[frame + FrameField.stackBase] - Word.units;
      return method.bciAt(i32[first - index * Word.units]);
    });
  }

  referencesOf(frame: Address, bcp: Address): ReferenceSlots {
    let slots = this.byBcp.get(bcp);
    if (slots === undefined) {
      const { locals, stack } = this.mapOf(frame);
      slots = {
        locals: distancesOfReferences(locals, 0),
        operands: distancesOfReferences(stack, Word.units),
      };
      // Inside a subroutine the map depends on who called it.
      if (!this.maps?.hasSubroutines) this.byBcp.set(bcp, slots);
    }
    return slots;
  }
}

/** Updates every reference on a stopped thread's stack. */
export function visitStack({ vm, address }: JavaThread, visit: (ref: Ref) => Ref): void {
  const { i32 } = vm.arena;
  let sp = i32[address + StackField.sp];
  const callee = i32[address + ThreadField.callee];
  if (callee !== 0) {
    // The linkers push and pop arguments, so only the callee knows what they are.
    sp += i32[callee + MethodField.parameterUnits];
    const kinds = kindsOf(vm.klasses.methodAt(callee).parameterTypes);
    for (const distance of distancesOfReferences(kinds, Word.units)) {
      i32[sp - distance] = visit(i32[sp - distance]);
    }
  }
  let frame = i32[address + StackField.topFrame];
  for (; frame !== 0; frame = i32[frame + FrameField.nextFrame]) {
    const type: FrameType = i32[frame + FrameField.frameType];
    if (type !== FrameType.interpreter) {
      const holdsResult =
        type === FrameType.entry &&
        i32[frame + FrameField.bcp] !== Global.callStubCode &&
        i32[frame + EntryFrameField.callWrapper] === BasicType.object &&
        sp < frame + EntryFrameField.last;
      if (holdsResult) i32[sp] = visit(i32[sp]);
      sp = frame + Word.units;
      continue;
    }
    const locals = i32[frame + FrameField.locals];
    const stackBase = i32[frame + FrameField.stackBase];
    const layouts = FrameLayouts.of(vm.klasses.methodAt(i32[frame + FrameField.method]));
    const slots = layouts.referencesOf(frame, i32[frame + FrameField.bcp]);
    for (const distance of slots.locals) i32[locals - distance] = visit(i32[locals - distance]);
    for (const distance of slots.operands) {
      const slot = stackBase - distance;
      if (slot >= sp) i32[slot] = visit(i32[slot]);
    }
    for (let slot = frame + FrameField.firstMonitor; slot >= stackBase; slot -= Word.units) {
      i32[slot] = visit(i32[slot]);
    }
    sp = locals + Word.units;
  }
}
