import { type CodeBuilder, type Label, Op, opcodes } from '@zerospot/classfile';
import { basicTypeOf, fieldResolution } from '@zerospot/interpreter';
import { Bytecode } from '@zerospot/interpreter/constants';
import { arrayFields, boxFields, getField, newArrayOf, putField } from './box.js';
import { edgesOf } from './edges.js';
import { arithmeticOps, conditionalOps, formsOf, shuffles } from './instructions.js';
import {
  arrayLoadOf,
  arrayStoreOf,
  BOX,
  classNameOf,
  ELEMENTS,
  isReference,
  loadableOf,
  OBJECT,
  PRIMITIVES,
  stackTypeOf,
} from './types.js';

/** An int that is small enough to be an index or a length, though it may be out of bounds. */
export const INDEX = 'i';

export const ARRAYS: readonly string[] = ELEMENTS.map((type) => `[${type}`);
export const VALUE_TYPES: readonly string[] = ['I', 'J', 'F', 'D', BOX, OBJECT, INDEX, ...ARRAYS];

export const descriptorOf = (type: string): string => (type === INDEX ? 'I' : type);

export const isAssignable = (from: string, to: string): boolean =>
  from === to || descriptorOf(from) === to || (to === OBJECT && isReference(from));

/** What an operation may ask of the method that it is put in. */
export interface Surroundings {
  readonly code: CodeBuilder;
  /** Where a branch goes. */
  readonly target: Label;
  /** The slot of a local that holds this type throughout. */
  variable(type: string): number;
  choose<T>(choices: readonly T[]): T;
}

/** One instruction, with the types that it takes and leaves. */
export interface Operation {
  /** What the rewriter makes of it. */
  readonly bytecode: Bytecode;
  readonly pops: readonly string[];
  readonly pushes: readonly string[];
  emit(surroundings: Surroundings): unknown;
}

export const operation = (
  bytecode: Bytecode,
  pops: Iterable<string>,
  pushes: Iterable<string>,
  emit: Operation['emit'],
): Operation => ({
  bytecode,
  pops: [...pops],
  pushes: [...pushes],
  emit,
});

/** The Bytecode that has an opcode's name. */
const bytecodeOf = (op: Op): Bytecode => Bytecode[opcodes[op].name as keyof typeof Bytecode];

export const simple = (op: Op, pops: Iterable<string>, pushes: Iterable<string>): Operation =>
  operation(bytecodeOf(op), pops, pushes, ({ code }) => code.op(op));

/** Loads, stores and returns come in this order. */
const typeOffsetOf = (type: string): number =>
  isReference(type) ? 4 : 'IJFD'.indexOf(descriptorOf(type));

function constants(): Operation[] {
  const constant = (
    bytecode: Bytecode,
    type: string,
    values: readonly (number | bigint)[],
  ): Operation =>
    operation(bytecode, [], [type], ({ code, choose }) =>
      code.push(loadableOf(type, choose(values))),
    );
  const isShort = (value: number | bigint): boolean => value >= -(2 ** 31) && value < 2 ** 31;
  return [
    constant(Bytecode.iconst, 'I', edgesOf('I')),
    constant(Bytecode.iconst, INDEX, [0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 4, 5, -1]),
    constant(Bytecode.lconst, 'J', edgesOf('J').filter(isShort)),
    constant(
      Bytecode.lconst_wide,
      'J',
      edgesOf('J').filter((value) => !isShort(value)),
    ),
    constant(Bytecode.fconst, 'F', edgesOf('F')),
    constant(Bytecode.dconst, 'D', edgesOf('D')),
    simple(Op.aconst_null, [], [BOX]),
    simple(Op.nop, [], []),
  ];
}

const loads = (): Operation[] =>
  VALUE_TYPES.map((type) =>
    operation(bytecodeOf(Op.iload + typeOffsetOf(type)), [], [type], (at) =>
      at.code.load(descriptorOf(type), at.variable(type)),
    ),
  );

const stores = (): Operation[] =>
  VALUE_TYPES.map((type) =>
    operation(bytecodeOf(Op.istore + typeOffsetOf(type)), [type], [], (at) =>
      at.code.store(descriptorOf(type), at.variable(type)),
    ),
  );

function elements(): Operation[] {
  return ELEMENTS.flatMap((type) => [
    simple(arrayLoadOf(type), [`[${type}`, INDEX], [stackTypeOf(type)]),
    simple(arrayStoreOf(type), [`[${type}`, INDEX, stackTypeOf(type)], []),
    simple(Op.arraylength, [`[${type}`], [INDEX]),
    operation(Bytecode.fast_newarray, [INDEX], [`[${type}`], ({ code }) => newArrayOf(code, type)),
  ]);
}

function fields(): Operation[] {
  return [...boxFields(), ...arrayFields()].flatMap((field) => {
    const { type, isStatic, isVolatile } = field;
    const resolved = (op: Op): Bytecode =>
      fieldResolution(op, basicTypeOf(type), 0, isVolatile).bytecode;
    const receiver = isStatic ? [] : [BOX];
    return [
      operation(
        resolved(isStatic ? Op.getstatic : Op.getfield),
        receiver,
        [stackTypeOf(type)],
        ({ code }) => getField(code, field),
      ),
      operation(
        resolved(isStatic ? Op.putstatic : Op.putfield),
        [...receiver, stackTypeOf(type)],
        [],
        ({ code }) => putField(code, field),
      ),
    ];
  });
}

