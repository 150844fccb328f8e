import type { ZeroStack } from '@zerospot/zero-stack';
import { same } from '../same.js';
import { bare } from './frames.js';
import type { FrameDescription, FrameOperations, FrameStack } from './subjects.js';
import { isZeroStack, outOfReach, Trial } from './trial.js';
import { expectPop, popValue, pushValue, type StackValue, takes, wordsOf } from './values.js';
import { ZeroFrames } from './zero-frames.js';

/** What `frameCommands` expect of a stack. Start with its size in words, and no frames. */
export interface FrameModel {
  capacity: number;
  /** The youngest is last. */
  readonly frames: FrameDescription[];
}

const HEADER_WORDS = { entry: 5, interpreter: 6, fakeStub: 2 };

/** The model of a stack of frames: each method does one thing to the model and to the stack. */
export class FrameTrial extends Trial<FrameModel> {
  readonly real: FrameOperations;

  constructor(model: FrameModel, stack: ZeroStack | FrameStack) {
    super(model, stack);
    this.real = isZeroStack(stack) ? new ZeroFrames(stack) : stack;
  }

  get usedWords(): number {
    let words = 0;
    for (const { type, locals, monitors, operands } of this.model.frames) {
      words += this.headerWords(type) + locals.length + monitors.length + operands.length;
    }
    return words;
  }

  pushFrame(type: 'entry' | 'fakeStub'): boolean {
    const refusal = this.lacksRoom(this.headerWords(type));
    const isBuilt = this.attempt(refusal, () => this.real.pushFrame(type));
    if (isBuilt) this.model.frames.push(bare(type));
    return isBuilt;
  }

  call(parameterWords: number, otherLocals: number): boolean {
    const { real, operands } = this;
    const refusal =
      outOfReach(parameterWords, operands.length) ||
      this.lacksRoom(this.headerWords('interpreter') + otherLocals);
    const maxLocals = parameterWords + otherLocals;
    if (!this.attempt(refusal, () => real.call(parameterWords, maxLocals))) return false;
    const locals = operands.splice(operands.length - parameterWords);
    this.model.frames.push(bare('interpreter', locals));
    // The other locals start as garbage.
    for (let index = parameterWords; index < maxLocals; index++) {
      locals.push(1000 * this.model.frames.length + index);
      real.setLocal(index, locals[index]);
    }
    return true;
  }

  /** Pops a frame. */
  shed(): void {
    const { frames } = this.model;
    this.attempt(frames.length === 0 && 'underflow', () => this.real.popFrame());
    frames.pop();
  }

  setLocal(index: number, value: number): void {
    const { activation } = this;
    if (!activation) return;
    const refusal = !(index in activation.locals) && 'bad argument';
    if (this.attempt(refusal, () => this.real.setLocal(index, value))) {
      activation.locals[index] = value;
    }
  }

  addMonitor(object: number): void {
    const { activation } = this;
    if (activation && this.attempt(this.lacksRoom(1), () => this.real.addMonitor(object))) {
      activation.monitors.push(object);
    }
  }

  push(value: StackValue): boolean {
    const { stack, operands } = this;
    if (this.model.frames.length === 0 || !takes(stack, value)) return false;
    const words = wordsOf(value);
    if (operands.length < words) this.attempt('underflow', () => popValue(stack, value));
    if (!this.attempt(this.lacksRoom(words), () => pushValue(stack, value))) return false;
    if (value.type === 'int') operands.push(value.value);
    // How other values read as words is the stack's own affair.
    else operands.push(...this.real.describeFrames().at(-1)!.operands.slice(-words));
    return true;
  }

  pop(): void {
    const value = this.operands.pop();
    if (value === undefined) this.attempt('underflow', () => this.stack.pop());
    else expectPop(this.stack, { type: 'int', value });
  }

  peek(depth: number): void {
    const { stack, operands } = this;
    if (!stack.peek) return;
    const refusal = outOfReach(depth, operands.length - 1);
    if (refusal) this.attempt(refusal, () => stack.peek!(depth));
    else same(stack.peek(depth), operands.at(-1 - depth), 'the word');
  }

  drop(words: number): void {
    const { stack, operands } = this;
    if (stack.drop && this.attempt(outOfReach(words, operands.length), () => stack.drop!(words))) {
      operands.length -= words;
    }
  }

  dropOperands(): void {
    if (!this.stack.dropOperands) return;
    this.stack.dropOperands();
    this.operands.length = 0;
  }

  /** Keeps a value on top while something else happens. So no other step meets half of a long. */
  carry(value: StackValue, meanwhile: () => unknown): void {
    if (!this.push(value)) return;
    this.check();
    meanwhile();
    this.check();
    expectPop(this.stack, value);
    this.operands.length -= wordsOf(value);
  }

  /** Calls a method with a long as its last parameter, reads that, and returns. */
  passLong(value: bigint, wordsBefore: number): void {
    const index = Math.min(wordsBefore, this.operands.length);
    if (this.lacksRoom(2 + this.headerWords('interpreter'))) return;
    if (!this.real.localLong || !this.push({ type: 'long', value })) return;
    this.call(index + 2, 0);
    this.check();
    same(this.real.localLong(index), value, `the long in local ${index}`);
    this.shed();
  }

  protected compare(): void {
    const actual = this.real.describeFrames();
    same(actual.length, this.model.frames.length, 'the number of frames');
    this.model.frames.forEach((expected, index) => {
      for (const part of ['type', 'locals', 'monitors', 'operands'] as const) {
        same(actual[index][part], expected[part], `the ${part} of frame ${index}`);
      }
    });
  }

  private get operands(): number[] {
    return this.model.frames.at(-1)?.operands ?? [];
  }

  /** The youngest frame, if it is a method's. */
  private get activation(): FrameDescription | undefined {
    const frame = this.model.frames.at(-1);
    return frame?.type === 'interpreter' || frame?.type === 'shark' ? frame : undefined;
  }

  private headerWords(type: FrameDescription['type']): number {
    return (this.real.headerWords ?? HEADER_WORDS)[type === 'shark' ? 'interpreter' : type];
  }
}
