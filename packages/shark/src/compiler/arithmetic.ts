/** The instructions that compute a number from numbers (JVMS §2.11.3 and §2.11.4). */
import { Bytecode } from '@zerospot/interpreter/constants';
import { callStub } from '../execution/stubs.js';
import { Stub } from '../records.js';
import { Type, Wasm } from '../wasm/opcodes.js';
import type { Place } from './compilation.js';
import { Kind, type Node } from './ir.js';

/** What an instruction takes, and how to compile it. */
export interface Operation {
  readonly operands: readonly Type[];
  build(place: Place, left: Node, right: Node): Node;
}

const { i32, i64, f32, f64 } = Type;
const wasm = (type: Type, name: string): Wasm => Wasm[`${Type[type]}_${name}` as keyof typeof Wasm];

const unary = (from: Type, to: Type, op: Wasm): Operation => ({
  operands: [from],
  build: ({ graph }, value) => graph.pure(op, to, value),
});

const binary = (type: Type, op: Wasm): Operation => ({
  operands: [type, type],
  build: ({ graph }, left, right) => graph.pure(op, type, left, right),
});

const shift = (type: Type, op: Wasm): Operation => ({
  operands: [type, i32],
  build: ({ graph }, value, count) =>
    graph.pure(
      op,
      type,
      value,
      type === i32 ? count : graph.pure(Wasm.i64_extend_i32_s, i64, count),
    ),
});

const negation = (type: Type, op: Wasm): Operation => ({
  operands: [type],
  build: ({ graph }, value) =>
    graph.pure(op, type, graph.constant(type, type === i32 ? 0 : 0n), value),
});

/** WebAssembly traps on MIN_VALUE / -1, where Java wraps. That too is left to the interpreter. */
const division = (type: Type, name: 'div_s' | 'rem_s'): Operation => ({
  operands: [type, type],
  build({ graph, slowPath }, dividend, divisor) {
    const constant = divisor.kind === Kind.constant ? Number(divisor.immediate) : 0;
    const equals = (value: Node, bits: bigint): Node =>
      graph.pure(
        wasm(type, 'eq'),
        i32,
        value,
        graph.constant(type, type === i32 ? Number(bits) : bits),
      );
    if (constant === 0) graph.check(graph.pure(wasm(type, 'eqz'), i32, divisor), slowPath);
    if (name === 'div_s' && (constant === 0 || constant === -1)) {
      const least = type === i32 ? -(2n ** 31n) : -(2n ** 63n);
      graph.checkBoth(equals(divisor, -1n), () => equals(dividend, least), slowPath);
    }
    return graph.pure(wasm(type, name), type, dividend, divisor);
  },
});

/** A float's remainder is exact, so that of the doubles serves. */
const remainder = (type: Type): Operation => ({
  operands: [type, type],
  build({ graph }, ...operands) {
    const doubles = operands.map((each) =>
      type === f64 ? each : graph.pure(Wasm.f64_promote_f32, f64, each),
    );
    const result = graph.snippet(Kind.read, f64, doubles, (site) => callStub(site, Stub.remainder));
    return type === f64 ? result : graph.pure(Wasm.f32_demote_f64, f32, result);
  },
});

/** @param unordered The result if one is NaN. */
const comparison = (type: Type, unordered: -1 | 1): Operation => {
  const [less, most, equal] = (type === i64 ? ['lt_s', 'le_s', 'eq'] : ['lt', 'le', 'eq']).map(
    (name) => wasm(type, name),
  );
  return {
    operands: [type, type],
    build({ graph }, left, right) {
      const compareBy = (op: Wasm): Node => {
        if (op === Wasm.i32_eq) return graph.pure(equal, i32, left, right);
        const [low, high] = op === Wasm.i32_lt_s ? [left, right] : [right, left];
        return op === (unordered < 0 ? Wasm.i32_lt_s : Wasm.i32_gt_s)
          ? graph.not(graph.pure(most, i32, high, low))
          : graph.pure(less, i32, low, high);
      };
      const result = graph.binary(Wasm.i32_sub, compareBy(Wasm.i32_gt_s), compareBy(Wasm.i32_lt_s));
      result.compareBy = compareBy;
      return result;
    },
  };
};

/** By Bytecode. */
export const operations: (Operation | undefined)[] = [];

const define = (name: string, operation: Operation): void =>
  void (operations[Bytecode[name as keyof typeof Bytecode]] = operation);

for (const [letter, type] of Object.entries({ i: i32, l: i64 })) {
  for (const name of ['add', 'sub', 'mul', 'and', 'or', 'xor']) {
    define(letter + name, binary(type, wasm(type, name)));
  }
  define(`${letter}shl`, shift(type, wasm(type, 'shl')));
  define(`${letter}shr`, shift(type, wasm(type, 'shr_s')));
  define(`${letter}ushr`, shift(type, wasm(type, 'shr_u')));
  define(`${letter}neg`, negation(type, wasm(type, 'sub')));
  define(`${letter}div`, division(type, 'div_s'));
  define(`${letter}rem`, division(type, 'rem_s'));
  for (const [other, real] of Object.entries({ f: f32, d: f64 })) {
    define(`${letter}2${other}`, unary(type, real, wasm(real, `convert_${Type[type]}_s`)));
    define(`${other}2${letter}`, unary(real, type, wasm(type, `trunc_sat_${Type[real]}_s`)));
  }
}
for (const [letter, type] of Object.entries({ f: f32, d: f64 })) {
  for (const name of ['add', 'sub', 'mul', 'div'])
    define(letter + name, binary(type, wasm(type, name)));
  define(`${letter}neg`, unary(type, type, wasm(type, 'neg')));
  define(`${letter}rem`, remainder(type));
  define(`${letter}cmpl`, comparison(type, -1));
  define(`${letter}cmpg`, comparison(type, 1));
}
define('lcmp', comparison(i64, 1));
define('i2l', unary(i32, i64, Wasm.i64_extend_i32_s));
define('l2i', unary(i64, i32, Wasm.i32_wrap_i64));
define('f2d', unary(f32, f64, Wasm.f64_promote_f32));
define('d2f', unary(f64, f32, Wasm.f32_demote_f64));
define('i2b', unary(i32, i32, Wasm.i32_extend8_s));
define('i2s', unary(i32, i32, Wasm.i32_extend16_s));
define('i2c', {
  operands: [i32],
  build: ({ graph }, value) => graph.binary(Wasm.i32_and, value, 0xffff),
});
