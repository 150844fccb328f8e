import { InitState, KlassField, ThreadField } from '@zerospot/arena/constants';
import { Access, ConstantTag } from '@zerospot/classfile/constants';
import { narrow } from '@zerospot/interpreter';
import { type HarnessClass, has } from './harness-class.js';
import type { Harness } from './harness.js';
import { JavaException } from './java-exception.js';

/** Classes whose initialisers run in turn, and the thread's state from before the first. */
interface Sequence {
  readonly waiting: HarnessClass[];
  readonly callee: number;
  readonly noticed: number;
}

/** An EntryFrame, with room to spare. */
const ENTRY_WORDS = 8;

const hasDefaultMethods = ({ methods }: HarnessClass): boolean =>
  methods.some(({ member }) => !has(member, Access.abstract | Access.static));

/**
 * Class initialisation (JVMS §5.5). An initialiser is called on top of whatever needed it, which
 * is tried again afterwards, so the interpreter is never run from within a trap.
 */
export class Initializers {
  private readonly sequences: Sequence[] = [];

  constructor(private readonly harness: Harness) {}

  /** Whether the youngest EntryFrame is an initialiser's. */
  get isRunning(): boolean {
    return this.sequences.length > 0;
  }

  stateOf({ address }: HarnessClass): InitState {
    return this.harness.arena.i32[address + KlassField.initState];
  }

  /** Returns false if an initialiser has been called, and must run before the class is used. */
  require(klass: HarnessClass): boolean {
    const { arena, stack, thread } = this.harness;
    const ownState = this.stateOf(klass);
    if (ownState === InitState.initialized || ownState === InitState.beingInitialized) return true;
    const needed = klass.supertypes.filter(
      (each) =>
        each === klass || (!klass.isInterface && (!each.isInterface || hasDefaultMethods(each))),
    );
    const failed = needed.find((each) => this.stateOf(each) === InitState.failed);
    if (failed)
      throw new JavaException('NoClassDefFoundError', `could not initialize ${failed.name}`);
    if (stack.availableWords < ENTRY_WORDS) throw new JavaException('StackOverflowError');

    const ordered = new Set<HarnessClass>();
    const visit = (each: HarnessClass): void => {
      each.supertypes.slice(1).forEach((parent) => ordered.has(parent) || visit(parent));
      ordered.add(each);
    };
    visit(klass);
    const waiting = [...ordered].filter(
      (each) => needed.includes(each) && this.stateOf(each) < InitState.beingInitialized,
    );
    for (const each of waiting) this.setConstants(each);
    for (const each of waiting) this.setState(each, InitState.beingInitialized);
    const callee = arena.i32[thread + ThreadField.callee];
    this.sequences.push({ waiting, callee, noticed: arena.i32[thread + ThreadField.noticed] });
    return this.callNext();
  }

  /** After an initialiser has returned. */
  finish(): void {
    this.harness.stack.popFrame();
    this.setState(this.sequences.at(-1)!.waiting.shift()!, InitState.initialized);
    this.callNext();
  }

  /** After an initialiser has thrown. */
  fail(): void {
    for (const each of this.sequences.pop()!.waiting) this.setState(each, InitState.failed);
  }

  private callNext(): boolean {
    const { arena, interpreter, stack, thread } = this.harness;
    const { waiting, callee, noticed } = this.sequences.at(-1)!;
    for (; waiting.length > 0; this.setState(waiting.shift()!, InitState.initialized)) {
      const initializer = waiting[0].method('<clinit>', '()V');
      if (initializer?.holder !== waiting[0]) continue;
      arena.i32[thread + ThreadField.noticed] = 0;
      interpreter.callStub(stack, 0, initializer.address, [], []);
      return false;
    }
    this.sequences.pop();
    arena.i32[thread + ThreadField.callee] = callee;
    arena.i32[thread + ThreadField.noticed] = noticed;
    return true;
  }

  private setState({ address }: HarnessClass, state: InitState): void {
    const { arena, thread } = this.harness;
    arena.i32[address + KlassField.initState] = state;
    arena.i32[address + KlassField.initThread] = state === InitState.beingInitialized ? thread : 0;
  }

  /** JVMS §4.7.2. */
  private setConstants({ fields, file }: HarnessClass): void {
    const { i32, i64 } = this.harness.arena;
    const { pool } = file!;
    for (const { member, place, type } of fields) {
      const index =
        has(member, Access.static) && member.attribute('ConstantValue')?.constantValueIndex;
      if (!index) continue;
      const tag = pool.tag(index);
      if (tag === ConstantTag.integer) i32[place] = narrow(type, pool.integer(index));
      else if (tag === ConstantTag.float) i32[place] = pool.floatBits(index);
      else if (tag === ConstantTag.long) i64[place >> 1] = pool.long(index);
      else if (tag === ConstantTag.double) i64[place >> 1] = pool.doubleBits(index);
      else i32[place] = i32[this.harness.heap.stringRoot(pool.string(index))];
    }
  }
}
