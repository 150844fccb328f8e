import type { Address } from '@zerospot/arena';
import { decodeInstructions } from '@zerospot/classfile';
import { Bytecode, Trap } from '@zerospot/interpreter/constants';
import type { JavaThread, Method } from '@zerospot/runtime';
import { calleeOf, currentBcp, currentMethod, frameDepth } from '../debug/stepper.js';
import type { Both, FusedForm, Listing, StepFacts } from '../model.js';
import { instructionAt, rewrittenName } from '../stacks/locations.js';
import type { FusedForms, Match } from './fused-forms.js';
import type { Place } from './motions.js';

/** Of a call into other classes than the program's, which mostly means the JDK, only the start is shown. */
const STEPS_PER_EXCURSION = 6;

/** The return that leaves a result cached as one of this type is, by its descriptor's letter. */
const RETURNS: Partial<Record<string, string>> = {
  V: 'return',
  J: 'lreturn',
  F: 'freturn',
  D: 'dreturn',
};

/** A bytecode that begins. */
export interface Visit extends Place {
  readonly method: Method;
  readonly bcp: Address;
  /** -1 where it is not known. */
  readonly line: number;
}

/** Where a backend is in the fused form that it runs. */
type Progress = { readonly match: Match; readonly part: number } | undefined;

type Mutable<Value> = { -readonly [Key in keyof Value]: Value[Key] };

export function listingOf(method: Method): Listing {
  const { packageName, sourceFile } = method.holder;
  return {
    method: method.toString(),
    sourcePath: sourceFile && [packageName, sourceFile].filter(Boolean).join('/'),
    lines: decodeInstructions(method.code!.code).map(({ bci }) => ({
      bci,
      text: instructionAt(method, bci),
    })),
  };
}

/** A return that unlocks, and a call that builds no frame, both end as a plain return does. */
function dispatcher({ method, bcp, depth }: Visit, depthNow: number): string {
  const name = rewrittenName(method, bcp);
  let descriptor: string;
  if (name === Bytecode[Bytecode.return_unlocking]) {
    descriptor = method.descriptor;
  } else if (name.includes('invoke') && depth === depthNow) {
    descriptor = instructionAt(method, method.bciAt(bcp));
  } else {
    return name;
  }
  return RETURNS[descriptor[descriptor.lastIndexOf(')') + 1]] ?? 'ireturn';
}

/** Follows one thread from bytecode to bytecode, chooses those that are steps, and describes them. */
export class StepFollower {
  /** The bytecode that has begun, and the one before it unless the runtime has had a turn since. */
  private current: Visit | undefined;
  private previous: Visit | undefined;
  /** Where each activation of the program's own methods last was, the youngest last. */
  private readonly activations: Visit[] = [];
  private progress: Progress[] = [];
  private excursion = 0;
  private skipped = 0;
  /** The traps of the last step that was described, while no other bytecode has begun. */
  private traps: string[] | undefined;
  /** By depth: a step that has trapped, and may be rewritten by the time that it runs again. */
  private readonly described = new Map<number, [Address, Mutable<StepFacts>]>();

  constructor(
    private readonly thread: JavaThread,
    private readonly isOwn: (method: Method) => boolean,
    private readonly forms: Both<FusedForms>,
  ) {}

  /** Call it before each bytecode. Gives nothing for one that is passed over. */
  advance(): Visit | undefined {
    if (this.excursion <= STEPS_PER_EXCURSION) this.skipped = 0;
    const visit = this.visit();
    [this.previous, this.current, this.traps] = [this.current, visit, undefined];
    this.excursion = visit.isOwn ? 0 : this.excursion + 1;
    if (this.excursion > STEPS_PER_EXCURSION) {
      this.skipped++;
      return undefined;
    }
    this.followForms(visit.bcp);
    return visit;
  }

  /** The step that `advance` has just given. Its traps and its rewriting are filled in as it runs. */
  describe(number: number): StepFacts {
    const { depth, bcp, isOwn, startsLine } = this.current!;
    const step = {
      number,
      skipped: this.skipped,
      isOwn,
      startsLine,
      ...this.rewriting(),
      dispatchedBy: this.previous && dispatcher(this.previous, depth),
      traps: (this.traps = []),
    };
    this.described.set(depth, [bcp, step]);
    return step;
  }

  beforeRetry(): void {
    const { depth, bcp } = (this.current = this.visit(false));
    this.followForms(bcp);
    const [describedBcp, step] = this.described.get(depth) ?? [];
    if (describedBcp === bcp) Object.assign(step!, this.rewriting());
  }

  afterTrap(trap: Trap): void {
    this.current = undefined;
    this.progress = [];
    const callee = calleeOf(this.thread);
    this.traps?.push(
      callee ? `${Trap[trap]} ${callee.holder.externalName}.${callee.name}` : Trap[trap],
    );
  }

  private visit(isFirstTry = true): Visit {
    const { thread, activations } = this;
    const [method, bcp, depth] = [currentMethod(thread), currentBcp(thread), frameDepth(thread)];
    const isOwn = this.isOwn(method);
    if (!isOwn || !isFirstTry) return { method, bcp, depth, isOwn, line: -1, startsLine: false };
    const line = method.lineAt(method.bciAt(bcp));
    let last: Visit | undefined;
    while (activations.length > 0 && activations.at(-1)!.depth >= depth) last = activations.pop();
    const goesOn = last?.depth === depth && last.method === method && last.bcp < bcp;
    const visit = { method, bcp, depth, isOwn, line, startsLine: !goesOn || last!.line !== line };
    activations.push(visit);
    return visit;
  }

  private followForms(bcp: Address): void {
    const { i32 } = this.thread.vm.arena;
    this.progress = this.forms.map((forms, side) => {
      const { match, part = 0 } = this.progress[side] ?? {};
      if (match?.bcps[part + 1] === bcp) return { match, part: part + 1 };
      const fresh = forms.at(i32, bcp);
      return fresh && { match: fresh, part: 0 };
    });
  }

  private rewriting(): Pick<StepFacts, 'rewritten' | 'fused'> {
    const { method, bcp } = this.current!;
    const form = (progress: Progress): FusedForm | null =>
      progress
        ? { name: progress.match.name, bcis: progress.match.bcps.map((at) => method.bciAt(at)) }
        : null;
    return {
      rewritten: rewrittenName(method, bcp),
      fused: [form(this.progress[0]), form(this.progress[1])],
    };
  }
}
