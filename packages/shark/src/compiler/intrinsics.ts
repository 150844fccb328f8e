/** Methods that compile to something other than their bytecodes: the MethodKinds, and a few more. */
import { HASH_SHIFTS } from '@zerospot/arena';
import {
  ArrayField,
  Global,
  KlassField,
  KlassFlag,
  LockWord,
  MethodField,
  MirrorField,
  ObjectField,
  StackField,
  StringField,
  ThreadField,
} from '@zerospot/arena/constants';
import { methodKindTraits } from '@zerospot/interpreter';
import { MethodKind } from '@zerospot/interpreter/constants';
import { Word } from '@zerospot/zero-stack/constants';
import { callStub } from '../execution/stubs.js';
import type { MethodData } from '../method-data.js';
import { Stub } from '../records.js';
import { isWide, loadOf, storeOf, Type, Wasm } from '../wasm/opcodes.js';
import type { Compilation, Place } from './compilation.js';
import { payForCopy } from './fuel.js';
import { Kind, type Node, type Site } from './ir.js';
import { isLeafNative } from './library.js';
import * as objects from './objects.js';
import { unsafeAccess } from './unsafe.js';

/** Builds a call's result from its arguments. A receiver is not null. */
export type Intrinsic = (
  place: Place,
  values: readonly Node[],
  callee: MethodData,
) => Node | undefined;

const { i32, i64, f64 } = Type;

const operandOf = ({ compilation }: Place, { method }: MethodData): number =>
  compilation.arena.i32[method.address + MethodField.operand];

function klassOfMirror(place: Place, mirror: Node): Node {
  const { graph, compilation } = place;
  if (mirror.object)
    return compilation.klassConstant(compilation.arena.i32[mirror.object + MirrorField.klass]);
  return graph.loadFixed(objects.nullCheck(place, mirror), MirrorField.klass);
}

/** A field of a Klass that may yet be set. */
function lateField(
  { graph, compilation }: Place,
  klass: Node,
  field: KlassField,
  mask: number,
): Node {
  const known = compilation.arena.i32[(klass.int ?? 0) + field] & mask;
  if (known !== 0) return graph.int(known);
  return graph.binary(
    Wasm.i32_and,
    graph.load(Wasm.i32_load, i32, graph.bytesOf(klass), 4 * field),
    mask,
  );
}

const threadField = ({ graph }: Place, field: ThreadField): Node =>
  graph.snippet(Kind.read, i32, [], ({ code }) => code.thread().load(field));

/** Calls a native in JavaScript, with its arguments and its result at the unused end of the ZeroStack. */
const leafNative: Intrinsic = ({ graph, compilation, slowPath }, values, { method, signature }) => {
  const { result, parameterWords } = signature;
  const snippet = (site: Site): void => {
    const { code } = site;
    const base = site.temporary(0);
    code.thread().load(StackField.base).toBytes().set(base);
    let words = parameterWords;
    values.forEach(({ type }, index) => {
      words -= isWide(type) ? 2 : 1;
      code.get(base);
      site.input(index + 1).access(storeOf(type), words * Word.bytes);
    });
    callStub(site, Stub.leafNative).op(Wasm.i32_eqz).rarely().branchIf(site.exit);
    if (result !== Type.none) code.get(base).access(loadOf(result), 0);
  };
  compilation.argumentUnits = Math.max(
    compilation.argumentUnits,
    (parameterWords + 1) * Word.units,
  );
  const inputs = [graph.int(method.address), ...values];
  const node = graph.snippet(Kind.effect, result, inputs, snippet, slowPath());
  graph.noteAnyEffect();
  return result === Type.none ? undefined : node;
};

