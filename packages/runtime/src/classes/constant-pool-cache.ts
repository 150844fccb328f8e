import type { Address, Ref } from '@zerospot/arena';
import { ConstantTag } from '@zerospot/classfile/constants';
import type { Resolution } from '@zerospot/interpreter';
import { JavaError, javaLang, JavaThrowable } from '../java-error.js';
import type { Field } from '../oops/field.js';
import { javaField } from '../oops/java-field.js';
import type { Klass } from '../oops/klass.js';
import { externalMethodName, type Method } from '../oops/method.js';
import type { Routine } from '../routine.js';
import type { JavaThread } from '../threads/java-thread.js';
import { isThrown, materialize } from '../traps/exceptions.js';
import { classAccessError } from './access.js';
import { linkConstant } from './dynamic-linking.js';
import { type LinkInfo, LinkResolver } from './link-resolver.js';

const detailMessageField = javaField('java/lang/Throwable', 'detailMessage');
const causeField = javaField('java/lang/Throwable', 'cause');

/** Resolves one class's symbolic references, each at most once (JVMS §5.4.3). */
export class ConstantPoolCache {
  /** What instructions have become, by `index << 8 | opcode`, where any other would become the same. */
  readonly instructions = new Map<number, Resolution>();
  /** The roots that hold its method types, method handles and dynamic constants, by index. */
  readonly roots = new Map<number, Address>();
  private readonly resolved = new Map<number, Klass | Field | Method>();
  /** The roots of the LinkageErrors to repeat, by index or, for a call site, by negated bcp. */
  private failures: Map<number, Address> | undefined = undefined;
  /** The class whose rights are checked. The JDK's boot classes are trusted to have them. */
  private readonly accessor: Klass | undefined;

  constructor(private readonly owner: Klass) {
    this.accessor = owner.loader.isBoot ? undefined : owner;
  }

  /** The class at `index`, if that is resolved. */
  knownClass(index: number): Klass | undefined {
    return this.resolved.get(index) as Klass | undefined;
  }

  *resolveClass(thread: JavaThread, index: number): Routine<Klass> {
    const known = this.knownClass(index);
    if (known) return known;
    const { owner, accessor } = this;
    const name = owner.pool.className(index);
    this.repeatFailure(thread, index);
    try {
      // A hidden class is in no loader's table, yet may name itself.
      const klass =
        name === owner.file!.name
          ? owner
          : (owner.loader.find(name) ??
            (yield* owner.vm.dictionary.resolve(thread, owner.loader, name)));
      const error = accessor && classAccessError(accessor, klass);
      if (error) throw error;
      this.resolved.set(index, klass);
      return klass;
    } catch (error) {
      throw yield* this.rememberFailure(thread, index, error);
    }
  }

  *resolveField(thread: JavaThread, index: number): Routine<Field> {
    let field = this.resolved.get(index) as Field | undefined;
    if (field === undefined) {
      field = yield* LinkResolver.resolveField(thread, yield* this.linkInfo(thread, index));
      this.resolved.set(index, field);
    }
    return field;
  }

  *resolveMethod(
    thread: JavaThread,
    index: number,
    isDispatched: boolean = false,
  ): Routine<Method> {
    let method = this.resolved.get(index) as Method | undefined;
    if (method === undefined) {
      const isInterface = this.owner.pool.tag(index) === ConstantTag.interfaceMethodref;
      const link = yield* this.linkInfo(thread, index);
      if (link.klass.isInterface !== isInterface && !isDispatched) {
        const tag = isInterface ? 'Methodref' : 'InterfaceMethodref';
        const name = externalMethodName(link.klass.externalName, link.name, link.descriptor);
        throw javaLang('IncompatibleClassChangeError', `Method '${name}' must be ${tag} constant`);
      }
      method = yield* LinkResolver.resolveMethod(thread, link, isInterface);
      this.resolved.set(index, method);
    }
    return method;
  }

  /** The class that a resolved field or method reference names. */
  namedClass(index: number): Klass {
    return this.knownClass(this.owner.pool.memberReference(index).classIndex)!;
  }

  /** The root that holds a String, MethodType, MethodHandle or Dynamic; primitives are boxed. */
  *resolveRoot(thread: JavaThread, index: number): Routine<Address> {
    const { owner, roots } = this;
    const { vm, pool } = owner;
    if (pool.tag(index) === ConstantTag.string) return vm.strings.literal(pool.string(index));
    if (!roots.has(index)) {
      this.repeatFailure(thread, index);
      let value: Ref;
      try {
        value = yield* linkConstant(thread, owner, index);
      } catch (error) {
        throw yield* this.rememberFailure(thread, index, error);
      }
      // Of the threads that raced to resolve it, the first to finish decides.
      this.repeatFailure(thread, index);
      if (!roots.has(index)) roots.set(index, vm.heap.newRoot(value));
    }
    return roots.get(index)!;
  }

  /** Throws an error like the one that resolution threw before, if it did. */
  repeatFailure(thread: JavaThread, key: number): void {
    const root = this.failures?.get(key);
    if (root === undefined) return;
    const { vm } = thread;
    const first = vm.arena.i32[root];
    const klass = vm.objects.klassOf(first);
    if (!klass.loader.isBoot) throw new JavaThrowable(thread.handle(first));
    // HotSpot keeps the cause for a constant, but not for a call site.
    const cause = key < 0 ? 0 : causeField.get(vm, first);
    throw new JavaError(
      klass.name,
      vm.strings.readOrUndefined(detailMessageField.get(vm, first)),
      cause === first || cause === 0 ? undefined : thread.handle(cause),
    );
  }

  /** Keeps a LinkageError for `repeatFailure`, and returns what to throw now. */
  *rememberFailure(thread: JavaThread, key: number, error: unknown): Routine<unknown> {
    if (!isThrown(thread.vm, error, 'java/lang/LinkageError')) return error;
    const exception = yield* materialize(thread, error);
    this.failures ??= new Map();
    if (!this.failures.has(key)) this.failures.set(key, thread.vm.heap.newRoot(exception.ref));
    return new JavaThrowable(exception);
  }

  private *linkInfo(thread: JavaThread, index: number): Routine<LinkInfo> {
    const { classIndex, name, descriptor } = this.owner.pool.memberReference(index);
    const klass = this.knownClass(classIndex) ?? (yield* this.resolveClass(thread, classIndex));
    return { klass, name, descriptor, accessor: this.accessor };
  }
}
