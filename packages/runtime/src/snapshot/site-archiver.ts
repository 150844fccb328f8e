import type { Address } from '@zerospot/arena';
import { MethodField } from '@zerospot/arena/constants';
import { Access, ConstantTag } from '@zerospot/classfile/constants';
import { guardOf, resolutionAt } from '@zerospot/interpreter';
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
import { Site } from '../traps/site.js';
import { INITIALIZED, PendingSitesBuilder } from './pending-sites.js';
import { attempt } from './prelink.js';

/** What an instruction becomes once the class that it names has been resolved. */
interface Prospect {
  readonly outcome: Outcome;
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
      const isComplete = this.run.arena.u8[(bcp + distance) * 4 + 1] !== Bytecode.resolve;
      if (guard === 0) {
        if (isComplete || guardOf(this.run.arena, original, bcp + distance) !== 0)
          this.resolve(twin, bcp);
      } else if (isComplete) {
        // The snapshot has resolved it, and left only the guard.
        this.pending.add(guard, INITIALIZED, twin, bcp, resolutionAt(arena, twin, bcp), guard);
      }
    }
  }

  private resolve(record: Address, bcp: Address): void {
    const { vm } = this.thread;
    const site = new Site(vm, record, bcp);
    const prospect = this.prospectOf(site);
    if (!prospect) return;
    const { named } = prospect;
    const { resolution, initializes } = prospect.outcome;
    const guard = initializes && !initializes.isInitialized ? initializes.address : 0;
    if (guard !== 0) this.pending.add(guard, INITIALIZED, record, bcp, resolution, guard);

    const { holder } = site;
    // No loader is asked for these, so there is nothing to wait for.
    const isSure =
      named === holder ||
      named.isPrimitive ||
      (holder.loader.isBoot && named.address < this.snapshotEnd);
    if (!isSure)
      this.pending.add(named.address, this.sourceOf(holder), record, bcp, resolution, guard);
    // The snapshot's own code is not saved again.
    else if (record >= this.snapshotEnd) vm.rewriter.resolve(record, bcp, resolution, guard);
  }

  private prospectOf(site: Site): Prospect | undefined {
    const { prospects } = this;
    if (site.holder !== this.owner) prospects.clear();
    this.owner = site.holder;
    const key = (site.index << 8) | site.op;
    if (prospects.has(key)) return prospects.get(key);
    const prospect = attempt(() => (site.namesMember ? this.memberUse(site) : this.classUse(site)));
    if (!prospect?.outcome.isForThisSiteOnly) prospects.set(key, prospect);
    return prospect;
  }

  /** Any other constant is an object, which each run must make for itself. */
  private classUse(site: Site): Prospect | undefined {
    const { holder, index } = site;
    const named =
      holder.pool.tag(index) === ConstantTag.class && classAtHand(this.thread, holder, index);
    return named ? { outcome: resolveClassUse(site, named), named: named.bottom } : undefined;
  }

  /** Undefined where to resolve the member does more than to resolve its class. */
  private memberUse(site: Site): Prospect | undefined {
    const { thread } = this;
    const { holder: owner, op, index } = site;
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
    const outcome = resolveMemberUse(site);
    return outcome && { outcome, named: named.bottom };
  }
}