/** As `drawHash`. What the interpreters' entries leave to the runtime goes to the native. */
const firstHash: Intrinsic = (place, values, callee) => {
  const { graph } = place;
  const global = (field: Global): Node => graph.load(Wasm.i32_load, i32, graph.int(0), 4 * field);
  let state = global(Global.hashState);
  for (const shift of HASH_SHIFTS) {
    const shifted = graph.binary(shift > 0 ? Wasm.i32_shl : Wasm.i32_shr_u, state, Math.abs(shift));
    state = graph.binary(Wasm.i32_xor, state, shifted);
  }
  const hash = graph.binary(Wasm.i32_and, state, 0x7fff_ffff);
  const isLeft = graph.binary(Wasm.i32_or, global(Global.parallel), graph.not(values[0]));
  return graph.choose(
    graph.select(isLeft, graph.int(0), hash),
    () => {
      graph.store(Wasm.i32_store, graph.int(0), 4 * Global.hashState, state);
      graph.store(Wasm.i32_store, graph.bytesOf(values[0]), 4 * ObjectField.hash, hash);
      return hash;
    },
    () => leafNative(place, values, callee)!,
  );
};

const instruction =
  (op: Wasm, type: Type): Intrinsic =>
  ({ graph }, [left, right]) =>
    graph.pure(op, type, left, right);

const longCount =
  (op: Wasm): Intrinsic =>
  ({ graph }, [value]) =>
    graph.pure(Wasm.i32_wrap_i64, i32, graph.pure(op, i64, value));

const choice =
  (op: Wasm): Intrinsic =>
  ({ graph }, [left, right]) =>
    graph.select(graph.pure(op, i32, left, right), left, right);

const BITS_OF_TWO = 0x4000_0000_0000_0000n;

const mathFunction: Intrinsic = ({ graph }, values, { kind }) => {
  if (kind === MethodKind.java_lang_math_pow && values[1].immediate === BITS_OF_TWO) {
    return graph.pure(Wasm.f64_mul, f64, values[0], values[0]);
  }
  const inputs = [graph.int(kind), values[0], values[1] ?? values[0], values[2] ?? values[0]];
  return graph.snippet(Kind.read, f64, inputs, (site) => callStub(site, Stub.math));
};

const bitCast: Intrinsic = ({ graph }, [value], { signature }) => graph.as(signature.result, value);

/** The bytes of a String, and log2 of the size of a character. */
function textOf({ graph, compilation }: Place, string: Node): [value: Node, coder: Node] {
  const { i32: units, u8 } = compilation.arena;
  if (string.object) {
    const value = compilation.constantObject(
      string,
      StringField.value,
      units[string.object + StringField.value],
    );
    return [value, graph.int(u8[4 * (string.object + StringField.coder)])];
  }
  return [
    graph.loadField(Wasm.i32_load, i32, string, StringField.value),
    graph.loadField(Wasm.i32_load8_s, i32, string, StringField.coder),
  ];
}

function checkedChar(place: Place, bytes: Node, index: Node): Node {
  const { graph } = place;
  const length = graph.binary(Wasm.i32_shr_s, objects.lengthOf(place, bytes), 1);
  graph.check(graph.binary(Wasm.i32_ge_u, index, length), place.slowPath);
  return objects.elementOf(graph, bytes, index, 1);
}

const ELEMENT_BYTES = 4 * ArrayField.elements;

