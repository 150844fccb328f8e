import type { Address, Arena, Ref } from '@zerospot/arena';
import {
  ArrayField,
  Card,
  Global,
  KlassField,
  MethodField,
  ObjectField,
  StackField,
  ThreadField,
} from '@zerospot/arena/constants';
import { Bytecode, Instruction, type MethodKind } from '@zerospot/interpreter/constants';
import { FrameField, FrameType, Word } from '@zerospot/zero-stack/constants';
import type { Dispatch } from './messages.js';

// The registers of the dispatch loop, and the words that its cases are written in. The build makes
// each variable here a local of the loop, and inlines each function.

/** How an interpreter's owner has changed it. The loop asks only about what `mayBeCustom`. */
export interface Customs {
  entryOf(kind: MethodKind): MethodKind;
  isHandled(bytecode: Bytecode): boolean;
}

export let i8: Int8Array, u8: Uint8Array, i16: Int16Array, u16: Uint16Array, i32: Int32Array;
export let f32: Float32Array, f64: Float64Array, i64: BigInt64Array;
export let entryOf: Customs['entryOf'], isHandled: Customs['isHandled'];

export let thread: Address, frame: Address, locals: Address, sp: Address, bcp: Address;
export let opcode: number, dispatch: Dispatch, budget: number;
let customBits: number, opcodeMask: number, spBeforeInstruction: Address;

/** Built, the loop imports these instead. */
export function attach(arena: Arena, customs: Customs): void {
  ({ i8, u8, i16, u16, i32, f32, f64, i64 } = arena);
  ({ entryOf, isHandled } = customs);
}

export function loadRegisters(record: Address, how: Dispatch, bits: number, first: Bytecode): void {
  thread = record;
  dispatch = how;
  customBits = bits;
  opcodeMask = how & 0xff;
  restoreRegisters();
  // No thread runs this instruction, so it can stand for "enter the callee".
  if (i32[thread + ThreadField.callee] !== 0) bcp = Global.callStubCode;
  opcode = first === Bytecode.resolve ? i32[bcp] & opcodeMask : first;
}

export function restoreRegisters(): void {
  sp = i32[thread + StackField.sp];
  frame = i32[thread + StackField.topFrame];
  bcp = i32[frame + FrameField.bcp];
  locals = i32[frame + FrameField.locals];
  budget = i32[thread + ThreadField.budget];
}

/** Each Bytecode that has a handler, and each MethodKind with another entry, sets its bit, modulo 32. */
export const mayBeCustom = (which: Bytecode | MethodKind): boolean =>
  ((customBits >> which) & 1) !== 0;

// V8 keeps in memory, all the time, a variable that is live across any call. So none is, across these.

export function askEntry(kind: MethodKind): MethodKind {
  saveRegisters();
  const entry = entryOf(kind);
  restoreRegisters();
  return entry;
}

export function askIfHandled(): boolean {
  saveRegisters();
  const answer = isHandled(opcode);
  restoreRegisters();
  return answer;
}

export function saveRegisters(): void {
  i32[thread + StackField.sp] = sp;
  i32[thread + ThreadField.budget] = budget;
  i32[frame + FrameField.bcp] = bcp;
}

export const setBcp = (address: Address): void => void (bcp = address);
export const setOpcode = (bytecode: Bytecode): void => void (opcode = bytecode);
export const spendTick = (): void => void budget--;

/** The top frame and its bcp are always in the arena, so that a fault can be traced to its bytecode. */
export function fetchNext(): void {
  bcp += Instruction.units;
  i32[frame + FrameField.bcp] = bcp;
  opcode = i32[bcp] & opcodeMask;
}

// What JavaScript has no operator for, and WebAssembly has.

/** Compares as unsigned, so that it holds for a negative index too. */
export const isNotBelow = (index: number, limit: number): boolean => index >>> 0 >= limit >>> 0;
export const shiftRightUnsigned = (value: bigint, count: bigint): bigint =>
  BigInt.asUintN(64, value) >> count;

// The instruction. `Bytecode` says what A and B mean for each.

export const plainBytecode = (): Bytecode => (i32[bcp] >> Instruction.plainShift) & 0xff;
export const operandA = (): number => i32[bcp] >>> Instruction.aShift;
export const signedOperandA = (): number => i32[bcp] >> Instruction.aShift;
export const operandB = (): number => i32[bcp + Instruction.b];
/** The addresses of the local, the field and the static field that it names. */
export const local = (): Address => locals + operandB();
export const field = (object: Ref): Address => object + operandB();
export const staticField = (): Address => operandB();
/** The receiver of a call, under the arguments. */
export const receiver = (): Ref => i32[sp + operandA()];

