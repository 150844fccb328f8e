import type { Address } from '@zerospot/arena';
import { BasicType } from '@zerospot/arena/constants';
import { wordsOf } from '@zerospot/interpreter';
import { type FrameMap, FrameMaps } from '@zerospot/verifier';
import { SlotKind } from '@zerospot/verifier/constants';
import { FrameField, Word } from '@zerospot/zero-stack/constants';
import type { Method } from '../oops/method.js';

/** How far below a frame's `locals` and its `stackBase` the references lie, in units. */
interface ReferenceSlots {
  readonly locals: readonly number[];
  readonly operands: readonly number[];
}

/** How far below the first word each reference lies, in units, counting from `first`. */
export function distancesOfReferences(kinds: ArrayLike<SlotKind>, first: number): number[] {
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
    const { i32 } = method.holder.universe.arena;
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
