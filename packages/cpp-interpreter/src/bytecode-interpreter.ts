import type { Address, Ref } from '@zerospot/arena';
import { KlassField, KlassFlag, ObjectField, ThreadField } from '@zerospot/arena/constants';
import { Bytecode, SwitchTable, Trap } from '@zerospot/interpreter/constants';
// prettier-ignore
import {
  branch, invoke, jump, lookCloser, next, outOfBounds, slowPath, trap, unfused,
} from './continuations.js';
import { type Dispatch, Message } from './messages.js';
// prettier-ignore
import {
  beginInstruction, byteElement, drop, field, firstProbe, i8, i16, i32, intElement,
  isNotBelow, isOutside, klassOf, lengthOf, loadRegisters, local, longAt, longElement, opcode, operandA,
  operandB, peekInt, peekLong, plainBytecode, popDouble, popFloat, popFrame, popInt, popLong, popRef,
  pushDouble, pushFloat, pushInt, pushLong, pushRef, receiver, setInt, setLongAt, shiftRightUnsigned,
  shortElement, signedOperandA, staticField, storeReference, thread, u16,
} from './registers.js';

/**
 * Runs one instruction (JVMS §6.5). A case ends with `break` to go on at the next one, or returns a
 * continuation. What is rare goes to `slowPath`.
 *
 * This code runs as it stands, slowly. The build inlines it into `interpret`, adds a case for each
 * fused form, and translates that to WebAssembly: see "The build step" in the README.
 */
