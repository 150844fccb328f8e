import { Arena } from '@zerospot/arena';
import { Card } from '@zerospot/arena/constants';
import { Access, ClassBuilder, type CodeBuilder, Op, slotsOf } from '@zerospot/classfile';
import { Harness } from '@zerospot/harness';
import { bcpOf, type Fusion, type InterpreterFactory, type JavaValue } from '@zerospot/interpreter';
import { Bytecode } from '@zerospot/interpreter/constants';
import { Lockstep } from '../differential/lockstep.js';
import { edgesOf } from '../edges.js';
import { descriptorOf, INDEX, type Surroundings } from '../operations.js';
import { same } from '../same.js';
import { BOX, isReference } from '../types.js';
import type { AddCase, Bench } from './bench.js';
import { resultTypes, type Sequence, SequenceFinder } from './sequences.js';
import { narrowed, numberOf } from './values.js';

/** A test method's parameters: three locals for each type that it uses. */
interface Assembled {
  readonly test: ClassBuilder;
  readonly parameters: readonly string[];
  /** Those that the code reads or writes. */
  readonly used: ReadonlySet<number>;
  /** The bci of each instruction of the sequence. */
  readonly bcis: readonly number[];
}

/**
 * `f(entry, ...)` pushes what instruction number `entry` needs, and jumps to it. Each way out of the
 * sequence leads to a poll, at which the frame is compared.
 */
function assemble({ operations, stacks }: Sequence, turn: number): Assembled {
  const types = [...new Set([...stacks.flat(), ...operations.flatMap(({ pops }) => pops), 'I'])];
  const parameters = types.flatMap((type) => [type, type, type]);
  const used = new Set<number>();
  let count = turn;
  const variable = (type: string): number => {
    // On every third turn neighbours share a local.
    const index = parameters.indexOf(type) + ((count++ >> Number(turn % 3 === 2)) % 3);
    used.add(index);
    return parameters.slice(0, index).reduce((slot, each) => slot + slotsOf(each), 1);
  };
  const returns = resultTypes.get(operations.at(-1)!.bytecode) ?? 'V';
  const bcis: number[] = [];
  const leave = (code: CodeBuilder): void => {
    const [poll, back] = [code.label(), code.label()];
    code.jump(Op.goto, back).bind(poll).push(null).op(Op.athrow).bind(back).jump(Op.goto, poll);
  };

  const test = new ClassBuilder('Test');
  test.method(
    Access.static,
    'f',
    `(I${parameters.map(descriptorOf).join('')})${returns}`,
    (code) => {
      const labels = () => operations.map(() => code.label());
      const [entries, starts, targets] = [labels(), labels(), labels()];
      const leaveFromBranches = (): void => targets.forEach((target) => leave(code.bind(target)));
      code.load('I', 0).tableswitch(0, entries, entries[0]);
      entries.forEach((entry, index) => {
        code.bind(entry);
        for (const type of stacks[index]) code.load(descriptorOf(type), variable(type));
        code.jump(Op.goto, starts[index]);
      });
      if (turn & 1) leaveFromBranches();
      operations.forEach(({ emit }, index) => {
        bcis.push(code.bind(starts[index]).bci);
        // The first constants are small, so that a local can equal them.
        const choose: Surroundings['choose'] = (choices) =>
          choices[(turn < 2 ? turn + 1 : count * 5) % choices.length];
        emit({ code, target: targets[index], variable, choose });
      });
      leave(code.op(Op.nop));
      if (!(turn & 1)) leaveFromBranches();
    },
  );
  return { test, parameters, used, bcis };
}

/** The arguments of one call. They give nothing to trap on, but for the one that is changed. */
interface Row {
  readonly number: number;
  readonly changed?: { readonly index: number; readonly value: JavaValue };
  readonly hasEdges?: boolean;
}

/** On both sides of each bound of an array, and equal to each of the other ints. */
const SMALL_INTS = [-1, 0, 1, 2, 3, 4];

function rowsOf({ parameters, used }: Assembled): Row[] {
  const changes = [...used].flatMap((index) => {
    const type = descriptorOf(parameters[index]);
    const values: readonly JavaValue[] = type === 'I' ? SMALL_INTS : [type === 'J' ? 0n : 0];
    return values.map((value) => ({ changed: { index, value } }));
  });
  const others = SMALL_INTS.flatMap(() => [{}, { hasEdges: true }]);
  return [...others, ...changes].map((row, index) => ({ ...row, number: index >> 1 }));
}

function argumentsOf(
  harness: Harness,
  { parameters, used }: Assembled,
  { number, changed, hasEdges }: Row,
): JavaValue[] {
  // This sets the statics too, which a sequence may read though it takes no Box.
  newBox(harness, number, true);
  return parameters.map((type, index) => {
    if (index === changed?.index) return changed.value;
    if (isReference(type)) {
      if (!used.has(index)) return 0;
      return type[0] === '['
        ? newArray(harness, type, index)
        : newBox(harness, number + index, true);
    }
    const edges = edgesOf(type);
    if (hasEdges && type !== INDEX)
      return edges[(number * 7 + index * (number + 1)) % edges.length];
    return descriptorOf(type) === 'I' ? 1 + (index % 3) : numberOf(type, index);
  });
}

