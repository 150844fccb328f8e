import { MethodKind } from '@zerospot/interpreter/constants';
import type { JavaClasses } from './oops/java-classes.js';
import type * as Lookup from './oops/native-lookup.js';
import type * as Threading from './threads/java-thread.js';
import type { Upcalls } from './threads/upcalls.js';
import type { Vm } from './vm.js';

// The layers below know a thread's VM only by what they use of it. A library knows all of it.

/** A Java thread: a record and a ZeroStack in the arena, and the routines suspended on it. */
export type JavaThread = Threading.JavaThread<Vm>;

/** A native method. After the thread come the receiver, if there is one, and the arguments. */
export type NativeFunction = Lookup.NativeFunction<JavaThread>;

/** A method that the interpreters run by an entry of its own, with no trap. */
export type Intrinsic = Lookup.Intrinsic<JavaThread>;

/** The bindings of one class, by name and descriptor, as in `'hashCode()I'`. */
export interface NativeTable extends Lookup.NativeTable<JavaThread> {
  /** The library that these are a part of, if any. */
  readonly library?: ClassLibrary;
}

/** All that a VM knows of a class library beyond what the JVMS says. */
export interface ClassLibrary extends JavaClasses, Upcalls {
  /** Its native methods and intrinsics. */
  readonly natives: readonly NativeTable[];
}

/** A class may have several tables. */
export function natives(className: string, methods: NativeTable['methods']): NativeTable {
  return { className, methods };
}

/** Binds a method to a MethodKind. `fallback` runs where the entry cannot finish. */
export function intrinsic(
  kind: MethodKind,
  fallback?: NativeFunction,
  operand: number = 0,
): Intrinsic {
  return { kind, operand, fallback };
}

/** For `registerNatives`, `initIDs` and the like, whose work in C has no counterpart here. */
export function nothingToDo(): void {}

/** The methods of `java.lang.Math` that are MethodKinds, which mean the same in every library. */
export const mathIntrinsics: NativeTable = natives('java/lang/Math', {
  'sin(D)D': intrinsic(MethodKind.java_lang_math_sin),
  'cos(D)D': intrinsic(MethodKind.java_lang_math_cos),
  'tan(D)D': intrinsic(MethodKind.java_lang_math_tan),
  'log(D)D': intrinsic(MethodKind.java_lang_math_log),
  'log10(D)D': intrinsic(MethodKind.java_lang_math_log10),
  'exp(D)D': intrinsic(MethodKind.java_lang_math_exp),
  'pow(DD)D': intrinsic(MethodKind.java_lang_math_pow),
  'abs(D)D': intrinsic(MethodKind.java_lang_math_abs),
  'sqrt(D)D': intrinsic(MethodKind.java_lang_math_sqrt),
  'fma(DDD)D': intrinsic(MethodKind.java_lang_math_fma),
});