// Objects. Null reads as one with no class and no elements, but only within the null page: an offset
// that a class file can make large, such as a field's or a vtable entry's, needs a check first.

export const longAt = (address: Address): bigint => i64[address >> 1];
export const setLongAt = (address: Address, value: bigint): void =>
  void (i64[address >> 1] = value);
export const klassOf = (object: Ref): Address => i32[object + ObjectField.klass];
export const lengthOf = (array: Ref): number => i32[array + ArrayField.length];
export const isOutside = (array: Ref, index: number): boolean => isNotBelow(index, lengthOf(array));
/** Where an element lies, by its size: in `i8`, in `i16`, and as an address. */
export const byteElement = (array: Ref, index: number): number =>
  ((array + ArrayField.elements) << 2) + index;
export const shortElement = (array: Ref, index: number): number =>
  ((array + ArrayField.elements) << 1) + index;
export const intElement = (array: Ref, index: number): Address =>
  array + index + ArrayField.elements;
export const longElement = (array: Ref, index: number): Address =>
  array + (index << 1) + ArrayField.elements;
/** Where the search of a class's selector table starts. It ends at a key of 0. */
export const firstProbe = (klass: Address, selector: number): Address =>
  (selector & i32[klass + KlassField.selectorMask]) + i32[klass + KlassField.selectorTable];

export function storeReference(address: Address, value: Ref): void {
  i32[address] = value;
  u8[Card.table + (address >> Card.shift)] = Card.dirty;
}

// The operand stack, which grows down. `depth` counts words from the top. A push narrows its value to
// its type. A float or a double that is only moved goes as an int or a long, which keeps its bits.

export const drop = (words: number): void => void (sp += words * Word.units);
export const dropUnits = (units: number): void => void (sp += units);
export const peekInt = (depth: number = 0): number => i32[sp + depth * Word.units];
export const peekLong = (): bigint => i64[sp >> 1];
export const setInt = (depth: number, value: number): void =>
  void (i32[sp + depth * Word.units] = value);

export function popInt(): number {
  const value = i32[sp];
  drop(1);
  return value;
}

export function popFloat(): number {
  const value = f32[sp];
  drop(1);
  return value;
}

export function popLong(): bigint {
  const value = i64[sp >> 1];
  drop(2);
  return value;
}

export function popDouble(): number {
  const value = f64[sp >> 1];
  drop(2);
  return value;
}

export function pushInt(value: number): void {
  sp -= Word.units;
  i32[sp] = value;
}

export function pushFloat(value: number): void {
  sp -= Word.units;
  f32[sp] = value;
}

export function pushLong(value: bigint): void {
  sp -= 2 * Word.units;
  i64[sp >> 1] = value;
}

export function pushDouble(value: number): void {
  sp -= 2 * Word.units;
  f64[sp >> 1] = value;
}

export const popRef = (): Ref => popInt();
export const pushRef = (object: Ref): void => pushInt(object);

/** An instruction that gives up gets back what it popped. Built, it has not moved sp by then. */
export const beginInstruction = (): void => void (spBeforeInstruction = sp);
export const undoPops = (): void => void (sp = spBeforeInstruction);

// Frames, as `FrameField` draws them.

/** The arguments on the stack become the first locals. */
export function pushFrame(method: Address): void {
  i32[frame + FrameField.bcp] = bcp;
  locals = sp + i32[method + MethodField.parameterUnits] - Word.units;
  const callee = locals - i32[method + MethodField.localUnits];
  i32[callee + FrameField.nextFrame] = frame;
  i32[thread + StackField.topFrame] = callee;
  frame = callee;
  i32[frame + FrameField.frameType] = FrameType.interpreter;
  i32[frame + FrameField.method] = method;
  i32[frame + FrameField.locals] = locals;
  sp = frame + FrameField.stackBase;
  i32[frame + FrameField.stackBase] = sp;
  bcp = i32[method + MethodField.code];
}

/** Drops the frame and its locals. bcp is then the caller's call. */
export function popFrame(): void {
  sp = locals + Word.units;
  frame = i32[frame + FrameField.nextFrame];
  i32[thread + StackField.topFrame] = frame;
  bcp = i32[frame + FrameField.bcp];
  locals = i32[frame + FrameField.locals];
}
