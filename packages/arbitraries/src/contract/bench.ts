import type { Address, Ref } from '@zerospot/arena';
import { Card, MethodField, ThreadField } from '@zerospot/arena/constants';
import {
  Access,
  ClassBuilder,
  type CodeBuilder,
  Op,
  parseMethodDescriptor,
  slotsOf,
} from '@zerospot/classfile';
import { type ClassInput, Harness, type HarnessOptions, type Outcome } from '@zerospot/harness';
import {
  type AbstractInterpreter,
  bciOf,
  type InterpreterFactory,
  type JavaValue,
  methodKindTraits,
} from '@zerospot/interpreter';
import { type MethodKind, Trap } from '@zerospot/interpreter/constants';
import type { InterpreterFrame } from '@zerospot/zero-stack';
import { boxClasses } from '../box.js';
import { same, show } from '../same.js';
import { isReference, OBJECT, stackTypeOf } from '../types.js';
import type { Coverage } from './coverage.js';
import type { StageName } from './stages.js';

/** The ways in which a case is run. */
export const modes = ['normal', 'stepped', 'swapped', 'unrewritten'] as const;
export type Mode = (typeof modes)[number];

/** A case runs once in each of its modes, by default in all. */
export type AddCase = (name: string, body: (bench: Bench) => void, only?: readonly Mode[]) => void;

/** Adds a case to the stage of that name. */
export type Stages = Readonly<Record<StageName, AddCase>>;

/** A call's value, or the simple name of the exception that it throws. */
export type Expected = JavaValue | undefined | string;

const BUDGET = 1_000_000;
const MOST_TRAPS = 200_000;

/** Pushes all the parameters of a static method. */
export function loadParameters(code: CodeBuilder, descriptor: string): CodeBuilder {
  let slot = 0;
  for (const type of parseMethodDescriptor(descriptor).parameters) {
    code.load(type, slot);
    slot += slotsOf(type);
  }
  return code;
}

/** Pops a value into the bench's `output`. */
export function output(code: CodeBuilder, type: string): CodeBuilder {
  const parameter = isReference(type) ? OBJECT : stackTypeOf(type);
  return code.invoke(Op.invokestatic, 'Out', 'take', `(${parameter})V`);
}

const OUTPUTS = ['I', 'J', 'F', 'D', OBJECT].map((type) => `(${type})V`);

function outClass(): Uint8Array {
  const out = new ClassBuilder('Out');
  for (const descriptor of OUTPUTS) out.method(Access.static | Access.native, 'take', descriptor);
  return out.toBytes();
}

/** Assembles a case's class `Test`, and drives the backend through it in one of the modes. */
export class Bench {
  readonly harness: Harness;
  /** Box, its kin, and Out. */
  readonly fixtures = [...boxClasses(), outClass()];
  /** The kinds that the backend declines when it is new. */
  readonly declined: ReadonlySet<MethodKind>;
  mode: Mode = 'normal';
  test = new ClassBuilder('Test');
  /** In the mode `swapped` there are two, which take turns. */
  interpreters: AbstractInterpreter[] = [];

  // What the latest call did. `traps` leaves out polls and steps.
  output: JavaValue[] = [];
  traps: Trap[] = [];
  ticks = 0;
  private turns = 0;
  private readonly warmed = new Set<string>();

  constructor(
    readonly factory: InterpreterFactory,
    private readonly partner: InterpreterFactory,
    readonly coverage: Coverage,
  ) {
    this.harness = new Harness(factory);
    const { interpreter } = this.harness;
    this.declined = new Set(
      [...methodKindTraits.keys()].filter((kind) => interpreter.declines(kind)),
    );
  }

  get i32(): Int32Array {
    return this.harness.arena.i32;
  }

  get frame(): InterpreterFrame {
    return this.harness.stack.topFrame!.asInterpreterFrame();
  }

  /** The top frame's bci. */
  get bci(): number {
    return bciOf(this.harness.arena, this.frame.method, this.frame.bcp);
  }

  begin(mode: Mode): void {
    this.mode = mode;
    this.test = new ClassBuilder('Test');
  }

  /** Adds a static method to Test. */
  define(
    name: string,
    descriptor: string,
    body?: (code: CodeBuilder) => void,
    flags: number = 0,
  ): void {
    this.test.method(Access.static | flags | (body ? 0 : Access.native), name, descriptor, body);
  }

  /** Adds a method that pushes its parameters, emits `body` and returns what is then on top. */
  apply(name: string, descriptor: string, body: (code: CodeBuilder) => void): void {
    this.define(name, descriptor, (code) => {
      body(loadParameters(code, descriptor));
      code.return(parseMethodDescriptor(descriptor).returns);
    });
  }

  /** Starts afresh with Test, the fixtures and other classes. */
  load(classes: readonly ClassInput[] = [], options: HarnessOptions = {}): void {
    const { harness, mode } = this;
    const take = (value: JavaValue): void => void this.output.push(value);
    const natives = Object.fromEntries(
      OUTPUTS.map((descriptor) => [`Out.take${descriptor}`, take]),
    );
    this.dismissPartner();
    harness.reset([this.test, ...this.fixtures, ...classes], {
      rewriteBytecodes: mode !== 'unrewritten',
      // The classes are the same in every mode.
      verify: mode === 'normal',
      ...options,
      natives: { ...natives, ...options.natives },
    });
    this.interpreters = [harness.interpreter];
    if (mode === 'swapped') this.interpreters.push(this.partner(harness.arena));
    this.warmed.clear();
  }

