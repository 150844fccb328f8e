import type { Ref } from '@zerospot/arena';
import { BasicType } from '@zerospot/arena/constants';
import { ClassBuilder } from '@zerospot/classfile';
import { Access } from '@zerospot/classfile/constants';
import type { JavaValue } from '@zerospot/interpreter';
import {
  allocateOrCollect,
  defineClass,
  type Handle,
  initializeClass,
  javaLang,
  type JavaThread,
  JavaThrowable,
  type Klass,
  type Method,
  type NativeResult,
  resolveType,
  type Routine,
} from '@zerospot/runtime';
import type { JavaCallback } from './api.js';
import { ArrayCopy } from './array-copy.js';
import type { Bridge } from './bridge.js';
import { Capture } from './capture.js';
import { JavaException } from './errors.js';
import { fromJava } from './from-java.js';
import { targetFor } from './java-type.js';
import { functionalMethod, isPublic, methodNames } from './members.js';
import { Mistake } from './mistake.js';
import { type Arities, aritiesOf, overriddenMethods } from './overriding.js';
import { prototypeOfThis } from './prototypes.js';
import { rawValue, ToJava } from './to-java.js';
import { elementTypeOf } from './value-types.js';

export type Methods = Readonly<Record<string, JavaCallback>>;
export type Implementation = JavaCallback | Methods;

/** It is emptied when its Java object dies, since a WeakRef may keep it for the rest of the turn. */
interface Box {
  methods: Methods | undefined;
}

/** What stands behind one Java object, and its clones. */
interface Entry {
  /** Undefined during a search for cycles. */
  box: Box | undefined;
  readonly weakBox: WeakRef<Box>;
  /** Whether `this` in the functions is the Java object, and not `methods`. */
  readonly isExtension: boolean;
  /** An `int[]` with the entry's key, which only those objects keep alive. */
  token: Ref;
}

/** The subclasses of one class or interface. */
interface Subclasses {
  readonly methodNames: ReadonlySet<string>;
  readonly byArities: Map<string, Klass>;
}

const TOKEN_FIELD = 'javaScript$token';

/** Java objects whose methods are JavaScript functions. Their classes have natives that call those. */
export class Callbacks {
  private readonly subclasses = new WeakMap<Klass, Subclasses>();
  private readonly entries = new Map<number, Entry>();
  private lastKey = 0;
  private classCount = 0;

  constructor(private readonly bridge: Bridge) {}

  get size(): number {
    return this.entries.size;
  }

  /** Makes an object of an interface. */
  *implement(thread: JavaThread, type: Klass, implementation: Implementation): Routine<Handle> {
    if (!type.isInterface || !isPublic(type)) {
      const advice = type.isInterface ? '' : ': a class takes extend()';
      throw new Mistake(`${type.externalName} is not a public interface${advice}`);
    }
    return yield* this.allocate(thread, type, byName(type, implementation), false);
  }

  /** Makes an object of a subclass, on which a constructor of `type` has yet to run. */
  *extend(thread: JavaThread, type: Klass, methods: Methods): Routine<Handle> {
    if (!isPublic(type) || type.accessFlags & Access.final) {
      throw new Mistake(`${type.externalName} is final or not public, and cannot be extended`);
    }
    if (typeof methods !== 'object' || methods === null) {
      throw new Mistake(`To extend ${type.externalName}, pass an object with functions`);
    }
    return yield* this.allocate(thread, type, methods, true);
  }

  /** Follows the tokens through a collection, and lets go of the functions of those that died. */
  sweep(forward: (object: Ref) => Ref): void {
    for (const [key, entry] of this.entries) {
      entry.token = forward(entry.token);
      if (entry.token !== 0) continue;
      entry.box!.methods = undefined;
      this.entries.delete(key);
    }
  }

  /** Lets go of the functions until `tighten`, and gives them by their tokens. */
  loosen(): Map<Ref, object> {
    const boxes = new Map<Ref, object>();
    for (const entry of this.entries.values()) {
      boxes.set(entry.token, entry.box!);
      entry.box = undefined;
    }
    return boxes;
  }

  /** Takes hold of the functions that V8 has not collected. Java can no longer reach the others. */
  tighten(): void {
    for (const [key, entry] of this.entries) {
      entry.box ??= entry.weakBox.deref();
      if (!entry.box) this.entries.delete(key);
    }
  }

  private *allocate(
    thread: JavaThread,
    type: Klass,
    methods: Methods,
    isExtension: boolean,
  ): Routine<Handle> {
    const { vm, pressure } = this.bridge;
    const klass = yield* this.subclassFor(thread, type, methods);
    pressure.collectIfJavaScriptHasGrown();
    do this.lastKey = (this.lastKey + 1) | 0;
    while (this.entries.has(this.lastKey));
    const object = thread.handle(allocateOrCollect(vm, () => vm.objects.newInstance(klass)));
    const token = allocateOrCollect(vm, () => vm.objects.newIntArray([this.lastKey]));
    klass.findField(TOKEN_FIELD)!.set(object.ref, token);
    const box = { methods };
    this.entries.set(this.lastKey, { box, weakBox: new WeakRef(box), isExtension, token });
    return object;
  }

