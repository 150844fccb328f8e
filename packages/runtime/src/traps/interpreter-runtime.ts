import type { Address } from '@zerospot/arena';
import { MethodField, ThreadField } from '@zerospot/arena/constants';
import { trapTraits } from '@zerospot/interpreter';
import { Instruction, MethodKind, Trap } from '@zerospot/interpreter/constants';
import { Word } from '@zerospot/zero-stack/constants';
import type { Klass } from '../oops/klass.js';
import { fillVtableEntry } from '../oops/method-selection.js';
import { describeOrigins } from '../oops/modules.js';
import type { JavaThread } from '../threads/java-thread.js';
import { javaLang } from '../utilities/java-error.js';
import type { Routine } from '../utilities/routine.js';
import { allocate, currentBcp, multianewarray } from './allocation.js';
import { selectForLinker } from './declined-kinds.js';
import { resolveInstruction } from './instruction-resolver.js';
import { lockMethod, monitorenter, monitorexit, returnUnlocking } from './locking.js';
import { linkMethod, NO_LIMIT } from './method-linker.js';
import { callNative } from './native-calls.js';
import { athrow, throwInJava } from './unwinding.js';

/** Does what a trap asks for, or begins the routine that will. */
export function serveTrap(thread: JavaThread, trap: Trap): void {
  const mark = thread.handleMark;
  let routine: Routine<unknown> | void;
  try {
    // Natives are most of a warm run's traps, and are spared the rest, which V8 compiles over and over.
    routine = trap === Trap.native ? callNative(thread) : serve(thread, trap);
  } catch (error) {
    routine = throwInJava(thread, error);
  }
  if (routine) thread.begin(routine, mark);
  else thread.releaseHandles(mark);
}

function serve(thread: JavaThread, trap: Trap): Routine<unknown> | void {
  const { vm, address, stack } = thread;
  const { i32 } = vm.arena;
  const callee = i32[address + ThreadField.callee];
  switch (trap) {
    case Trap.athrow:
      return athrow(thread, i32[address + ThreadField.trapArgument]);
    case Trap.returned:
      if (thread.continuation?.hasOnlyFrames) return thread.continuation.finish();
      thread.isInJava = false;
      return;
    case Trap.resolve:
      return resolveInstruction(thread);
    case Trap.linkMethod:
      return linkMethod(vm, callee);
    case Trap.allocate:
      return allocate(thread);
    case Trap.multianewarray:
      return multianewarray(thread);
    case Trap.vtableMiss: {
      const bcp = currentBcp(thread);
      const receiver = i32[stack.sp + (i32[bcp] >>> Instruction.aShift)];
      return void fillVtableEntry(vm.objects.klassOf(receiver), i32[bcp + Instruction.b]);
    }
    case Trap.selectorMiss:
      return vm.selectors.fill(
        klassArgument(thread),
        i32[address + ThreadField.secondTrapArgument],
      );
    case Trap.linker:
      uncount(thread, callee);
      return void selectForLinker(thread, callee);
    case Trap.stackOverflow:
      thread.reserveStack(i32[callee + MethodField.frameUnits] / Word.units);
      return uncount(thread, callee);
    case Trap.counterOverflow:
      if (vm.compiler) return vm.compiler.serve(thread);
      i32[callee + MethodField.invocationLimit] = NO_LIMIT;
      return vm.invocationCounters?.action?.(vm.klasses.methodAt(callee));
    case Trap.abstractMethod:
      throw javaLang('AbstractMethodError', `'${vm.klasses.methodAt(callee).externalName}'`);
    case Trap.registerFinalizer:
      return finishObjectInit(thread);
    case Trap.lockMethod:
      return lockMethod(thread);
    case Trap.monitorenter:
      return monitorenter(thread);
    case Trap.monitorexit:
      return monitorexit(thread);
    case Trap.returnUnlocking:
      return returnUnlocking(thread);
    default:
      if (trapTraits[trap].throws) return throwInJava(thread, exceptionOf(thread, trap));
      // Polls and steps only give the scheduler, or whoever wraps the interpreter, a look.
      return;
  }
}

function klassArgument({ vm, address }: JavaThread): Klass {
  const record = vm.arena.i32[address + ThreadField.trapArgument];
  const klass = vm.klasses.at(record);
  // Serving another class than the one that was asked for would only bring the same trap for ever.
  if (klass.address !== record)
    throw new Error('a reference points to no object: the heap is damaged');
  return klass;
}

/** An entry that is to be retried must not count twice. */
function uncount({ vm }: JavaThread, method: Address): void {
  const { i32 } = vm.arena;
  if (i32[method + MethodField.kind] === MethodKind.counted)
    i32[method + MethodField.invocationCount]--;
}

function* finishObjectInit(thread: JavaThread): Routine {
  const object = thread.stack.pop();
  yield* thread.vm.library.registerFinalizer?.(thread, object) ?? [];
  thread.continueAfter();
}

function exceptionOf(thread: JavaThread, trap: Trap): unknown {
  const { vm, address } = thread;
  const { i32 } = vm.arena;
  const argument = i32[address + ThreadField.trapArgument];
  switch (trap) {
    case Trap.indexOutOfBounds: {
      const length = i32[address + ThreadField.secondTrapArgument];
      const message = `Index ${argument} out of bounds for length ${length}`;
      return javaLang('ArrayIndexOutOfBoundsException', message);
    }
    case Trap.divideByZero:
      return javaLang('ArithmeticException', '/ by zero');
    case Trap.negativeArraySize:
      return javaLang('NegativeArraySizeException', String(argument));
    case Trap.arrayStore:
      return javaLang('ArrayStoreException', klassArgument(thread).externalName);
    case Trap.classCast: {
      const [from, to] = [
        klassArgument(thread),
        vm.klasses.at(i32[currentBcp(thread) + Instruction.b]),
      ];
      const message = `class ${from.externalName} cannot be cast to class ${to.externalName}`;
      return javaLang('ClassCastException', `${message} ${describeOrigins(from, to)}`);
    }
    default:
      return javaLang('NullPointerException');
  }
}
