/** Making, testing and locking objects, and reaching into arrays. */
import { type Address, quickSubtypeCheck } from '@zerospot/arena';
import {
  ArrayField,
  Card,
  Global,
  KlassField,
  ObjectField,
  ThreadField,
} from '@zerospot/arena/constants';
import { Access } from '@zerospot/classfile/constants';
import { callStub, emitAllocation, emitSelectorLookUp } from '../execution/stubs.js';
import { Stub } from '../records.js';
import { Type, Wasm } from '../wasm/opcodes.js';
import type { Place } from './compilation.js';
import type { Graph, Jump } from './graph.js';
import { Kind, type Node, type Snippet } from './ir.js';

/** The size of a longer array might not fit in an int. */
const LONGEST_ARRAY = 2 ** 27;

export function nullCheck({ graph, slowPath }: Place, object: Node): Node {
  graph.check(graph.not(object), slowPath);
  return object;
}

/** A field of a Klass record that never changes. */
export function klassField({ graph, compilation }: Place, klass: Node, field: KlassField): Node {
  if (klass.int === undefined) return graph.loadFixed(klass, field);
  return graph.int(compilation.arena.i32[klass.int + field]);
}

/** Null reads as an array of length 0. */
export function lengthOf({ graph, compilation }: Place, array: Node): Node {
  if (array.object) return graph.int(compilation.arena.i32[array.object + ArrayField.length]);
  return array.length ?? graph.loadFixed(array, ArrayField.length);
}

/** Null has no elements, so this is the null check too. */
export function rangeCheck(place: Place, array: Node, index: Node): void {
  const { graph } = place;
  graph.check(graph.binary(Wasm.i32_ge_u, index, lengthOf(place, array)), place.slowPath);
  if (graph.isZero(array) === undefined) graph.assume(array, false);
}

/** The byte offset of an element, but for the array's header. */
export function elementOf(graph: Graph, array: Node, index: Node, shift: number): Node {
  if (shift === 2) return graph.bytesOf(graph.binary(Wasm.i32_add, array, index));
  return graph.binary(Wasm.i32_add, graph.bytesOf(array), graph.binary(Wasm.i32_shl, index, shift));
}

/** Follows the store of a reference at `units` after `address`. */
export function markCard(graph: Graph, address: Node, units: number, value: Node): void {
  if (address.isFresh || value.kind === Kind.constant) return;
  const card = graph.binary(Wasm.i32_shr_u, graph.binary(Wasm.i32_add, address, units), Card.shift);
  graph.store(Wasm.i32_store8, card, Card.table, graph.int(Card.dirty));
}

/** Orders earlier stores before later loads, if another OS thread could tell. */
export function fence(graph: Graph): void {
  graph.snippet(Kind.effect, Type.none, [], ({ code }) => {
    code.int(0).load(Global.parallel);
    code.when(() =>
      code
        .thread()
        .int(0)
        .access(Wasm.i32_atomic_rmw_add, 4 * ThreadField.budget)
        .op(Wasm.drop),
    );
  });
  graph.noteAnyEffect();
}

// Allocation

const allocation: Snippet = (site) => {
  const { code } = site;
  const object = site.temporary(0);
  emitAllocation(code, () => site.input(1), object, site.temporary(1), site.exit);
  code.get(object).toBytes();
  site.input(0).store(ObjectField.klass).get(object);
};

const arrayAllocation: Snippet = (site) => {
  allocation(site);
  site.code.toBytes();
  site.input(2).store(ArrayField.length).get(site.temporary(0));
};

/** An exact allocation may be neither dropped nor repeated. Others leave only garbage if they are. */
export function noteAllocation(
  { graph, compilation }: Place,
  object: Node,
  klass: Address | undefined,
): Node {
  if (compilation.isExact) graph.checkpoint = undefined;
  return graph.assume(object, false, klass);
}

/** The Kind of what can be dropped if its result is not needed, though an interpreter could tell. */
const dispensable = ({ compilation }: Place): Kind =>
  compilation.isExact ? Kind.effect : Kind.read;

