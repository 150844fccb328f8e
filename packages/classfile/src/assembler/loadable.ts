import type { ClassFile } from '../class-file.js';
import { ConstantTag, ReferenceKind } from '../constants.js';

/** A method handle constant. */
export interface MethodHandleConstant {
  referenceKind: ReferenceKind;
  className: string;
  name: string;
  descriptor: string;
  /** Whether the class is an interface. By default only that of an `invokeInterface` is. */
  isInterface?: boolean;
}

/** An invokedynamic call site, or a dynamic constant. */
export interface DynamicConstant {
  name: string;
  descriptor: string;
  bootstrap: MethodHandleConstant;
  arguments?: Loadable[];
}

/**
 * A constant for `ldc`, a field or a bootstrap method. A number is an int, a bigint a long and a
 * string a String. `{ index }` names an entry that is already in the pool.
 */
export type Loadable =
  | number
  | bigint
  | string
  | { float: number }
  | { floatBits: number }
  | { double: number }
  | { doubleBits: bigint }
  | { class: string }
  | { methodType: string }
  | { methodHandle: MethodHandleConstant }
  | { dynamic: DynamicConstant }
  | { index: number };

/** The pool index of a constant, which is added, with its bootstrap method, if it is not there. */
export function addLoadable(file: ClassFile, value: Loadable): number {
  const { pool } = file;
  if (typeof value === 'number') return pool.add({ tag: ConstantTag.integer, value });
  if (typeof value === 'bigint') return pool.add({ tag: ConstantTag.long, value });
  if (typeof value === 'string') return pool.addString(value);
  if ('index' in value) return value.index;
  if ('float' in value) return pool.add({ tag: ConstantTag.float, value: value.float });
  if ('double' in value) return pool.add({ tag: ConstantTag.double, value: value.double });
  if ('floatBits' in value)
    return pool.add({ tag: ConstantTag.float, value: NaN, bits: value.floatBits });
  if ('doubleBits' in value)
    return pool.add({ tag: ConstantTag.double, value: NaN, bits: value.doubleBits });
  if ('class' in value) return pool.addClass(value.class);
  if ('methodType' in value) {
    return pool.add({
      tag: ConstantTag.methodType,
      descriptorIndex: pool.addUtf8(value.methodType),
    });
  }
  if ('dynamic' in value) return addDynamic(file, ConstantTag.dynamic, value.dynamic);

  const { referenceKind, className, name, descriptor } = value.methodHandle;
  const { isInterface = referenceKind === ReferenceKind.invokeInterface } = value.methodHandle;
  const methodTag = isInterface ? ConstantTag.interfaceMethodref : ConstantTag.methodref;
  const tag = referenceKind <= ReferenceKind.putStatic ? ConstantTag.fieldref : methodTag;
  const referenceIndex = pool.addMemberReference(tag, className, name, descriptor);
  return pool.add({ tag: ConstantTag.methodHandle, referenceKind, referenceIndex });
}

export function addDynamic(
  file: ClassFile,
  tag: ConstantTag.dynamic | ConstantTag.invokeDynamic,
  site: DynamicConstant,
): number {
  const bootstrapMethodRef = addLoadable(file, { methodHandle: site.bootstrap });
  const bootstrapArguments = (site.arguments ?? []).map((each) => addLoadable(file, each));

  const methods = file.attribute('BootstrapMethods') ?? [];
  if (methods.length === 0) file.setAttribute('BootstrapMethods', methods);
  let bootstrapMethodIndex = methods.findIndex(
    (method) =>
      method.bootstrapMethodRef === bootstrapMethodRef &&
      method.bootstrapArguments.join() === bootstrapArguments.join(),
  );
  if (bootstrapMethodIndex < 0) {
    bootstrapMethodIndex = methods.push({ bootstrapMethodRef, bootstrapArguments }) - 1;
  }
  const nameAndTypeIndex = file.pool.addNameAndType(site.name, site.descriptor);
  return file.pool.add({ tag, bootstrapMethodIndex, nameAndTypeIndex });
}