const BY_KIND: Readonly<Partial<Record<MethodKind, Intrinsic>>> = {
  [MethodKind.java_lang_math_abs]: instruction(Wasm.f64_abs, f64),
  [MethodKind.java_lang_math_sqrt]: instruction(Wasm.f64_sqrt, f64),
  [MethodKind.bitCast]: bitCast,
  [MethodKind.bitCast_wide]: bitCast,
  [MethodKind.unsafeFullFence]: ({ graph }) => void objects.fence(graph),
  [MethodKind.currentThread]: (place) =>
    place.graph.assume(threadField(place, ThreadField.threadObject), false),

  [MethodKind.getThreadField]: (place, _, callee) => threadField(place, operandOf(place, callee)),

  [MethodKind.getClass]({ graph, compilation }, [object]) {
    const klass = compilation.klassOf(object);
    return klass.int
      ? compilation.mirrorOf(klass.int)
      : graph.assume(graph.loadFixed(klass, KlassField.mirror), false);
  },
  [MethodKind.hashCode](place, values, callee) {
    const { graph } = place;
    const hash = graph.load(Wasm.i32_load, i32, graph.bytesOf(values[0]), 4 * ObjectField.hash);
    return graph.choose(
      hash,
      () => hash,
      () => firstHash(place, values, callee)!,
    );
  },
  [MethodKind.knownAnswer](place, [object], callee) {
    const { graph } = place;
    const kept = graph.load(
      Wasm.i32_load,
      i32,
      graph.bytesOf(object),
      4 * operandOf(place, callee),
    );
    graph.check(graph.not(kept), place.slowPath);
    return graph.binary(Wasm.i32_xor, kept, -1);
  },
  [MethodKind.arrayLength](place, [array]) {
    const { graph, compilation } = place;
    const klass = compilation.klassOf(objects.nullCheck(place, array));
    const flags = objects.klassField(place, klass, KlassField.flags);
    graph.check(graph.not(graph.binary(Wasm.i32_and, flags, KlassFlag.array)), place.slowPath);
    return objects.lengthOf(place, array);
  },
  [MethodKind.clone](place, [object]) {
    const { graph, slowPath } = place;
    const copy = graph.snippet(Kind.effect, i32, [object], (site) => callStub(site, Stub.clone));
    graph.check(graph.not(copy), slowPath);
    return objects.noteAllocation(place, copy, graph.exactKlass(object));
  },
  [MethodKind.newArray](place, [mirror, length]) {
    const klass = lateField(place, klassOfMirror(place, mirror), KlassField.arrayKlass, -1);
    return objects.newArray(place, objects.nullCheck(place, klass), length);
  },
  [MethodKind.allocateInstance](place, [, mirror]) {
    const klass = klassOfMirror(place, mirror);
    objects.nullCheck(place, lateField(place, klass, KlassField.flags, KlassFlag.allocatable));
    return objects.newInstance(place, klass);
  },
  [MethodKind.notify](place, [object]) {
    const { graph } = place;
    const word = graph.load(Wasm.i32_load, i32, graph.bytesOf(object), 4 * ObjectField.lock);
    const owner = graph.binary(Wasm.i32_and, word, ~LockWord.recursionMask);
    return void graph.check(
      graph.not(graph.equal(owner, threadField(place, ThreadField.lockId))),
      place.slowPath,
    );
  },
  [MethodKind.refersTo](place, [reference, object], callee) {
    const { graph } = place;
    return graph.equal(
      graph.loadField(Wasm.i32_load, i32, reference, operandOf(place, callee)),
      object,
    );
  },
  [MethodKind.arraycopy](place, values, callee) {
    const { graph } = place;
    place.slowPath();
    const isDone = graph.snippet(Kind.effect, i32, [...values], (site) =>
      callStub(site, Stub.arraycopy),
    );
    graph.choose(
      isDone,
      () => isDone,
      () => leafNative(place, values, callee) ?? isDone,
    );
    if (!place.compilation.isExact) payForCopy(graph, values[4]);
    graph.noteAnyEffect();
    return undefined;
  },
  [MethodKind.klassFlag](place, [mirror], callee) {
    const { graph } = place;
    const flags = objects.klassField(place, klassOfMirror(place, mirror), KlassField.flags);
    return graph.not(graph.not(graph.binary(Wasm.i32_and, flags, operandOf(place, callee))));
  },
  [MethodKind.isInstance]: (place, [mirror, object]) =>
    objects.instanceOf(place, object, klassOfMirror(place, mirror)),
  [MethodKind.isAssignableFrom]: (place, [mirror, other]) =>
    objects.isSubtype(place, klassOfMirror(place, other), klassOfMirror(place, mirror)),

  [MethodKind.stringLength](place, [string]) {
    const [value, coder] = textOf(place, string);
    return place.graph.binary(
      Wasm.i32_shr_s,
      objects.lengthOf(place, objects.nullCheck(place, value)),
      coder,
    );
  },
  [MethodKind.stringCharAt](place, [string, index]) {
    const { graph } = place;
    const [value, coder] = textOf(place, string);
    place.slowPath();
    return graph.choose(
      graph.not(coder),
      () => {
        objects.rangeCheck(place, value, index);
        return graph.load(
          Wasm.i32_load8_u,
          i32,
          objects.elementOf(graph, value, index, 0),
          ELEMENT_BYTES,
        );
      },
      () => graph.load(Wasm.i32_load16_u, i32, checkedChar(place, value, index), ELEMENT_BYTES),
    );
  },
  [MethodKind.utf16GetChar]: (place, [bytes, index]) =>
    place.graph.load(Wasm.i32_load16_u, i32, checkedChar(place, bytes, index), ELEMENT_BYTES),
  [MethodKind.utf16PutChar]: (place, [bytes, index, char]) =>
    void place.graph.store(Wasm.i32_store16, checkedChar(place, bytes, index), ELEMENT_BYTES, char),
};

