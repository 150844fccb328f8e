import type { Address, Ref } from '@zerospot/arena';
import { JavaError, type Klass, type Method, type Vm } from '@zerospot/runtime';

/** A Java exception that was raised outside any call, as by a class that cannot be found. */
export class JavaException extends Error {
  override readonly name = 'JavaException';

  constructor(
    /** The internal name of its class. */
    readonly className: string,
    message: string | undefined,
  ) {
    super(message);
  }
}

/** Runs runtime code for a caller in JavaScript, who expects an Error. */
export function withErrors<Result>(action: () => Result): Result {
  try {
    return action();
  } catch (error) {
    throw error instanceof JavaError ? new JavaException(error.className, error.message) : error;
  }
}

/** The classes of a Harness, which it loads when they are first named. */
export class HarnessClasses {
  /** @internal */
  constructor(private readonly vm: Vm) {}

  /** The class with an internal name, or with an array's descriptor. */
  get(name: string): Klass {
    const klass = withErrors(() => this.vm.dictionary.findBootClass(name));
    if (!klass) throw new JavaException('java/lang/NoClassDefFoundError', name);
    return klass;
  }

  /** The class of an object. */
  of(object: Ref): Klass {
    return this.vm.objects.klassOf(object);
  }

  /** The method that has this Method record. */
  methodAt(method: Address): Method {
    return this.vm.klasses.methodAt(method);
  }

  /** The method that `Class.name`, or `Class.name(descriptor)`, stands for. */
  method(signature: string): Method {
    const [, className, name, descriptor] = /^(.+)\.([^.(]+)(\(.*)?$/.exec(signature) ?? [];
    if (className === undefined) throw new RangeError(`"${signature}" is not Class.method`);
    let klass: Klass | undefined = this.get(className.replaceAll('.', '/'));
    while (klass && !klass.findMethod(name, descriptor)) klass = klass.superclass;
    if (!klass) throw new JavaException('java/lang/NoSuchMethodError', signature);
    if (descriptor !== undefined) return klass.findMethod(name, descriptor)!;
    const overloads = klass.methods.filter((method) => method.name === name);
    if (overloads.length > 1) throw new RangeError(`choose one of ${overloads.join(', ')}`);
    return overloads[0];
  }
}
