// The bootstrap methods that compilers use take some names as plain text.
import type { BootstrapMethod } from '../attributes/types.js';
import type { ClassFile } from '../class-file.js';
import { ConstantTag } from '../constants.js';
import { parseMethodDescriptor } from '../descriptors.js';
import { ClassFormatError } from '../errors.js';
import type { Names } from './names.js';

export const lambdaBootstraps =
  /^java\/lang\/invoke\/LambdaMetafactory\.(metafactory|altMetafactory)$/;

/** The bootstrap method of a Dynamic or InvokeDynamic, as `class.name`, and its arguments. */
export function bootstrapOf(file: ClassFile, index: number): [method: string, arguments: number[]] {
  const row = file.attribute('BootstrapMethods')?.[file.pool.dynamic(index).bootstrapMethodIndex];
  if (row === undefined) throw new ClassFormatError(`Constant ${index} has no bootstrap method`, 0);
  return [handleName(file, row.bootstrapMethodRef), row.bootstrapArguments];
}

/** The new name of a Dynamic or InvokeDynamic: that of a lambda's method, or of a field. */
export function dynamicName(file: ClassFile, index: number, names: Names): string {
  const { pool } = file;
  const { name, descriptor } = pool.dynamic(index);
  const [method, [first, second]] = bootstrapOf(file, index);
  if (lambdaBootstraps.test(method)) {
    const type = parseMethodDescriptor(descriptor).returns.slice(1, -1);
    return names.member(type, name, pool.methodType(first));
  }
  const isClass = (at: number): boolean => pool.tag(at) === ConstantTag.class;
  if (method === 'java/lang/invoke/ConstantBootstraps.getStaticFinal') {
    return names.member(
      isClass(first) ? pool.className(first) : descriptor.slice(1, -1),
      name,
      descriptor,
    );
  }
  if (
    /^java\/lang\/invoke\/ConstantBootstraps\.(staticF|f)ieldVarHandle$/.test(method) &&
    isClass(first)
  ) {
    const owner = pool.className(first);
    const type = isClass(second)
      ? descriptorOf(pool.className(second))
      : names.find(owner)?.field(name)?.descriptor;
    return type === undefined ? name : names.member(owner, name, type);
  }
  return name;
}

/** If a bootstrap method's second argument is a string of names, its new text. */
export function renamedArgument(
  file: ClassFile,
  row: BootstrapMethod,
  names: Names,
): string | undefined {
  const { pool } = file;
  const [first, second, ...rest] = row.bootstrapArguments;
  if (pool.tag(second) !== ConstantTag.string) return undefined;
  const text = pool.string(second);
  switch (handleName(file, row.bootstrapMethodRef)) {
    // The components that a record's `toString` shows.
    case 'java/lang/runtime/ObjectMethods.bootstrap': {
      const shown = text.split(';');
      rest.forEach((getter, at) => {
        const { className, name, descriptor } = pool.methodHandle(getter);
        if (shown[at] === name) shown[at] = names.member(className, name, descriptor);
      });
      return shown.join(';');
    }
    // The enum of a constant in a pattern switch.
    case 'java/lang/invoke/ConstantBootstraps.invoke':
      if (handleName(file, first) !== 'java/lang/constant/ClassDesc.of') return undefined;
      if (rest.length > 0) return undefined;
      return names.class(text.replaceAll('.', '/')).replaceAll('/', '.');
    default:
      return undefined;
  }
}

function descriptorOf(className: string): string {
  return className[0] === '[' ? className : `L${className};`;
}

function handleName({ pool }: ClassFile, index: number): string {
  if (pool.tag(index) !== ConstantTag.methodHandle) return '';
  const { className, name } = pool.methodHandle(index);
  return `${className}.${name}`;
}