  private *subclassFor(thread: JavaThread, type: Klass, methods: Methods): Routine<Klass> {
    const known = this.subclasses.get(type) ?? {
      methodNames: methodNames(type, 'protected'),
      byArities: new Map<string, Klass>(),
    };
    this.subclasses.set(type, known);
    let arities: Arities;
    try {
      arities = this.bridge.session.callOut(() => aritiesOf(methods, known.methodNames));
    } catch (error) {
      throw new Mistake(`The functions for ${type.externalName} cannot be read`, error);
    }
    const key = [...arities].join();
    const klass = known.byArities.get(key) ?? (yield* this.define(thread, type, arities));
    known.byArities.set(key, klass);
    return klass;
  }

  private *define(thread: JavaThread, type: Klass, arities: Arities): Routine<Klass> {
    const overridden = overriddenMethods(type, arities);
    const name = `zerospot/JavaScript$${++this.classCount}`;
    const supertype = type.isInterface ? { interfaces: [type.name] } : { superName: type.name };
    const builder = new ClassBuilder(name, supertype);
    builder.field(Access.private | Access.transient | Access.synthetic, TOKEN_FIELD, '[I');
    for (const method of overridden.keys()) {
      const flags = method.accessFlags & (Access.public | Access.protected | Access.varargs);
      builder.method(flags | Access.native, method.name, method.descriptor);
    }
    const loader = type.loader.isBuiltIn ? this.bridge.loader : type.loader;
    const request = { loader, name, bytes: builder.toBytes(), source: undefined };
    const klass = yield* defineClass(thread, request);
    for (const [method, key] of overridden) {
      klass.findMethod(method.name, method.descriptor)!.native = (caller, ...values) =>
        this.call(caller as JavaThread, method, key, values);
    }
    yield* initializeClass(thread, klass);
    return klass;
  }

  /** Natives get raw references, so they are converted before the routine's first step. */
  private call(
    thread: JavaThread,
    method: Method,
    key: string,
    [receiver, ...values]: (JavaValue | boolean)[],
  ): Routine<NativeResult> {
    const { bridge } = this;
    const { box, isExtension } = this.entryOf(receiver as Ref);
    const methods = box!.methods!;
    let self: object = methods;
    if (isExtension) {
      self = bridge.refer(receiver as Ref, 'protected');
      Object.setPrototypeOf(self, prototypeOfThis(Object.getPrototypeOf(self), methods));
    }
    const twins: [ArrayCopy, Handle][] = [];
    const args = values.map((value, index) => {
      if (typeof value === 'boolean') return value;
      const converted = fromJava(bridge, method.parameterTypes[index + 1], value);
      const elementType = elementTypeOf(converted);
      if (elementType) {
        const copy = new ArrayCopy(converted as ArrayBufferView, elementType);
        twins.push([copy, thread.handle(value as Ref)]);
      }
      return converted;
    });
    return this.awaitResult(thread, method, twins, () => methods[key].apply(self, args));
  }

  private entryOf(receiver: Ref): Entry {
    const { objects } = this.bridge.vm;
    const token = objects.klassOf(receiver).findField(TOKEN_FIELD)?.get(receiver) as Ref;
    const entry = token && this.entries.get(objects.element(token, 0));
    if (entry) return entry;
    throw javaLang('IllegalStateException', 'This object was not made by JavaScript');
  }

  private *awaitResult(
    thread: JavaThread,
    method: Method,
    twins: readonly [ArrayCopy, Handle][],
    call: () => unknown,
  ): Routine<NativeResult> {
    const { bridge } = this;
    const isVoid = method.resultType === BasicType.void;
    const outcome = yield* bridge.callers.callJavaScript(thread, call, (result) => {
      return new Capture(bridge.roots, isVoid ? [] : [result]);
    });
    for (const [copy, twin] of twins) copy.copyBackToJava(bridge.vm, twin.ref);
    if ('error' in outcome) throw this.inJavaTerms(thread, outcome.error);
    if (isVoid) return undefined;
    const capture = outcome.result;
    try {
      const [value] = capture.values;
      const klass = yield* resolveType(thread, method.holder, method.signature.returns);
      const type = yield* targetFor(thread, value, method, 1, klass);
      return rawValue(yield* new ToJava(bridge, thread).convert(value, type));
    } catch (error) {
      if (!(error instanceof Mistake)) throw error;
      throw javaLang('ClassCastException', `${error.message}, the result of ${method.name}`);
    } finally {
      capture.close();
    }
  }

  /** An exception that came from this VM goes back as itself. */
  private inJavaTerms(thread: JavaThread, error: unknown): unknown {
    const { roots, session } = this.bridge;
    const original = error instanceof JavaException && roots.of(error.throwable);
    if (original) return new JavaThrowable(thread.handle(original.object));
    return javaLang(
      'RuntimeException',
      session.callOut(() => textOf(error)),
    );
  }
}

function textOf(error: unknown): string {
  try {
    return String(error);
  } catch {
    return 'JavaScript threw a value that has no text';
  }
}

function byName(type: Klass, implementation: Implementation): Methods {
  if (typeof implementation !== 'function') return Object(implementation);
  const method = functionalMethod(type);
  if (method) return { [method.name]: implementation };
  throw new Mistake(`${type.externalName} is not a functional interface: pass an object`);
}
