// Expands a StackMapTable (JVMS §4.7.4) from its bytes straight into types.
import { FrameType } from '../attributes/stack-map.js';
import type { Code } from '../attributes/types.js';
import { ConstantTag, Op, Type, VerificationTag } from '../constants.js';
import type { FlowContext, Site } from './context.js';
import type { TypeState } from './frame.js';

const noTypes: readonly Type[] = [];

export class StackMapReader implements Site {
  bci = -1;
  private at = 0;
  private locals = noTypes;
  private thisUninitialized = false;

  constructor(
    private readonly context: FlowContext,
    readonly method: Site['method'],
    private readonly body: Code,
    private readonly successors: readonly number[],
    private readonly bytes: Uint8Array,
  ) {}

  /** The declared frames, by bci. Each is given as a change to the one before. */
  read(entry: TypeState): Map<number, TypeState> {
    const frames = new Map<number, TypeState>();
    this.locals = entry.locals.slice();
    this.thisUninitialized = entry.thisUninitialized;
    for (let left = this.u2(); left > 0; left--) {
      const stack = this.readFrame();
      const { locals, thisUninitialized, bci } = this;
      if (locals.length > this.body.maxLocals || stack.length > this.body.maxStack) {
        this.inconsistent('bad type array size');
      }
      if (!this.successors[bci]) this.context.fail(this, 'StackMapTable error: bad offset');
      frames.set(bci, { locals, stack, thisUninitialized });
    }
    if (this.at !== this.bytes.length) this.malformed('wrong attribute size');
    return frames;
  }

  /** Moves to the next frame, and returns its stack. */
  private readFrame(): readonly Type[] {
    const type = this.u1();
    if (type < FrameType.reserved) {
      this.bci += (type % FrameType.oneStackItem) + 1;
      return type < FrameType.oneStackItem ? noTypes : this.readTypes(1, []);
    }
    if (type < FrameType.oneStackItemExtended) this.malformed('reserved frame type');
    this.bci += this.u2() + 1;
    if (type === FrameType.oneStackItemExtended) return this.readTypes(1, []);
    if (type === FrameType.full) {
      this.thisUninitialized = false;
      this.locals = this.readTypes(this.u2(), []);
      return this.readTypes(this.u2(), []);
    }
    const growth = type - FrameType.sameExtended;
    if (growth !== 0) this.context.spend(this, this.locals.length);
    if (growth > 0) this.locals = this.readTypes(growth, this.locals.slice());
    if (growth < 0) this.chop(-growth);
    return noTypes;
  }

  private chop(count: number): void {
    let { length } = this.locals;
    for (let left = count; left > 0; left--) {
      if (length === 0) this.inconsistent('bad chop');
      length -= this.locals[length - 1] === Type.secondHalf ? 2 : 1;
    }
    this.locals = this.locals.slice(0, length);
    this.thisUninitialized = this.locals.includes(Type.uninitializedThis);
  }

  private readTypes(count: number, types: Type[]): Type[] {
    for (let left = count; left > 0; left--) {
      const type = this.readType();
      types.push(type);
      if (type === Type.long || type === Type.double) types.push(Type.secondHalf);
    }
    return types;
  }

  private readType(): Type {
    switch (this.u1()) {
      case VerificationTag.top:
        return Type.top;
      case VerificationTag.integer:
        return Type.int;
      case VerificationTag.float:
        return Type.float;
      case VerificationTag.double:
        return Type.double;
      case VerificationTag.long:
        return Type.long;
      case VerificationTag.null:
        return Type.null;
      case VerificationTag.uninitializedThis:
        this.thisUninitialized = true;
        return Type.uninitializedThis;
      case VerificationTag.object: {
        const index = this.u2();
        const { file } = this.context;
        if (file.pool.tag(index) !== ConstantTag.class) this.malformed('bad class index');
        return this.context.classAt(index);
      }
      case VerificationTag.uninitialized: {
        const bci = this.u2();
        if (!this.successors[bci] || this.body.code[bci] !== Op.new) {
          this.inconsistent('bad offset for Uninitialized');
        }
        return Type.uninitialized + bci;
      }
      default:
        this.malformed('bad verification type');
    }
  }

  private u1(): number {
    if (this.at === this.bytes.length) this.malformed('access beyond the end of attribute');
    return this.bytes[this.at++];
  }

  private u2(): number {
    return (this.u1() << 8) | this.u1();
  }

  private malformed(what: string): never {
    this.context.badStackMap(this, what, false);
  }

  private inconsistent(what: string): never {
    this.context.badStackMap(this, what, true);
  }
}
