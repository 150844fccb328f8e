import { KlassField, MethodField } from '@zerospot/arena/constants';
import { Access } from '@zerospot/classfile/constants';
import { Bytecode, Instruction } from '@zerospot/interpreter/constants';
import { setConstantValues } from '../classes/initialization.js';
import type { Klass } from '../oops/klass.js';
import type { Method } from '../oops/method.js';
import { fillVtableEntry } from '../oops/method-selection.js';
import type { JavaThread } from '../threads/java-thread.js';
import { resolveSite } from '../traps/instruction-resolver.js';
import { linkMethod } from '../traps/method-linker.js';
import { Site } from '../traps/site.js';
import { JavaError } from '../utilities/java-error.js';

/** A step that would throw is left undone, to throw when a program takes it. */
export function attempt<Result>(step: () => Result): Result | undefined {
  try {
    return step();
  } catch (error) {
    if (!(error instanceof JavaError)) throw error;
    return undefined;
  }
}

function resolveInstructions(thread: JavaThread, method: Method): void {
  const { vm } = thread;
  const { i32, u8 } = vm.arena;
  const { address } = method;
  const start = i32[address + MethodField.code];
  const end = start + i32[address + MethodField.cacheOffset];
  for (let bcp = start; bcp < end; bcp += Instruction.units) {
    // A routine would load a class or run Java, and is not begun.
    if (u8[bcp * 4 + 1] !== Bytecode.resolve) continue;
    attempt(() => resolveSite(thread, new Site(vm, address, bcp), false));
  }
}

/** Selects what a class's instances will need for their virtual and interface calls. */
function fillTables(klass: Klass, selectorsByType: ReadonlyMap<number, number[]>): void {
  const { selectors, arena } = klass.universe;
  const supertypes = [...klass.allInterfaces];
  for (let each: Klass | undefined = klass; each; each = each.superclass) {
    supertypes.push(each);
    for (const { isStaticallyBound, vtableOffset } of each.methods) {
      if (!isStaticallyBound) attempt(() => fillVtableEntry(klass, vtableOffset));
    }
  }
  for (const { address, isInterface } of supertypes) {
    if (isInterface) selectors.fill(klass, arena.i32[address + KlassField.selector]);
    for (const selector of selectorsByType.get(address) ?? []) {
      attempt(() => selectors.fill(klass, selector));
    }
  }
}

/**
 * Loads boot classes, and does for every loaded class all the linking that is otherwise left until
 * first use. JVMS §5.4 allows that, since nothing is initialised and no error is thrown early.
 */
export function prelink(thread: JavaThread, classNames: readonly string[]): void {
  const { vm } = thread;
  for (const name of classNames) vm.dictionary.findBootClass(name);
  const classes = vm.klasses.all();
  // No code can read a static field before its class has begun to be initialised.
  for (const klass of classes) setConstantValues(klass);
  for (const method of classes.flatMap(({ methods }) => methods)) {
    linkMethod(vm, method.address);
    resolveInstructions(thread, method);
  }

  const { meanings } = vm.selectors;
  const selectorsByType = new Map<number, number[]>();
  for (let selector = 2; selector < meanings.length; selector += 2) {
    if (meanings[selector + 1] === 0) continue;
    const named = meanings[selector];
    selectorsByType.set(named, [...(selectorsByType.get(named) ?? []), selector]);
  }
  for (const klass of classes) {
    if (!(klass.accessFlags & Access.abstract)) fillTables(klass, selectorsByType);
  }
}