  dismissPartner(): void {
    const [own, partner] = this.interpreters.splice(0);
    if (own) this.harness.interpreter = own;
    partner?.dispose();
  }

  /** Calls a method of Test, or of a class that is named. */
  start(name: string, ...values: JavaValue[]): void {
    [this.output, this.traps, this.ticks, this.turns] = [[], [], 0, 0];
    this.harness.start(name.includes('.') ? name : `Test.${name}`, ...values);
  }

  /** Runs to the next trap that is neither a poll nor a step, and does not serve it. */
  next(): Trap {
    for (;;) {
      if (++this.turns > MOST_TRAPS) throw new Error('the call does not end');
      const trap = this.advance();
      this.coverage.noteTrap(trap);
      if (trap === Trap.poll && this.mode !== 'swapped') throw new Error('the call does not end');
      if (trap === Trap.poll || trap === Trap.step) continue;
      this.traps.push(trap);
      return trap;
    }
  }

  /** Serves traps until this one, which is left unserved. */
  until(wanted: Trap): void {
    for (let trap = this.next(); trap !== wanted; trap = this.next()) {
      if (!this.harness.serve(trap)) continue;
      throw new Error(`expected Trap.${Trap[wanted]}, but got only ${show(this.trapNames())}`);
    }
  }

  /** Serves traps until the call ends. */
  finish(): Expected {
    let outcome: Outcome | undefined;
    while (!outcome) outcome = this.harness.serve(this.next());
    same(this.harness.stack.usedWords, 0, 'words left on the stack');
    return outcome.thrown?.replace('java/lang/', '') ?? outcome.value;
  }

  call(name: string, ...values: JavaValue[]): Expected {
    this.start(name, ...values);
    return this.finish();
  }

  /** A method's first call is made twice, so that it also runs as rewritten. */
  expect(name: string, values: readonly JavaValue[], expected: Expected): void {
    const actual = this.call(name, ...values);
    if (!Object.is(actual, expected))
      same(actual, expected, `${name}(${values.map(show).join(', ')})`);
    if (this.warmed.has(name)) return;
    this.warmed.add(name);
    this.expect(name, values, expected);
  }

  /** Checks the traps of the latest call, but for the last, `Trap.returned`. */
  expectTraps(...expected: Trap[]): void {
    const actual = this.trapNames().filter((name) => name !== 'returned');
    same(
      actual,
      expected.map((trap) => Trap[trap]),
      'traps',
    );
  }

  /** Checks the outcome, and that the interpreter reaches it with no other traps than these. */
  expectWith(traps: Trap[], name: string, values: readonly JavaValue[], expected: Expected): void {
    this.expect(name, values, expected);
    this.expectTraps(...traps);
  }

  /** Fails unless `store` marks the card of `address`. */
  expectCardMark(address: Address, store: () => void): void {
    const { u8 } = this.harness.arena;
    u8[Card.table + (address >> Card.shift)] = Card.clean;
    store();
    same(u8[Card.table + (address >> Card.shift)], Card.dirty, 'the card');
  }

  threadField(field: ThreadField): number {
    return this.i32[this.harness.thread + field];
  }

  setThreadField(field: ThreadField, value: number): void {
    this.i32[this.harness.thread + field] = value;
  }

  method(signature: string): Address {
    return this.harness.classes.method(signature).address;
  }

  klass(name: string): Address {
    return this.harness.classes.get(name).address;
  }

  mirror(name: string): Ref {
    return this.harness.classes.get(name).mirror;
  }

  newObject(className: string = 'Box'): Ref {
    return this.harness.heap.newInstance(className);
  }

  /** Gives the thread a new allocation buffer of just this size. */
  refillTlab(units: number = 128): void {
    const { vm, thread } = this.harness;
    vm.heap.retireTlab(thread);
    const top = vm.heap.allocate(thread, units + 2);
    this.setThreadField(ThreadField.tlabTop, top);
    this.setThreadField(ThreadField.tlabEnd, top + units);
  }

  setKind(signature: string, kind: MethodKind, operand: number = 0): void {
    this.i32[this.method(signature) + MethodField.kind] = kind;
    this.i32[this.method(signature) + MethodField.operand] = operand;
  }

  private trapNames(): string[] {
    return this.traps.map((trap) => Trap[trap]);
  }

  private advance(): Trap {
    const { harness, mode, turns } = this;
    const budget = mode === 'swapped' ? 1 : BUDGET;
    const interpreter = (harness.interpreter = this.interpreters[turns % this.interpreters.length]);
    let trap: Trap;
    if (mode === 'stepped') {
      this.coverage.noteNext(harness);
      // An entry or a retry is no step, and what follows it must be noted before it runs.
      const isFree = this.threadField(ThreadField.callee) || this.threadField(ThreadField.noticed);
      trap = interpreter.step(harness.thread, budget, isFree ? 0 : 1);
    } else if (mode === 'swapped' && turns % 3 !== 0) {
      trap = interpreter.step(harness.thread, budget, 1 + (turns % 2));
    } else {
      trap = interpreter.run(harness.thread, budget);
    }
    this.ticks += budget - this.threadField(ThreadField.budget);
    return trap;
  }
}
