// Turns frames into a StackMapTable (JVMS §4.7.4), each in the shortest form.
import type { StackMapFrame, VerificationType } from '../attributes/stack-map.js';
import { Type, VerificationTag } from '../constants.js';
import type { TypeState } from '../dataflow/frame.js';
import { isWide } from '../dataflow/types.js';
import type { FrameContext } from './frame-context.js';

/** The most locals that one frame can chop or append. */
const maxGrowth = 3;

/** @param frames by bci, in ascending order. */
export function stackMapTableOf(
  initial: TypeState,
  frames: ReadonlyMap<number, TypeState>,
  context: FrameContext,
): StackMapFrame[] {
  const table: StackMapFrame[] = [];
  if (frames.size === 0) return table;
  const declare = (type: Type): VerificationType => verificationType(type, context);
  let before = itemsOf(initial.locals);
  let previousBci = -1;
  for (const [bci, frame] of frames) {
    const offsetDelta = bci - previousBci - 1;
    const locals = itemsOf(frame.locals);
    while (locals.at(-1) === Type.top) locals.pop();
    const stack = itemsOf(frame.stack).map(declare);
    const growth = locals.length - before.length;
    const agrees = Math.abs(growth) <= maxGrowth && startAlike(before, locals);

    if (agrees && growth === 0 && stack.length === 1) {
      table.push({ kind: 'sameLocalsOneStackItem', offsetDelta, stack: [stack[0]] });
    } else if (!agrees || stack.length > 0) {
      table.push({ kind: 'full', offsetDelta, locals: locals.map(declare), stack });
    } else if (growth > 0) {
      table.push({ kind: 'append', offsetDelta, locals: locals.slice(-growth).map(declare) });
    } else if (growth < 0) {
      table.push({ kind: 'chop', offsetDelta, count: -growth });
    } else {
      table.push({ kind: 'same', offsetDelta });
    }
    before = locals;
    previousBci = bci;
  }
  return table;
}

function startAlike(left: readonly Type[], right: readonly Type[]): boolean {
  for (let at = 0; at < left.length && at < right.length; at++) {
    if (left[at] !== right[at]) return false;
  }
  return true;
}

/** A long or double is one item. A half whose other half was overwritten is `top`. */
function itemsOf(slots: readonly Type[]): Type[] {
  const items: Type[] = [];
  for (let at = 0; at < slots.length; at++) {
    const type = slots[at];
    if (isWide(type) && slots[at + 1] === Type.secondHalf) items.push(slots[at++]);
    else items.push(isWide(type) || type === Type.secondHalf ? Type.top : type);
  }
  return items;
}

function verificationType(type: Type, context: FrameContext): VerificationType {
  if (type >= Type.object)
    return { tag: VerificationTag.object, classIndex: context.indexOf(type) };
  switch (type) {
    case Type.top:
      return { tag: VerificationTag.top };
    case Type.int:
      return { tag: VerificationTag.integer };
    case Type.long:
      return { tag: VerificationTag.long };
    case Type.float:
      return { tag: VerificationTag.float };
    case Type.double:
      return { tag: VerificationTag.double };
    case Type.null:
      return { tag: VerificationTag.null };
    case Type.uninitializedThis:
      return { tag: VerificationTag.uninitializedThis };
    default:
      return { tag: VerificationTag.uninitialized, offset: type - Type.uninitialized };
  }
}
