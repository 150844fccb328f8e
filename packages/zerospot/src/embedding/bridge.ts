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
import { Callbacks, type Implementation, type Methods } from './callbacks.js';
import type { CallerFrame } from './caller-frame.js';
import { Callers } from './callers.js';
import { fromJava } from './from-java.js';
import { targetFor } from './java-type.js';
import { fieldNamed, methodsNamed, parseWritten, type Reach } from './members.js';
import { Mistake } from './mistake.js';
import { chooseOverload, type Overload } from './overloads.js';
import { PlainCopy } from './plain-copy.js';
import { Pressure } from './pressure.js';
import { referenceClassOf } from './prototypes.js';
import type { ClassReference } from './references.js';
import { Root, Roots } from './roots.js';
import type { Session } from './session.js';
import { rawValue, ToJava } from './to-java.js';

/** A captured reference: a class, or an object. */
export type Target = ClassReference | Root;

/** What JavaScript can do to a running VM, as routines for its threads. Values have been captured. */
export class Bridge {
  readonly roots: Roots;
  readonly callers: Callers;
  readonly callbacks: Callbacks;
  readonly pressure: Pressure;

  /** @param loader The system class loader, which finds the classes that JavaScript names. */
  constructor(
    readonly session: Session,
    readonly vm: Vm,
    readonly loader: ClassLoaderData,
    readonly frame: CallerFrame,
  ) {
    this.roots = new Roots(vm);
    this.callers = new Callers(this);
    this.callbacks = new Callbacks(this);
    this.pressure = new Pressure(vm, this.roots, this.callbacks);
  }

  refer(object: Ref, reach: 'public' | 'protected' = 'public'): JavaObject {
    const klass = this.vm.objects.klassOf(object);
    const JavaObject = referenceClassOf(this.vm, klass, reach);
    const reference = new JavaObject(this.session, klass.externalName, reach);
    this.roots.hold(reference, object);
    return reference as unknown as JavaObject;
  }

  /** The class that a target names, or the class of its object. */
  *classOf(thread: JavaThread, target: Target): Routine<Klass> {
    if (target instanceof Root) return target.klass;
    const klass = yield* findClass(thread, this.loader, target.name.replaceAll('.', '/'));
    if (!klass) throw javaLang('ClassNotFoundException', target.name);
    return klass;
  }

  *call(
    thread: JavaThread,
    target: Target,
    name: string,
    args: readonly unknown[],
    reach: Reach,
  ): Routine<JavaResult> {
    const own = yield* this.classOf(thread, target);
    // The class that `extend` makes has one direct supertype, but for Object.
    const klass = reach === 'super' ? (own.interfaces[0] ?? own.superclass) : own;
    const hasReceiver = target instanceof Root;
    const overload = yield* chooseOverload(thread, { klass, hasReceiver, reach }, name, args);
    const { method } = overload;
    if (method.name === '<init>') {
      if (klass.accessFlags & Access.abstract) {
        throw javaLang('InstantiationException', klass.externalName);
      }
      const object = yield* this.withArguments(thread, overload, (values) =>
        JavaCalls.construct(thread, klass, method.descriptor, values),
      );
      return this.refer(object.ref);
    }
    if (method.isStatic) yield* initializeClass(thread, method.holder);
    const result = yield* this.withArguments(thread, overload, (values) =>
      hasReceiver && !method.isStatic
        ? JavaCalls.call<JavaValue>(thread, selectMethod(klass, method), [target.object, ...values])
        : JavaCalls.call<JavaValue>(thread, method, values),
    );
    return fromJava(this, method.resultType, result);
  }

  /** Reads the field that the one argument names, or else calls a method `get`. */
  *get(
    thread: JavaThread,
    target: Target,
    args: readonly unknown[],
    reach: Reach,
  ): Routine<JavaResult> {
    const field = yield* this.findField(thread, target, 'get', args, reach);
    if (!field) return yield* this.call(thread, target, 'get', args, reach);
    return fromJava(this, field.type, field.get(holderOf(field, target)));
  }