function newArray(harness: Harness, type: string, number: number): number {
  const element = type.slice(1);
  const values = [0, 1, 2, 3].map((index) => {
    if (element[0] === '[') return newArray(harness, element, index);
    if (element === BOX) return newBox(harness, index, false);
    return element === 'Z' ? index & 1 : numberOf(element, index + number);
  });
  return harness.heap.newArray(type, values);
}

/** A Box or a SubBox, whose fields all differ. */
function newBox(harness: Harness, number: number, hasInner: boolean): number {
  const { arena, classes, heap } = harness;
  const box = heap.newInstance(number % 2 === 0 ? 'Box' : 'SubBox');
  classes.get('Box').fields.forEach(({ descriptor, isStatic, holder, offset }, index) => {
    const address = (isStatic ? holder.mirror : box) + offset;
    if (descriptor === BOX) arena.i32[address] = hasInner ? newBox(harness, number + 1, false) : 0;
    else if (descriptor[0] === '[')
      arena.i32[address] = hasInner ? newArray(harness, descriptor, index) : 0;
    else if (descriptor === 'J') arena.i64[address >> 1] = numberOf('J', index) as bigint;
    else if (descriptor === 'D') arena.f64[address >> 1] = index + number / 3;
    else if (descriptor === 'F') arena.f32[address] = index + number / 3;
    else
      arena.i32[address] = narrowed(
        descriptor,
        SMALL_INTS[(index + number) % SMALL_INTS.length],
      ) as number;
  });
  return box;
}

/** So that a push that is left out does not find its value there from the call before. */
function spoilOperands({ arena, stack }: Harness): void {
  arena.i32.fill(-2, stack.sp - 64, stack.topFrame?.stackBase ?? stack.sp);
}

/** Holds normal dispatch against the same backend's unfused instructions, which other cases check. */
class FusionTester {
  private readonly finder = new SequenceFinder();
  private readonly unfused: Harness;

  constructor(private readonly bench: Bench) {
    this.unfused = new Harness(bench.factory);
  }

  /** Returns the opcode that the first instruction has in the end, or undefined if there is no such code. */
  test(parts: readonly (readonly Bytecode[])[], turn: number): number | undefined {
    const sequence = this.finder.find(parts, turn);
    if (sequence === undefined) return undefined;
    const { bench, unfused } = this;
    const { harness } = bench;
    const assembled = assemble(sequence, turn);
    const classes = [assembled.test.toBytes(), ...bench.fixtures];
    harness.reset(classes, { verify: false });
    unfused.reset(classes, { verify: false, rewriteFrequentPairs: false });
    const names = sequence.operations.map(({ bytecode }) => Bytecode[bytecode]).join(' ');
    const lockstep = new Lockstep(harness, unfused, {
      limit: 1000,
      isThorough: true,
      names: [`"${names}" fused`, 'unfused'],
    });
    const call = (entry: number, row: Row): void => {
      const [values] = [harness, unfused].map((each) => {
        // Shared memory is filled an element at a time, so take the widest.
        const cardsEnd = Card.table + (each.arena.heap.end >> Card.shift);
        each.arena.f64.fill(Card.clean, Card.table >> 3, (cardsEnd + 7) >> 3);
        spoilOperands(each);
        return argumentsOf(each, assembled, row);
      });
      lockstep.call('Test.f', [entry, ...values], 1);
    };

    // From the start while nothing is resolved, then into the middle, which resolves the rest.
    call(0, { number: 0 });
    for (let entry = parts.length - 1; entry > 0; entry--) call(entry, { number: entry });
    for (const row of rowsOf(assembled)) call(0, row);
    return harness.arena.u8[
      4 * bcpOf(harness.arena, harness.classes.method('Test.f').address, assembled.bcis[0])
    ];
  }
}

function fusionsOf(factory: InterpreterFactory): readonly Fusion[] {
  const interpreter = factory(new Arena());
  interpreter.dispose();
  return interpreter.fusions;
}

/** A case for each of the backend's `fusions`. Its partner's make good sequences to try as well. */
export function fusionCases(
  add: AddCase,
  factory: InterpreterFactory,
  partner?: InterpreterFactory,
): void {
  const own = fusionsOf(factory);
  const borrowed = (partner ? fusionsOf(partner) : [])
    .filter(({ name }) => !own.some((each) => each.name === name))
    .map(({ name, parts }): Fusion => ({ name, parts }));
  let tester: FusionTester | undefined;
  const testerFor = (bench: Bench): FusionTester => (tester ??= new FusionTester(bench));

  for (const { name, bytecode, parts } of [...own, ...borrowed]) {
    add(
      `the fused ${name}: ${parts.map((part) => Bytecode[part[0]]).join(' ')}`,
      (bench) => {
        // Each Bytecode of each part takes a turn, with whatever fits it in the other parts.
        const variants = parts.flatMap((part, index) =>
          index > 0 && part.length === 1 ? [] : part.map((one) => parts.with(index, [one])),
        );
        const found = [parts, parts, ...variants].map((variant, turn) =>
          testerFor(bench).test(variant, turn),
        );
        const wasRun = found.some(
          (opcode) => opcode !== undefined && opcode === (bytecode ?? opcode),
        );
        same(wasRun, true, 'whether any instructions were run as it');
      },
      ['normal'],
    );
  }
}
