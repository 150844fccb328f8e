import type { Address, Arena } from '@zerospot/arena';
import { MethodField } from '@zerospot/arena/constants';
import { checkAddress, checkCount } from './checks.js';
import { FrameField, Word } from './constants.js';

/** The sizes that shape a method's frames, in words. */
export interface FrameShape {
  /** The receiver counts, and a long or double counts twice. */
  readonly parameterWords: number;
  /** By default, just the parameters. */
  readonly maxLocals?: number;
  /** By default 0. */
  readonly maxStack?: number;
}

/** The header, a synchronized method's monitor, and the appendix of a method handle call. */
const FIXED_UNITS = Word.units - FrameField.firstMonitor + Word.units;

/** Far more than a class file can ask for, and few enough that no size overflows an int. */
const MAX_WORDS = 2 ** 24;

function checkedShape(shape: FrameShape): Required<FrameShape> {
  const { parameterWords, maxLocals = parameterWords, maxStack = 0 } = shape;
  checkCount(parameterWords, 'parameterWords');
  checkCount(maxLocals, 'maxLocals');
  checkCount(maxStack, 'maxStack');
  if (maxLocals < parameterWords) throw new RangeError('the parameters do not fit in the locals');
  if (maxLocals + maxStack > MAX_WORDS) throw new RangeError(`a frame of over ${MAX_WORDS} words`);
  return { parameterWords, maxLocals, maxStack };
}

/** Sets the sizes in a Method record. */
export function setFrameShape(arena: Arena, method: Address, shape: FrameShape): void {
  checkAddress(arena, method, 'method');
  const { parameterWords, maxLocals, maxStack } = checkedShape(shape);
  const { i32 } = arena;
  i32[method + MethodField.parameterUnits] = parameterWords * Word.units;
  i32[method + MethodField.localUnits] = maxLocals * Word.units;
  i32[method + MethodField.frameUnits] =
    (maxLocals - parameterWords + maxStack) * Word.units + FIXED_UNITS;
}

/** Allocates an unlinked Method record, which is all that `InterpreterFrame.build` needs. */
export function newMethodRecord(arena: Arena, shape: FrameShape): Address {
  checkedShape(shape); // Refuse before taking any metadata.
  const method = arena.metadata.allocate(MethodField.size);
  setFrameShape(arena, method, shape);
  return method;
}
