import { Access, ClassBuilder, type Label, type Member, Op } from '@zerospot/classfile';
import { construct } from '../box.js';
import { descriptorOf, INDEX } from '../operations.js';
import { BOX, OBJECT, stackTypeOf } from '../types.js';
import { chooser, type MethodPlan, type Step } from './plan.js';
import { EXCEPTIONS } from './support-class.js';
import { type Families, TypedCode, type Variable } from './typed-code.js';

/** A generated method, as its callers need to know it. */
export interface WrittenMethod {
  readonly member: Member;
  readonly parameters: readonly string[];
  readonly returns: string;
}

const RESULTS = ['V', 'I', 'J', 'F', 'D', BOX, 'I', 'J', 'Z', 'B', 'C', 'S'];
const KEYS = [
  [0],
  [0, 1, 2],
  [-1, 0, 1],
  [1, 2, 3],
  [2 ** 31 - 2, 2 ** 31 - 1],
  [-(2 ** 31), 0, 2],
];

/** Turns the steps of a plan into instructions. */
class MethodWriter {
  /** A return inside `synchronized` would not unlock. */
  private locks = 0;

  constructor(
    private readonly out: TypedCode,
    private readonly returns: string,
    private readonly callees: readonly WrittenMethod[],
  ) {}

  /** @param guarded If not 0, each run of this many steps gets a handler, so that few are skipped. */
  write(steps: readonly Step[], guarded: number): void {
    if (guarded === 0) for (const step of steps) this.step(step);
    for (let first = 0; guarded > 0 && first < steps.length; first += guarded) {
      this.try(0, [steps.slice(first, first + guarded)]);
    }
    this.out.choose = chooser(0);
    this.leave();
  }

  private leave(): void {
    const { out, returns } = this;
    const result = returns === 'V' ? [] : [stackTypeOf(returns)];
    if (out.readyCount(result) === 0 || out.stack.length > out.floor + 1) out.settle();
    out.keepVariables();
    out.take(result).return(returns);
  }

  /** Emits steps that leave the stack as they found it, but for `result`. */
  private block(steps: readonly Step[] = [], result?: string): void {
    const { out } = this;
    const { floor, choose } = out;
    out.floor = out.stack.length;
    for (const step of steps) this.step(step);
    out.choose = choose;
    const isReady = result && out.stack.length === out.floor + 1 && out.readyCount([result]) === 1;
    if (!isReady) out.settle();
    if (result) out.take([result]);
    out.floor = floor;
  }

  private step(step: Step): void {
    const { kind, which, seed, blocks } = step;
    const { out } = this;
    const { code } = out;
    out.choose = chooser(seed);
    switch (kind) {
      case 'construct':
        construct(code, which % 2 === 0 ? 'Box' : 'SubBox');
        return void out.stack.push(BOX);
      case 'multianewarray': {
        const type = which % 2 === 0 ? '[[I' : '[[D';
        out.take([INDEX, INDEX]).multianewarray(type, 2);
        return void out.stack.push(type);
      }
      case 'mask':
        return out.mask();
      case 'invoke':
        return this.invoke(this.callees[which % this.callees.length]);
      case 'keep':
        return out.stack.length > out.floor ? out.keepTop() : undefined;
      case 'if':
        return this.conditional(step);
      case 'ternary':
        return this.conditional(step, out.choose(['I', 'J', 'F', 'D', BOX]));
      case 'loop':
        return this.loop(which, blocks.flat());
      case 'switch':
        return this.switch(which, blocks);
      case 'try':
        return this.try(which, blocks);
      case 'synchronized':
        return this.synchronized(blocks.flat());
      case 'subroutine':
        return this.subroutine(blocks.flat());
      case 'exit':
        return this.exit(step);
      default:
        return out.applyOneOf(out.families[kind], step);
    }
  }

  private invoke(callee: WrittenMethod | undefined): void {
    if (callee === undefined) return;
    const { member, parameters, returns } = callee;
    this.out.take(parameters).invoke(Op.invokestatic, 'Generated', member.name, member.descriptor);
    if (returns !== 'V') this.out.stack.push(stackTypeOf(returns));
  }

  /** Returns the label that the branch goes to. */
  private branch(step: Step): Label {
    const target = this.out.code.label();
    this.out.applyOneOf(this.out.families.branches, step, target);
    return target;
  }

  private conditional(step: Step, result?: string): void {
    const [first, ...rest] = step.blocks;
    const { code, stack } = this.out;
    const [otherwise, end] = [this.branch(step), code.label()];
    this.block(first, result);
    if (result || rest.length > 0) code.jump(this.out.choose([Op.goto, Op.goto, Op.goto_w]), end);
    code.bind(otherwise);
    this.block(rest.flat(), result);
    code.bind(end);
    if (result) stack.push(result);
  }

