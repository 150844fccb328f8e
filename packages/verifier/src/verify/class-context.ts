import type { ClassFile, Member, MemberReference } from '@zerospot/classfile';
import { Access } from '@zerospot/classfile/constants';
import { errorAt } from '../errors.js';
import { type ClassInfo, type Hierarchy, isSubclass } from './hierarchy.js';
import { Type, TypeTable } from './types.js';

/** An instruction that is being verified. */
export interface Site {
  readonly method: Member;
  readonly bci: number;
}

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
export class ClassContext<Y = unknown> {
  readonly types: TypeTable;
  private readonly loaded = new Map<Type, ClassInfo>();
  private readonly superclassNames = new Set<string>();
  private readonly assumed = new Map<Type | MemberReference, Set<Type>>();
  private unsettled: Assumption[] = [];
  private workLeft = maxWork;

  /** @param infers whether the rules are those of type inference, which differ in a few corners. */
  constructor(
    readonly file: ClassFile,
    private readonly hierarchy: Hierarchy<Y>,
    readonly infers: boolean,
  ) {
    const { current } = hierarchy;
    this.types = new TypeTable(file, current.name);
    this.loaded.set(this.types.current, current);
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

  /** Refuses the class, now or when it is settled, unless `from` is assignable to `to`. */
  require(site: Site, from: Type, to: Type, reason: string): void {
    const { types } = this;
    let source = from;
    let target = to;
    while (source !== target && target !== Type.top) {
      if (source < Type.null || target <= Type.null) this.mismatch(site, from, to, reason);
      if (source === Type.null || target === Type.object) return;
      if (!types.isArray(target)) return this.assume(site, source, target, undefined, reason);
      if (!types.isArray(source) || !types.holdsReferences(source)) {
        this.mismatch(site, from, to, reason);
      }
      this.spend(site, 8);
      source = types.componentOf(source);
      target = types.componentOf(target);
    }
  }

  /** The check of JVMS §4.10.1.8, for the use of a member through an object of type `receiver`. */
  requireAccess(site: Site, member: MemberReference, receiver: Type): void {
    if (receiver === this.types.current || !this.isSuperclass(member.className)) return;
    const holder = this.types.classAt(member.classIndex);
    this.assume(site, receiver, holder, member, 'Bad access to protected data');
  }

  /** Has a class loaded in its turn. HotSpot does so with Throwable, lest memory be short later. */
  preload(site: Site, type: Type): void {
    this.assume(site, type, type, undefined, '');
  }

  /** The class of that type, if it has been needed before. */
  classIfLoaded(type: Type): ClassInfo | undefined {
    return this.loaded.get(type);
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
          this.mismatch(assumption, from, this.types.current, reason);
        }
      }
    }
  }

  private assume(
    { method, bci }: Site,
    from: Type,
    to: Type,
    member: MemberReference | undefined,
    reason: string,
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
    return yield* this.isAssignable(receiver, this.types.current);
  }

  private mismatch(site: Site, from: Type, to: Type, reason: string): never {
    const { types } = this;
    this.fail(
      site,
      `${reason}: ${types.describe(from)} is not assignable to ${types.describe(to)}`,
    );
  }
}
