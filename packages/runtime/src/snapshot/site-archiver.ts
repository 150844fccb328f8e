import type { Address } from '@zerospot/arena';
import { MethodField } from '@zerospot/arena/constants';
import { Access, ConstantTag, Op } from '@zerospot/classfile/constants';
import { guardOf, resolutionAt, resolvedOperand } from '@zerospot/interpreter';
import { Bytecode, Instruction } from '@zerospot/interpreter/constants';
import { classAtHand } from '../classes/class-constants.js';
import { findSignaturePolymorphic } from '../classes/link-resolver.js';
import { resolveMemberAt } from '../classes/member-constants.js';
import type { Field } from '../oops/field.js';
import type { Klass } from '../oops/klass.js';
import { mayConstrain } from '../oops/loader-constraints.js';
import type { Method } from '../oops/method.js';
import type { Universe } from '../oops/universe.js';
import type { JavaThread } from '../threads/java-thread.js';
import { type Outcome, resolveClassUse, resolveMemberUse } from '../traps/instruction-resolver.js';
import { INITIALIZED, PendingSitesBuilder } from './pending-sites.js';
import { attempt } from './prelink.js';

/** What an instruction becomes once the class that it names has been resolved. */
interface Prospect extends Outcome {
  readonly named: Klass;
}

/** Resolves, in the twins' VM, the instructions that a run has resolved. */
export class SiteArchiver {
  readonly pending = new PendingSitesBuilder();
  private readonly snapshotEnd: Address;
  /** Those of the class at hand, by `index << 8 | opcode`. */
  private readonly prospects = new Map<number, Prospect | undefined>();
  private owner: Klass | undefined = undefined;

  constructor(
    private readonly run: Universe,
    private readonly thread: JavaThread,
    private readonly sourceOf: (klass: Klass) => number,
  ) {
    this.snapshotEnd = thread.vm.arena.metadata.top;
  }

  /** Takes a Method record of the run, and its twin's. */
  archive(original: Address, twin: Address): void {
    const { arena } = this.thread.vm;
    const { i32, u8 } = arena;
    const start = i32[twin + MethodField.code];
    const end = start + i32[twin + MethodField.cacheOffset];
    const distance = this.run.arena.i32[original + MethodField.code] - start;
    for (let bcp = start; bcp < end; bcp += Instruction.units) {
      if (u8[bcp * 4 + 1] !== Bytecode.resolve) continue;
      const guard = guardOf(arena, twin, bcp);
      if (this.run.arena.u8[(bcp + distance) * 4 + 1] !== Bytecode.resolve) {
        if (guard === 0) this.resolve(twin, bcp);
        else this.pending.add(guard, INITIALIZED, twin, bcp, resolutionAt(arena, twin, bcp), guard);
      } else if (guard === 0 && guardOf(this.run.arena, original, bcp + distance) !== 0) {
        this.resolve(twin, bcp);
      }
    }
  }

  private resolve(record: Address, bcp: Address): void {
    const { klasses, rewriter } = this.thread.vm;
    const method = klasses.methodAt(record);
    const prospect = this.prospectAt(method, bcp);
    if (!prospect) return;
    const { resolution, initializes, named } = prospect;
    const guard = initializes && !initializes.isInitialized ? initializes.address : 0;
    if (guard !== 0) this.pending.add(guard, INITIALIZED, record, bcp, resolution, guard);

    const { holder } = method;
    const isSure =
      named === holder ||
      named.isPrimitive ||
      (holder.loader.isBoot && named.address < this.snapshotEnd);
    if (!isSure)
      this.pending.add(named.address, this.sourceOf(holder), record, bcp, resolution, guard);
    // The snapshot's own code is not saved again.
    else if (record >= this.snapshotEnd) rewriter.resolve(record, bcp, resolution, guard);
  }

  private prospectAt(method: Method, bcp: Address): Prospect | undefined {
    const { prospects } = this;
    if (method.holder !== this.owner) prospects.clear();
    this.owner = method.holder;
    const bytes = method.code!.code;
    const bci = method.bciAt(bcp);
    const op: Op = bytes[bci];
    const index = resolvedOperand(bytes, bci);
    const key = (index << 8) | op;
    if (prospects.has(key)) return prospects.get(key);
    const prospect = attempt(() =>
      op >= Op.getstatic && op <= Op.invokeinterface
        ? this.memberUse(method, op, index)
        : this.classUse(method, bcp, op, index),
    );
    if (!prospect?.isForThisSiteOnly) prospects.set(key, prospect);
    return prospect;
  }

  /** Any other constant is an object, which each run must make for itself. */
  private classUse(method: Method, bcp: Address, op: Op, index: number): Prospect | undefined {
    if (op === Op.newarray || method.holder.pool.tag(index) !== ConstantTag.class) return undefined;
    const named = classAtHand(this.thread, method.holder, index);
    return named && { ...resolveClassUse(method, bcp, op, named), named: named.bottom };
  }

  /** Undefined where to resolve the member does more than to resolve its class. */
  private memberUse(method: Method, op: Op, index: number): Prospect | undefined {
    const { thread } = this;
    const owner = method.holder;
    const { classIndex, name, descriptor } = owner.pool.memberReference(index);
    const named = classAtHand(thread, owner, classIndex);
    if (!named || findSignaturePolymorphic(named, name)) return undefined;
    // What is left to do is to find nest hosts, which cannot be done if it would run Java.
    for (let next; (next = resolveMemberAt(thread, owner, index, op));) {
      if (!next.next().done) return undefined;
    }
    const { holder, accessFlags } = owner.constants.resolved.get(index) as Field | Method;
    if (holder.loader !== owner.loader && mayConstrain(descriptor)) return undefined;
    const host = accessFlags & Access.private && holder !== owner && owner.nestHost;
    if (host && host !== owner && host !== named) return undefined;
    const outcome = resolveMemberUse(method, op, index);
    return outcome && { ...outcome, named: named.bottom };
  }
}
