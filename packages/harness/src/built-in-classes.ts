import type { Ref } from '@zerospot/arena';
import { ClassBuilder, type ClassOptions } from '@zerospot/classfile';
import { Access, Op } from '@zerospot/classfile/constants';
import { MethodKind } from '@zerospot/interpreter/constants';
import {
  arraycopy,
  clone,
  intrinsic,
  mathIntrinsics,
  natives,
  type NativeTable,
} from '@zerospot/runtime';

const OBJECT = 'Ljava/lang/Object;';

/** Each exception class of `java.lang` that there is, under its superclass. */
const THROWABLES: Readonly<Record<string, string>> = {
  Object: 'Throwable',
  Throwable: 'Exception Error',
  Exception: 'RuntimeException ClassNotFoundException CloneNotSupportedException',
  RuntimeException:
    'ArithmeticException ArrayStoreException ClassCastException IllegalArgumentException ' +
    'IllegalMonitorStateException IllegalStateException IndexOutOfBoundsException ' +
    'NegativeArraySizeException NullPointerException UnsupportedOperationException',
  IndexOutOfBoundsException: 'ArrayIndexOutOfBoundsException',
  Error: 'LinkageError VirtualMachineError',
  VirtualMachineError: 'OutOfMemoryError StackOverflowError',
  LinkageError:
    'ClassCircularityError ClassFormatError ExceptionInInitializerError IncompatibleClassChangeError ' +
    'NoClassDefFoundError UnsatisfiedLinkError',
  IncompatibleClassChangeError:
    'AbstractMethodError IllegalAccessError InstantiationError NoSuchFieldError NoSuchMethodError',
};

const hashCode = intrinsic(MethodKind.hashCode, ({ vm }, object: Ref) =>
  object === 0 ? 0 : vm.objects.identityHash(object),
);

/** The native methods of the built-in classes. */
export const builtInNatives: readonly NativeTable[] = [
  natives('java/lang/Object', {
    'getClass()Ljava/lang/Class;': intrinsic(MethodKind.getClass),
    'hashCode()I': hashCode,
    [`clone()${OBJECT}`]: intrinsic(MethodKind.clone, clone),
  }),
  natives('java/lang/System', {
    [`identityHashCode(${OBJECT})I`]: hashCode,
    [`arraycopy(${OBJECT}I${OBJECT}II)V`]: intrinsic(MethodKind.arraycopy, arraycopy),
  }),
  natives('java/lang/Float', {
    'floatToRawIntBits(F)I': intrinsic(MethodKind.bitCast),
    'intBitsToFloat(I)F': intrinsic(MethodKind.bitCast),
  }),
  natives('java/lang/Double', {
    'doubleToRawLongBits(D)J': intrinsic(MethodKind.bitCast_wide),
    'longBitsToDouble(J)D': intrinsic(MethodKind.bitCast_wide),
  }),
  mathIntrinsics,
];

function optionsOf(name: string): ClassOptions | undefined {
  if (name === 'java/lang/Object') return { superName: null };
  if (name === 'java/lang/Cloneable' || name === 'java/io/Serializable') {
    return { accessFlags: Access.public | Access.interface | Access.abstract };
  }
  if (/^java\/lang\/(Class|String|System|Float|Double|Math)$/.test(name)) {
    return { accessFlags: Access.public | Access.final };
  }
  const parent = Object.keys(THROWABLES).find((each) =>
    THROWABLES[each].split(' ').some((child) => name === `java/lang/${child}`),
  );
  return parent === undefined ? undefined : { superName: `java/lang/${parent}` };
}

/** Assembles one of the few classes that stand in for the class library. */
export function builtInClass(name: string): Uint8Array | undefined {
  const options = optionsOf(name);
  if (options === undefined) return undefined;
  const builder = new ClassBuilder(name, options);
  const isObject = options.superName === null;
  if (options.superName !== undefined) builder.defaultConstructor();
  if (options.superName) {
    builder.method(Access.public, '<init>', '(Ljava/lang/String;)V', (code) => {
      code.load('A', 0).invoke(Op.invokespecial, name, '<init>', '()V').return();
    });
  }
  if (isObject) {
    builder.method(Access.public, 'equals', `(${OBJECT})Z`, (code) => {
      const differs = code.label();
      code.load('A', 0).load('A', 1).jump(Op.if_acmpne, differs).push(1).return('Z');
      code.bind(differs).push(0).return('Z');
    });
  }
  const methods = builtInNatives.find(({ className }) => className === name)?.methods ?? {};
  for (const signature of Object.keys(methods)) {
    const [method, descriptor] = signature.split(/(?=\()/);
    const flags = Access.public | Access.native | (isObject ? 0 : Access.static);
    builder.method(flags, method, descriptor);
  }
  return builder.toBytes();
}
