import type { Address, Arena } from '@zerospot/arena';
import { MethodField } from '@zerospot/arena/constants';
import { FrameField, Word } from './constants.js';

/** The sizes that shape a method's frames, in words. */
export interface FrameShape {
  /** The receiver counts, and a long or double counts twice. */
  readonly parameterWords: number;
  readonly maxLocals?: number;
  readonly maxStack?: number;
}

/** The header, a synchronized method's monitor, and the appendix of a method handle call. */
const FIXED_UNITS = Word.units - FrameField.firstMonitor + Word.units;

/** Sets the sizes in a Method record. */
export function setFrameShape({ i32 }: Arena, method: Address, shape: FrameShape): void {
  const { parameterWords, maxLocals = parameterWords, maxStack = 0 } = shape;
  if (maxLocals < parameterWords) throw new RangeError('the parameters do not fit in the locals');
  i32[method + MethodField.parameterUnits] = parameterWords * Word.units;
  i32[method + MethodField.localUnits] = maxLocals * Word.units;
  i32[method + MethodField.frameUnits] =
    (maxLocals - parameterWords + maxStack) * Word.units + FIXED_UNITS;
}

/** Allocates an unlinked Method record, which is all that `InterpreterFrame.build` needs. */
export function newMethodRecord(arena: Arena, shape: FrameShape): Address {
  const method = arena.metadata.allocate(MethodField.size);
  setFrameShape(arena, method, shape);
  return method;
}