export function newInstance(place: Place, klass: Node): Node {
  const { graph } = place;
  const inputs = [klass, klassField(place, klass, KlassField.instanceSize)];
  const object = graph.snippet(dispensable(place), Type.i32, inputs, allocation, place.slowPath());
  object.isFresh = true;
  return noteAllocation(place, object, klass.int);
}

export function newArray(place: Place, klass: Node, length: Node): Node {
  const { graph, slowPath } = place;
  graph.check(graph.binary(Wasm.i32_ge_u, length, LONGEST_ARRAY), slowPath);
  const bytes = graph.binary(
    Wasm.i32_shl,
    length,
    klassField(place, klass, KlassField.elementShift),
  );
  const padded = graph.binary(Wasm.i32_add, bytes, 4 * ArrayField.elements + 7);
  const units = graph.binary(Wasm.i32_and, graph.binary(Wasm.i32_shr_u, padded, 2), -2);
  const inputs = [klass, units, length];
  const array = graph.snippet(Kind.effect, Type.i32, inputs, arrayAllocation, slowPath());
  array.length = length;
  return noteAllocation(place, array, klass.int);
}

/** A multianewarray of two dimensions. If a row does not fit, the interpreter begins again. */
export function newMatrix(place: Place, klass: Node, [rows, columns]: readonly Node[]): Node {
  const { graph } = place;
  const exit = place.slowPath();
  graph.check(graph.binary(Wasm.i32_ge_u, columns, LONGEST_ARRAY), place.slowPath);
  const matrix = newArray(place, klass, rows);
  if (!graph.isReachable) return matrix;
  const loop = graph.beginLoop([graph.int(0)], () => true);
  const row = loop.slots[0]!;
  const [again, done]: Jump[][] = [[], []];
  graph.branch(graph.equal(row, rows), done);
  const array = newArray(
    { ...place, slowPath: () => exit },
    klassField(place, klass, KlassField.elementKlass),
    columns,
  );
  graph.store(Wasm.i32_store, elementOf(graph, matrix, row, 2), 4 * ArrayField.elements, array);
  markCard(graph, graph.binary(Wasm.i32_add, matrix, row), ArrayField.elements, array);
  graph.goto(again, [graph.binary(Wasm.i32_add, row, 1)]);
  if (again.length > 0) graph.closeLoop(loop, again[0]);
  graph.bind(done);
  return matrix;
}

// Types

/** The value under a selector in a class's table. It exits if the runtime has yet to fill that in. */
export function lookUp(place: Place, klass: Node, selector: Node): Node {
  const { graph, slowPath } = place;
  const key = `selector ${klass.id} ${selector.id}`;
  const snippet: Snippet = (site) =>
    emitSelectorLookUp(
      site.code,
      () => site.input(0),
      () => site.input(1),
      site.temporary(0),
      site.exit,
    );
  return (
    graph.remembered(key) ??
    graph.remember(
      key,
      graph.snippet(dispensable(place), Type.i32, [klass, selector], snippet, slowPath()),
    )
  );
}

/** 1 if the first Klass is a subtype of the second, and else 0. Null's class, 0, is a subtype of none. */
export function isSubtype(place: Place, klass: Node, target: Node): Node {
  const { graph, compilation } = place;
  const { i32 } = compilation.arena;
  if (target.int === undefined) {
    const answer = graph.snippet(Kind.read, Type.i32, [klass, target], (site) =>
      callStub(site, Stub.isSubtype),
    );
    graph.check(graph.binary(Wasm.i32_lt_s, answer, 0), place.slowPath);
    return answer;
  }
  if (klass.int === 0) return klass;
  if (klass.int !== undefined) {
    const { klasses } = compilation.vm;
    const quick = quickSubtypeCheck(i32, klass.int, target.int);
    if (quick >= 0) return graph.int(quick);
    if (!compilation.isExact)
      return graph.int(+klasses.at(klass.int).isSubtypeOf(klasses.at(target.int)));
  }
  if (!compilation.isExact && hasNoSubtypes(place, target.int)) return graph.equal(klass, target);
  const offset = i32[target.int + KlassField.superCheckOffset];
  if (offset !== 0) return graph.equal(graph.loadFixed(klass, offset), target);

  const key = `subtype ${klass.id} ${target.int}`;
  const known = graph.remembered(key);
  if (known) return known;
  const done: Jump[] = [];
  place.slowPath();
  graph.branch(graph.not(klass), done, [graph.int(0)]);
  graph.branch(graph.equal(klass, target), done, [graph.int(1)]);
  graph.goto(done, [lookUp(place, klass, klassField(place, target, KlassField.selector))]);
  return graph.remember(key, graph.bind(done)?.[0] ?? graph.int(0));
}

