import { ClassBuilder, type ClassOptions } from '@zerospot/classfile';
import { Access, Op } from '@zerospot/classfile/constants';
import { MethodKind } from '@zerospot/interpreter/constants';

const OBJECT = 'Ljava/lang/Object;';

/** Each exception class of `java.lang` that there is, under its superclass. */
const THROWABLES: Readonly<Record<string, string>> = {
  Object: 'Throwable',
  Throwable: 'Exception Error',
  Exception: 'RuntimeException CloneNotSupportedException',
  RuntimeException:
    'ArithmeticException ArrayStoreException ClassCastException IllegalArgumentException ' +
    'IllegalMonitorStateException IllegalStateException IndexOutOfBoundsException ' +
    'NegativeArraySizeException NullPointerException UnsupportedOperationException',
  IndexOutOfBoundsException: 'ArrayIndexOutOfBoundsException',
  Error: 'LinkageError VirtualMachineError',
  VirtualMachineError: 'OutOfMemoryError StackOverflowError',
  LinkageError:
    'ClassCircularityError ExceptionInInitializerError IncompatibleClassChangeError ' +
    'NoClassDefFoundError UnsatisfiedLinkError',
  IncompatibleClassChangeError:
    'AbstractMethodError InstantiationError NoSuchFieldError NoSuchMethodError',
};

/** The native methods of the built-in classes, and the entries that they have. */
export const builtInEntries: Readonly<Record<string, MethodKind>> = {
  'java/lang/Object.getClass()Ljava/lang/Class;': MethodKind.getClass,
  'java/lang/Object.hashCode()I': MethodKind.hashCode,
  'java/lang/Object.clone()Ljava/lang/Object;': MethodKind.clone,
  'java/lang/System.identityHashCode(Ljava/lang/Object;)I': MethodKind.hashCode,
  'java/lang/System.arraycopy(Ljava/lang/Object;ILjava/lang/Object;II)V': MethodKind.arraycopy,
  'java/lang/Float.floatToRawIntBits(F)I': MethodKind.bitCast,
  'java/lang/Float.intBitsToFloat(I)F': MethodKind.bitCast,
  'java/lang/Double.doubleToRawLongBits(D)J': MethodKind.bitCast_wide,
  'java/lang/Double.longBitsToDouble(J)D': MethodKind.bitCast_wide,
  'java/lang/Math.sin(D)D': MethodKind.java_lang_math_sin,
  'java/lang/Math.cos(D)D': MethodKind.java_lang_math_cos,
  'java/lang/Math.tan(D)D': MethodKind.java_lang_math_tan,
  'java/lang/Math.log(D)D': MethodKind.java_lang_math_log,
  'java/lang/Math.log10(D)D': MethodKind.java_lang_math_log10,
  'java/lang/Math.exp(D)D': MethodKind.java_lang_math_exp,
  'java/lang/Math.pow(DD)D': MethodKind.java_lang_math_pow,
  'java/lang/Math.abs(D)D': MethodKind.java_lang_math_abs,
  'java/lang/Math.sqrt(D)D': MethodKind.java_lang_math_sqrt,
  'java/lang/Math.fma(DDD)D': MethodKind.java_lang_math_fma,
};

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
  for (const signature of Object.keys(builtInEntries)) {
    const [holder, method, descriptor] = signature.split(/\.|(?=\()/);
    const flags = Access.public | Access.native | (isObject ? 0 : Access.static);
    if (holder === name) builder.method(flags, method, descriptor);
  }
  return builder.toBytes();
}
