import {
  type Field,
  isThrown,
  type JavaThread,
  type Klass,
  type Method,
  resolveClass,
  type Routine,
} from '@zerospot/runtime';
import { isContainer } from './value-types.js';

/** A type as the source declared it, so that the elements of a `List<Long>` can be made Longs. */
export interface JavaType {
  readonly klass: Klass;
  /** Its type arguments, if they are known. An array has those of its elements. */
  readonly typeArguments?: readonly JavaType[];
}

/** A type in a Signature attribute, by the name of its class. A type variable counts as Object. */
interface Written {
  readonly name: string;
  readonly typeArguments: readonly Written[];
}

const OBJECT: Written = { name: 'java/lang/Object', typeArguments: [] };

/** The types in a field's signature, or a method's parameters and then its result (JVMS §4.7.9.1). */
function parseSignature(signature: string): Written[] {
  const text = signature.slice(signature.indexOf('(') + 1).replace(/\)|\^.*/g, '');
  const tokens = text.match(/[L.][^<;.]*|T[^;]*;|./g)?.reverse() ?? [];
  const accept = (token: string): boolean => tokens.at(-1) === token && !!tokens.pop();

  const readType = (): Written => {
    if (accept('-')) return { ...readType(), ...OBJECT };
    accept('+');
    let dimensions = '';
    while (accept('[')) dimensions += '[';
    const token = tokens.pop() ?? '*';
    let { name, typeArguments } = OBJECT;
    for (let part: string | undefined = token; part && /^[L.]/.test(part); part = tokens.pop()) {
      name = (part === token ? '' : `${name}$`) + part.slice(1);
      typeArguments = accept('<') ? readTypes() : [];
    }
    const element = token.length === 1 ? token : `L${name};`;
    return { name: dimensions ? dimensions + element : name, typeArguments };
  };
  const readTypes = (): Written[] => {
    const types: Written[] = [];
    while (tokens.length > 0 && !accept('>')) types.push(readType());
    return types;
  };
  return readTypes();
}

function* resolve(thread: JavaThread, context: Klass, written: Written): Routine<JavaType> {
  const klass = yield* resolveClass(thread, context.loader, written.name);
  const typeArguments: JavaType[] = [];
  for (const each of written.typeArguments) {
    typeArguments.push(yield* resolve(thread, context, each));
  }
  return { klass, typeArguments };
}

/**
 * The type to convert a value to, for a field or a method's parameter or result whose class is `klass`.
 * Type arguments are read only for a container.
 *
 * @param fromEnd 1 for a field or a result, 2 for the last parameter, and so on. The signature of a
 * constructor leaves out the first parameters if the compiler added them.
 */
export function* targetFor(
  thread: JavaThread,
  value: unknown,
  { holder, member }: Method | Field,
  fromEnd: number,
  klass: Klass,
): Routine<JavaType> {
  const attribute = isContainer(value) ? member?.attribute('Signature') : undefined;
  const written =
    attribute && parseSignature(holder.pool.utf8(attribute.signatureIndex)).at(-fromEnd);
  if (written?.name !== klass.name) return { klass };
  try {
    return yield* resolve(thread, holder, written);
  } catch (error) {
    // Java runs without the classes that only signatures name.
    if (!isThrown(thread.vm, error, 'java/lang/LinkageError')) throw error;
    return { klass };
  }
}