  /** Writes the field that the first of two arguments names, or else calls a method `set`. */
  *set(
    thread: JavaThread,
    target: Target,
    args: readonly unknown[],
    reach: Reach,
  ): Routine<JavaResult> {
    const field = yield* this.findField(thread, target, 'set', args, reach);
    if (!field) return yield* this.call(thread, target, 'set', args, reach);
    if (field.accessFlags & Access.final) {
      throw new Mistake(`${field.holder.externalName}.${field.name} is final`);
    }
    const klass = yield* resolveType(thread, field.holder, field.descriptor);
    const type = yield* targetFor(thread, args[1], field, 1, klass);
    const converted = yield* new ToJava(this, thread).convert(args[1], type);
    field.set(holderOf(field, target), rawValue(converted));
    return undefined;
  }

  *implement(
    thread: JavaThread,
    target: ClassReference,
    implementation: Implementation,
  ): Routine<JavaObject> {
    const klass = yield* this.classOf(thread, target);
    return this.refer((yield* this.callbacks.implement(thread, klass, implementation)).ref);
  }

  *extend(
    thread: JavaThread,
    target: ClassReference,
    methods: Methods,
    constructor: string,
    args: readonly unknown[],
  ): Routine<JavaObject> {
    if (parseWritten(constructor)[0] !== 'new') {
      throw new Mistake(`${constructor} is no constructor, such as new(int)`);
    }
    const type = yield* this.classOf(thread, target);
    const object = yield* this.callbacks.extend(thread, type, methods);
    const klass = type.isInterface ? type.superclass! : type;
    const scope = { klass, hasReceiver: false, reach: 'protected' } as const;
    const overload = yield* chooseOverload(thread, scope, constructor, args);
    yield* this.withArguments(thread, overload, (values) =>
      JavaCalls.call(thread, overload.method, [object, ...values]),
    );
    return this.refer(object.ref);
  }

  *toJS(thread: JavaThread, target: Target): Routine<unknown> {
    return yield* new PlainCopy(this, thread).of((target as Root).object);
  }

  /** Converts the arguments for a call. However that ends, typed arrays get what it wrote to them. */
  private *withArguments<Result>(
    thread: JavaThread,
    { values, parameters }: Overload,
    call: (values: (JavaValue | Handle)[]) => Routine<Result>,
  ): Routine<Result> {
    const conversion = new ToJava(this, thread);
    const converted: (JavaValue | Handle)[] = [];
    for (const [index, value] of values.entries()) {
      converted.push(yield* conversion.convert(value, parameters[index]));
    }
    try {
      return yield* call(converted);
    } finally {
      conversion.copyBack();
    }
  }

  /** The field that `get` or `set` means, with its class initialised. None if a method is meant. */
  private *findField(
    thread: JavaThread,
    target: Target,
    verb: 'get' | 'set',
    args: readonly unknown[],
    reach: Reach,
  ): Routine<Field | undefined> {
    const klass = yield* this.classOf(thread, target);
    const isUsable = ({ isStatic }: { isStatic: boolean }): boolean =>
      isStatic || target instanceof Root;
    const [name] = args;
    if (typeof name !== 'string' || args.length !== (verb === 'get' ? 1 : 2)) return undefined;
    const field = fieldNamed(klass, name, reach);
    if (field && isUsable(field)) {
      if (field.isStatic) yield* initializeClass(thread, field.holder);
      return field;
    }
    if (methodsNamed(klass, verb, reach).some(isUsable)) return undefined;
    const kind = target instanceof Root ? 'field' : 'static field';
    throw new Mistake(`${klass.externalName} has no public ${kind} ${name}`);
  }
}

/** The object or mirror that a field lies in. */
function holderOf(field: Field, target: Target): Ref {
  return field.isStatic ? field.holder.mirror : (target as Root).object;
}
