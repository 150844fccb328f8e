import { type Address, type Arena, lookUpSelector, quickSubtypeCheck } from '@zerospot/arena';
import {
  ArrayField,
  KlassField,
  ObjectField,
  StackField,
  ThreadField,
} from '@zerospot/arena/constants';
import { Adapter, Bytecode, Instruction, Trap } from '@zerospot/interpreter/constants';
import { FrameField, Word } from '@zerospot/zero-stack/constants';
import { Message } from './messages.js';
import { monitorenter, monitorexit, returnUnlocking } from './monitors.js';
import { computeRare } from './rare-arithmetic.js';
import { storeReference } from './registers.js';
import { advance, advanceDropping, allocateArray, fence, raise, tick } from './thread-state.js';

/**
 * Runs the instruction that the dispatch loop left: a rare one, or the rare end of a common one.
 * Returns a Trap or a Message.
 */
export function runSlowPath(arena: Arena, thread: Address, opcode: number): number {
  const { i8, i16, i32, i64 } = arena;
  const sp = i32[thread + StackField.sp];
  const frame = i32[thread + StackField.topFrame];
  const bcp = i32[frame + FrameField.bcp];
  const a = i32[bcp] >>> Instruction.aShift;
  const b = i32[bcp + Instruction.b];
  // The top three words of the stack, and the place of one more.
  const top = i32[sp];
  const second = i32[sp + Word.units];
  const third = i32[sp + 2 * Word.units];
  const pushed = sp - Word.units;

  switch (opcode) {
    case Bytecode.jsr:
      i32[pushed] = bcp + Instruction.units;
      i32[thread + StackField.sp] = pushed;
      i32[frame + FrameField.bcp] = b;
      return b <= bcp ? tick(arena, thread) : Message.proceed;
    case Bytecode.ret: {
      const target = i32[i32[frame + FrameField.locals] + b];
      i32[frame + FrameField.bcp] = target;
      return target <= bcp ? tick(arena, thread) : Message.proceed;
    }
    case Bytecode.athrow:
      return top === 0 ? Trap.nullPointer : raise(arena, thread, Trap.athrow, top);
    case Bytecode.monitorenter:
      return monitorenter(arena, thread, frame, sp);
    case Bytecode.monitorexit:
      return monitorexit(arena, thread, frame, sp);
    case Bytecode.return_unlocking:
      return returnUnlocking(arena, thread, frame, a !== 0, b);

    case Bytecode.fast_bgetstatic:
      i32[pushed] = i8[b << 2];
      return advance(arena, thread, pushed);
    case Bytecode.fast_sgetstatic:
      i32[pushed] = i16[b << 1];
      return advance(arena, thread, pushed);
    case Bytecode.fast_putstatic_masked:
      i32[b] = top & a;
      return advanceDropping(arena, thread, 1);
    case Bytecode.fast_iputfield_volatile:
      if (second === 0) return Trap.nullPointer;
      i32[second + b] = a === 0 ? top : top & a;
      fence(arena, thread);
      return advanceDropping(arena, thread, 2);
    case Bytecode.fast_lputfield_volatile:
      if (third === 0) return Trap.nullPointer;
      i64[(third + b) >> 1] = i64[sp >> 1];
      fence(arena, thread);
      return advanceDropping(arena, thread, 3);
    case Bytecode.fast_aputfield_volatile:
      if (second === 0) return Trap.nullPointer;
      storeReference(second + b, top);
      fence(arena, thread);
      return advanceDropping(arena, thread, 2);
    case Bytecode.fast_iputstatic_volatile:
      i32[b] = a === 0 ? top : top & a;
      fence(arena, thread);
      return advanceDropping(arena, thread, 1);
    case Bytecode.fast_lputstatic_volatile:
      i64[b >> 1] = i64[sp >> 1];
      fence(arena, thread);
      return advanceDropping(arena, thread, 2);
    case Bytecode.fast_aputstatic_volatile:
      storeReference(b, top);
      fence(arena, thread);
      return advanceDropping(arena, thread, 1);

    case Bytecode.fast_invokeinterface: {
      if (i32[sp + a] === 0) return Trap.nullPointer;
      const klass = i32[i32[sp + a] + ObjectField.klass];
      const method = lookUpSelector(i32, klass, b);
      if (method <= 0) return raise(arena, thread, Trap.selectorMiss, klass, b);
      i32[thread + ThreadField.callee] = method;
      return Message.proceed;
    }
    case Bytecode.fast_invokehandle:
      return i32[sp + a] === 0 ? Trap.nullPointer : callAdapter(arena, thread, b);
    case Bytecode.fast_invokedynamic:
      return callAdapter(arena, thread, b);

    case Bytecode.fast_newarray: {
      if (top < 0) return raise(arena, thread, Trap.negativeArraySize, top);
      const array = allocateArray(arena, thread, b, top);
      if (array === 0) return Trap.allocate;
      i32[sp] = array;
      return advance(arena, thread, sp);
    }
    case Bytecode.fast_multianewarray:
      return Trap.multianewarray;
    case Bytecode.aastore: {
      const array = third;
      const wanted = i32[i32[array + ObjectField.klass] + KlassField.elementKlass];
      const answer = quickSubtypeCheck(i32, i32[top + ObjectField.klass], wanted);
      if (answer !== 1) return refuse(arena, thread, answer, Trap.arrayStore, wanted);
      storeReference(array + ArrayField.elements + second, top);
      return advanceDropping(arena, thread, 3);
    }
    case Bytecode.fast_checkcast:
    case Bytecode.fast_checkcast_secondary: {
      const answer = top === 0 ? 1 : quickSubtypeCheck(i32, i32[top + ObjectField.klass], b);
      return answer === 1
        ? advance(arena, thread, sp)
        : refuse(arena, thread, answer, Trap.classCast, b);
    }
    case Bytecode.fast_instanceof_secondary: {
      const answer = top === 0 ? 0 : quickSubtypeCheck(i32, i32[top + ObjectField.klass], b);
      if (answer < 0) return refuse(arena, thread, answer, Trap.selectorMiss, b);
      i32[sp] = answer;
      return advance(arena, thread, sp);
    }
    default:
      return advance(arena, thread, computeRare(arena, opcode, sp));
  }
}

/** The object on top is no `wanted`: raises `trap`, or a miss if the answer was "unknown". */
function refuse(arena: Arena, thread: Address, answer: number, trap: Trap, wanted: Address): Trap {
  const { i32 } = arena;
  const klass = i32[i32[i32[thread + StackField.sp]] + ObjectField.klass];
  return answer < 0
    ? raise(arena, thread, Trap.selectorMiss, klass, i32[wanted + KlassField.selector])
    : raise(arena, thread, trap, klass, wanted);
}

function callAdapter({ i32 }: Arena, thread: Address, adapter: Address): Message {
  const appendix = i32[adapter + Adapter.appendix];
  if (appendix !== 0) {
    i32[thread + StackField.sp] -= Word.units;
    i32[i32[thread + StackField.sp]] = i32[appendix];
  }
  i32[thread + ThreadField.callee] = i32[adapter + Adapter.method];
  return Message.proceed;
}
