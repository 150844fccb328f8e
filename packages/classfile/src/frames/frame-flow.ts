import type { Code } from '../attributes/types.js';
import type { Member } from '../class-file.js';
import { Type } from '../constants.js';
import type { Blocks } from '../dataflow/bytecode.js';
import type { TypeState } from '../dataflow/frame.js';
import { TypeInferrer } from '../dataflow/type-inferrer.js';
import { blankDeadCode } from './dead-code.js';
import type { FrameContext } from './frame-context.js';
import { stackMapTableOf } from './stack-map-table.js';

/** The verifier's type inference, made to note where frames are needed and how deep the stack gets. */
export class FrameFlow extends TypeInferrer {
  /** The frame on entry to the method. */
  readonly initial: TypeState;
  /** Each bci that is jumped to. */
  private readonly targets = new Set<number>();

  constructor(
    protected override readonly context: FrameContext,
    method: Member,
    body: Code,
    blocks?: Blocks,
  ) {
    super(context, method, body, blocks);
    const { locals, thisUninitialized } = this;
    this.initial = { locals: locals.slice(), stack: [], thisUninitialized };
    this.maxStack = 0;
  }

  /** After {@link run}: gives the code its StackMapTable and sizes, and blanks what is never reached. */
  declare(): void {
    const { body, code, entries, targets } = this;
    const frames = new Map<number, TypeState>();
    const dead: [start: number, end: number][] = [];
    const { leaders } = this.blocks;
    for (let bci = 0, next; bci < code.length; bci = next) {
      for (next = bci + 1; !leaders[next];) next++;
      const entry = entries.get(bci);
      if (entry !== undefined) {
        if (targets.has(bci)) frames.set(bci, this.declarable(bci, entry));
      } else if (dead.at(-1)?.[1] === bci) {
        dead.at(-1)![1] = next;
      } else {
        dead.push([bci, next]);
        const stack = [this.types.named('java/lang/Throwable')];
        frames.set(bci, { locals: [], stack, thisUninitialized: false });
      }
    }

    const table = stackMapTableOf(this.initial, frames, this.context);
    if (table.length > 0) body.setAttribute('StackMapTable', table);
    else body.removeAttribute('StackMapTable');
    if (dead.length > 0) blankDeadCode(body, dead);
    body.maxStack = Math.max(this.maxStack, dead.length > 0 ? 1 : 0);
    body.maxLocals = Math.max(body.maxLocals, this.blocks.localsUsed, this.initial.locals.length);
  }

  protected override overflow(depth: number): void {
    this.maxStack = depth;
  }

  protected override jumpTo(bci: number, stack: readonly Type[]): void {
    if (!this.successors[bci]) this.fail('Illegal target of jump or branch');
    this.targets.add(bci);
    super.jumpTo(bci, stack);
  }

  /** A frame says that `super(…)` is still to come only by holding `uninitializedThis`. */
  private declarable(bci: number, frame: TypeState): TypeState {
    if (frame.thisUninitialized && !frame.locals.includes(Type.uninitializedThis)) {
      this.bci = bci;
      this.fail("No frame can say that 'this' may or may not be initialized");
    }
    return frame;
  }
}
