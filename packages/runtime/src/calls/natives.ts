import type { JavaValue } from '@zerospot/interpreter';
import type { MethodKind } from '@zerospot/interpreter/constants';
import type { Routine } from '../routine.js';
import type { JavaThread } from '../threads/java-thread.js';
import type { Vm } from '../vm.js';

export type NativeResult = JavaValue | boolean | void;

/**
 * A native method. After the thread come the receiver, if there is one, and the arguments: a long
 * is a bigint, a boolean is a boolean, and all else is a number. One that calls Java or blocks
 * returns a routine, and so may be a generator function.
 *
 * If a plain function runs out of heap, it is called again after a collection: allocate before
 * doing anything that must not be done twice.
 */
export type NativeFunction = (
  thread: JavaThread,
  ...values: never[]
) => NativeResult | Routine<NativeResult>;

/** A method that the interpreters run by an entry of its own, with no trap. */
export interface Intrinsic {
  readonly kind: MethodKind;
  /** `MethodField.operand`. */
  readonly operand: number;
  /** What runs when the entry cannot finish. */
  readonly fallback: NativeFunction | undefined;
  /** False if this JDK's classes are not as the entry takes them to be. */
  readonly isApplicable?: (vm: Vm) => boolean;
}

/** The bindings of one class, by name and descriptor, as in `'hashCode()I'`. */
export interface NativeTable {
  readonly className: string;
  readonly methods: Readonly<Record<string, NativeFunction | Intrinsic>>;
}

/** A class may have several tables. */
export function natives(className: string, methods: NativeTable['methods']): NativeTable {
  return { className, methods };
}

export function intrinsic(
  kind: MethodKind,
  fallback?: NativeFunction,
  operand: number = 0,
): Intrinsic {
  return { kind, operand, fallback };
}

/** For `registerNatives`, `initIDs` and the like, whose work in C has no counterpart here. */
export function nothingToDo(): void {}

/** Finds the binding of a method. */
export class NativeLookup {
  private readonly byClass = new Map<string, NativeTable[]>();

  constructor(tables: readonly NativeTable[]) {
    for (const table of tables) {
      this.byClass.set(table.className, [...(this.byClass.get(table.className) ?? []), table]);
    }
  }

  find(
    className: string,
    name: string,
    descriptor: string,
  ): NativeFunction | Intrinsic | undefined {
    const tables = this.byClass.get(className);
    if (tables === undefined) return undefined;
    const key = name + descriptor;
    return tables.find(({ methods }) => key in methods)?.methods[key];
  }
}
