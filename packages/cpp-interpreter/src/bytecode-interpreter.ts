import type { Address, Arena } from '@zerospot/arena';
import {
  ArrayField,
  Card,
  Global,
  KlassField,
  KlassFlag,
  MethodField,
  StackField,
  StringField,
  ThreadField,
} from '@zerospot/arena/constants';
import {
  Bytecode,
  CacheEntry,
  Instruction,
  MethodKind,
  SwitchTable,
  Trap,
} from '@zerospot/interpreter/constants';
import { FrameField, FrameType } from '@zerospot/zero-stack/constants';
import { Dispatch, Message } from './messages.js';
import { notice } from './notice.js';

const enum Fused {
  load_load = 255,
  load_load_load = 254,
  load_const = 253,
  load_load_const = 252,
  load_load_iinc = 251,
  load_getstatic = 250,
  getstatic_load = 249,
  load_store = 248,
  const_store = 247,
  dup_store = 246,
  store_load = 245,
  store_load_load = 244,
  load_getfield = 243,
  load_bgetfield = 242,
  load_wgetfield = 241,
  load_load_getfield = 240,
  load_dup_getfield = 239,
  load_getfield_load = 238,
  load_getfield_load_getfield = 237,
  load_getfield_store = 236,
  load_load_putfield = 235,
  load_load_aputfield = 234,
  load_checkcast = 233,
  load_object_init = 232,
  new_dup = 231,
  load_arraylength = 230,
  load_xaload = 229,
  load_daload = 228,
  load_load_xaload = 227,
  load_load_baload = 226,
  load_iadd = 225,
  const_iadd = 224,
  const_iand = 223,
  const_iushr = 222,
  load_load_iadd = 221,
  load_const_iadd = 220,
  load_const_isub = 219,
  iadd_store = 218,
  load_i2l = 217,
  wload_wload = 216,
  wload_lconst = 215,
  wstore_wload = 214,
  wconst_land = 213,
  ladd_wstore = 212,
  dadd_wstore = 211,
  wload_dmul = 210,
  wload_wload_dmul = 209,
  wload_const_lshl = 208,
  wload_const_lushr = 207,
  load_ifeq = 206,
  load_ifne = 205,
  load_iflt = 204,
  getstatic_ifeq = 203,
  load_getfield_ifeq = 202,
  load_getfield_ifne = 201,
  load_instanceof_ifeq = 200,
  load_if_icmpne = 199,
  load_if_icmpge = 198,
  load_load_if_icmpne = 197,
  load_load_if_icmplt = 196,
  load_load_if_icmpge = 195,
  load_load_if_icmpgt = 194,
  load_load_if_icmple = 193,
  load_const_if_icmpne = 192,
  load_const_if_icmpge = 191,
  load_load_arraylength_if_icmplt = 190,
  load_load_arraylength_if_icmpge = 189,
  lcmp_ifge = 188,
  iinc_goto = 187,
  const_goto = 186,
  store_goto = 185,
  load_xreturn = 184,
  const_xreturn = 183,
  load_invokestatic = 182,
  load_load_invokestatic = 181,
  load_invokedirect = 180,
  load_load_invokedirect = 179,
  load_invokevirtual = 178,
  load_invokeinterface = 177,
}

/** Enters a thread's `callee` or goes on at its top frame's bcp. Returns a Trap or a Message. */
export type BytecodeInterpreter = (
  thread: Address,
  dispatch: Dispatch,
  builtIn: Bytecode,
) => number;

/**
 * Makes the dispatch loop for an arena. `entryTable` has the entry of each MethodKind.
 *
 * A stack word and an instruction are both two units: `sp += 2` pops a word, `i32[sp + 4]` is the
 * third, and `i32[bcp + 3]` is the next instruction's B. Null reads as an object with no class and
 * no elements. A case ends with `break` to go on at the next instruction, or with `break label` to
 * go to the code that follows the label's block, at the bottom.
 *
 * The rest of its shape is for V8's sake:
 * - The views are constants of a closure, so their addresses and lengths become immediates. They
 *   are read before the loop because inside it V8 finds that out too late.
 * - It calls nothing but `notice`, so its variables stay in registers. What is rare leaves it.
 * - An operation that has never run deoptimises all of it. `warmUp` runs each case, and a path that
 *   it does not take must hold nothing but constants and jumps.
 */