function typeChecks(): Operation[] {
  const check = (
    bytecode: Bytecode,
    op: Op.checkcast | Op.instanceof,
    name: string,
    result: string,
  ): Operation =>
    operation(bytecode, [OBJECT], [result], ({ code }) => code.type(op, classNameOf(name)));
  return [
    ...['Box', 'SubBox'].flatMap((name) => [
      check(Bytecode.fast_checkcast, Op.checkcast, name, BOX),
      check(Bytecode.fast_instanceof, Op.instanceof, name, INDEX),
    ]),
    ...['Shape', '[I', `[${BOX}`].flatMap((name) => [
      check(Bytecode.fast_checkcast_secondary, Op.checkcast, name, name[0] === '[' ? name : OBJECT),
      check(Bytecode.fast_instanceof_secondary, Op.instanceof, name, INDEX),
    ]),
  ];
}

function calls(): Operation[] {
  type Invoke = Parameters<CodeBuilder['invoke']>[0];
  const call = (
    bytecode: Bytecode,
    op: Invoke,
    owner: string,
    name: string,
    parameters: Iterable<string>,
    returns: string,
  ): Operation => {
    const descriptor = `(${[...parameters].join('')})${returns}`;
    const pops = op === Op.invokestatic ? parameters : [BOX, ...parameters];
    const pushes = returns === 'V' ? [] : [stackTypeOf(returns)];
    return operation(bytecode, pops, pushes, ({ code }) =>
      code.invoke(op, owner, name, descriptor),
    );
  };
  const virtual = (name: string, parameters: string, returns: string): Operation =>
    call(Bytecode.fast_invokevirtual, Op.invokevirtual, 'Box', name, parameters, returns);
  const ofStatic = (
    owner: string,
    name: string,
    parameters: Iterable<string>,
    returns: string,
  ): Operation =>
    call(Bytecode.fast_invokestatic, Op.invokestatic, owner, name, parameters, returns);
  return [
    virtual('area', 'I', 'I'),
    virtual('nothing', 'JI', 'V'),
    ...[...PRIMITIVES, BOX].map((type) => virtual(`get${type[0]}`, '', type)),
    call(Bytecode.fast_invokeinterface, Op.invokeinterface, 'Shape', 'area', 'I', 'I'),
    call(Bytecode.fast_invokedirect, Op.invokevirtual, 'Box', 'locked', 'JI', 'J'),
    call(Bytecode.fast_invokedirect, Op.invokevirtual, 'Box', 'self', '', BOX),
    call(Bytecode.fast_invokedirect, Op.invokevirtual, 'Box', 'mix', 'II', 'I'),
    ofStatic('Box', 'negate', 'I', 'I'),
    ofStatic('Box', 'scale', 'FD', 'D'),
    ofStatic('Box', 'same', [OBJECT], OBJECT),
    ofStatic('java/lang/Math', 'sqrt', 'D', 'D'),
    ofStatic('java/lang/Math', 'abs', 'D', 'D'),
    ofStatic('java/lang/Math', 'fma', 'DDD', 'D'),
    ofStatic('java/lang/Float', 'intBitsToFloat', 'I', 'F'),
    ofStatic('java/lang/Double', 'longBitsToDouble', 'J', 'D'),
  ];
}

function shuffleOperations(): Operation[] {
  return shuffles.flatMap((shuffle) => {
    const narrow =
      shuffle.groups.length === 1
        ? VALUE_TYPES.filter((type) => !'JD'.includes(type))
        : ['I', 'F', BOX];
    return formsOf(shuffle, narrow).map((form) =>
      simple(
        shuffle.op,
        form.flat(),
        shuffle.leaves.flatMap((group) => form[group]),
      ),
    );
  });
}

/** The instructions that work on values, over the classes of `boxClasses`, by family. */
export function operationFamilies(): Record<Family, readonly Operation[]> {
  const onStack = (letters: string): string[] =>
    [...letters].map((letter) => (letter === 'A' ? OBJECT : letter));
  return {
    arithmetic: arithmeticOps().map((op) => simple(op, opcodes[op].pops, opcodes[op].pushes)),
    constants: constants(),
    loads: loads(),
    stores: stores(),
    increments: [
      operation(Bytecode.iinc, [], [], (at) =>
        at.code.iinc(at.variable('I'), at.choose([1, -1, 127, -128, 1000, -32768])),
      ),
    ],
    elements: elements(),
    fields: fields(),
    typeChecks: typeChecks(),
    calls: calls(),
    shuffles: shuffleOperations(),
    branches: conditionalOps().map((op) =>
      operation(bytecodeOf(op), onStack(opcodes[op].pops), [], ({ code, target }) =>
        code.jump(op, target),
      ),
    ),
  };
}

export type Family =
  | 'arithmetic'
  | 'constants'
  | 'loads'
  | 'stores'
  | 'increments'
  | 'elements'
  | 'fields'
  | 'typeChecks'
  | 'calls'
  | 'shuffles'
  | 'branches';
