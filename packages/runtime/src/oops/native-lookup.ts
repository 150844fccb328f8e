import type { JavaValue } from '@zerospot/interpreter';
import type { MethodKind } from '@zerospot/interpreter/constants';
import type { Routine } from '../utilities/routine.js';
import type { Method } from './method.js';
import type { Universe } from './universe.js';

/** What a native method returns: nothing, if it is void. */
export type NativeResult = JavaValue | boolean | void;

/**
 * A native method. After the thread come the receiver, if there is one, and the arguments: a long
 * is a bigint, a boolean is a boolean, and all else is a number. One that calls Java or blocks
 * returns a routine, and so may be a generator function.
 *
 * If a plain function runs out of heap, it is called again after a collection: allocate before
 * doing anything that must not be done twice.
 */
export type NativeFunction<Thread = never> = (
  thread: Thread,
  ...values: never[]
) => NativeResult | Routine<NativeResult>;

/** A method that the interpreters run by an entry of its own, with no trap. */
export interface Intrinsic<Thread = never> {
  readonly kind: MethodKind;
  /** `MethodField.operand`. */
  readonly operand: number;
  /** What runs when the entry cannot finish. */
  readonly fallback: NativeFunction<Thread> | undefined;
  /** False if the library's classes are not as the entry takes them to be. */
  readonly isApplicable?: (universe: Universe) => boolean;
}

/** The bindings of one class, by name and descriptor, as in `'hashCode()I'`. */
export interface NativeTable<Thread = never> {
  readonly className: string;
  readonly methods: Readonly<Record<string, NativeFunction<Thread> | Intrinsic<Thread>>>;
}

/** Finds the binding of a method. Of two tables that bind it, the earlier wins. */
export class NativeLookup {
  private readonly byClass = new Map<string, NativeTable[]>();

  constructor(tables: readonly NativeTable[]) {
    for (const table of tables) {
      this.byClass.set(table.className, [...(this.byClass.get(table.className) ?? []), table]);
    }
  }

  /** Only a privileged class has any. */
  find({ holder, name, descriptor }: Method): NativeFunction | Intrinsic | undefined {
    const tables = holder.isPrivileged ? this.byClass.get(holder.name) : undefined;
    if (tables === undefined) return undefined;
    const key = name + descriptor;
    return tables.find(({ methods }) => key in methods)?.methods[key];
  }
}
