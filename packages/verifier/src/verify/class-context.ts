import type { ClassFile, Code, Member, MemberReference } from '@zerospot/classfile';
import { Access, Type } from '@zerospot/classfile/constants';
import { FlowContext, type Site } from '../dataflow.js';
import { errorAt, VerificationError } from '../errors.js';
import { type ClassInfo, type Hierarchy, isSubclass } from './hierarchy.js';
import { StaticConstraints } from './static-constraints.js';

/** Thrown by a merge that cannot go on until this class is loaded. */
export class ClassNeeded {
  constructor(readonly type: Type) {}
}

/** A table that cannot even be read. HotSpot does not then fall back on type inference. */
export class UnreadableStackMap extends VerificationError {}

/** Something that was taken to be true, because only loading a class can tell. */
interface Assumption extends Site {
  readonly from: Type;
  /** `from` is assignable to this class; or, if there is a `member`, may be used to reach it here. */
  readonly to: Type;
  readonly member: MemberReference | undefined;
  readonly reason: string;
}

/**
 * The most work, in slots visited, that one method may take. The methods of a class share it, and
 * each byte of code earns some back, so that the time for a class is linear in its size.
 */
const maxWork = 1 << 25;
const workPerByte = 512;

/**
 * What the methods of one class share while they are verified. Loading a class means yielding, so
 * the checks of instructions only record what they assume of the hierarchy, and run as plain
 * functions. {@link settle} then loads the classes, in the order in which they were needed.
 */
export class ClassContext<Y = unknown> extends FlowContext {
  private readonly loaded = new Map<Type, ClassInfo>();
  private readonly superclassNames = new Set<string>();
  private readonly assumed = new Map<Type | MemberReference, Set<Type>>();
  private unsettled: Assumption[] = [];
  private workLeft = maxWork;

  constructor(
    file: ClassFile,
    private readonly hierarchy: Hierarchy<Y>,
    infers: boolean,
  ) {
    const { current } = hierarchy;
    super(file, current.name, infers);
    this.loaded.set(this.current, current);
    for (let at = current.superclass; at !== null; at = at.superclass) {
      this.superclassNames.add(at.name);
    }
  }

  isSuperclass(name: string): boolean {
    return this.superclassNames.has(name);
  }

  earn(codeLength: number): void {
    this.workLeft = Math.min(maxWork, this.workLeft + workPerByte * codeLength);
  }

  spend(site: Site, work: number): void {
    if ((this.workLeft -= work) < 0) this.fail(site, 'Method is too complex to verify');
  }

  fail({ method, bci }: Site, reason: string): never {
    throw errorAt('java/lang/VerifyError', this.file, method, bci, reason);
  }

  badStackMap({ method, bci }: Site, what: string, isReadable: boolean): never {
    const reason = `StackMapTable format error: ${what}`;
    const error = errorAt(
      'java/lang/ClassFormatError',
      this.file,
      method,
      Math.max(bci, 0),
      reason,
    );
    throw isReadable ? error : new UnreadableStackMap(error.javaClass, error.message);
  }

  checkCode(method: Member, body: Code): readonly number[] {
    return new StaticConstraints(this, method, body).check();
  }

  /** The check of JVMS §4.10.1.8, for the use of a member through an object of type `receiver`. */
  override requireAccess(site: Site, member: MemberReference, receiver: Type): void {
    if (receiver === this.current || !this.isSuperclass(member.className)) return;
    const holder = this.classAt(member.classIndex);
    this.assume(site, receiver, holder, 'Bad access to protected data', member);
  }

  /** Has a class loaded in its turn. HotSpot does so with Throwable, lest memory be short later. */
  override preload(site: Site, type: Type): void {
    this.assume(site, type, type, '');
  }

  commonSuperclass(known: Type, incoming: Type): Type {
    const first = this.loadedClass(known);
    if (first.isInterface) return Type.object;
    const second = this.loadedClass(incoming);
    const ancestors = new Set<ClassInfo>();
    for (let at: ClassInfo | null = first; at !== null; at = at.superclass) ancestors.add(at);
    for (let at: ClassInfo | null = second; at !== null; at = at.superclass) {
      if (ancestors.has(at)) return this.types.named(at.name);
    }
    return Type.object;
  }

  private loadedClass(type: Type): ClassInfo {
    const info = this.loaded.get(type);
    if (info === undefined) throw new ClassNeeded(type);
    return info;
  }

  *load(type: Type): Generator<Y, ClassInfo, void> {
    const info = this.loaded.get(type) ?? (yield* this.hierarchy.lookup(this.types.nameOf(type)));
    this.loaded.set(type, info);
    return info;
  }

  /** Tests what has been assumed so far. */
  *settle(): Generator<Y, void, void> {
    const { unsettled } = this;
    this.unsettled = [];
    for (const assumption of unsettled) {
      const { from, to, member, reason } = assumption;
      if (member === undefined) {
        if (!(yield* this.isAssignable(from, to))) this.mismatch(assumption, from, to, reason);
      } else if (this.isProtected(yield* this.load(to), member)) {
        if (!(yield* this.mayReach(from, member))) {
          this.mismatch(assumption, from, this.current, reason);
        }
      }
    }
  }

  protected assume(
    { method, bci }: Site,
    from: Type,
    to: Type,
    reason: string,
    member?: MemberReference,
  ): void {
    let sources = this.assumed.get(member ?? to);
    if (sources === undefined) this.assumed.set(member ?? to, (sources = new Set()));
    if (sources.has(from)) return;
    sources.add(from);
    this.unsettled.push({ method, bci, from, to, member, reason });
    // An assumption takes far more memory than a slot.
    this.spend({ method, bci }, 64);
  }

  /** Any object is assignable to an interface, so then its own class is not loaded. */
  private *isAssignable(from: Type, to: Type): Generator<Y, boolean, void> {
    const target = yield* this.load(to);
    if (!this.types.isArray(from)) {
      return target.isInterface || isSubclass(yield* this.load(from), target);
    }
    // HotSpot's inference takes an array of primitives for a plain Object.
    if (this.infers && target.isInterface && !this.types.holdsReferences(from)) return true;
    return target.name === 'java/lang/Cloneable' || target.name === 'java/io/Serializable';
  }

  private isProtected(named: ClassInfo, { name, descriptor }: MemberReference): boolean {
    if (!isSubclass(this.hierarchy.current, named)) return false;
    for (let holder: ClassInfo | null = named; holder !== null; holder = holder.superclass) {
      const flags = holder.memberFlags(name, descriptor);
      if (flags === undefined) continue;
      return (flags & Access.protected) !== 0 && !this.hierarchy.isSamePackage(holder);
    }
    return false;
  }

  private *mayReach(receiver: Type, member: MemberReference): Generator<Y, boolean, void> {
    if (receiver === Type.null) return true;
    // An array's clone is public.
    if (this.types.isArray(receiver)) return member.name === 'clone';
    if (receiver === Type.object && !this.infers) return false;
    return yield* this.isAssignable(receiver, this.current);
  }
}
