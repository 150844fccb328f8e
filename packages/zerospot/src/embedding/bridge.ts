import type { Ref } from '@zerospot/arena';
import { Access } from '@zerospot/classfile/constants';
import type { JavaValue } from '@zerospot/interpreter';
import {
  type ClassLoaderData,
  type Field,
  findClass,
  type Handle,
  initializeClass,
  JavaCalls,
  javaLang,
  type JavaThread,
  type Klass,
  resolveType,
  type Routine,
  selectMethod,
  type Vm,
} from '@zerospot/runtime';
import type { JavaObject, JavaResult } from './api.js';
import { Callbacks, type Implementation } from './callbacks.js';
import type { CallerFrame } from './caller-frame.js';
import { Callers } from './callers.js';
import { fromJava } from './from-java.js';
import { publicField } from './members.js';
import { chooseOverload } from './overloads.js';
import { ClassReference, ObjectReference, type Reference } from './references.js';
import { Roots } from './roots.js';
import type { Session } from './session.js';
import { bytesOf, elementBytes, rawValue, toJava } from './to-java.js';

/** What JavaScript can do to a running VM, as routines for its threads. */
export class Bridge {
  readonly roots: Roots;
  readonly callers: Callers;
  readonly callbacks: Callbacks;

  /** @param loader The system class loader, which finds the classes that JavaScript names. */
  constructor(
    private readonly session: Session,
    readonly vm: Vm,
    readonly loader: ClassLoaderData,
    readonly frame: CallerFrame,
  ) {
    this.roots = new Roots(vm);
    this.callers = new Callers(this);
    this.callbacks = new Callbacks(this);
  }

  refer(object: Ref): JavaObject {
    const { externalName } = this.vm.objects.klassOf(object);
    const reference = new ObjectReference(this.session, externalName);
    this.roots.hold(reference, object);
    return reference;
  }

  objectOf(reference: ObjectReference): Ref {
    const object = this.roots.get(reference);
    if (object !== undefined) return object;
    throw new TypeError(`This ${reference.className} has been released, or is of another VM`);
  }

  /** The class that a reference names, or the class of its object. */
  *classOf(thread: JavaThread, reference: Reference): Routine<Klass> {
    if (!(reference instanceof ClassReference)) {
      return this.vm.objects.klassOf(this.objectOf(reference as ObjectReference));
    }
    const name = reference.name.replaceAll('.', '/');
    const klass = yield* findClass(thread, this.loader, name);
    if (!klass) throw javaLang('ClassNotFoundException', reference.name);
    return klass;
  }

  *call(
    thread: JavaThread,
    target: Reference,
    name: string,
    args: readonly unknown[],
  ): Routine<JavaResult> {
    const klass = yield* this.classOf(thread, target);
    let receiver = this.receiverOf(thread, target);
    const overload = yield* chooseOverload(this, thread, klass, !!receiver, name, args);
    const { method, parameters, values } = overload;
    const converted: (JavaValue | Handle)[] = [];
    for (const [index, value] of values.entries()) {
      converted.push(yield* toJava(this, thread, value, parameters[index]));
    }

    const isConstructor = method.name === '<init>';
    if (isConstructor && klass.accessFlags & Access.abstract) {
      throw javaLang('InstantiationException', klass.externalName);
    }
    let result: JavaValue = 0;
    if (isConstructor) {
      receiver = yield* JavaCalls.construct(thread, klass, method.descriptor, converted);
    } else if (method.isStatic) {
      yield* initializeClass(thread, method.holder);
      result = yield* JavaCalls.call<JavaValue>(thread, method, converted);
    } else {
      const selected = selectMethod(klass, method);
      result = yield* JavaCalls.call<JavaValue>(thread, selected, [receiver!, ...converted]);
    }

    // Methods such as InputStream.read give their result in an array that they were passed.
    for (const [index, value] of values.entries()) {
      if (!ArrayBuffer.isView(value)) continue;
      const array = rawValue(converted[index]) as Ref;
      bytesOf(value).set(elementBytes(this.vm, array, value.byteLength));
    }
    return isConstructor ? this.refer(receiver!.ref) : fromJava(this, method.resultType, result);
  }

  *get(thread: JavaThread, target: Reference, name: string): Routine<JavaResult> {
    const [field, object] = yield* this.findField(thread, target, name);
    return fromJava(this, field.type, field.get(object.ref));
  }

  *set(thread: JavaThread, target: Reference, name: string, value: unknown): Routine {
    const [field, object] = yield* this.findField(thread, target, name);
    if (field.accessFlags & Access.final) {
      throw new TypeError(`${field.holder.externalName}.${name} is final`);
    }
    const type = yield* resolveType(thread, field.holder, field.descriptor);
    const converted = yield* toJava(this, thread, value, type);
    field.set(object.ref, rawValue(converted));
  }

  *implement(
    thread: JavaThread,
    target: ClassReference,
    implementation: Implementation,
  ): Routine<JavaObject> {
    const klass = yield* this.classOf(thread, target);
    return this.refer((yield* this.callbacks.implement(thread, klass, implementation)).ref);
  }

  private receiverOf(thread: JavaThread, target: Reference): Handle | undefined {
    return target instanceof ObjectReference ? thread.handle(this.objectOf(target)) : undefined;
  }

  /** A field, and the object or mirror that it lies in. */
  private *findField(
    thread: JavaThread,
    target: Reference,
    name: string,
  ): Routine<[Field, Handle]> {
    const klass = yield* this.classOf(thread, target);
    const receiver = this.receiverOf(thread, target);
    const field = publicField(klass, name);
    if (field?.isStatic) {
      yield* initializeClass(thread, field.holder);
      return [field, thread.handle(field.holder.mirror)];
    }
    if (field && receiver) return [field, receiver];
    const kind = receiver ? 'field' : 'static field';
    throw new TypeError(`${klass.externalName} has no public ${kind} ${name}`);
  }
}
