import type { Code } from '../attributes/types.js';
import type { ClassFile, Member } from '../class-file.js';
import type { MemberReference } from '../constant-pool.js';
import { Type } from '../constants.js';
import { type Signature, TypeTable } from './types.js';

/** An instruction that is being analysed. */
export interface Site {
  readonly method: Member;
  readonly bci: number;
}

/**
 * What the dataflow asks of whoever runs it on a class. The verifier loads classes to test all that
 * the code assumes of them. To compute stack maps, they are needed only where paths join.
 */
export abstract class FlowContext {
  /** The type of the class itself. */
  readonly current: Type;
  private readonly signatures: (Signature | undefined)[];
  private readonly classes: (Type | undefined)[];

  /** @param infers whether the rules are those of type inference, which differ in a few corners. */
  constructor(
    readonly file: ClassFile,
    currentName: string,
    readonly infers: boolean,
    readonly types = new TypeTable(),
  ) {
    // An edit makes a context for each method, which must not cost as much as a vast pool.
    const room = Math.min(file.pool.count, 2048);
    this.classes = new Array<Type | undefined>(room);
    this.signatures = new Array<Signature | undefined>(room);
    this.current = this.classes[file.thisClass] = types.named(currentName);
  }

  /** The type of a Class constant. */
  classAt(index: number): Type {
    return (this.classes[index] ??= this.types.named(this.file.pool.className(index)));
  }

  /** The types in the descriptor of a method, call site or field. A field's type is what it returns. */
  signatureAt(index: number): Signature {
    return (this.signatures[index] ??= this.types.signature(this.file.pool.descriptorOf(index)));
  }

  abstract fail(site: Site, reason: string): never;

  /** @param isReadable whether the table is well formed, though it does not fit the code. */
  abstract badStackMap(site: Site, what: string, isReadable: boolean): never;

  /** Is told of the work done, in slots visited, and fails when that is too much. */
  abstract spend(site: Site, work: number): void;

  /** Returns, for each bci at which an instruction starts, where it ends. The others have 0. */
  abstract checkCode(method: Member, body: Code): readonly number[];

  /** Where two classes join. An interface counts as Object, which is assignable to any interface. */
  abstract commonSuperclass(known: Type, incoming: Type): Type;

  /** Takes it that `from` is assignable to the class `to`, which only their class files can tell. */
  protected abstract assume(site: Site, from: Type, to: Type, reason: string): void;

  /** Whether it matters of which class an operand is. If not, a member's class need not be read. */
  get heedsClasses(): boolean {
    return true;
  }

  /** Is told that a member is used through an object of type `receiver`. */
  requireAccess(_site: Site, _member: MemberReference, _receiver: Type): void {}

  /** Is told of a class that HotSpot loads though no check needs it. */
  preload(_site: Site, _type: Type): void {}

  /** Fails unless `from` is assignable to `to`, or may be assumed to be. */
  require(site: Site, from: Type, to: Type, reason: string): void {
    const { types } = this;
    let source = from;
    let target = to;
    while (source !== target && target !== Type.top) {
      if (source < Type.null || target <= Type.null) this.mismatch(site, from, to, reason);
      if (source === Type.null || target === Type.object) return;
      if (!types.isArray(target)) return this.assume(site, source, target, reason);
      if (!types.isArray(source) || !types.holdsReferences(source)) {
        this.mismatch(site, from, to, reason);
      }
      this.spend(site, 8);
      source = types.componentOf(source);
      target = types.componentOf(target);
    }
  }

  protected mismatch(site: Site, from: Type, to: Type, reason: string): never {
    const { types } = this;
    this.fail(
      site,
      `${reason}: ${types.describe(from)} is not assignable to ${types.describe(to)}`,
    );
  }
}