function execute(): number {
  switch (opcode) {
    // Constants and locals
    case Bytecode.aconst_null:
    case Bytecode.iconst:
    case Bytecode.fconst:
      pushInt(operandB());
      break;
    case Bytecode.lconst:
      pushLong(BigInt(operandB()));
      break;
    case Bytecode.lconst_wide:
    case Bytecode.dconst:
    case Bytecode.fast_lgetstatic:
      pushLong(longAt(operandB()));
      break;
    case Bytecode.iload:
    case Bytecode.fload:
    case Bytecode.aload:
      pushInt(i32[local()]);
      break;
    case Bytecode.lload:
    case Bytecode.dload:
      pushLong(longAt(local()));
      break;
    case Bytecode.istore:
    case Bytecode.fstore:
    case Bytecode.astore:
      i32[local()] = popInt();
      break;
    case Bytecode.lstore:
    case Bytecode.dstore:
      setLongAt(local(), popLong());
      break;
    case Bytecode.iinc:
      i32[local()] += signedOperandA();
      break;

    // Arrays
    case Bytecode.iaload:
    case Bytecode.faload:
    case Bytecode.aaload: {
      const index = popInt();
      const array = popRef();
      if (isOutside(array, index)) return outOfBounds(array, index);
      pushInt(i32[intElement(array, index)]);
      break;
    }
    case Bytecode.laload:
    case Bytecode.daload: {
      const index = popInt();
      const array = popRef();
      if (isOutside(array, index)) return outOfBounds(array, index);
      pushLong(longAt(longElement(array, index)));
      break;
    }
    case Bytecode.baload: {
      const index = popInt();
      const array = popRef();
      if (isOutside(array, index)) return outOfBounds(array, index);
      pushInt(i8[byteElement(array, index)]);
      break;
    }
    case Bytecode.caload: {
      const index = popInt();
      const array = popRef();
      if (isOutside(array, index)) return outOfBounds(array, index);
      pushInt(u16[shortElement(array, index)]);
      break;
    }
    case Bytecode.saload: {
      const index = popInt();
      const array = popRef();
      if (isOutside(array, index)) return outOfBounds(array, index);
      pushInt(i16[shortElement(array, index)]);
      break;
    }
    case Bytecode.iastore:
    case Bytecode.fastore: {
      const value = popInt();
      const index = popInt();
      const array = popRef();
      if (isOutside(array, index)) return outOfBounds(array, index);
      i32[intElement(array, index)] = value;
      break;
    }
    case Bytecode.lastore:
    case Bytecode.dastore: {
      const value = popLong();
      const index = popInt();
      const array = popRef();
      if (isOutside(array, index)) return outOfBounds(array, index);
      setLongAt(longElement(array, index), value);
      break;
    }
    case Bytecode.bastore: {
      const value = popInt();
      const index = popInt();
      const array = popRef();
      if (isOutside(array, index)) return outOfBounds(array, index);
      i8[byteElement(array, index)] = value & i32[klassOf(array) + KlassField.byteMask];
      break;
    }
    case Bytecode.castore:
    case Bytecode.sastore: {
      const value = popInt();
      const index = popInt();
      const array = popRef();
      if (isOutside(array, index)) return outOfBounds(array, index);
      u16[shortElement(array, index)] = value;
      break;
    }
    case Bytecode.aastore: {
      const value = popRef();
      const index = popInt();
      const array = popRef();
      if (isOutside(array, index)) return outOfBounds(array, index);
      const klass = klassOf(value);
      const wanted = i32[klassOf(array) + KlassField.elementKlass];
      const offset = i32[wanted + KlassField.superCheckOffset];
      if ((offset === 0 || i32[klass + offset] !== wanted) && klass !== wanted && value !== 0)
        return slowPath();
      storeReference(intElement(array, index), value);
      break;
    }
    case Bytecode.arraylength: {
      const array = popRef();
      if (array === 0) return trap(Trap.nullPointer);
      pushInt(lengthOf(array));
      break;
    }

    // The operand stack
    case Bytecode.pop:
      drop(1);
      break;
    case Bytecode.pop2:
      drop(2);
      break;
    case Bytecode.dup:
      pushInt(peekInt());
      break;
    case Bytecode.dup_x1: {
      const top = popInt();
      const under = popInt();
      pushInt(top);
      pushInt(under);
      pushInt(top);
      break;
    }
    case Bytecode.dup2: {
      // The two words may be one long, or two ints.
      const under = peekInt(1);
      pushLong(peekLong());
      setInt(1, under);
      break;
    }

    // Ints
    case Bytecode.iadd:
      pushInt(popInt() + popInt());
      break;
    case Bytecode.isub: {
      const right = popInt();
      pushInt(popInt() - right);
      break;
    }
    case Bytecode.imul:
      pushInt(Math.imul(popInt(), popInt()));
      break;
    case Bytecode.idiv: {
      const divisor = popInt();
      if (divisor === 0) return trap(Trap.divideByZero);
      const dividend = popInt();
      // WebAssembly faults on MIN_VALUE / -1. Java wraps, and so does negation.
      pushInt(divisor === -1 ? -dividend : dividend / divisor);
      break;
    }
    case Bytecode.irem: {
      const divisor = popInt();
      if (divisor === 0) return trap(Trap.divideByZero);
      pushInt(popInt() % divisor);
      break;
    }
    case Bytecode.ineg:
      pushInt(-popInt());
      break;
    case Bytecode.iand:
      pushInt(popInt() & popInt());
      break;
    case Bytecode.ior:
      pushInt(popInt() | popInt());
      break;
    case Bytecode.ixor:
      pushInt(popInt() ^ popInt());
      break;
    case Bytecode.ishl: {
      const count = popInt();
      pushInt(popInt() << count);
      break;
    }
    case Bytecode.ishr: {
      const count = popInt();
      pushInt(popInt() >> count);
      break;
    }
    case Bytecode.iushr: {
      const count = popInt();
      pushInt(popInt() >>> count);
      break;
    }

    // Longs
    case Bytecode.ladd:
      pushLong(popLong() + popLong());
      break;
    case Bytecode.lsub: {
      const right = popLong();
      pushLong(popLong() - right);
      break;
    }
    case Bytecode.lmul:
      pushLong(popLong() * popLong());
      break;
    case Bytecode.ldiv: {
      const divisor = popLong();
      if (divisor === 0n) return trap(Trap.divideByZero);
      const dividend = popLong();
      pushLong(divisor === -1n ? -dividend : dividend / divisor);
      break;
    }
    case Bytecode.lrem: {
      const divisor = popLong();
      if (divisor === 0n) return trap(Trap.divideByZero);
      pushLong(popLong() % divisor);
      break;
    }
    case Bytecode.land:
      pushLong(popLong() & popLong());
      break;
    case Bytecode.lor:
      pushLong(popLong() | popLong());
      break;
    case Bytecode.lxor:
      pushLong(popLong() ^ popLong());
      break;
    case Bytecode.lshl: {
      const count = BigInt(popInt() & 63);
      pushLong(popLong() << count);
      break;
    }
    case Bytecode.lshr: {
      const count = BigInt(popInt() & 63);
      pushLong(popLong() >> count);
      break;
    }
    case Bytecode.lushr: {
      const count = BigInt(popInt() & 63);
      pushLong(shiftRightUnsigned(popLong(), count));
      break;
    }

    // Floats and doubles
    case Bytecode.fadd:
      pushFloat(popFloat() + popFloat());
      break;
    case Bytecode.fsub: {
      const right = popFloat();
      pushFloat(popFloat() - right);
      break;
    }
    case Bytecode.fmul:
      pushFloat(popFloat() * popFloat());
      break;
    case Bytecode.fdiv: {
      const divisor = popFloat();
      pushFloat(popFloat() / divisor);
      break;
    }
    case Bytecode.dadd:
      pushDouble(popDouble() + popDouble());
      break;
    case Bytecode.dsub: {
      const right = popDouble();
      pushDouble(popDouble() - right);
      break;
    }
    case Bytecode.dmul:
      pushDouble(popDouble() * popDouble());
      break;
    case Bytecode.ddiv: {
      const divisor = popDouble();
      pushDouble(popDouble() / divisor);
      break;
    }
    case Bytecode.dneg:
      pushDouble(-popDouble());
      break;

    // Conversions
    case Bytecode.i2l:
      pushLong(BigInt(popInt()));
      break;
    case Bytecode.i2f:
      pushFloat(popInt());
      break;
    case Bytecode.i2d:
      pushDouble(popInt());
      break;
    case Bytecode.i2b:
      pushInt((popInt() << 24) >> 24);
      break;
    case Bytecode.i2c:
      pushInt(popInt() & 0xffff);
      break;
    case Bytecode.i2s:
      pushInt((popInt() << 16) >> 16);
      break;
    case Bytecode.l2i: {
      const low = peekInt();
      drop(2);
      pushInt(low);
      break;
    }
    case Bytecode.l2d:
      pushDouble(Number(popLong()));
      break;
    case Bytecode.f2d:
      pushDouble(popFloat());
      break;
    case Bytecode.d2f:
      pushFloat(popDouble());
      break;
    case Bytecode.d2i: {
      const value = popDouble();
      if (!(Math.abs(value) < 0x8000_0000)) return slowPath();
      pushInt(value);
      break;
    }

    // Comparisons
    case Bytecode.lcmp: {
      const right = popLong();
      const left = popLong();
      pushInt(left < right ? -1 : left > right ? 1 : 0);
      break;
    }
    case Bytecode.fcmpl: {
      const right = popFloat();
      pushInt(compareNaNLess(popFloat(), right));
      break;
    }
    case Bytecode.fcmpg: {
      const right = popFloat();
      pushInt(compareNaNGreater(popFloat(), right));
      break;
    }
    case Bytecode.dcmpl: {
      const right = popDouble();
      pushInt(compareNaNLess(popDouble(), right));
      break;
    }
    case Bytecode.dcmpg: {
      const right = popDouble();
      pushInt(compareNaNGreater(popDouble(), right));
      break;
    }

    // Branches
    case Bytecode.ifeq:
    case Bytecode.ifnull:
      if (popInt() === 0) return branch();
      break;
    case Bytecode.ifne:
    case Bytecode.ifnonnull:
      if (popInt() !== 0) return branch();
      break;
    case Bytecode.iflt:
      if (popInt() < 0) return branch();
      break;
    case Bytecode.ifge:
      if (popInt() >= 0) return branch();
      break;
    case Bytecode.ifgt:
      if (popInt() > 0) return branch();
      break;
    case Bytecode.ifle:
      if (popInt() <= 0) return branch();
      break;
    case Bytecode.if_icmpeq:
    case Bytecode.if_acmpeq:
      if (popInt() === popInt()) return branch();
      break;
    case Bytecode.if_icmpne:
    case Bytecode.if_acmpne:
      if (popInt() !== popInt()) return branch();
      break;
    case Bytecode.if_icmplt: {
      const right = popInt();
      if (popInt() < right) return branch();
      break;
    }
    case Bytecode.if_icmpge: {
      const right = popInt();
      if (popInt() >= right) return branch();
      break;
    }
    case Bytecode.if_icmpgt: {
      const right = popInt();
      if (popInt() > right) return branch();
      break;
    }
    case Bytecode.if_icmple: {
      const right = popInt();
      if (popInt() <= right) return branch();
      break;
    }
    case Bytecode.goto:
      return branch();
    case Bytecode.tableswitch: {
      const table = operandB();
      const index = (popInt() - i32[table + SwitchTable.low]) | 0;
      let entry = SwitchTable.entries + index;
      if (isNotBelow(index, i32[table + SwitchTable.count])) entry = SwitchTable.default;
      return jump(i32[table + entry]);
    }
    case Bytecode.lookupswitch: {
      const table = operandB();
      const key = popInt();
      let target = i32[table + SwitchTable.default];
      let first = table + SwitchTable.entries;
      for (let count = i32[table + SwitchTable.count]; count > 0; count >>= 1) {
        const middle = first + (count >> 1) * Pair.units;
        if (i32[middle] === key) target = i32[middle + Pair.value];
        if (i32[middle] <= key) {
          first = middle + Pair.units;
          count--;
        }
      }
      return jump(target);
    }

    // Fields
    case Bytecode.fast_igetfield:
    case Bytecode.fast_fgetfield:
    case Bytecode.fast_agetfield: {
      const object = popRef();
      if (object === 0) return trap(Trap.nullPointer);
      pushInt(i32[field(object)]);
      break;
    }
    case Bytecode.fast_lgetfield:
    case Bytecode.fast_dgetfield: {
      const object = popRef();
      if (object === 0) return trap(Trap.nullPointer);
      pushLong(longAt(field(object)));
      break;
    }
    case Bytecode.fast_bgetfield: {
      const object = popRef();
      if (object === 0) return trap(Trap.nullPointer);
      pushInt(i8[field(object) << 2]);
      break;
    }
    case Bytecode.fast_sgetfield: {
      const object = popRef();
      if (object === 0) return trap(Trap.nullPointer);
      pushInt(i16[field(object) << 1]);
      break;
    }
    case Bytecode.fast_iputfield:
    case Bytecode.fast_fputfield: {
      const value = popInt();
      const object = popRef();
      if (object === 0) return trap(Trap.nullPointer);
      i32[field(object)] = value;
      break;
    }
    case Bytecode.fast_lputfield:
    case Bytecode.fast_dputfield: {
      const value = popLong();
      const object = popRef();
      if (object === 0) return trap(Trap.nullPointer);
      setLongAt(field(object), value);
      break;
    }
    case Bytecode.fast_aputfield: {
      const value = popRef();
      const object = popRef();
      if (object === 0) return trap(Trap.nullPointer);
      storeReference(field(object), value);
      break;
    }
    case Bytecode.fast_putfield_masked: {
      const value = popInt();
      const object = popRef();
      if (object === 0) return trap(Trap.nullPointer);
      i32[field(object)] = value & operandA();
      break;
    }
    case Bytecode.fast_igetstatic:
    case Bytecode.fast_agetstatic:
      pushInt(i32[staticField()]);
      break;
    case Bytecode.fast_iputstatic:
      i32[staticField()] = popInt();
      break;
    case Bytecode.fast_lputstatic:
      setLongAt(staticField(), popLong());
      break;
    case Bytecode.fast_aputstatic:
      storeReference(staticField(), popRef());
      break;

    // Calls
    case Bytecode.fast_invokestatic:
      return invoke(operandB());
    case Bytecode.fast_invokedirect:
      if (receiver() === 0) return trap(Trap.nullPointer);
      return invoke(operandB());
    case Bytecode.fast_invokevirtual: {
      const object = receiver();
      if (object === 0) return trap(Trap.nullPointer);
      const method = i32[klassOf(object) + operandB()];
      if (method === 0) return trap(Trap.vtableMiss);
      return invoke(method);
    }
    case Bytecode.fast_invokeinterface: {
      const selector = operandB();
      let pair = firstProbe(klassOf(receiver()), selector);
      for (; i32[pair] !== selector; pair += Pair.units) if (!i32[pair]) return slowPath();
      return invoke(i32[pair + Pair.value]);
    }
    case Bytecode.fast_object_init: {
      const flags = i32[klassOf(popRef()) + KlassField.flags];
      if ((flags & KlassFlag.hasFinalizer) !== 0) return trap(Trap.registerFinalizer);
      break;
    }

    // Returns
    case Bytecode.ireturn:
    case Bytecode.freturn:
    case Bytecode.areturn: {
      const result = popInt();
      popFrame();
      pushInt(result);
      break;
    }
    case Bytecode.ireturn_narrow: {
      const shift = operandA();
      const result = ((popInt() << shift) >> shift) & operandB();
      popFrame();
      pushInt(result);
      break;
    }
    case Bytecode.lreturn:
    case Bytecode.dreturn: {
      const result = popLong();
      popFrame();
      pushLong(result);
      break;
    }
    case Bytecode.return:
      popFrame();
      break;
    case Bytecode.return_to_runtime:
      return trap(Trap.returned);

    // Objects
    case Bytecode.fast_new: {
      const klass = operandB();
      const object = i32[thread + ThreadField.tlabTop];
      const end = object + i32[klass + KlassField.instanceSize];
      if (end > i32[thread + ThreadField.tlabEnd]) return trap(Trap.allocate);
      i32[thread + ThreadField.tlabTop] = end;
      i32[object + ObjectField.klass] = klass;
      pushRef(object);
      break;
    }
    case Bytecode.fast_checkcast: {
      const object = peekInt();
      if (!isInDisplay(object) && object !== 0) return slowPath();
      break;
    }
    case Bytecode.fast_instanceof:
      pushInt(isInDisplay(popRef()) ? 1 : 0);
      break;
    case Bytecode.fast_checkcast_secondary: {
      const object = peekInt();
      const klass = klassOf(object);
      if (klass === operandB() || object === 0) break;
      const selector = i32[operandB() + KlassField.selector];
      let pair = firstProbe(klass, selector);
      for (; i32[pair] !== selector; pair += Pair.units) if (!i32[pair]) return slowPath();
      if (i32[pair + Pair.value] === 0) return slowPath();
      break;
    }
    case Bytecode.fast_instanceof_secondary: {
      const selector = i32[operandB() + KlassField.selector];
      let pair = firstProbe(klassOf(popRef()), selector);
      for (; i32[pair] !== selector; pair += Pair.units) if (!i32[pair]) return slowPath();
      pushInt(i32[pair + Pair.value]);
      break;
    }

    case Bytecode.resolve:
      return lookCloser();
    default:
      // A fused form comes here only if this file has not been built.
      if (plainBytecode() !== Bytecode.resolve && plainBytecode() !== opcode) return unfused();
      return slowPath();
  }
  return next();
}

/** An entry of a lookupswitch or of a selector table. Its key comes first. */
const enum Pair {
  value = 1,
  units = 2,
}

const compareNaNLess = (left: number, right: number): number =>
  left > right ? 1 : left >= right ? 0 : -1;
const compareNaNGreater = (left: number, right: number): number =>
  left < right ? -1 : left <= right ? 0 : 1;
/** Whether an object's class has the Klass B at the offset A of its display. Null's has not. */
const isInDisplay = (object: Ref): boolean => i32[klassOf(object) + operandA()] === operandB();

/**
 * Enters a thread's `callee` or goes on at its top frame's bcp, as `builtIn` unless that is
 * `resolve`. Returns a Trap or a Message.
 */
export function interpret(record: Address, how: Dispatch, bits: number, builtIn: Bytecode): number {
  loadRegisters(record, how, bits, builtIn);
  for (;;) {
    beginInstruction();
    const outcome = execute();
    if (outcome !== Message.proceed) return outcome;
  }
}
