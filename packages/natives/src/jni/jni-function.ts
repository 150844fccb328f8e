import { BasicType } from '@zerospot/arena/constants';
import type { JavaValue } from '@zerospot/interpreter';
import type { Routine } from '@zerospot/runtime';
import type { JniEnvironment } from './jni-environment.js';

/** The C types in JNI's prototypes besides Java's own, and what the runtime gets or gives for each. */
export const enum CType {
  /** A number. */
  pointer = 16,
  /** A `jint` that is 0, or -1 with an exception. The function returns nothing unless it is neither. */
  status,
  /** A `jobject` as it is. Java's `object` is the Ref behind one, and a new local reference. */
  reference,
  /** A Klass, a Method and a Field. */
  class,
  method,
  field,
  /** A string, from modified UTF-8. Undefined for NULL. */
  text,
}

export type JniType = BasicType | CType;

const C_TYPES: Readonly<Record<string, CType>> = {
  pointer: CType.pointer,
  status: CType.status,
  reference: CType.reference,
  class: CType.class,
  method: CType.method,
  field: CType.field,
  text: CType.text,
};

export type JniResult = JavaValue | boolean | void;

/**
 * As with a native, one that calls Java or blocks is a generator, and one that fails throws. The
 * exception is then pending, and C gets 0.
 */
export type JniBody = (env: JniEnvironment, ...values: never[]) => JniResult | Routine<JniResult>;

/** One of JNI's functions. */
export interface JniFunction {
  readonly name: string;
  readonly result: JniType;
  /** Those after the `JNIEnv *`. */
  readonly parameters: readonly JniType[];
  readonly body: JniBody;
}

/** Functions by their prototypes, as in `'int GetArrayLength(object)'`. */
export type JniFunctions = Record<string, JniBody>;

export function parseFunctions(functions: JniFunctions): JniFunction[] {
  const typeOf = (word: string): JniType =>
    C_TYPES[word] ?? BasicType[word as keyof typeof BasicType];
  return Object.entries(functions).map(([prototype, body]) => {
    const [result, name, ...parameters] = prototype.match(/\w+/g)!;
    return { name, result: typeOf(result), parameters: parameters.map(typeOf), body };
  });
}

/** The types that have a function each, in the order of JNI's table, as a function's name has them. */
export const PRIMITIVES = ['Boolean', 'Byte', 'Char', 'Short', 'Int', 'Long', 'Float', 'Double'];

/** The functions that `define` gives for each type, from its word in names and in prototypes. */
export function forEachType(
  names: readonly string[],
  define: (name: string, word: string, type: BasicType) => JniFunctions,
): JniFunctions {
  const each = (name: string): JniFunctions =>
    define(name, name.toLowerCase(), BasicType[name.toLowerCase() as keyof typeof BasicType]);
  return Object.assign({}, ...names.map(each));
}
