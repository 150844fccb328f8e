import type { Address, Arena } from '@zerospot/arena';
import {
  ArrayField,
  Card,
  KlassField,
  KlassFlag,
  MethodField,
  StackField,
  ThreadField,
} from '@zerospot/arena/constants';
import {
  Bytecode,
  Instruction,
  MethodKind,
  SwitchTable,
  Trap,
} from '@zerospot/interpreter/constants';
import { FrameField, FrameType } from '@zerospot/zero-stack/constants';
import { createDetours } from './detours.js';
import { Dispatch, Message } from './messages.js';

/** Runs a thread from its top frame's bcp, and returns a Trap or a Message. */
export type BytecodeInterpreter = (thread: Address, mask: Dispatch) => number;

/** Makes the dispatch loop for an arena. `entries` has the entry of each MethodKind. */
export function createBytecodeInterpreter(arena: Arena, entries: Uint8Array): BytecodeInterpreter {
  const { i8, u8, i16, u16, i32, f32, f64, i64 } = arena;
  const { notice, resolvedBytecode, lookUp } = createDetours(arena);
  return function run(thread, mask) {
    let sp = i32[thread + StackField.sp];
    let frame = i32[thread + StackField.topFrame];
    let bcp = i32[frame + FrameField.bcp];
    let locals = i32[frame + FrameField.locals];
    let budget = i32[thread + ThreadField.budget];
    let word = i32[bcp];
    let opcode = word & mask;
    let outcome: number;
    let array = 0,
      index = 0,
      method: Address,
      target: Address;
    leave: {
      rare: {
        nullPointer: {
          divideByZero: {
            outOfBounds: for (;;) {
              next: {
                tick: {
                  invoke: {
                    returned: {
                      jump: {
                        branch: {
                          switch (opcode) {
                            case Bytecode.resolve:
                              opcode =
                                mask === Dispatch.noticing
                                  ? notice(thread, frame, bcp)
                                  : Bytecode.resolve;
                              if (opcode === Bytecode.resolve)
                                opcode = resolvedBytecode(thread, frame, bcp);
                              word = i32[bcp];
                              continue;
                            case Bytecode.return_to_runtime:
                              outcome = Trap.returned;
                              break leave;

                            case Bytecode.aconst_null:
                            case Bytecode.iconst:
                            case Bytecode.fconst:
                              sp -= 2;
                              i32[sp] = i32[bcp + Instruction.b];
                              bcp += Instruction.units;
                              break next;
                            case Bytecode.lconst: {
                              const value = i32[bcp + Instruction.b];
                              sp -= 4;
                              i32[sp] = value;
                              i32[sp + 1] = value >> 31;
                              bcp += Instruction.units;
                              break next;
                            }
                            case Bytecode.lconst_wide:
                            case Bytecode.dconst:
                            case Bytecode.fast_lgetstatic:
                              sp -= 4;
                              i64[sp >> 1] = i64[i32[bcp + Instruction.b] >> 1];
                              bcp += Instruction.units;
                              break next;
                            case Bytecode.iload:
                            case Bytecode.fload:
                            case Bytecode.aload:
                              sp -= 2;
                              i32[sp] = i32[locals + i32[bcp + Instruction.b]];
                              bcp += Instruction.units;
                              break next;
                            case Bytecode.lload:
                            case Bytecode.dload:
                              sp -= 4;
                              i64[sp >> 1] = i64[(locals + i32[bcp + Instruction.b]) >> 1];
                              bcp += Instruction.units;
                              break next;
                            case Bytecode.istore:
                            case Bytecode.fstore:
                            case Bytecode.astore:
                              i32[locals + i32[bcp + Instruction.b]] = i32[sp];
                              sp += 2;
                              bcp += Instruction.units;
                              break next;
                            case Bytecode.lstore:
                            case Bytecode.dstore:
                              i64[(locals + i32[bcp + Instruction.b]) >> 1] = i64[sp >> 1];
                              sp += 4;
                              bcp += Instruction.units;
                              break next;
                            case Bytecode.iinc:
                              i32[locals + i32[bcp + Instruction.b]] += word >> Instruction.aShift;
                              bcp += Instruction.units;
                              break next;

                            case Bytecode.iaload:
                            case Bytecode.faload:
                            case Bytecode.aaload:
                              array = i32[sp + 2];
                              index = i32[sp];
                              if (index >>> 0 >= i32[array + ArrayField.length] >>> 0)
                                break outOfBounds;
                              sp += 2;
                              i32[sp] = i32[array + ArrayField.elements + index];
                              bcp += Instruction.units;
                              break next;
                            case Bytecode.baload:
                              array = i32[sp + 2];
                              index = i32[sp];
                              if (index >>> 0 >= i32[array + ArrayField.length] >>> 0)
                                break outOfBounds;
                              sp += 2;
                              i32[sp] = i8[((array + ArrayField.elements) << 2) + index];
                              bcp += Instruction.units;
                              break next;
                            case Bytecode.caload:
                              array = i32[sp + 2];
                              index = i32[sp];
                              if (index >>> 0 >= i32[array + ArrayField.length] >>> 0)
                                break outOfBounds;
                              sp += 2;
                              i32[sp] = u16[((array + ArrayField.elements) << 1) + index];
                              bcp += Instruction.units;
                              break next;
                            case Bytecode.saload:
                              array = i32[sp + 2];
                              index = i32[sp];
                              if (index >>> 0 >= i32[array + ArrayField.length] >>> 0)
                                break outOfBounds;
                              sp += 2;
                              i32[sp] = i16[((array + ArrayField.elements) << 1) + index];
                              bcp += Instruction.units;
                              break next;
                            case Bytecode.laload:
                            case Bytecode.daload:
                              array = i32[sp + 2];
                              index = i32[sp];
                              if (index >>> 0 >= i32[array + ArrayField.length] >>> 0)
                                break outOfBounds;
                              i64[sp >> 1] = i64[((array + ArrayField.elements) >> 1) + index];
                              bcp += Instruction.units;
                              break next;
                            case Bytecode.iastore:
                            case Bytecode.fastore:
                              array = i32[sp + 4];
                              index = i32[sp + 2];
                              if (index >>> 0 >= i32[array + ArrayField.length] >>> 0)
                                break outOfBounds;
                              i32[array + ArrayField.elements + index] = i32[sp];
                              sp += 6;
                              bcp += Instruction.units;
                              break next;
                            case Bytecode.bastore:
                              array = i32[sp + 4];
                              index = i32[sp + 2];
                              if (index >>> 0 >= i32[array + ArrayField.length] >>> 0)
                                break outOfBounds;
                              i8[((array + ArrayField.elements) << 2) + index] =
                                i32[sp] & i32[i32[array] + KlassField.byteMask];
                              sp += 6;
                              bcp += Instruction.units;
                              break next;
                            case Bytecode.castore:
                            case Bytecode.sastore:
                              array = i32[sp + 4];
                              index = i32[sp + 2];
                              if (index >>> 0 >= i32[array + ArrayField.length] >>> 0)
                                break outOfBounds;
                              u16[((array + ArrayField.elements) << 1) + index] = i32[sp];
                              sp += 6;
                              bcp += Instruction.units;
                              break next;
                            case Bytecode.lastore:
                            case Bytecode.dastore:
                              array = i32[sp + 6];
                              index = i32[sp + 4];
                              if (index >>> 0 >= i32[array + ArrayField.length] >>> 0)
                                break outOfBounds;
                              i64[((array + ArrayField.elements) >> 1) + index] = i64[sp >> 1];
                              sp += 8;
                              bcp += Instruction.units;
                              break next;
                            case Bytecode.aastore: {
                              array = i32[sp + 4];
                              index = i32[sp + 2];
                              if (index >>> 0 >= i32[array + ArrayField.length] >>> 0)
                                break outOfBounds;
                              const value = i32[sp];
                              if (value !== 0) {
                                const klass = i32[value];
                                const wanted = i32[i32[array] + KlassField.elementKlass];
                                const offset = i32[wanted + KlassField.superCheckOffset];
                                if (
                                  klass !== wanted &&
                                  (offset === 0 || i32[klass + offset] !== wanted)
                                )
                                  break rare;
                              }
                              const place = array + ArrayField.elements + index;
                              i32[place] = value;
                              u8[Card.table + (place >> Card.shift)] = Card.dirty;
                              sp += 6;
                              bcp += Instruction.units;
                              break next;
                            }
                            case Bytecode.arraylength:
                              array = i32[sp];
                              if (array === 0) break nullPointer;
                              i32[sp] = i32[array + ArrayField.length];
                              bcp += Instruction.units;
                              break next;

                            case Bytecode.pop:
                              sp += 2;
                              bcp += Instruction.units;
                              break next;
                            case Bytecode.pop2:
                              sp += 4;
                              bcp += Instruction.units;
                              break next;
                            case Bytecode.dup:
                              sp -= 2;
                              i32[sp] = i32[sp + 2];
                              bcp += Instruction.units;
                              break next;
                            case Bytecode.dup_x1: {
                              const top = i32[sp];
                              sp -= 2;
                              i32[sp] = top;
                              i32[sp + 2] = i32[sp + 4];
                              i32[sp + 4] = top;
                              bcp += Instruction.units;
                              break next;
                            }
                            case Bytecode.dup2:
                              sp -= 4;
                              i64[sp >> 1] = i64[(sp >> 1) + 2];
                              i32[sp + 2] = i32[sp + 6];
                              bcp += Instruction.units;
                              break next;

                            case Bytecode.iadd:
                              i32[sp + 2] += i32[sp];
                              sp += 2;
                              bcp += Instruction.units;
                              break next;
                            case Bytecode.isub:
                              i32[sp + 2] -= i32[sp];
                              sp += 2;
                              bcp += Instruction.units;
                              break next;
                            case Bytecode.iand:
                              i32[sp + 2] &= i32[sp];
                              sp += 2;
                              bcp += Instruction.units;
                              break next;
                            case Bytecode.ior:
                              i32[sp + 2] |= i32[sp];
                              sp += 2;
                              bcp += Instruction.units;
                              break next;
                            case Bytecode.ixor:
                              i32[sp + 2] ^= i32[sp];
                              sp += 2;
                              bcp += Instruction.units;
                              break next;
                            case Bytecode.ishl:
                              i32[sp + 2] <<= i32[sp];
                              sp += 2;
                              bcp += Instruction.units;
                              break next;
                            case Bytecode.ishr:
                              i32[sp + 2] >>= i32[sp];
                              sp += 2;
                              bcp += Instruction.units;
                              break next;
                            case Bytecode.iushr:
                              i32[sp + 2] >>>= i32[sp];
                              sp += 2;
                              bcp += Instruction.units;
                              break next;
                            case Bytecode.imul:
                              i32[sp + 2] = Math.imul(i32[sp + 2], i32[sp]);
                              sp += 2;
                              bcp += Instruction.units;
                              break next;
                            case Bytecode.idiv: {
                              const divisor = i32[sp];
                              if (divisor === 0) break divideByZero;
                              sp += 2;
                              i32[sp] = (i32[sp] / divisor) | 0;
                              bcp += Instruction.units;
                              break next;
                            }
                            case Bytecode.irem: {
                              const divisor = i32[sp];
                              if (divisor === 0) break divideByZero;
                              sp += 2;
                              i32[sp] = (i32[sp] % divisor) | 0;
                              bcp += Instruction.units;
                              break next;
                            }
                            case Bytecode.ineg:
                              i32[sp] = 0 - i32[sp];
                              bcp += Instruction.units;
                              break next;
                            case Bytecode.ladd:
                              sp += 4;
                              i64[sp >> 1] = BigInt.asIntN(64, i64[sp >> 1] + i64[(sp >> 1) - 2]);
                              bcp += Instruction.units;
                              break next;
                            case Bytecode.lsub:
                              sp += 4;
                              i64[sp >> 1] = BigInt.asIntN(64, i64[sp >> 1] - i64[(sp >> 1) - 2]);
                              bcp += Instruction.units;
                              break next;
                            case Bytecode.lmul:
                              sp += 4;
                              i64[sp >> 1] = BigInt.asIntN(64, i64[sp >> 1] * i64[(sp >> 1) - 2]);
                              bcp += Instruction.units;
                              break next;
                            case Bytecode.land:
                              sp += 4;
                              i64[sp >> 1] = BigInt.asIntN(64, i64[sp >> 1] & i64[(sp >> 1) - 2]);
                              bcp += Instruction.units;
                              break next;
                            case Bytecode.lor:
                              sp += 4;
                              i64[sp >> 1] = BigInt.asIntN(64, i64[sp >> 1] | i64[(sp >> 1) - 2]);
                              bcp += Instruction.units;
                              break next;
                            case Bytecode.lxor:
                              sp += 4;
                              i64[sp >> 1] = BigInt.asIntN(64, i64[sp >> 1] ^ i64[(sp >> 1) - 2]);
                              bcp += Instruction.units;
                              break next;
                            case Bytecode.ldiv:
                              if ((i32[sp] | i32[sp + 1]) === 0) break divideByZero;
                              sp += 4;
                              i64[sp >> 1] = BigInt.asIntN(64, i64[sp >> 1] / i64[(sp >> 1) - 2]);
                              bcp += Instruction.units;
                              break next;
                            case Bytecode.lrem:
                              if ((i32[sp] | i32[sp + 1]) === 0) break divideByZero;
                              sp += 4;
                              i64[sp >> 1] = BigInt.asIntN(64, i64[sp >> 1] % i64[(sp >> 1) - 2]);
                              bcp += Instruction.units;
                              break next;
                            case Bytecode.lshl: {
                              const count = i32[sp];
                              sp += 2;
                              const low = i32[sp];
                              const high = i32[sp + 1];
                              const isFar = (count & 32) !== 0;
                              i32[sp] = isFar ? 0 : low << count;
                              i32[sp + 1] = isFar
                                ? low << count
                                : (high << count) | ((low >>> 1) >>> ~count);
                              bcp += Instruction.units;
                              break next;
                            }
                            case Bytecode.lshr: {
                              const count = i32[sp];
                              sp += 2;
                              const low = i32[sp];
                              const high = i32[sp + 1];
                              const isFar = (count & 32) !== 0;
                              i32[sp] = isFar
                                ? high >> count
                                : (low >>> count) | ((high << 1) << ~count);
                              i32[sp + 1] = high >> (isFar ? 31 : count);
                              bcp += Instruction.units;
                              break next;
                            }
                            case Bytecode.lushr: {
                              const count = i32[sp];
                              sp += 2;
                              const low = i32[sp];
                              const high = i32[sp + 1];
                              const isFar = (count & 32) !== 0;
                              i32[sp] = isFar
                                ? high >>> count
                                : (low >>> count) | ((high << 1) << ~count);
                              i32[sp + 1] = isFar ? 0 : high >>> count;
                              bcp += Instruction.units;
                              break next;
                            }
                            case Bytecode.fadd:
                              f32[sp + 2] += f32[sp];
                              sp += 2;
                              bcp += Instruction.units;
                              break next;
                            case Bytecode.dadd:
                              f64[(sp >> 1) + 2] += f64[sp >> 1];
                              sp += 4;
                              bcp += Instruction.units;
                              break next;
                            case Bytecode.fsub:
                              f32[sp + 2] -= f32[sp];
                              sp += 2;
                              bcp += Instruction.units;
                              break next;
                            case Bytecode.dsub:
                              f64[(sp >> 1) + 2] -= f64[sp >> 1];
                              sp += 4;
                              bcp += Instruction.units;
                              break next;
                            case Bytecode.fmul:
                              f32[sp + 2] *= f32[sp];
                              sp += 2;
                              bcp += Instruction.units;
                              break next;
                            case Bytecode.dmul:
                              f64[(sp >> 1) + 2] *= f64[sp >> 1];
                              sp += 4;
                              bcp += Instruction.units;
                              break next;
                            case Bytecode.fdiv:
                              f32[sp + 2] /= f32[sp];
                              sp += 2;
                              bcp += Instruction.units;
                              break next;
                            case Bytecode.ddiv:
                              f64[(sp >> 1) + 2] /= f64[sp >> 1];
                              sp += 4;
                              bcp += Instruction.units;
                              break next;

                            case Bytecode.i2l: {
                              const value = i32[sp];
                              sp -= 2;
                              i32[sp] = value;
                              i32[sp + 1] = value >> 31;
                              bcp += Instruction.units;
                              break next;
                            }
                            case Bytecode.l2i:
                              i32[sp + 2] = i32[sp];
                              sp += 2;
                              bcp += Instruction.units;
                              break next;
                            case Bytecode.i2f:
                              f32[sp] = i32[sp];
                              bcp += Instruction.units;
                              break next;
                            case Bytecode.i2d:
                              sp -= 2;
                              f64[sp >> 1] = i32[sp + 2];
                              bcp += Instruction.units;
                              break next;
                            case Bytecode.f2d:
                              sp -= 2;
                              f64[sp >> 1] = f32[sp + 2];
                              bcp += Instruction.units;
                              break next;
                            case Bytecode.d2f:
                              f32[sp + 2] = f64[sp >> 1];
                              sp += 2;
                              bcp += Instruction.units;
                              break next;
                            case Bytecode.i2b:
                              i32[sp] = (i32[sp] << 24) >> 24;
                              bcp += Instruction.units;
                              break next;
                            case Bytecode.i2c:
                              i32[sp] &= 0xffff;
                              bcp += Instruction.units;
                              break next;
                            case Bytecode.i2s:
                              i32[sp] = (i32[sp] << 16) >> 16;
                              bcp += Instruction.units;
                              break next;
                            case Bytecode.lcmp: {
                              const left = i64[(sp >> 1) + 2];
                              const right = i64[sp >> 1];
                              sp += 6;
                              i32[sp] = left > right ? 1 : left === right ? 0 : -1;
                              bcp += Instruction.units;
                              break next;
                            }
                            case Bytecode.fcmpl: {
                              const left = f32[sp + 2];
                              const right = f32[sp];
                              sp += 2;
                              i32[sp] = left > right ? 1 : left === right ? 0 : -1;
                              bcp += Instruction.units;
                              break next;
                            }
                            case Bytecode.fcmpg: {
                              const left = f32[sp + 2];
                              const right = f32[sp];
                              sp += 2;
                              i32[sp] = left < right ? -1 : left === right ? 0 : 1;
                              bcp += Instruction.units;
                              break next;
                            }
                            case Bytecode.dcmpl: {
                              const left = f64[(sp >> 1) + 2];
                              const right = f64[sp >> 1];
                              sp += 6;
                              i32[sp] = left > right ? 1 : left === right ? 0 : -1;
                              bcp += Instruction.units;
                              break next;
                            }
                            case Bytecode.dcmpg: {
                              const left = f64[(sp >> 1) + 2];
                              const right = f64[sp >> 1];
                              sp += 6;
                              i32[sp] = left < right ? -1 : left === right ? 0 : 1;
                              bcp += Instruction.units;
                              break next;
                            }

                            case Bytecode.ifeq:
                            case Bytecode.ifnull:
                              sp += 2;
                              if (i32[sp - 2] === 0) break branch;
                              bcp += Instruction.units;
                              break next;
                            case Bytecode.if_icmpeq:
                            case Bytecode.if_acmpeq:
                              sp += 4;
                              if (i32[sp - 2] === i32[sp - 4]) break branch;
                              bcp += Instruction.units;
                              break next;
                            case Bytecode.ifne:
                            case Bytecode.ifnonnull:
                              sp += 2;
                              if (i32[sp - 2] !== 0) break branch;
                              bcp += Instruction.units;
                              break next;
                            case Bytecode.if_icmpne:
                            case Bytecode.if_acmpne:
                              sp += 4;
                              if (i32[sp - 2] !== i32[sp - 4]) break branch;
                              bcp += Instruction.units;
                              break next;
                            case Bytecode.iflt:
                              sp += 2;
                              if (i32[sp - 2] < 0) break branch;
                              bcp += Instruction.units;
                              break next;
                            case Bytecode.if_icmplt:
                              sp += 4;
                              if (i32[sp - 2] < i32[sp - 4]) break branch;
                              bcp += Instruction.units;
                              break next;
                            case Bytecode.ifge:
                              sp += 2;
                              if (i32[sp - 2] >= 0) break branch;
                              bcp += Instruction.units;
                              break next;
                            case Bytecode.if_icmpge:
                              sp += 4;
                              if (i32[sp - 2] >= i32[sp - 4]) break branch;
                              bcp += Instruction.units;
                              break next;
                            case Bytecode.ifgt:
                              sp += 2;
                              if (i32[sp - 2] > 0) break branch;
                              bcp += Instruction.units;
                              break next;
                            case Bytecode.if_icmpgt:
                              sp += 4;
                              if (i32[sp - 2] > i32[sp - 4]) break branch;
                              bcp += Instruction.units;
                              break next;
                            case Bytecode.ifle:
                              sp += 2;
                              if (i32[sp - 2] <= 0) break branch;
                              bcp += Instruction.units;
                              break next;
                            case Bytecode.if_icmple:
                              sp += 4;
                              if (i32[sp - 2] <= i32[sp - 4]) break branch;
                              bcp += Instruction.units;
                              break next;
                            case Bytecode.goto:
                              break branch;
                            case Bytecode.tableswitch: {
                              const table = i32[bcp + Instruction.b];
                              index = (i32[sp] - i32[table + SwitchTable.low]) | 0;
                              sp += 2;
                              const isListed = index >>> 0 < i32[table + SwitchTable.count] >>> 0;
                              target =
                                i32[
                                  table +
                                    (isListed ? SwitchTable.entries + index : SwitchTable.default)
                                ];
                              break jump;
                            }
                            case Bytecode.lookupswitch:
                              target = lookUp(i32[bcp + Instruction.b], i32[sp]);
                              sp += 2;
                              break jump;

                            case Bytecode.ireturn:
                            case Bytecode.freturn:
                            case Bytecode.areturn:
                              target = i32[frame];
                              i32[locals] = i32[sp];
                              sp = locals;
                              break returned;
                            case Bytecode.ireturn_narrow: {
                              target = i32[frame];
                              const shift = word >> Instruction.aShift;
                              i32[locals] =
                                ((i32[sp] << shift) >> shift) & i32[bcp + Instruction.b];
                              sp = locals;
                              break returned;
                            }
                            case Bytecode.lreturn:
                            case Bytecode.dreturn:
                              target = i32[frame];
                              i64[(locals >> 1) - 1] = i64[sp >> 1];
                              sp = locals - 2;
                              break returned;
                            case Bytecode.return:
                              target = i32[frame];
                              sp = locals + 2;
                              break returned;

                            case Bytecode.fast_igetfield:
                            case Bytecode.fast_fgetfield:
                            case Bytecode.fast_agetfield: {
                              const object = i32[sp];
                              if (object === 0) break nullPointer;
                              i32[sp] = i32[object + i32[bcp + Instruction.b]];
                              bcp += Instruction.units;
                              break next;
                            }
                            case Bytecode.fast_lgetfield:
                            case Bytecode.fast_dgetfield: {
                              const object = i32[sp];
                              if (object === 0) break nullPointer;
                              sp -= 2;
                              i64[sp >> 1] = i64[(object + i32[bcp + Instruction.b]) >> 1];
                              bcp += Instruction.units;
                              break next;
                            }
                            case Bytecode.fast_bgetfield: {
                              const object = i32[sp];
                              if (object === 0) break nullPointer;
                              i32[sp] = i8[(object + i32[bcp + Instruction.b]) << 2];
                              bcp += Instruction.units;
                              break next;
                            }
                            case Bytecode.fast_sgetfield: {
                              const object = i32[sp];
                              if (object === 0) break nullPointer;
                              i32[sp] = i16[(object + i32[bcp + Instruction.b]) << 1];
                              bcp += Instruction.units;
                              break next;
                            }
                            case Bytecode.fast_iputfield:
                            case Bytecode.fast_fputfield: {
                              const object = i32[sp + 2];
                              if (object === 0) break nullPointer;
                              i32[object + i32[bcp + Instruction.b]] = i32[sp];
                              sp += 4;
                              bcp += Instruction.units;
                              break next;
                            }
                            case Bytecode.fast_lputfield:
                            case Bytecode.fast_dputfield: {
                              const object = i32[sp + 4];
                              if (object === 0) break nullPointer;
                              i64[(object + i32[bcp + Instruction.b]) >> 1] = i64[sp >> 1];
                              sp += 6;
                              bcp += Instruction.units;
                              break next;
                            }
                            case Bytecode.fast_aputfield: {
                              const object = i32[sp + 2];
                              if (object === 0) break nullPointer;
                              const place = object + i32[bcp + Instruction.b];
                              i32[place] = i32[sp];
                              u8[Card.table + (place >> Card.shift)] = Card.dirty;
                              sp += 4;
                              bcp += Instruction.units;
                              break next;
                            }
                            case Bytecode.fast_putfield_masked: {
                              const object = i32[sp + 2];
                              if (object === 0) break nullPointer;
                              i32[object + i32[bcp + Instruction.b]] =
                                i32[sp] & (word >>> Instruction.aShift);
                              sp += 4;
                              bcp += Instruction.units;
                              break next;
                            }
                            case Bytecode.fast_igetstatic:
                            case Bytecode.fast_agetstatic:
                              sp -= 2;
                              i32[sp] = i32[i32[bcp + Instruction.b]];
                              bcp += Instruction.units;
                              break next;
                            case Bytecode.fast_iputstatic:
                              i32[i32[bcp + Instruction.b]] = i32[sp];
                              sp += 2;
                              bcp += Instruction.units;
                              break next;
                            case Bytecode.fast_lputstatic:
                              i64[i32[bcp + Instruction.b] >> 1] = i64[sp >> 1];
                              sp += 4;
                              bcp += Instruction.units;
                              break next;
                            case Bytecode.fast_aputstatic: {
                              const place = i32[bcp + Instruction.b];
                              i32[place] = i32[sp];
                              u8[Card.table + (place >> Card.shift)] = Card.dirty;
                              sp += 2;
                              bcp += Instruction.units;
                              break next;
                            }

                            case Bytecode.fast_invokestatic:
                              method = i32[bcp + Instruction.b];
                              break invoke;
                            case Bytecode.fast_invokedirect:
                              if (i32[sp + (word >>> Instruction.aShift)] === 0) break nullPointer;
                              method = i32[bcp + Instruction.b];
                              break invoke;
                            case Bytecode.fast_invokevirtual: {
                              const receiver = i32[sp + (word >>> Instruction.aShift)];
                              if (receiver === 0) break nullPointer;
                              method = i32[i32[receiver] + i32[bcp + Instruction.b]];
                              if (method !== 0) break invoke;
                              outcome = Trap.vtableMiss;
                              break leave;
                            }
                            case Bytecode.fast_invokeinterface: {
                              const klass = i32[i32[sp + (word >>> Instruction.aShift)]];
                              const selector = i32[bcp + Instruction.b];
                              const slot =
                                (selector & i32[klass + KlassField.selectorMask]) +
                                i32[klass + KlassField.selectorTable];
                              if (i32[slot] !== selector) break rare;
                              method = i32[slot + 1];
                              break invoke;
                            }
                            case Bytecode.fast_object_init:
                              if (
                                (i32[i32[i32[sp]] + KlassField.flags] & KlassFlag.hasFinalizer) !==
                                0
                              ) {
                                outcome = Trap.registerFinalizer;
                                break leave;
                              }
                              sp += 2;
                              bcp += Instruction.units;
                              break next;
                            case Bytecode.fast_new: {
                              const klass = i32[bcp + Instruction.b];
                              const object = i32[thread + ThreadField.tlabTop];
                              const end = object + i32[klass + KlassField.instanceSize];
                              if (end > i32[thread + ThreadField.tlabEnd]) {
                                outcome = Trap.allocate;
                                break leave;
                              }
                              i32[thread + ThreadField.tlabTop] = end;
                              i32[object] = klass;
                              sp -= 2;
                              i32[sp] = object;
                              bcp += Instruction.units;
                              break next;
                            }
                            case Bytecode.fast_checkcast: {
                              const object = i32[sp];
                              if (
                                object !== 0 &&
                                i32[i32[object] + (word >>> Instruction.aShift)] !==
                                  i32[bcp + Instruction.b]
                              )
                                break rare;
                              bcp += Instruction.units;
                              break next;
                            }
                            case Bytecode.fast_instanceof:
                              i32[sp] =
                                i32[i32[i32[sp]] + (word >>> Instruction.aShift)] ===
                                i32[bcp + Instruction.b]
                                  ? 1
                                  : 0;
                              bcp += Instruction.units;
                              break next;

                            case Bytecode.load_load:
                              sp -= 4;
                              i32[sp + 2] = i32[locals + i32[bcp + Instruction.b]];
                              i32[sp] = i32[locals + i32[bcp + 3]];
                              bcp += 2 * Instruction.units;
                              break next;
                            case Bytecode.load_getfield: {
                              const object = i32[locals + i32[bcp + Instruction.b]];
                              bcp += Instruction.units;
                              if (object === 0) break nullPointer;
                              sp -= 2;
                              i32[sp] = i32[object + i32[bcp + Instruction.b]];
                              bcp += Instruction.units;
                              break next;
                            }
                            case Bytecode.iinc_goto:
                              i32[locals + i32[bcp + Instruction.b]] += word >> Instruction.aShift;
                              bcp += Instruction.units;
                              break branch;
                            default:
                              break rare;
                          }
                        }
                        target = i32[bcp + Instruction.b];
                      }
                      const isForward = target > bcp;
                      bcp = target;
                      if (isForward) break next;
                      break tick;
                    }
                    frame = target;
                    bcp = i32[frame + FrameField.bcp] + Instruction.units;
                    locals = i32[frame + FrameField.locals];
                    break next;
                  }
                  const entry: MethodKind = entries[i32[method + MethodField.kind]];
                  if (entry === MethodKind.accessor) {
                    i32[sp] = i32[i32[sp] + i32[method + MethodField.operand]];
                    bcp += Instruction.units;
                    break next;
                  }
                  if (
                    entry !== MethodKind.zerolocals ||
                    sp - i32[method + MethodField.frameUnits] < i32[thread + StackField.base]
                  ) {
                    i32[thread + ThreadField.callee] = method;
                    outcome = Message.proceed;
                    break leave;
                  }
                  i32[frame + FrameField.bcp] = bcp;
                  locals = sp + i32[method + MethodField.parameterUnits] - 2;
                  const callee = locals - i32[method + MethodField.localUnits];
                  sp = callee + FrameField.stackBase;
                  i32[callee + FrameField.nextFrame] = frame;
                  i32[callee + FrameField.frameType] = FrameType.interpreter;
                  i32[callee + FrameField.method] = method;
                  i32[callee + FrameField.locals] = locals;
                  i32[callee + FrameField.stackBase] = sp;
                  frame = callee;
                  bcp = i32[method + MethodField.code];
                }
                if (--budget <= 0) {
                  outcome = Trap.poll;
                  break leave;
                }
              }
              word = i32[bcp];
              opcode = word & mask;
            }
            if (array === 0) break nullPointer;
            i32[thread + ThreadField.trapArgument] = index;
            i32[thread + ThreadField.secondTrapArgument] = i32[array + ArrayField.length];
            outcome = Trap.indexOutOfBounds;
            break leave;
          }
          outcome = Trap.divideByZero;
          break leave;
        }
        outcome = Trap.nullPointer;
        break leave;
      }
      outcome = Message.rareBytecode + opcode;
    }
    i32[thread + StackField.sp] = sp;
    i32[thread + StackField.topFrame] = frame;
    i32[thread + ThreadField.budget] = budget;
    i32[frame + FrameField.bcp] = bcp;
    return outcome;
  };
}
