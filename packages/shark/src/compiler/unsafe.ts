/** The loads, stores and atomics of Unsafe: (this, Object base, long offset, ...). */
import { Card, Global, MethodField, RawAddress } from '@zerospot/arena/constants';
import { MethodKind } from '@zerospot/interpreter/constants';
import type { MethodData } from '../method-data.js';
import { isWide, loadOf, storeOf, Type, Wasm } from '../wasm/opcodes.js';
import type { Place } from './compilation.js';
import { Kind, type Node, type Snippet } from './ir.js';
import { fence, markCard } from './objects.js';

const { i32, i64 } = Type;

/** An offset below this, into an object, cannot leave the arena, since malloc's region follows. */
const NEAR_BYTES = 0x10000;

const NARROW_ACCESSES: Readonly<Partial<Record<MethodKind, Wasm>>> = {
  [MethodKind.unsafeGetBoolean]: Wasm.i32_load8_u,
  [MethodKind.unsafeGetByte]: Wasm.i32_load8_s,
  [MethodKind.unsafeGetShort]: Wasm.i32_load16_s,
  [MethodKind.unsafeGetChar]: Wasm.i32_load16_u,
  [MethodKind.unsafePutByte]: Wasm.i32_store8,
  [MethodKind.unsafePutShort]: Wasm.i32_store16,
};

/** The byte that is meant. Whatever the interpreters' entries would not finish is left to them. */
function placeOf(place: Place, base: Node, offset: Node, alignment: number): Node {
  const { graph, compilation, slowPath } = place;
  const isNear =
    offset.kind === Kind.constant && BigInt.asUintN(64, offset.immediate as bigint) < NEAR_BYTES;
  if (!isNear && graph.isZero(base) !== false) {
    const start = graph.constant(i64, compilation.arena.i64[Global.arenaAddress >> 1]);
    const mask = graph.constant(i64, ~(1n << BigInt(RawAddress.aliasBit)));
    const raw = graph.pure(Wasm.i64_and, i64, graph.pure(Wasm.i64_sub, i64, offset, start), mask);
    offset = graph.select(base, offset, raw);
  }
  const low = graph.pure(Wasm.i32_wrap_i64, i32, offset);
  const bytes = graph.binary(Wasm.i32_add, graph.bytesOf(base), low);
  if (isNear) graph.check(graph.not(base), slowPath);
  else {
    graph.check(graph.pure(Wasm.i64_ge_u, i32, offset, graph.constant(i64, 2n ** 31n)), slowPath);
    const span = compilation.arena.i32[Global.arenaBytes] - 8 - Card.table;
    graph.check(
      graph.binary(Wasm.i32_gt_u, graph.binary(Wasm.i32_sub, bytes, Card.table), span),
      slowPath,
    );
  }
  // An object lies at a multiple of 8.
  if (alignment > 1) graph.check(graph.binary(Wasm.i32_and, low, alignment - 1), slowPath);
  return bytes;
}

/** Inputs: the place, what is expected there, and its replacement. It gives the old value. */
const compareAndExchange =
  (type: Type): Snippet =>
  (site) => {
    const { code } = site;
    const [atomic, equal] = isWide(type)
      ? [Wasm.i64_atomic_rmw_cmpxchg, Wasm.i64_eq]
      : [Wasm.i32_atomic_rmw_cmpxchg, Wasm.i32_eq];
    const old = (): void => void site.input(0).access(loadOf(type), 0);
    code.int(0).load(Global.parallel);
    code.when(
      () => [0, 1, 2].map(site.input).at(-1)!.access(atomic, 0),
      () => {
        old();
        old();
        site.input(1).op(equal);
        code.when(() => [0, 2].map(site.input).at(-1)!.access(storeOf(type), 0));
      },
      type,
    );
  };

export function unsafeAccess(
  place: Place,
  values: readonly Node[],
  callee: MethodData,
): Node | undefined {
  const { graph, compilation } = place;
  const { kind, method, signature } = callee;
  const [, base, offset, value, replacement] = values;
  const hasOperand = compilation.arena.i32[method.address + MethodField.operand] !== 0;
  if (!value) {
    const op = NARROW_ACCESSES[kind] ?? loadOf(signature.result);
    const loaded = graph.load(op, signature.result, placeOf(place, base, offset, 1), 0);
    if (method.name.endsWith('Volatile')) graph.forgetFields();
    return kind === MethodKind.unsafeGetBoolean ? graph.not(graph.not(loaded)) : loaded;
  }

  const bytes = placeOf(place, base, offset, replacement ? (isWide(value.type) ? 8 : 4) : 1);
  let result: Node | undefined;
  if (replacement) {
    const { type } = value;
    result = graph.snippet(
      Kind.effect,
      type,
      [bytes, value, replacement],
      compareAndExchange(type),
    );
    if (!hasOperand)
      result = graph.pure(isWide(type) ? Wasm.i64_eq : Wasm.i32_eq, i32, result, value);
  } else graph.store(NARROW_ACCESSES[kind] ?? storeOf(value.type), bytes, 0, value);
  if (kind === MethodKind.unsafePutReference || kind === MethodKind.unsafeCompareAndSetReference) {
    markCard(graph, graph.binary(Wasm.i32_shr_u, bytes, 2), 0, replacement ?? value);
  }
  if (hasOperand && !replacement) fence(graph);
  graph.noteAnyEffect();
  return result;
}