export function createBytecodeInterpreter(
  arena: Arena,
  entryTable: Uint8Array,
  handled: Uint8Array,
): BytecodeInterpreter {
  const views = {
    i8: arena.i8,
    u8: arena.u8,
    i16: arena.i16,
    u16: arena.u16,
    i32: arena.i32,
    f32: arena.f32,
    f64: arena.f64,
    i64: arena.i64,
    entries: entryTable,
    // V8 shifts a BigInt quickly only by a constant, so long shifts multiply.
    powersOfTwo: new BigInt64Array(64).map((_, exponent) => 1n << BigInt(exponent)),
  };

  return function interpret(threadRecord, dispatch, builtIn) {
    const { i8, u8, i16, u16, i32, f32, f64, i64, powersOfTwo, entries } = views;
    const thread = threadRecord | 0;
    const mask = dispatch & 0xff;
    let sp = i32[thread + StackField.sp];
    let frame = i32[thread + StackField.topFrame];
    let bcp = i32[frame + FrameField.bcp];
    let locals = i32[frame + FrameField.locals];
    let budget = i32[thread + ThreadField.budget];
    if (i32[thread + ThreadField.callee] !== 0) bcp = Global.callStubCode;
    let opcode = builtIn || i32[bcp] & mask;
    let outcome: number, array: Address, index: number;

    leave: {
      rare: {
        nullPointer: {
          divideByZero: {
            outOfBounds: for (;;) {
              let b = i32[bcp + Instruction.b];
              let method: Address, result: number;

              next: {
                tick: {
                  invoke: {
                    returns: {
                      returnsWord: {
                        jump: {
                          branch: {
                            unfused: {
                              switch (opcode) {
                                case Bytecode.resolve: {
                                  if (bcp === Global.callStubCode) {
                                    // No thread runs this instruction, so it stands for "enter the callee".
                                    bcp = i32[frame + FrameField.bcp];
                                    method = i32[thread + ThreadField.callee];
                                    i32[thread + ThreadField.callee] = 0;
                                    break invoke;
                                  }
                                  opcode = u8[bcp * 4 + 1];
                                  if (dispatch === Dispatch.normal && opcode !== Bytecode.resolve) {
                                    outcome = Message.chooseOpcodes;
                                    break leave;
                                  }
                                  if (
                                    dispatch === Dispatch.noticing &&
                                    !notice(arena, thread, frame, bcp)
                                  ) {
                                    outcome = Trap.step;
                                    break leave;
                                  }
                                  if (opcode === Bytecode.resolve) {
                                    const entry =
                                      bcp +
                                      i32[i32[frame + FrameField.method] + MethodField.cacheOffset];
                                    opcode = i32[entry] >>> CacheEntry.resolvedShift;
                                    const guard = i32[entry + CacheEntry.guard];
                                    if (
                                      i32[guard + KlassField.initThread] !== thread &&
                                      guard !== 0
                                    )
                                      opcode = Bytecode.resolve;
                                  }
                                  if (handled[opcode] !== 0) {
                                    outcome = Message.handler + opcode;
                                    break leave;
                                  }
                                  if (opcode === Bytecode.resolve) {
                                    outcome = Trap.resolve;
                                    break leave;
                                  }
                                  continue;
                                }
                                case Bytecode.return_to_runtime:
                                  outcome = Trap.returned;
                                  break leave;

                                case Bytecode.aconst_null:
                                case Bytecode.iconst:
                                case Bytecode.fconst:
                                  sp -= 2;
                                  i32[sp] = b;
                                  break;
                                case Bytecode.lconst:
                                  sp -= 4;
                                  i64[sp >> 1] = BigInt(b);
                                  break;
                                case Bytecode.lconst_wide:
                                case Bytecode.dconst:
                                case Bytecode.fast_lgetstatic:
                                  sp -= 4;
                                  i64[sp >> 1] = i64[b >> 1];
                                  break;
                                case Bytecode.iload:
                                case Bytecode.fload:
                                case Bytecode.aload:
                                  sp -= 2;
                                  i32[sp] = i32[locals + b];
                                  break;
                                case Bytecode.lload:
                                case Bytecode.dload:
                                  sp -= 4;
                                  i64[sp >> 1] = i64[(locals + b) >> 1];
                                  break;
                                case Bytecode.istore:
                                case Bytecode.fstore:
                                case Bytecode.astore:
                                  i32[locals + b] = i32[sp];
                                  sp += 2;
                                  break;
                                case Bytecode.lstore:
                                case Bytecode.dstore:
                                  i64[(locals + b) >> 1] = i64[sp >> 1];
                                  sp += 4;
                                  break;
                                case Bytecode.iinc:
                                  i32[locals + b] += i32[bcp] >> Instruction.aShift;
                                  break;

                                case Bytecode.iaload:
                                case Bytecode.faload:
                                case Bytecode.aaload:
                                  array = i32[sp + 2];
                                  index = i32[sp];
                                  if (index < 0 || index >= i32[array + ArrayField.length])
                                    break outOfBounds;
                                  i32[sp + 2] = i32[array + index + ArrayField.elements];
                                  sp += 2;
                                  break;
                                case Bytecode.baload:
                                  array = i32[sp + 2];
                                  index = i32[sp];
                                  if (index < 0 || index >= i32[array + ArrayField.length])
                                    break outOfBounds;
                                  i32[sp + 2] = i8[((array + ArrayField.elements) << 2) + index];
                                  sp += 2;
                                  break;
                                case Bytecode.caload:
                                  array = i32[sp + 2];
                                  index = i32[sp];
                                  if (index < 0 || index >= i32[array + ArrayField.length])
                                    break outOfBounds;
                                  i32[sp + 2] = u16[((array + ArrayField.elements) << 1) + index];
                                  sp += 2;
                                  break;
                                case Bytecode.saload:
                                  array = i32[sp + 2];
                                  index = i32[sp];
                                  if (index < 0 || index >= i32[array + ArrayField.length])
                                    break outOfBounds;
                                  i32[sp + 2] = i16[((array + ArrayField.elements) << 1) + index];
                                  sp += 2;
                                  break;
                                case Bytecode.laload:
                                case Bytecode.daload:
                                  array = i32[sp + 2];
                                  index = i32[sp];
                                  if (index < 0 || index >= i32[array + ArrayField.length])
                                    break outOfBounds;
                                  i64[sp >> 1] = i64[((array + ArrayField.elements) >> 1) + index];
                                  break;
                                case Bytecode.iastore:
                                case Bytecode.fastore:
                                  array = i32[sp + 4];
                                  index = i32[sp + 2];
                                  if (index < 0 || index >= i32[array + ArrayField.length])
                                    break outOfBounds;
                                  i32[array + index + ArrayField.elements] = i32[sp];
                                  sp += 6;
                                  break;
                                case Bytecode.bastore:
                                  array = i32[sp + 4];
                                  index = i32[sp + 2];
                                  if (index < 0 || index >= i32[array + ArrayField.length])
                                    break outOfBounds;
                                  i8[((array + ArrayField.elements) << 2) + index] =
                                    i32[sp] & i32[i32[array] + KlassField.byteMask];
                                  sp += 6;
                                  break;
                                case Bytecode.castore:
                                case Bytecode.sastore:
                                  array = i32[sp + 4];
                                  index = i32[sp + 2];
                                  if (index < 0 || index >= i32[array + ArrayField.length])
                                    break outOfBounds;
                                  u16[((array + ArrayField.elements) << 1) + index] = i32[sp];
                                  sp += 6;
                                  break;
                                case Bytecode.lastore:
                                case Bytecode.dastore:
                                  array = i32[sp + 6];
                                  index = i32[sp + 4];
                                  if (index < 0 || index >= i32[array + ArrayField.length])
                                    break outOfBounds;
                                  i64[((array + ArrayField.elements) >> 1) + index] = i64[sp >> 1];
                                  sp += 8;
                                  break;
                                case Bytecode.aastore: {
                                  const top = i32[sp];
                                  array = i32[sp + 4];
                                  index = i32[sp + 2];
                                  if (index < 0 || index >= i32[array + ArrayField.length])
                                    break outOfBounds;
                                  const klass = i32[top];
                                  const wanted = i32[i32[array] + KlassField.elementKlass];
                                  const offset = i32[wanted + KlassField.superCheckOffset];
                                  if (
                                    (offset === 0 || i32[klass + offset] !== wanted) &&
                                    klass !== wanted &&
                                    top !== 0
                                  )
                                    break rare;
                                  const place = array + index + ArrayField.elements;
                                  i32[place] = top;
                                  u8[Card.table + (place >> Card.shift)] = Card.dirty;
                                  sp += 6;
                                  break;
                                }
                                case Bytecode.arraylength: {
                                  const top = i32[sp];
                                  if (top === 0) break nullPointer;
                                  i32[sp] = i32[top + ArrayField.length];
                                  break;
                                }

                                case Bytecode.pop:
                                  sp += 2;
                                  break;
                                case Bytecode.pop2:
                                  sp += 4;
                                  break;
                                case Bytecode.dup: {
                                  const top = i32[sp];
                                  sp -= 2;
                                  i32[sp] = top;
                                  break;
                                }
                                case Bytecode.dup_x1: {
                                  const top = i32[sp];
                                  sp -= 2;
                                  i32[sp] = top;
                                  i32[sp + 2] = i32[sp + 4];
                                  i32[sp + 4] = top;
                                  break;
                                }
                                case Bytecode.dup2:
                                  i64[(sp >> 1) - 2] = i64[sp >> 1];
                                  sp -= 4;
                                  i32[sp + 2] = i32[sp + 6];
                                  break;

                                case Bytecode.iadd:
                                  i32[sp + 2] += i32[sp];
                                  sp += 2;
                                  break;
                                case Bytecode.isub:
                                  i32[sp + 2] -= i32[sp];
                                  sp += 2;
                                  break;
                                case Bytecode.iand:
                                  i32[sp + 2] &= i32[sp];
                                  sp += 2;
                                  break;
                                case Bytecode.ior:
                                  i32[sp + 2] |= i32[sp];
                                  sp += 2;
                                  break;
                                case Bytecode.ixor:
                                  i32[sp + 2] ^= i32[sp];
                                  sp += 2;
                                  break;
                                case Bytecode.ishl:
                                  i32[sp + 2] <<= i32[sp];
                                  sp += 2;
                                  break;
                                case Bytecode.ishr:
                                  i32[sp + 2] >>= i32[sp];
                                  sp += 2;
                                  break;
                                case Bytecode.iushr:
                                  i32[sp + 2] >>>= i32[sp];
                                  sp += 2;
                                  break;
                                case Bytecode.imul:
                                  i32[sp + 2] = Math.imul(i32[sp + 2], i32[sp]);
                                  sp += 2;
                                  break;
                                case Bytecode.idiv: {
                                  const top = i32[sp];
                                  if (top === 0) break divideByZero;
                                  i32[sp + 2] = (i32[sp + 2] / top) | 0;
                                  sp += 2;
                                  break;
                                }
                                case Bytecode.irem: {
                                  const top = i32[sp];
                                  if (top === 0) break divideByZero;
                                  i32[sp + 2] = (i32[sp + 2] % top) | 0;
                                  sp += 2;
                                  break;
                                }
                                case Bytecode.ineg:
                                  i32[sp] = 0 - i32[sp];
                                  break;
                                case Bytecode.ladd:
                                  i64[(sp >> 1) + 2] += i64[sp >> 1];
                                  sp += 4;
                                  break;
                                case Bytecode.lsub:
                                  i64[(sp >> 1) + 2] -= i64[sp >> 1];
                                  sp += 4;
                                  break;
                                case Bytecode.lmul:
                                  i64[(sp >> 1) + 2] *= i64[sp >> 1];
                                  sp += 4;
                                  break;
                                case Bytecode.land:
                                  i64[(sp >> 1) + 2] &= i64[sp >> 1];
                                  sp += 4;
                                  break;
                                case Bytecode.lor:
                                  i64[(sp >> 1) + 2] |= i64[sp >> 1];
                                  sp += 4;
                                  break;
                                case Bytecode.lxor:
                                  i64[(sp >> 1) + 2] ^= i64[sp >> 1];
                                  sp += 4;
                                  break;
                                case Bytecode.ldiv: {
                                  const top = i32[sp];
                                  // One overflow, of MIN_VALUE / -1, would make V8 give up on 64-bit division for good.
                                  if (i32[sp + 1] === top && top >> 31 === top) break rare;
                                  i64[(sp >> 1) + 2] /= i64[sp >> 1];
                                  sp += 4;
                                  break;
                                }
                                case Bytecode.lrem: {
                                  const top = i32[sp];
                                  if (i32[sp + 1] === top && top >> 31 === top) break rare;
                                  i64[(sp >> 1) + 2] %= i64[sp >> 1];
                                  sp += 4;
                                  break;
                                }
                                case Bytecode.lshl: {
                                  const top = i32[sp];
                                  sp += 2;
                                  i64[sp >> 1] *= powersOfTwo[top & 63];
                                  break;
                                }
                                case Bytecode.lshr: {
                                  const top = i32[sp];
                                  sp += 2;
                                  const high = i32[sp + 1];
                                  if ((top & 32) !== 0) i64[sp >> 1] = BigInt(high >> top);
                                  else
                                    i64[sp >> 1] =
                                      BigInt(high) * powersOfTwo[32 - (top & 31)] +
                                      BigInt(i32[sp] >>> top);
                                  break;
                                }
                                case Bytecode.lushr: {
                                  const top = i32[sp];
                                  sp += 2;
                                  const high = i32[sp + 1];
                                  if ((top & 32) !== 0) i64[sp >> 1] = BigInt(high >>> top);
                                  else
                                    i64[sp >> 1] =
                                      BigInt(high >>> 0) * powersOfTwo[32 - (top & 31)] +
                                      BigInt(i32[sp] >>> top);
                                  break;
                                }
                                case Bytecode.fadd:
                                  f32[sp + 2] += f32[sp];
                                  sp += 2;
                                  break;
                                case Bytecode.dadd:
                                  f64[(sp >> 1) + 2] += f64[sp >> 1];
                                  sp += 4;
                                  break;
                                case Bytecode.fsub:
                                  f32[sp + 2] -= f32[sp];
                                  sp += 2;
                                  break;
                                case Bytecode.dsub:
                                  f64[(sp >> 1) + 2] -= f64[sp >> 1];
                                  sp += 4;
                                  break;
                                case Bytecode.fmul:
                                  f32[sp + 2] *= f32[sp];
                                  sp += 2;
                                  break;
                                case Bytecode.dmul:
                                  f64[(sp >> 1) + 2] *= f64[sp >> 1];
                                  sp += 4;
                                  break;
                                case Bytecode.fdiv:
                                  f32[sp + 2] /= f32[sp];
                                  sp += 2;
                                  break;
                                case Bytecode.ddiv:
                                  f64[(sp >> 1) + 2] /= f64[sp >> 1];
                                  sp += 4;
                                  break;
                                case Bytecode.dneg:
                                  f64[sp >> 1] = -f64[sp >> 1];
                                  break;

                                case Bytecode.i2l: {
                                  const top = i32[sp];
                                  sp -= 2;
                                  i64[sp >> 1] = BigInt(top);
                                  break;
                                }
                                case Bytecode.l2i: {
                                  const top = i32[sp];
                                  sp += 2;
                                  i32[sp] = top;
                                  break;
                                }
                                case Bytecode.i2f:
                                  f32[sp] = i32[sp];
                                  break;
                                case Bytecode.i2d: {
                                  const top = i32[sp];
                                  sp -= 2;
                                  f64[sp >> 1] = top;
                                  break;
                                }
                                case Bytecode.f2d:
                                  sp -= 2;
                                  f64[sp >> 1] = f32[sp + 2];
                                  break;
                                case Bytecode.d2f:
                                  f32[sp + 2] = f64[sp >> 1];
                                  sp += 2;
                                  break;
                                case Bytecode.l2d:
                                  f64[sp >> 1] = i32[sp + 1] * 0x1_0000_0000 + (i32[sp] >>> 0);
                                  break;
                                case Bytecode.d2i: {
                                  const value = f64[sp >> 1];
                                  if (!(Math.abs(value) < 0x8000_0000)) break rare;
                                  sp += 2;
                                  i32[sp] = value;
                                  break;
                                }
                                case Bytecode.i2b:
                                  i32[sp] = (i32[sp] << 24) >> 24;
                                  break;
                                case Bytecode.i2c:
                                  i32[sp] &= 0xffff;
                                  break;
                                case Bytecode.i2s:
                                  i32[sp] = (i32[sp] << 16) >> 16;
                                  break;
                                case Bytecode.lcmp: {
                                  const left = i64[(sp >> 1) + 2];
                                  const right = i64[sp >> 1];
                                  sp += 6;
                                  i32[sp] = left > right ? 1 : left < right ? -1 : 0;
                                  break;
                                }
                                case Bytecode.fcmpl: {
                                  const left = f32[sp + 2];
                                  const right = f32[sp];
                                  sp += 2;
                                  i32[sp] = left > right ? 1 : left >= right ? 0 : -1;
                                  break;
                                }
                                case Bytecode.fcmpg: {
                                  const left = f32[sp + 2];
                                  const right = f32[sp];
                                  sp += 2;
                                  i32[sp] = left < right ? -1 : left <= right ? 0 : 1;
                                  break;
                                }
                                case Bytecode.dcmpl: {
                                  const left = f64[(sp >> 1) + 2];
                                  const right = f64[sp >> 1];
                                  sp += 6;
                                  i32[sp] = left > right ? 1 : left >= right ? 0 : -1;
                                  break;
                                }
                                case Bytecode.dcmpg: {
                                  const left = f64[(sp >> 1) + 2];
                                  const right = f64[sp >> 1];
                                  sp += 6;
                                  i32[sp] = left < right ? -1 : left <= right ? 0 : 1;
                                  break;
                                }

                                case Bytecode.ifeq:
                                case Bytecode.ifnull: {
                                  const top = i32[sp];
                                  sp += 2;
                                  if (top === 0) break branch;
                                  break;
                                }
                                case Bytecode.if_icmpeq:
                                case Bytecode.if_acmpeq: {
                                  const top = i32[sp];
                                  const left = i32[sp + 2];
                                  sp += 4;
                                  if (left === top) break branch;
                                  break;
                                }
                                case Bytecode.ifne:
                                case Bytecode.ifnonnull: {
                                  const top = i32[sp];
                                  sp += 2;
                                  if (top !== 0) break branch;
                                  break;
                                }
                                case Bytecode.if_icmpne:
                                case Bytecode.if_acmpne: {
                                  const top = i32[sp];
                                  const left = i32[sp + 2];
                                  sp += 4;
                                  if (left !== top) break branch;
                                  break;
                                }
                                case Bytecode.iflt: {
                                  const top = i32[sp];
                                  sp += 2;
                                  if (top < 0) break branch;
                                  break;
                                }
                                case Bytecode.if_icmplt: {
                                  const top = i32[sp];
                                  const left = i32[sp + 2];
                                  sp += 4;
                                  if (left < top) break branch;
                                  break;
                                }
                                case Bytecode.ifge: {
                                  const top = i32[sp];
                                  sp += 2;
                                  if (top >= 0) break branch;
                                  break;
                                }
                                case Bytecode.if_icmpge: {
                                  const top = i32[sp];
                                  const left = i32[sp + 2];
                                  sp += 4;
                                  if (left >= top) break branch;
                                  break;
                                }
                                case Bytecode.ifgt: {
                                  const top = i32[sp];
                                  sp += 2;
                                  if (top > 0) break branch;
                                  break;
                                }
                                case Bytecode.if_icmpgt: {
                                  const top = i32[sp];
                                  const left = i32[sp + 2];
                                  sp += 4;
                                  if (left > top) break branch;
                                  break;
                                }
                                case Bytecode.ifle: {
                                  const top = i32[sp];
                                  sp += 2;
                                  if (top <= 0) break branch;
                                  break;
                                }
                                case Bytecode.if_icmple: {
                                  const top = i32[sp];
                                  const left = i32[sp + 2];
                                  sp += 4;
                                  if (left <= top) break branch;
                                  break;
                                }
                                case Bytecode.goto:
                                  break branch;
                                case Bytecode.tableswitch:
                                  index = (i32[sp] - i32[b + SwitchTable.low]) | 0;
                                  if (index >= i32[b + SwitchTable.count] || index < 0)
                                    index = SwitchTable.default - SwitchTable.entries;
                                  b = i32[b + SwitchTable.entries + index];
                                  sp += 2;
                                  break jump;
                                case Bytecode.lookupswitch: {
                                  const top = i32[sp];
                                  let entry = b + SwitchTable.entries;
                                  let count = i32[b + SwitchTable.count];
                                  b = i32[b + SwitchTable.default];
                                  while (count > 0) {
                                    const middle = entry + (count & ~1);
                                    if (i32[middle] === top) b = i32[middle + 1];
                                    if (i32[middle] <= top) {
                                      entry = middle + 2;
                                      count--;
                                    }
                                    count >>= 1;
                                  }
                                  sp += 2;
                                  break jump;
                                }

                                case Bytecode.ireturn:
                                case Bytecode.freturn:
                                case Bytecode.areturn:
                                  result = i32[sp];
                                  break returnsWord;
                                case Bytecode.ireturn_narrow: {
                                  const shift = i32[bcp] >> Instruction.aShift;
                                  result = ((i32[sp] << shift) >> shift) & b;
                                  break returnsWord;
                                }
                                case Bytecode.lreturn:
                                case Bytecode.dreturn:
                                  frame = i32[frame + FrameField.nextFrame];
                                  i64[(locals >> 1) - 1] = i64[sp >> 1];
                                  sp = locals - 2;
                                  break returns;
                                case Bytecode.return:
                                  frame = i32[frame + FrameField.nextFrame];
                                  sp = locals + 2;
                                  break returns;

                                case Bytecode.fast_igetfield:
                                case Bytecode.fast_fgetfield:
                                case Bytecode.fast_agetfield: {
                                  const top = i32[sp];
                                  if (top === 0) break nullPointer;
                                  i32[sp] = i32[top + b];
                                  break;
                                }
                                case Bytecode.fast_lgetfield:
                                case Bytecode.fast_dgetfield: {
                                  const top = i32[sp];
                                  if (top === 0) break nullPointer;
                                  sp -= 2;
                                  i64[sp >> 1] = i64[(top + b) >> 1];
                                  break;
                                }
                                case Bytecode.fast_bgetfield: {
                                  const top = i32[sp];
                                  if (top === 0) break nullPointer;
                                  i32[sp] = i8[(top + b) << 2];
                                  break;
                                }
                                case Bytecode.fast_sgetfield: {
                                  const top = i32[sp];
                                  if (top === 0) break nullPointer;
                                  i32[sp] = i16[(top + b) << 1];
                                  break;
                                }
                                case Bytecode.fast_iputfield:
                                case Bytecode.fast_fputfield: {
                                  const object = i32[sp + 2];
                                  if (object === 0) break nullPointer;
                                  i32[object + b] = i32[sp];
                                  sp += 4;
                                  break;
                                }
                                case Bytecode.fast_lputfield:
                                case Bytecode.fast_dputfield: {
                                  const object = i32[sp + 4];
                                  if (object === 0) break nullPointer;
                                  i64[(object + b) >> 1] = i64[sp >> 1];
                                  sp += 6;
                                  break;
                                }
                                case Bytecode.fast_aputfield: {
                                  const object = i32[sp + 2];
                                  if (object === 0) break nullPointer;
                                  const place = object + b;
                                  i32[place] = i32[sp];
                                  u8[Card.table + (place >> Card.shift)] = Card.dirty;
                                  sp += 4;
                                  break;
                                }
                                case Bytecode.fast_putfield_masked: {
                                  const object = i32[sp + 2];
                                  if (object === 0) break nullPointer;
                                  i32[object + b] = i32[sp] & (i32[bcp] >>> Instruction.aShift);
                                  sp += 4;
                                  break;
                                }
                                case Bytecode.fast_igetstatic:
                                case Bytecode.fast_agetstatic:
                                  sp -= 2;
                                  i32[sp] = i32[b];
                                  break;
                                case Bytecode.fast_iputstatic:
                                  i32[b] = i32[sp];
                                  sp += 2;
                                  break;
                                case Bytecode.fast_lputstatic:
                                  i64[b >> 1] = i64[sp >> 1];
                                  sp += 4;
                                  break;
                                case Bytecode.fast_aputstatic:
                                  i32[b] = i32[sp];
                                  u8[Card.table + (b >> Card.shift)] = Card.dirty;
                                  sp += 2;
                                  break;

                                case Bytecode.fast_invokestatic:
                                  method = b;
                                  break invoke;
                                case Bytecode.fast_invokedirect:
                                  if (i32[sp + (i32[bcp] >>> Instruction.aShift)] === 0)
                                    break nullPointer;
                                  method = b;
                                  break invoke;
                                case Bytecode.fast_invokevirtual: {
                                  const receiver = i32[sp + (i32[bcp] >>> Instruction.aShift)];
                                  if (receiver === 0) break nullPointer;
                                  method = i32[i32[receiver] + b];
                                  if (method !== 0) break invoke;
                                  outcome = Trap.vtableMiss;
                                  break leave;
                                }
                                case Bytecode.fast_invokeinterface: {
                                  const klass = i32[i32[sp + (i32[bcp] >>> Instruction.aShift)]];
                                  let slot =
                                    (b & i32[klass + KlassField.selectorMask]) +
                                    i32[klass + KlassField.selectorTable];
                                  for (; i32[slot] !== b; slot += 2)
                                    if (i32[slot] === 0) break rare;
                                  method = i32[slot + 1];
                                  break invoke;
                                }
                                case Bytecode.fast_object_init:
                                  if (
                                    (i32[i32[i32[sp]] + KlassField.flags] &
                                      KlassFlag.hasFinalizer) !==
                                    0
                                  ) {
                                    outcome = Trap.registerFinalizer;
                                    break leave;
                                  }
                                  sp += 2;
                                  break;
                                case Bytecode.fast_new: {
                                  const object = i32[thread + ThreadField.tlabTop];
                                  const end = object + i32[b + KlassField.instanceSize];
                                  if (end > i32[thread + ThreadField.tlabEnd]) {
                                    outcome = Trap.allocate;
                                    break leave;
                                  }
                                  i32[thread + ThreadField.tlabTop] = end;
                                  i32[object] = b;
                                  sp -= 2;
                                  i32[sp] = object;
                                  break;
                                }
                                case Bytecode.fast_checkcast: {
                                  const top = i32[sp];
                                  if (
                                    i32[i32[top] + (i32[bcp] >>> Instruction.aShift)] !== b &&
                                    top !== 0
                                  )
                                    break rare;
                                  break;
                                }
                                case Bytecode.fast_instanceof:
                                  i32[sp] =
                                    i32[i32[i32[sp]] + (i32[bcp] >>> Instruction.aShift)] === b
                                      ? 1
                                      : 0;
                                  break;
                                case Bytecode.fast_checkcast_secondary: {
                                  const top = i32[sp];
                                  const klass = i32[top];
                                  if (klass === b || top === 0) break;
                                  const selector = i32[b + KlassField.selector];
                                  let slot =
                                    (selector & i32[klass + KlassField.selectorMask]) +
                                    i32[klass + KlassField.selectorTable];
                                  for (; i32[slot] !== selector; slot += 2)
                                    if (i32[slot] === 0) break rare;
                                  if (i32[slot + 1] === 0) break rare;
                                  break;
                                }
                                case Bytecode.fast_instanceof_secondary: {
                                  const klass = i32[i32[sp]];
                                  const selector = i32[b + KlassField.selector];
                                  let slot =
                                    (selector & i32[klass + KlassField.selectorMask]) +
                                    i32[klass + KlassField.selectorTable];
                                  for (; i32[slot] !== selector; slot += 2)
                                    if (i32[slot] === 0) break rare;
                                  i32[sp] = i32[slot + 1];
                                  break;
                                }

                                // The fused forms. One that cannot finish has changed nothing, and runs `unfused`.
                                case Fused.load_load:
                                  sp -= 4;
                                  i32[sp + 2] = i32[locals + b];
                                  i32[sp] = i32[locals + i32[bcp + 3]];
                                  bcp += 2;
                                  break;
                                case Fused.load_load_load:
                                  sp -= 6;
                                  i32[sp + 4] = i32[locals + b];
                                  i32[sp + 2] = i32[locals + i32[bcp + 3]];
                                  i32[sp] = i32[locals + i32[bcp + 5]];
                                  bcp += 4;
                                  break;
                                case Fused.load_const:
                                  sp -= 4;
                                  i32[sp + 2] = i32[locals + b];
                                  i32[sp] = i32[bcp + 3];
                                  bcp += 2;
                                  break;
                                case Fused.load_load_const:
                                  sp -= 6;
                                  i32[sp + 4] = i32[locals + b];
                                  i32[sp + 2] = i32[locals + i32[bcp + 3]];
                                  i32[sp] = i32[bcp + 5];
                                  bcp += 4;
                                  break;
                                case Fused.load_load_iinc:
                                  sp -= 4;
                                  i32[sp + 2] = i32[locals + b];
                                  i32[sp] = i32[locals + i32[bcp + 3]];
                                  i32[locals + i32[bcp + 5]] += i32[bcp + 4] >> Instruction.aShift;
                                  bcp += 4;
                                  break;
                                case Fused.load_getstatic:
                                  sp -= 4;
                                  i32[sp + 2] = i32[locals + b];
                                  i32[sp] = i32[i32[bcp + 3]];
                                  bcp += 2;
                                  break;
                                case Fused.getstatic_load:
                                  sp -= 4;
                                  i32[sp + 2] = i32[b];
                                  i32[sp] = i32[locals + i32[bcp + 3]];
                                  bcp += 2;
                                  break;
                                case Fused.load_store:
                                  i32[locals + i32[bcp + 3]] = i32[locals + b];
                                  bcp += 2;
                                  break;
                                case Fused.const_store:
                                  i32[locals + i32[bcp + 3]] = b;
                                  bcp += 2;
                                  break;
                                case Fused.dup_store:
                                  i32[locals + i32[bcp + 3]] = i32[sp];
                                  bcp += 2;
                                  break;
                                case Fused.store_load:
                                  i32[locals + b] = i32[sp];
                                  i32[sp] = i32[locals + i32[bcp + 3]];
                                  bcp += 2;
                                  break;
                                case Fused.store_load_load:
                                  i32[locals + b] = i32[sp];
                                  sp -= 2;
                                  i32[sp + 2] = i32[locals + i32[bcp + 3]];
                                  i32[sp] = i32[locals + i32[bcp + 5]];
                                  bcp += 4;
                                  break;

                                case Fused.load_getfield: {
                                  const object = i32[locals + b];
                                  if (object === 0) break unfused;
                                  sp -= 2;
                                  i32[sp] = i32[object + i32[bcp + 3]];
                                  bcp += 2;
                                  break;
                                }
                                case Fused.load_bgetfield: {
                                  const object = i32[locals + b];
                                  if (object === 0) break unfused;
                                  sp -= 2;
                                  i32[sp] = i8[(object + i32[bcp + 3]) << 2];
                                  bcp += 2;
                                  break;
                                }
                                case Fused.load_wgetfield: {
                                  const object = i32[locals + b];
                                  if (object === 0) break unfused;
                                  sp -= 4;
                                  i64[sp >> 1] = i64[(object + i32[bcp + 3]) >> 1];
                                  bcp += 2;
                                  break;
                                }
                                case Fused.load_load_getfield: {
                                  const object = i32[locals + i32[bcp + 3]];
                                  if (object === 0) break unfused;
                                  sp -= 4;
                                  i32[sp + 2] = i32[locals + b];
                                  i32[sp] = i32[object + i32[bcp + 5]];
                                  bcp += 4;
                                  break;
                                }
                                case Fused.load_dup_getfield: {
                                  const object = i32[locals + b];
                                  if (object === 0) break unfused;
                                  sp -= 4;
                                  i32[sp + 2] = object;
                                  i32[sp] = i32[object + i32[bcp + 5]];
                                  bcp += 4;
                                  break;
                                }
                                case Fused.load_getfield_load: {
                                  const object = i32[locals + b];
                                  if (object === 0) break unfused;
                                  sp -= 4;
                                  i32[sp + 2] = i32[object + i32[bcp + 3]];
                                  i32[sp] = i32[locals + i32[bcp + 5]];
                                  bcp += 4;
                                  break;
                                }
                                case Fused.load_getfield_load_getfield: {
                                  const first = i32[locals + b];
                                  if (first === 0) break unfused;
                                  const second = i32[locals + i32[bcp + 5]];
                                  if (second === 0) break unfused;
                                  sp -= 4;
                                  i32[sp + 2] = i32[first + i32[bcp + 3]];
                                  i32[sp] = i32[second + i32[bcp + 7]];
                                  bcp += 6;
                                  break;
                                }
                                case Fused.load_getfield_store: {
                                  const object = i32[locals + b];
                                  if (object === 0) break unfused;
                                  i32[locals + i32[bcp + 5]] = i32[object + i32[bcp + 3]];
                                  bcp += 4;
                                  break;
                                }
                                case Fused.load_load_putfield: {
                                  const object = i32[locals + b];
                                  if (object === 0) break unfused;
                                  i32[object + i32[bcp + 5]] = i32[locals + i32[bcp + 3]];
                                  bcp += 4;
                                  break;
                                }
                                case Fused.load_load_aputfield: {
                                  const object = i32[locals + b];
                                  if (object === 0) break unfused;
                                  const place = object + i32[bcp + 5];
                                  i32[place] = i32[locals + i32[bcp + 3]];
                                  u8[Card.table + (place >> Card.shift)] = Card.dirty;
                                  bcp += 4;
                                  break;
                                }
                                case Fused.load_checkcast: {
                                  const object = i32[locals + b];
                                  if (
                                    i32[i32[object] + (i32[bcp + 2] >>> Instruction.aShift)] !==
                                    i32[bcp + 3]
                                  )
                                    break unfused;
                                  sp -= 2;
                                  i32[sp] = object;
                                  bcp += 2;
                                  break;
                                }
                                case Fused.load_object_init:
                                  if (
                                    (i32[i32[i32[locals + b]] + KlassField.flags] &
                                      KlassFlag.hasFinalizer) !==
                                    0
                                  )
                                    break unfused;
                                  bcp += 2;
                                  break;
                                case Fused.new_dup: {
                                  const object = i32[thread + ThreadField.tlabTop];
                                  const end = object + i32[b + KlassField.instanceSize];
                                  if (end > i32[thread + ThreadField.tlabEnd]) {
                                    outcome = Trap.allocate;
                                    break leave;
                                  }
                                  i32[thread + ThreadField.tlabTop] = end;
                                  i32[object] = b;
                                  sp -= 4;
                                  i32[sp + 2] = object;
                                  i32[sp] = object;
                                  bcp += 2;
                                  break;
                                }

                                case Fused.load_arraylength: {
                                  const object = i32[locals + b];
                                  if (object === 0) break unfused;
                                  sp -= 2;
                                  i32[sp] = i32[object + ArrayField.length];
                                  bcp += 2;
                                  break;
                                }
                                case Fused.load_xaload:
                                  array = i32[sp];
                                  index = i32[locals + b];
                                  if (index < 0 || index >= i32[array + ArrayField.length])
                                    break unfused;
                                  i32[sp] = i32[array + index + ArrayField.elements];
                                  bcp += 2;
                                  break;
                                case Fused.load_daload:
                                  array = i32[sp];
                                  index = i32[locals + b];
                                  if (index < 0 || index >= i32[array + ArrayField.length])
                                    break unfused;
                                  sp -= 2;
                                  i64[sp >> 1] = i64[((array + ArrayField.elements) >> 1) + index];
                                  bcp += 2;
                                  break;
                                case Fused.load_load_xaload:
                                  array = i32[locals + b];
                                  index = i32[locals + i32[bcp + 3]];
                                  if (index < 0 || index >= i32[array + ArrayField.length])
                                    break unfused;
                                  sp -= 2;
                                  i32[sp] = i32[array + index + ArrayField.elements];
                                  bcp += 4;
                                  break;
                                case Fused.load_load_baload:
                                  array = i32[locals + b];
                                  index = i32[locals + i32[bcp + 3]];
                                  if (index < 0 || index >= i32[array + ArrayField.length])
                                    break unfused;
                                  sp -= 2;
                                  i32[sp] = i8[((array + ArrayField.elements) << 2) + index];
                                  bcp += 4;
                                  break;

                                case Fused.load_iadd:
                                  i32[sp] += i32[locals + b];
                                  bcp += 2;
                                  break;
                                case Fused.const_iadd:
                                  i32[sp] += b;
                                  bcp += 2;
                                  break;
                                case Fused.const_iand:
                                  i32[sp] &= b;
                                  bcp += 2;
                                  break;
                                case Fused.const_iushr:
                                  i32[sp] >>>= b;
                                  bcp += 2;
                                  break;
                                case Fused.load_load_iadd:
                                  sp -= 2;
                                  i32[sp] = i32[locals + b] + i32[locals + i32[bcp + 3]];
                                  bcp += 4;
                                  break;
                                case Fused.load_const_iadd:
                                  sp -= 2;
                                  i32[sp] = i32[locals + b] + i32[bcp + 3];
                                  bcp += 4;
                                  break;
                                case Fused.load_const_isub:
                                  sp -= 2;
                                  i32[sp] = i32[locals + b] - i32[bcp + 3];
                                  bcp += 4;
                                  break;
                                case Fused.iadd_store:
                                  i32[locals + i32[bcp + 3]] = i32[sp + 2] + i32[sp];
                                  sp += 4;
                                  bcp += 2;
                                  break;
                                case Fused.load_i2l:
                                  sp -= 4;
                                  i64[sp >> 1] = BigInt(i32[locals + b]);
                                  bcp += 2;
                                  break;
                                case Fused.wload_wload:
                                  sp -= 8;
                                  i64[(sp >> 1) + 2] = i64[(locals + b) >> 1];
                                  i64[sp >> 1] = i64[(locals + i32[bcp + 3]) >> 1];
                                  bcp += 2;
                                  break;
                                case Fused.wload_lconst:
                                  sp -= 8;
                                  i64[(sp >> 1) + 2] = i64[(locals + b) >> 1];
                                  i64[sp >> 1] = BigInt(i32[bcp + 3]);
                                  bcp += 2;
                                  break;
                                case Fused.wstore_wload:
                                  i64[(locals + b) >> 1] = i64[sp >> 1];
                                  i64[sp >> 1] = i64[(locals + i32[bcp + 3]) >> 1];
                                  bcp += 2;
                                  break;
                                case Fused.wconst_land:
                                  i64[sp >> 1] &= i64[b >> 1];
                                  bcp += 2;
                                  break;
                                case Fused.ladd_wstore:
                                  i64[(locals + i32[bcp + 3]) >> 1] =
                                    i64[(sp >> 1) + 2] + i64[sp >> 1];
                                  sp += 8;
                                  bcp += 2;
                                  break;
                                case Fused.dadd_wstore:
                                  f64[(locals + i32[bcp + 3]) >> 1] =
                                    f64[(sp >> 1) + 2] + f64[sp >> 1];
                                  sp += 8;
                                  bcp += 2;
                                  break;
                                case Fused.wload_dmul:
                                  f64[sp >> 1] *= f64[(locals + b) >> 1];
                                  bcp += 2;
                                  break;
                                case Fused.wload_wload_dmul:
                                  sp -= 4;
                                  f64[sp >> 1] =
                                    f64[(locals + b) >> 1] * f64[(locals + i32[bcp + 3]) >> 1];
                                  bcp += 4;
                                  break;
                                case Fused.wload_const_lshl:
                                  sp -= 4;
                                  i64[sp >> 1] =
                                    i64[(locals + b) >> 1] * powersOfTwo[i32[bcp + 3] & 63];
                                  bcp += 4;
                                  break;
                                case Fused.wload_const_lushr: {
                                  const count = i32[bcp + 3];
                                  const low = i32[locals + b];
                                  sp -= 4;
                                  const high = i32[locals + b + 1];
                                  if ((count & 32) !== 0) i64[sp >> 1] = BigInt(high >>> count);
                                  else
                                    i64[sp >> 1] =
                                      BigInt(high >>> 0) * powersOfTwo[32 - (count & 31)] +
                                      BigInt(low >>> count);
                                  bcp += 4;
                                  break;
                                }

                                case Fused.load_ifeq:
                                  bcp += 2;
                                  if (i32[locals + b] === 0) break branch;
                                  break;
                                case Fused.load_ifne:
                                  bcp += 2;
                                  if (i32[locals + b] !== 0) break branch;
                                  break;
                                case Fused.load_iflt:
                                  bcp += 2;
                                  if (i32[locals + b] < 0) break branch;
                                  break;
                                case Fused.getstatic_ifeq:
                                  bcp += 2;
                                  if (i32[b] === 0) break branch;
                                  break;
                                case Fused.load_getfield_ifeq: {
                                  const object = i32[locals + b];
                                  if (object === 0) break unfused;
                                  const isTaken = i32[object + i32[bcp + 3]] === 0;
                                  bcp += 4;
                                  if (isTaken) break branch;
                                  break;
                                }
                                case Fused.load_getfield_ifne: {
                                  const object = i32[locals + b];
                                  if (object === 0) break unfused;
                                  const isTaken = i32[object + i32[bcp + 3]] !== 0;
                                  bcp += 4;
                                  if (isTaken) break branch;
                                  break;
                                }
                                case Fused.load_instanceof_ifeq: {
                                  const klass = i32[i32[locals + b]];
                                  const isTaken =
                                    i32[klass + (i32[bcp + 2] >>> Instruction.aShift)] !==
                                    i32[bcp + 3];
                                  bcp += 4;
                                  if (isTaken) break branch;
                                  break;
                                }
                                case Fused.load_if_icmpne: {
                                  const top = i32[sp];
                                  sp += 2;
                                  bcp += 2;
                                  if (top !== i32[locals + b]) break branch;
                                  break;
                                }
                                case Fused.load_if_icmpge: {
                                  const top = i32[sp];
                                  sp += 2;
                                  bcp += 2;
                                  if (top >= i32[locals + b]) break branch;
                                  break;
                                }
                                case Fused.load_load_if_icmpne: {
                                  const isTaken = i32[locals + b] !== i32[locals + i32[bcp + 3]];
                                  bcp += 4;
                                  if (isTaken) break branch;
                                  break;
                                }
                                case Fused.load_load_if_icmplt: {
                                  const isTaken = i32[locals + b] < i32[locals + i32[bcp + 3]];
                                  bcp += 4;
                                  if (isTaken) break branch;
                                  break;
                                }
                                case Fused.load_load_if_icmpge: {
                                  const isTaken = i32[locals + b] >= i32[locals + i32[bcp + 3]];
                                  bcp += 4;
                                  if (isTaken) break branch;
                                  break;
                                }
                                case Fused.load_load_if_icmpgt: {
                                  const isTaken = i32[locals + b] > i32[locals + i32[bcp + 3]];
                                  bcp += 4;
                                  if (isTaken) break branch;
                                  break;
                                }
                                case Fused.load_load_if_icmple: {
                                  const isTaken = i32[locals + b] <= i32[locals + i32[bcp + 3]];
                                  bcp += 4;
                                  if (isTaken) break branch;
                                  break;
                                }
                                case Fused.load_const_if_icmpne: {
                                  const isTaken = i32[locals + b] !== i32[bcp + 3];
                                  bcp += 4;
                                  if (isTaken) break branch;
                                  break;
                                }
                                case Fused.load_const_if_icmpge: {
                                  const isTaken = i32[locals + b] >= i32[bcp + 3];
                                  bcp += 4;
                                  if (isTaken) break branch;
                                  break;
                                }
                                case Fused.load_load_arraylength_if_icmplt: {
                                  const object = i32[locals + i32[bcp + 3]];
                                  if (object === 0) break unfused;
                                  const isTaken = i32[locals + b] < i32[object + ArrayField.length];
                                  bcp += 6;
                                  if (isTaken) break branch;
                                  break;
                                }
                                case Fused.load_load_arraylength_if_icmpge: {
                                  const object = i32[locals + i32[bcp + 3]];
                                  if (object === 0) break unfused;
                                  const isTaken =
                                    i32[locals + b] >= i32[object + ArrayField.length];
                                  bcp += 6;
                                  if (isTaken) break branch;
                                  break;
                                }
                                case Fused.lcmp_ifge: {
                                  const isTaken = i64[(sp >> 1) + 2] >= i64[sp >> 1];
                                  sp += 8;
                                  bcp += 2;
                                  if (isTaken) break branch;
                                  break;
                                }
                                case Fused.iinc_goto:
                                  i32[locals + b] += i32[bcp] >> Instruction.aShift;
                                  bcp += 2;
                                  break branch;
                                case Fused.const_goto:
                                  sp -= 2;
                                  i32[sp] = b;
                                  bcp += 2;
                                  break branch;
                                case Fused.store_goto:
                                  i32[locals + b] = i32[sp];
                                  sp += 2;
                                  bcp += 2;
                                  break branch;

                                case Fused.load_xreturn:
                                  result = i32[locals + b];
                                  break returnsWord;
                                case Fused.const_xreturn:
                                  result = b;
                                  break returnsWord;
                                case Fused.load_invokestatic:
                                  sp -= 2;
                                  i32[sp] = i32[locals + b];
                                  method = i32[bcp + 3];
                                  bcp += 2;
                                  break invoke;
                                case Fused.load_load_invokestatic:
                                  sp -= 4;
                                  i32[sp + 2] = i32[locals + b];
                                  i32[sp] = i32[locals + i32[bcp + 3]];
                                  method = i32[bcp + 5];
                                  bcp += 4;
                                  break invoke;
                                case Fused.load_invokedirect:
                                  sp -= 2;
                                  i32[sp] = i32[locals + b];
                                  bcp += 2;
                                  if (i32[sp + (i32[bcp] >>> Instruction.aShift)] === 0)
                                    break nullPointer;
                                  method = i32[bcp + Instruction.b];
                                  break invoke;
                                case Fused.load_load_invokedirect:
                                  sp -= 4;
                                  i32[sp + 2] = i32[locals + b];
                                  i32[sp] = i32[locals + i32[bcp + 3]];
                                  bcp += 4;
                                  if (i32[sp + (i32[bcp] >>> Instruction.aShift)] === 0)
                                    break nullPointer;
                                  method = i32[bcp + Instruction.b];
                                  break invoke;
                                case Fused.load_invokevirtual:
                                  sp -= 2;
                                  i32[sp] = i32[locals + b];
                                  bcp += 2;
                                  if (i32[sp + (i32[bcp] >>> Instruction.aShift)] === 0)
                                    break nullPointer;
                                  method =
                                    i32[
                                      i32[i32[sp + (i32[bcp] >>> Instruction.aShift)]] +
                                        i32[bcp + Instruction.b]
                                    ];
                                  if (method !== 0) break invoke;
                                  opcode = Bytecode.fast_invokevirtual;
                                  continue;
                                case Fused.load_invokeinterface: {
                                  sp -= 2;
                                  i32[sp] = i32[locals + b];
                                  bcp += 2;
                                  b = i32[bcp + Instruction.b];
                                  const klass = i32[i32[sp + (i32[bcp] >>> Instruction.aShift)]];
                                  opcode = Bytecode.fast_invokeinterface;
                                  let slot =
                                    (b & i32[klass + KlassField.selectorMask]) +
                                    i32[klass + KlassField.selectorTable];
                                  for (; i32[slot] !== b; slot += 2)
                                    if (i32[slot] === 0) break rare;
                                  method = i32[slot + 1];
                                  break invoke;
                                }
                                default:
                                  break rare;
                              }
                              break next;
                            }
                            // unfused: a fused form that can fail begins with a load, which now runs by itself.
                            sp -= 2;
                            i32[sp] = i32[locals + b];
                            break next;
                          }
                          // branch: the instruction at bcp is a branch that is taken.
                          b = i32[bcp + Instruction.b];
                        }
                        // jump: b is the target.
                        const isForward = b > bcp;
                        bcp = b - Instruction.units;
                        if (isForward) break next;
                        bcp = b;
                        break tick;
                      }
                      // returnsWord: with no locals, the result lands on the frame's first word.
                      frame = i32[frame + FrameField.nextFrame];
                      sp = locals;
                      i32[sp] = result;
                    }
                    // returns: frame is the caller's.
                    bcp = i32[frame + FrameField.bcp];
                    locals = i32[frame + FrameField.locals];
                    break next;
                  }
                  // invoke: enter `method` by its kind.
                  let entry: MethodKind = entries[i32[method + MethodField.kind]];
                  if (entry !== MethodKind.zerolocals) {
                    if (entry === MethodKind.counted) {
                      const count = i32[method + MethodField.invocationCount];
                      if (count !== i32[method + MethodField.invocationLimit]) {
                        i32[method + MethodField.invocationCount] = count + 1;
                        entry = entries[i32[method + MethodField.countedKind]];
                      }
                    }
                    switch (entry) {
                      case MethodKind.accessor:
                        i32[sp] = i32[i32[sp] + i32[method + MethodField.operand]];
                        break next;
                      case MethodKind.accessor_wide:
                        sp -= 2;
                        i64[sp >> 1] = i64[(i32[sp + 2] + i32[method + MethodField.operand]) >> 1];
                        break next;
                      case MethodKind.empty:
                        sp += i32[method + MethodField.parameterUnits];
                        break next;
                      case MethodKind.stringLength: {
                        const value = i32[i32[sp] + StringField.value];
                        const coder = u8[(i32[sp] + StringField.coder) << 2];
                        entry = MethodKind.zerolocals;
                        if (coder > 1 || value === 0) break;
                        i32[sp] = i32[value + ArrayField.length] >> coder;
                        break next;
                      }
                      case MethodKind.stringCharAt: {
                        const value = i32[i32[sp + 2] + StringField.value];
                        const coder = u8[(i32[sp + 2] + StringField.coder) << 2];
                        index = i32[sp];
                        entry = MethodKind.zerolocals;
                        if (
                          coder > 1 ||
                          index < 0 ||
                          index >= i32[value + ArrayField.length] >> coder
                        )
                          break;
                        const byte = ((value + ArrayField.elements) << 2) + (index << coder);
                        sp += 2;
                        i32[sp] = u8[byte] | ((u8[byte + coder] * coder) << 8);
                        break next;
                      }
                      case MethodKind.bitCast:
                      case MethodKind.bitCast_wide:
                        break next;
                      case MethodKind.java_lang_math_sqrt:
                        f64[sp >> 1] = Math.sqrt(f64[sp >> 1]);
                        break next;
                    }
                  }
                  const isSynchronized = entry === MethodKind.zerolocals_synchronized;
                  const fits =
                    sp - i32[method + MethodField.frameUnits] >= i32[thread + StackField.base];
                  if (!fits || (entry !== MethodKind.zerolocals && !isSynchronized)) {
                    i32[thread + ThreadField.callee] = method;
                    outcome = Message.entry + entry;
                    break leave;
                  }
                  i32[frame + FrameField.bcp] = bcp;
                  locals = sp + i32[method + MethodField.parameterUnits] - 2;
                  sp = locals - i32[method + MethodField.localUnits] + FrameField.stackBase;
                  i32[sp] = sp;
                  i32[sp + (FrameField.locals - FrameField.stackBase)] = locals;
                  i32[sp + (FrameField.method - FrameField.stackBase)] = method;
                  i32[sp + (FrameField.frameType - FrameField.stackBase)] = FrameType.interpreter;
                  i32[sp + (FrameField.nextFrame - FrameField.stackBase)] = frame;
                  frame = sp - FrameField.stackBase;
                  bcp = i32[method + MethodField.code];
                  if (isSynchronized) {
                    outcome = Message.lockMethod;
                    break leave;
                  }
                }
                // tick:
                if (--budget <= 0) {
                  outcome = Trap.poll;
                  break leave;
                }
                bcp -= Instruction.units;
              }
              // next: every way round the loop ends here, so that V8 can put this right before the top.
              bcp = (bcp + Instruction.units) | 0;
              opcode = i32[bcp] & mask;
            }
            // outOfBounds:
            i32[thread + ThreadField.trapArgument] = index;
            i32[thread + ThreadField.secondTrapArgument] = i32[array + ArrayField.length];
            outcome = array === 0 ? Trap.nullPointer : Trap.indexOutOfBounds;
            break leave;
          }
          // divideByZero:
          outcome = Trap.divideByZero;
          break leave;
        }
        // nullPointer:
        outcome = Trap.nullPointer;
        break leave;
      }
      // rare:
      outcome = Message.rareBytecode + opcode;
    }
    // leave:
    i32[thread + StackField.sp] = sp;
    i32[thread + StackField.topFrame] = frame;
    i32[thread + ThreadField.budget] = budget;
    i32[frame + FrameField.bcp] = bcp;
    return outcome;
  };
}