const BY_NAME = new Map<string, Intrinsic>(
  Object.entries({
    'java/lang/Math.min(II)I': choice(Wasm.i32_lt_s),
    'java/lang/Math.max(II)I': choice(Wasm.i32_gt_s),
    'java/lang/Math.min(JJ)J': choice(Wasm.i64_lt_s),
    'java/lang/Math.max(JJ)J': choice(Wasm.i64_gt_s),
    'java/lang/Math.min(DD)D': instruction(Wasm.f64_min, f64),
    'java/lang/Math.max(DD)D': instruction(Wasm.f64_max, f64),
    'java/lang/Math.floor(D)D': instruction(Wasm.f64_floor, f64),
    'java/lang/Math.ceil(D)D': instruction(Wasm.f64_ceil, f64),
    'java/lang/Math.rint(D)D': instruction(Wasm.f64_nearest, f64),
    'java/lang/StrictMath.sqrt(D)D': instruction(Wasm.f64_sqrt, f64),
    'java/lang/Integer.bitCount(I)I': instruction(Wasm.i32_popcnt, i32),
    'java/lang/Integer.numberOfLeadingZeros(I)I': instruction(Wasm.i32_clz, i32),
    'java/lang/Integer.numberOfTrailingZeros(I)I': instruction(Wasm.i32_ctz, i32),
    'java/lang/Integer.rotateLeft(II)I': instruction(Wasm.i32_rotl, i32),
    'java/lang/Integer.rotateRight(II)I': instruction(Wasm.i32_rotr, i32),
    'java/lang/Long.bitCount(J)I': longCount(Wasm.i64_popcnt),
    'java/lang/Long.numberOfLeadingZeros(J)I': longCount(Wasm.i64_clz),
    'java/lang/Long.numberOfTrailingZeros(J)I': longCount(Wasm.i64_ctz),
    'java/lang/invoke/MethodHandleImpl.isCompileConstant(Ljava/lang/Object;)Z': (
      { graph },
      [object],
    ) => graph.int(object.object === 0 ? 0 : 1),
    'java/lang/invoke/MethodHandleImpl.profileBoolean(Z[I)Z': (_, [result]) => result,
  } satisfies Record<string, Intrinsic>),
);

/** A native that does nothing is a fence for the compiler's sake. */
const emptyNative: Intrinsic = ({ graph }) => void graph.forgetFields();

export const isIntrinsic = (kind: MethodKind): boolean => kind in BY_KIND;

export function intrinsicFor(
  { isExact }: Compilation,
  { kind, key, method }: MethodData,
): Intrinsic | undefined {
  const { family, compute } = methodKindTraits[kind];
  const known = BY_KIND[kind] ?? (isExact ? undefined : BY_NAME.get(key));
  if (known) return known;
  if (compute) return mathFunction;
  if (family === 'unsafe') return unsafeAccess;
  if (kind === MethodKind.empty && method.isNative) return emptyNative;
  return kind === MethodKind.native && isLeafNative(key) ? leafNative : undefined;
}