  private loop(which: number, body: readonly Step[]): void {
    const { code } = this.out;
    const [counter, count] = [this.out.temporary(), 1 + (which % 3)];
    const isUpward = this.out.choose([false, true]);
    const end = code.label();
    const top = code
      .push(isUpward ? 0 : count)
      .store('I', counter)
      .here();
    if (isUpward) code.load('I', counter).push(count).jump(Op.if_icmpge, end);
    this.block(body);
    if (isUpward) code.iinc(counter, 1).jump(Op.goto, top).bind(end);
    else code.iinc(counter, -1).load('I', counter).jump(Op.ifgt, top);
  }

  private switch(which: number, blocks: readonly (readonly Step[])[]): void {
    const { out } = this;
    const keys = KEYS[which % KEYS.length];
    const code = out.take([out.choose([INDEX, 'I'])]);
    const end = code.label();
    const arms = [...blocks.map(() => code.label()), end];
    const cases = keys.map((key): [number, Label] => [key, out.choose(arms)]);
    const isDense = keys.at(-1)! - keys[0] < keys.length;
    if (isDense && out.choose([true, false]))
      code.tableswitch(
        keys[0],
        cases.map(([, arm]) => arm),
        out.choose(arms),
      );
    else code.lookupswitch(cases, out.choose(arms));
    blocks.forEach((steps, index) => {
      code.bind(arms[index]);
      this.block(steps);
      if (out.choose([true, false])) code.jump(Op.goto, end);
    });
    code.bind(end);
  }

  private try(which: number, [handler, ...body]: readonly (readonly Step[])[]): void {
    const { out } = this;
    const { code } = out;
    // A handler starts with an empty stack, so it cannot join a path that has operands.
    if (out.floor > 0) return this.block([...body.flat(), ...(handler ?? [])]);
    out.settle();
    const [start, after] = [code.here(), code.label()];
    this.block(body.length > 0 ? body.flat() : handler);
    const end = code.op(Op.nop).here();
    const caught = [undefined, 'java/lang/RuntimeException', ...EXCEPTIONS];
    code
      .jump(Op.goto, after)
      .handler(start, end, code.here(), caught[which % 2 === 0 ? 0 : (which >> 1) % caught.length]);
    code.invoke(Op.invokestatic, 'Support', 'caught', `(${OBJECT})V`);
    this.block(body.length > 0 ? handler : []);
    code.bind(after);
  }

  private synchronized(body: readonly Step[]): void {
    const object = this.out.temporary();
    const code = this.out.take([OBJECT]);
    const [start, after] = [
      code.op(Op.dup).store('A', object).op(Op.monitorenter).here(),
      code.label(),
    ];
    this.locks++;
    this.block(body);
    this.locks--;
    const end = code.load('A', object).op(Op.monitorexit).here();
    code.jump(Op.goto, after).handler(start, end, code.here());
    code.load('A', object).op(Op.monitorexit, Op.athrow).bind(after);
  }

  private subroutine(body: readonly Step[]): void {
    const { out } = this;
    const { code } = out;
    const [entry, after, address] = [code.label(), code.label(), out.temporary()];
    code.jump(Op.jsr, entry);
    if (out.choose([false, true])) code.jump(Op.jsr_w, entry);
    code.jump(Op.goto, after).bind(entry).store('A', address);
    this.block(body);
    code.local(Op.ret, address).bind(after);
  }

  private exit(step: Step): void {
    const { out } = this;
    const stays = this.branch(step);
    const { floor } = out;
    out.floor = out.stack.length;
    if (this.locks === 0 && out.choose([true, false])) this.leave();
    else construct(out.code, 'java/lang/IllegalStateException').op(Op.athrow);
    out.floor = floor;
    out.code.bind(stays);
  }
}

/** Adds a static method to the class `Generated`. It may call those before it. */
export function writeMethod(
  builder: ClassBuilder,
  families: Families,
  plan: MethodPlan,
  callees: readonly WrittenMethod[],
): WrittenMethod {
  const choose = chooser(plan.seed);
  const returns = choose(RESULTS);
  const flags = Access.static | choose([0, 0, 0, 0, 0, Access.synchronized]);
  const gap = choose([0, 0, 0, 0, 0, 0, 300, 1100]);
  const guarded = choose([0, 3, 6]);
  const variables: Variable[] = [];
  const write = (to: ClassBuilder): Member => {
    const descriptor = `(${variables.map(({ type }) => descriptorOf(type)).join('')})${returns}`;
    return to.method(flags, `m${callees.length}`, descriptor, (code) => {
      new MethodWriter(new TypedCode(code, families, variables, gap), returns, callees).write(
        plan.steps,
        guarded,
      );
    });
  };
  // The parameters are the variables that the code uses, which a rehearsal finds.
  write(new ClassBuilder('Rehearsal'));
  return { member: write(builder), parameters: variables.map(({ type }) => type), returns };
}
