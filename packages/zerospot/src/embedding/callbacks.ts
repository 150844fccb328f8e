import type { Ref } from '@zerospot/arena';
import { BasicType } from '@zerospot/arena/constants';
import { ClassBuilder } from '@zerospot/classfile';
import { Access } from '@zerospot/classfile/constants';
import type { JavaValue } from '@zerospot/interpreter';
import {
  defineClass,
  type Handle,
  JavaCalls,
  javaField,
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
import type { Bridge } from './bridge.js';
import { JavaException } from './errors.js';
import { fromJava } from './from-java.js';
import { abstractMethods, functionalMethod, interfaceMethods } from './members.js';
import { rawValue, toJava } from './to-java.js';

export type Implementation = JavaCallback | Readonly<Record<string, JavaCallback>>;

/** What stands behind one Java object. It owns the root of a WeakReference to that object. */
interface Entry {
  readonly methods: Readonly<Record<string, JavaCallback>>;
}

const referentField = javaField('java/lang/ref/Reference', 'referent');
const FIRST_SWEEP = 256;

/** Java objects whose methods are JavaScript functions. Each interface gets a class of natives. */
export class Callbacks {
  /** By interface and the names of the methods that are defined. */
  private readonly classes = new Map<string, Klass>();
  private readonly entries = new Map<bigint, Entry>();
  private lastId = 0n;
  private classCount = 0;
  private nextSweep = FIRST_SWEEP;

  constructor(private readonly bridge: Bridge) {}

  *implement(thread: JavaThread, type: Klass, implementation: Implementation): Routine<Handle> {
    const methods = byName(type, implementation);
    const klass = yield* this.classFor(thread, type, definedMethods(type, methods));
    const object = yield* JavaCalls.construct(thread, klass, '()V');
    const weak = 'java/lang/ref/WeakReference';
    const watcher = yield* JavaCalls.construct(thread, weak, '(Ljava/lang/Object;)V', [object]);

    if (this.entries.size >= this.nextSweep) this.forgetDeadObjects();
    const entry = { methods };
    this.bridge.roots.hold(entry, watcher.ref);
    this.entries.set(++this.lastId, entry);
    klass.findField('id')!.set(object.ref, this.lastId);
    return object;
  }

  private forgetDeadObjects(): void {
    const { roots, vm } = this.bridge;
    for (const [id, entry] of this.entries) {
      if (referentField.get(vm, roots.get(entry)!) !== 0) continue;
      roots.release(entry);
      this.entries.delete(id);
    }
    this.nextSweep = Math.max(FIRST_SWEEP, 2 * this.entries.size);
  }

  private *classFor(thread: JavaThread, type: Klass, methods: Method[]): Routine<Klass> {
    const key = [type.address, ...methods.map(({ name }) => name)].join(';');
    const known = this.classes.get(key);
    if (known) return known;

    const className = `zerospot/JavaScript$${++this.classCount}`;
    const builder = new ClassBuilder(className, { interfaces: [type.name] });
    builder.field(Access.private, 'id', 'J');
    builder.defaultConstructor(Access.private);
    for (const { name, descriptor } of methods) {
      builder.method(Access.public | Access.native, name, descriptor);
    }
    const loader = type.loader.isBuiltIn ? this.bridge.loader : type.loader;
    const request = { loader, name: className, bytes: builder.toBytes(), source: undefined };
    const klass = yield* defineClass(thread, request);
    for (const method of klass.methods) {
      if (method.isNative) method.native = (caller, ...values) => this.call(caller, method, values);
    }
    this.classes.set(key, klass);
    return klass;
  }

  /** Natives get raw references, so they are converted before the routine's first step. */
  private call(
    thread: JavaThread,
    method: Method,
    [receiver, ...values]: (JavaValue | boolean)[],
  ): Routine<NativeResult> {
    const id = method.holder.findField('id')!.get(receiver as Ref) as bigint;
    const { methods } = this.entries.get(id)!;
    const args = values.map((value, index) =>
      typeof value === 'boolean'
        ? value
        : fromJava(this.bridge, method.parameterTypes[index + 1], value),
    );
    return this.awaitResult(thread, method, () => methods[method.name](...args));
  }

  private *awaitResult(
    thread: JavaThread,
    method: Method,
    call: () => unknown,
  ): Routine<NativeResult> {
    const { bridge } = this;
    const outcome = yield* bridge.callers.callJavaScript(thread, call);
    if (outcome.status === 'rejected') throw this.inJavaTerms(thread, outcome.reason);
    if (method.resultType === BasicType.void) return undefined;
    const { holder, signature } = method;
    const type = yield* resolveType(thread, holder, signature.returns);
    try {
      return rawValue(yield* toJava(bridge, thread, outcome.value, type));
    } catch (error) {
      if (!(error instanceof TypeError)) throw error;
      throw javaLang('ClassCastException', `${error.message}, the result of ${method.name}`);
    }
  }

  /** An exception that came from this VM goes back as itself. */
  private inJavaTerms(thread: JavaThread, error: unknown): unknown {
    const original = error instanceof JavaException && this.bridge.roots.get(error.throwable);
    if (original) return new JavaThrowable(thread.handle(original));
    return javaLang('RuntimeException', String(error));
  }
}

function byName(type: Klass, implementation: Implementation): Entry['methods'] {
  if (!type.isInterface || !(type.accessFlags & Access.public)) {
    throw new TypeError(`${type.externalName} is not a public interface`);
  }
  if (typeof implementation !== 'function') return Object(implementation);
  const method = functionalMethod(type);
  if (method) return { [method.name]: implementation };
  throw new TypeError(`${type.externalName} is not a functional interface: pass an object`);
}

/** The interface's methods for which there are functions. Object's own do not count as such. */
function definedMethods(type: Klass, methods: Entry['methods']): Method[] {
  const isDefined = ({ name }: Method): boolean =>
    typeof methods[name] === 'function' && methods[name] !== Reflect.get(Object.prototype, name);
  const missing = abstractMethods(type).filter((method) => !isDefined(method));
  if (missing.length === 0) return interfaceMethods(type).filter(isDefined);
  const names = [...new Set(missing.map(({ name }) => name))].join(', ');
  throw new TypeError(`An implementation of ${type.externalName} also needs ${names}`);
}
