import type { StackMapFrame, VerificationType } from '../attributes/stack-map.js';
import type { ConstantPool } from '../constant-pool.js';
import { VerificationTag } from '../constants.js';
import type { Label } from './label.js';

const simpleTypes = {
  top: VerificationTag.top,
  int: VerificationTag.integer,
  float: VerificationTag.float,
  long: VerificationTag.long,
  double: VerificationTag.double,
  null: VerificationTag.null,
  uninitializedThis: VerificationTag.uninitializedThis,
} as const;

/**
 * A type in a stack map frame: a primitive's name, a class (`java/lang/String`, `[I`), or the object
 * made by the `new` at a label. A long or double is one item.
 */
export type FrameItem = keyof typeof simpleTypes | (string & {}) | { uninitialized: Label };

/** The types of the locals and operands at one bci. */
export interface Frame {
  bci: number;
  locals: FrameItem[];
  stack: FrameItem[];
}

export function slotsOfItems(items: FrameItem[]): number {
  return items.length + items.filter((item) => item === 'long' || item === 'double').length;
}

/** Turns frames, in order of bci, into a StackMapTable of full frames. */
export function stackMapTable(frames: Frame[], pool: ConstantPool): StackMapFrame[] {
  const typeOf = (item: FrameItem): VerificationType => {
    if (typeof item !== 'string') {
      return { tag: VerificationTag.uninitialized, offset: item.uninitialized.bci };
    }
    return Object.hasOwn(simpleTypes, item)
      ? { tag: simpleTypes[item as keyof typeof simpleTypes] }
      : { tag: VerificationTag.object, classIndex: pool.addClass(item) };
  };
  return frames.map(({ bci, locals, stack }, at) => ({
    kind: 'full',
    offsetDelta: at === 0 ? bci : bci - frames[at - 1].bci - 1,
    locals: locals.map(typeOf),
    stack: stack.map(typeOf),
  }));
}