function hasNoSubtypes({ compilation }: Place, address: Address): boolean {
  const { bottom } = compilation.vm.klasses.at(address);
  return (bottom.accessFlags & Access.final) !== 0;
}

export function instanceOf(place: Place, object: Node, target: Node): Node {
  const { graph, compilation } = place;
  return graph.isZero(object)
    ? graph.int(0)
    : isSubtype(place, compilation.klassOf(object), target);
}

export function checkCast(place: Place, object: Node, target: Node): void {
  const { graph, slowPath } = place;
  if (graph.isZero(object)) return;
  const fails = graph.not(instanceOf(place, object, target));
  if (graph.isZero(object) === false) return graph.check(fails, slowPath);
  const key = `cast ${object.id} ${target.int}`;
  if (graph.remembered(key)) return;
  graph.checkBoth(fails, () => object, slowPath);
  graph.remember(key, graph.instruction(Kind.read, Wasm.unreachable, Type.none, []));
}

/** The check of aastore. */
export function storeCheck(place: Place, array: Node, value: Node): void {
  const { graph, compilation } = place;
  if (graph.isZero(value)) return;
  const wanted = klassField(place, compilation.klassOf(array), KlassField.elementKlass);
  if (wanted.int !== undefined) {
    const { superclass } = compilation.vm.klasses.at(wanted.int);
    return superclass && checkCast(place, value, wanted);
  }
  const klass = compilation.klassOf(value);
  // With no offset this reads the flags, which are no Klass.
  const entry = graph.binary(
    Wasm.i32_add,
    klass,
    graph.loadFixed(wanted, KlassField.superCheckOffset),
  );
  const passed: Jump[] = [];
  place.slowPath();
  graph.branch(graph.equal(graph.loadFixed(entry, 0), wanted), passed);
  graph.branch(graph.not(value), passed);
  graph.check(graph.not(isSubtype(place, klass, wanted)), place.slowPath);
  graph.goto(passed);
  graph.bind(passed);
}

// Thin locks. A stub takes those that are recursive or that need a compare-and-set.

const locking =
  (stub: Stub.lock | Stub.unlock): Snippet =>
  (site) => {
    const { code } = site;
    const lockId = (): void => void code.thread().load(ThreadField.lockId);
    site.input(0).field(ObjectField.lock);
    if (stub === Stub.unlock) {
      lockId();
      code.op(Wasm.i32_xor);
    }
    code.int(0).load(Global.parallel).op(Wasm.i32_or);
    code.rarely().when(
      () => callStub(site, stub).op(Wasm.i32_eqz).branchIf(site.exit),
      () => {
        site.input(0).toBytes();
        if (stub === Stub.lock) lockId();
        else code.int(0);
        code.store(ObjectField.lock);
      },
    );
  };

export function lock({ graph, slowPath }: Place, object: Node): void {
  graph.snippet(Kind.effect, Type.none, [object], locking(Stub.lock), slowPath());
  graph.noteAnyEffect();
}

export function unlock({ graph, slowPath }: Place, object: Node): void {
  graph.snippet(Kind.effect, Type.none, [object], locking(Stub.unlock), slowPath());
  graph.noteAnyEffect();
}
