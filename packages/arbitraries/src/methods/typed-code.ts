import { type CodeBuilder, type Label, Op, slotsOf } from '@zerospot/classfile';
import { descriptorOf, type Family, INDEX, isAssignable, type Operation } from '../operations.js';
import { BOX, isReference, OBJECT } from '../types.js';
import { chooser, type Step } from './plan.js';
import { keep } from './support-class.js';

export type Families = Record<Family, readonly Operation[]>;

/** A local that holds one type throughout. The method gets its first value as a parameter. */
export interface Variable {
  readonly type: string;
  readonly number: number;
  isWritten: boolean;
}

/** Emits instructions and follows the types on the operand stack, supplying what is missing there. */
export class TypedCode {
  stack: string[] = [];
  /** Operands below this belong to an enclosing structure, and must stay as they are. */
  floor = 0;
  choose = chooser(0);
  private nextTemporary: number;

  /**
   * @param variables Those that have been used, in the order of the parameters. It grows.
   * @param gap How many slots above its parameter each variable is kept.
   */
  constructor(
    readonly code: CodeBuilder,
    readonly families: Families,
    readonly variables: Variable[],
    private readonly gap: number,
  ) {
    let parameter = 0;
    for (const { type } of variables) {
      if (gap > 0)
        code.load(descriptorOf(type), parameter).store(descriptorOf(type), parameter + gap);
      parameter += slotsOf(type);
    }
    this.nextTemporary = parameter + gap;
  }

  temporary(): number {
    return this.nextTemporary++;
  }

  slotOf(variable: Variable): number {
    const before = this.variables.slice(0, this.variables.indexOf(variable));
    return before.reduce((slot, { type }) => slot + slotsOf(type), this.gap);
  }

  /** How many of the first types in `pops` are on top of the stack already. */
  readyCount(pops: readonly string[]): number {
    const { stack } = this;
    let count = Math.min(pops.length, stack.length - this.floor);
    const isReady = (): boolean =>
      stack.slice(stack.length - count).every((type, index) => isAssignable(type, pops[index]));
    while (count > 0 && !isReady()) count--;
    return count;
  }

  /** Sees that operands of these types are on top, and counts them as taken. */
  take(pops: readonly string[]): CodeBuilder {
    for (const type of pops.slice(this.readyCount(pops))) this.supply(type);
    this.stack.length -= pops.length;
    return this.code;
  }

  apply({ pops, pushes, emit }: Operation, target: Label = this.code.label()): void {
    this.take(pops);
    const isWrite = pushes.length === 0;
    emit({
      code: this.code,
      target,
      choose: this.choose,
      variable: (type) => this.variable(type, isWrite),
    });
    this.stack.push(...pushes);
  }

  /** Applies one of a family, most often one that takes what is on top of the stack. */
  applyOneOf(family: readonly Operation[], step: Step, target?: Label): void {
    this.apply((step.operation ??= this.select(family, chooser(step.which))), target);
  }

  /** Pushes a value of a type, from where javac's code would have it. */
  supply(type: string): void {
    const { families } = this;
    const exact = type === OBJECT ? this.choose([BOX, OBJECT, BOX, '[I', `[${BOX}`]) : type;
    const source = this.choose<Family>([
      'loads',
      'loads',
      'loads',
      isReference(exact) ? 'loads' : 'constants',
      'fields',
    ]);
    const forms = families[source].filter(({ pushes }) => pushes[0] === exact);
    const form = this.choose(forms);
    const floor = this.floor;
    this.floor = this.stack.length;
    this.apply(form ?? families.loads.find(({ pushes }) => pushes[0] === exact)!);
    this.floor = floor;
  }

  /** Makes the operand on top count towards the result. */
  keepTop(): void {
    keep(this.code, this.stack.pop()!);
  }

  /** Leaves nothing above the floor. */
  settle(): void {
    while (this.stack.length > this.floor) {
      if (this.choose([true, false])) this.keepTop();
      else this.apply(this.families.stores.find(({ pops }) => pops[0] === this.stack.at(-1))!);
    }
  }

  /** Turns an int into a small one. */
  mask(): void {
    this.take(['I']).push(3).op(Op.iand);
    this.stack.push(INDEX);
  }

  /** Makes the variables that may have changed count towards the result. */
  keepVariables(): void {
    for (const variable of this.variables.filter(({ isWritten }) => isWritten)) {
      keep(this.code.load(descriptorOf(variable.type), this.slotOf(variable)), variable.type);
    }
  }

  private select(family: readonly Operation[], choose: ReturnType<typeof chooser>): Operation {
    const ready = choose([false, true, true])
      ? family.filter(({ pops }) => this.readyCount(pops) > 0)
      : [];
    const candidates = ready.length > 0 ? ready : family;
    // Each Bytecode is as likely as another, however many types it comes in.
    const wanted = choose([...new Set(candidates.map(({ bytecode }) => bytecode))]);
    return choose(candidates.filter(({ bytecode }) => bytecode === wanted));
  }

  private variable(type: string, isWrite: boolean): number {
    const number = this.choose(type[0] === '[' ? [0] : type === 'I' ? [0, 1, 2] : [0, 1]);
    let variable = this.variables.find((each) => each.type === type && each.number === number);
    if (variable === undefined)
      this.variables.push((variable = { type, number, isWritten: false }));
    variable.isWritten ||= isWrite;
    return this.slotOf(variable);
  }
}
