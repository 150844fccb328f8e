import type { Code } from '../attributes/types.js';
import type { Member } from '../class-file.js';
import { Type } from '../constants.js';
import { isStatic } from './bytecode.js';
import type { FlowContext, Site } from './context.js';
import { isWide, type Signature, type TypeTable } from './types.js';

/** The types at one place in a method. A long or double is followed by `Type.secondHalf`. */
export interface TypeState {
  /** Those past the end are `top`. */
  readonly locals: readonly Type[];
  readonly stack: readonly Type[];
  /** Whether a constructor has yet to call `this(…)` or `super(…)`. */
  readonly thisUninitialized: boolean;
}

export const badOperand = 'Bad type on operand stack';

/** The frame of the method being verified, as it changes from one instruction to the next. */
export class Frame implements TypeState, Site {
  bci = 0;
  locals: Type[] = [];
  stack: Type[] = [];
  thisUninitialized = false;
  /** Set whenever the locals change, since the exception handlers must then be looked at again. */
  localsChanged = true;
  protected maxStack: number;
  protected readonly signature: Signature;
  protected readonly types: TypeTable;

  /** Starts as the frame on entry to the method. */
  constructor(
    protected readonly context: FlowContext,
    readonly method: Member,
    protected readonly body: Code,
  ) {
    this.maxStack = body.maxStack;
    const types = (this.types = context.types);
    if (!isStatic(method)) {
      this.thisUninitialized = method.name === '<init>' && this.context.current !== Type.object;
      this.locals.push(this.thisUninitialized ? Type.uninitializedThis : this.context.current);
    }
    const { parameters } = (this.signature = types.signature(method.descriptor));
    for (let at = 0; at < parameters.length; at++) {
      this.locals.push(parameters[at]);
      if (isWide(parameters[at])) this.locals.push(Type.secondHalf);
    }
  }

  protected adopt({ locals, stack, thisUninitialized }: TypeState): void {
    this.context.spend(this, locals.length + stack.length);
    this.locals = locals.slice();
    this.stack = stack.slice();
    this.thisUninitialized = thisUninitialized;
    this.localsChanged = true;
  }

  protected push(type: Type): void {
    this.stack.push(type);
    if (isWide(type)) this.stack.push(Type.secondHalf);
    this.checkDepth();
  }

  protected checkDepth(): void {
    if (this.stack.length > this.maxStack) this.overflow(this.stack.length);
  }

  protected overflow(_depth: number): void {
    this.fail('Operand stack overflow');
  }

  protected popSlot(): Type {
    return this.stack.pop() ?? this.fail('Operand stack underflow');
  }

  /** Pops a value that is assignable to `expected`, and returns its own type. */
  protected pop(expected: Type): Type {
    let type = this.popSlot();
    // On the stack, a second half always lies on its first.
    if (type === Type.secondHalf) type = this.popSlot();
    if (type !== expected) this.context.require(this, type, expected, badOperand);
    return type;
  }

  /** Pops a reference that need not be initialised. */
  protected popReference(): Type {
    const type = this.popSlot();
    if (type < Type.uninitialized) this.unexpected(badOperand, type, 'a reference');
    return type;
  }

  protected local(index: number): Type {
    return index < this.locals.length ? this.locals[index] : Type.top;
  }

  /** Leaves the other half of an overwritten long or double be: whatever reads one checks both. */
  protected setLocal(index: number, type: Type): void {
    const { locals } = this;
    if (index > locals.length) this.context.spend(this, index - locals.length);
    while (index > locals.length) locals.push(Type.top);
    locals[index] = type;
    if (isWide(type)) locals[index + 1] = Type.secondHalf;
    this.localsChanged = true;
  }

  /** Gives every copy of an object its class, once its constructor has been called. */
  protected initialize(uninitialized: Type, type: Type): void {
    const { locals, stack } = this;
    this.context.spend(this, locals.length + stack.length);
    for (let at = 0; at < locals.length; at++) {
      if (locals[at] === uninitialized) this.setLocal(at, type);
    }
    for (let at = 0; at < stack.length; at++) {
      if (stack[at] === uninitialized) stack[at] = type;
    }
    if (uninitialized === Type.uninitializedThis) this.thisUninitialized = false;
  }

  protected unexpected(reason: string, found: Type, expected: string): never {
    this.fail(`${reason}: ${this.types.describe(found)} is not ${expected}`);
  }

  protected fail(reason: string): never {
    this.context.fail(this, reason);
  }
}
