// The constant pool (JVMS §4.4). Its accessors check the tags of the entries that they follow.
import { ConstantTag, ReferenceKind } from '@zerospot/classfile/constants';
import type { FormatContext } from './context.js';
import { declaresModule } from './module.js';

/** Checks every constant, and returns how many bootstrap methods they need. */
export function checkPool(context: FormatContext): number {
  const { pool } = context;
  let bootstrapMethods = 0;
  for (let index = 1; index < pool.count; index++) {
    const tag = pool.tag(index);
    if (tag >= ConstantTag.methodHandle && context.version < firstVersionOf(tag)) {
      context.fail(`Class file version does not support constant tag ${tag}`);
    }
    switch (tag) {
      case ConstantTag.utf8:
        pool.utf8(index);
        break;
      case ConstantTag.class:
        context.checkClassName(pool.className(index));
        break;
      case ConstantTag.string:
        pool.string(index);
        break;
      case ConstantTag.nameAndType: {
        const { name, descriptor } = pool.nameAndType(index);
        if (descriptor[0] === '(') context.checkMethod(name, descriptor);
        else context.checkField(name, descriptor);
        break;
      }
      case ConstantTag.fieldref:
      case ConstantTag.methodref:
      case ConstantTag.interfaceMethodref: {
        const { name, descriptor } = pool.memberReference(index);
        checkSort(context, name, descriptor, tag !== ConstantTag.fieldref);
        if (tag === ConstantTag.methodref && name[0] === '<' && name !== '<init>') {
          context.fail(`Bad method name at constant pool index ${index}`);
        }
        break;
      }
      case ConstantTag.methodHandle:
        checkMethodHandle(context, index);
        break;
      case ConstantTag.methodType:
        context.checkMethodDescriptor('', pool.methodType(index));
        break;
      case ConstantTag.dynamic:
      case ConstantTag.invokeDynamic: {
        const { name, descriptor, bootstrapMethodIndex } = pool.dynamic(index);
        checkSort(context, name, descriptor, tag === ConstantTag.invokeDynamic);
        bootstrapMethods = Math.max(bootstrapMethods, bootstrapMethodIndex + 1);
        break;
      }
      case ConstantTag.module:
      case ConstantTag.package:
        if (!declaresModule(context.file)) context.fail(`Unknown constant tag ${tag}`);
    }
  }
  return bootstrapMethods;
}

function firstVersionOf(tag: ConstantTag): number {
  if (tag >= ConstantTag.module) return 53;
  return tag === ConstantTag.dynamic ? 55 : 51;
}

/** The NameAndType is checked in its own turn. This checks that it is of the right sort. */
function checkSort(
  context: FormatContext,
  name: string,
  descriptor: string,
  isMethod: boolean,
): void {
  if ((descriptor[0] === '(') !== isMethod) {
    context.illegalDescriptor(isMethod ? 'Method' : 'Field', name, descriptor);
  }
}

function checkMethodHandle(context: FormatContext, index: number): void {
  const { referenceKind: kind, referenceIndex, tag, name } = context.pool.methodHandle(index);
  if (kind < ReferenceKind.getField || kind > ReferenceKind.invokeInterface) {
    context.fail(`Bad method handle kind at constant pool index ${index}`);
  }
  if (!mayReferTo(kind, tag, context.version)) {
    context.fail(`Invalid constant pool index ${referenceIndex}`);
  }
  if (kind < ReferenceKind.invokeVirtual || kind === ReferenceKind.invokeInterface) return;
  const constructs = kind === ReferenceKind.newInvokeSpecial;
  if ((name === '<init>') !== constructs) {
    const what = constructs ? 'constructor' : 'method';
    context.fail(`Bad ${what} name at constant pool index ${referenceIndex}`);
  }
}

function mayReferTo(kind: ReferenceKind, tag: ConstantTag, version: number): boolean {
  if (kind <= ReferenceKind.putStatic) return tag === ConstantTag.fieldref;
  if (kind === ReferenceKind.invokeInterface) return tag === ConstantTag.interfaceMethodref;
  if (tag !== ConstantTag.interfaceMethodref) return tag === ConstantTag.methodref;
  return (
    version >= 52 && (kind === ReferenceKind.invokeStatic || kind === ReferenceKind.invokeSpecial)
  );
}

/** Whether `ldc`, `ldc2_w` and a bootstrap argument can name such a constant (JVMS table 4.4-C). */
export function isLoadable(tag: ConstantTag): boolean {
  return (
    (tag >= ConstantTag.integer && tag <= ConstantTag.string) ||
    (tag >= ConstantTag.methodHandle && tag <= ConstantTag.dynamic)
  );
}
