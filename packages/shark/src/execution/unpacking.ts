import type { Address, Arena } from '@zerospot/arena';
import { StackField, ThreadField } from '@zerospot/arena/constants';
import { FrameField, FrameType, Word } from '@zerospot/zero-stack/constants';
import { ExitField, Location, ScopeField } from '../records.js';

/**
 * Makes a SharkFrame for each activation, inlined or not, of the compiled code that has just left.
 * The exits have appended their values from the stack's base upwards, the youngest first.
 */
export function unpackFrames({ i32 }: Arena, thread: Address): void {
  const spills: Address[] = [];
  const end = i32[thread + ThreadField.spillTop];
  for (
    let spill = i32[thread + StackField.base];
    spill < end;
    spill += i32[i32[spill] + ExitField.units]
  ) {
    spills.push(spill);
  }
  let sp = i32[thread + StackField.sp];
  let frame = i32[thread + StackField.topFrame];
  while (spills.length > 0) {
    const spill = spills.pop()!;
    let scope = i32[spill] + ExitField.scopes;
    for (let count = i32[i32[spill] + ExitField.scopeCount]; count > 0; count--) {
      const method = i32[scope + ScopeField.method];
      let location = scope + ScopeField.locations;
      if (method !== 0) {
        const locals = sp - Word.units;
        const localCount = i32[scope + ScopeField.localCount];
        const monitorCount = i32[scope + ScopeField.monitorCount];
        const next = frame;
        frame = pushWords(i32, sp, location, localCount, spill) - Word.units;
        sp = pushWords(
          i32,
          frame + FrameField.stackBase,
          (location += localCount),
          monitorCount,
          spill,
        );
        location += monitorCount;
        i32[frame + FrameField.nextFrame] = next;
        i32[frame + FrameField.frameType] = FrameType.shark;
        i32[frame + FrameField.method] = method;
        i32[frame + FrameField.bcp] = i32[scope + ScopeField.bcp];
        i32[frame + FrameField.locals] = locals;
        i32[frame + FrameField.stackBase] = sp;
      }
      const operandCount = i32[scope + ScopeField.operandCount];
      sp = pushWords(i32, sp, location, operandCount, spill);
      scope = location + operandCount;
      if (method === 0) {
        i32[thread + ThreadField.callee] = i32[sp];
        sp += Word.units;
      }
    }
  }
  i32[thread + StackField.sp] = sp;
  i32[thread + StackField.topFrame] = frame;
}

/** Gives the new sp. */
function pushWords(
  i32: Int32Array,
  sp: Address,
  first: Address,
  count: number,
  spill: Address,
): Address {
  for (let location = first; location < first + count; location++) {
    const kind: Location = i32[location] & Location.kindMask;
    const payload = i32[location] >> Location.shift;
    sp -= Word.units;
    i32[sp] = kind === Location.constant ? payload : i32[spill + payload];
    if (kind === Location.long) i32[sp + 1] = i32[spill + payload + 1];
  }
  return sp;
}
