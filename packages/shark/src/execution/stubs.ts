/** The functions that all compiled code shares, and the way in from JavaScript. */
import {
  ArrayField,
  Card,
  Global,
  KlassField,
  KlassFlag,
  LockWord,
  ObjectField,
  ThreadField,
} from '@zerospot/arena/constants';
import { Arraycopy } from '@zerospot/interpreter/constants';
import type { Site } from '../compiler/ir.js';
import { ReceiverField, Stub } from '../records.js';
import type { Assembler, FunctionType, Label } from '../wasm/assembler.js';
import { ModuleBuilder } from '../wasm/module-builder.js';
import { Type, Wasm } from '../wasm/opcodes.js';

const { i32, f64 } = Type;

const ints = (parameters: number, results: number): FunctionType => ({
  parameters: new Array<Type>(parameters).fill(i32),
  results: new Array<Type>(results).fill(i32),
});

/** That of an adapter: a slot, the Fuel, and the address above the arguments. It gives the Fuel. */
export const ADAPTER_TYPE: FunctionType = ints(3, 1);

const STUB_TYPES: Readonly<Record<Exclude<Stub, Stub.end>, FunctionType>> = {
  [Stub.allocate]: ints(1, 1),
  [Stub.math]: { parameters: [i32, f64, f64, f64], results: [f64] },
  [Stub.remainder]: { parameters: [f64, f64], results: [f64] },
  [Stub.leafNative]: ints(1, 1),
  [Stub.noteReceiver]: ints(2, 0),
  [Stub.isSubtype]: ints(2, 1),
  [Stub.lock]: ints(1, 1),
  [Stub.unlock]: ints(1, 1),
  [Stub.copy]: ints(3, 0),
  [Stub.arraycopy]: ints(5, 1),
  [Stub.clone]: ints(1, 1),
};

type StubName = keyof typeof STUB_TYPES;

/** Those that JavaScript serves. Only this module imports them, since each import costs a compilation. */
const IMPORTED = [Stub.allocate, Stub.math, Stub.remainder, Stub.leafNative] as const;

/** Calls a stub with the first inputs of a node. */
export function callStub(site: Site, stub: StubName): Assembler {
  STUB_TYPES[stub].parameters.forEach((_, index) => site.input(index));
  return callWithArguments(site.code, stub);
}

const callWithArguments = (code: Assembler, stub: StubName): Assembler =>
  code.int(stub).callSlot(STUB_TYPES[stub]);

/** Sets the local `object` to so many zeroed units, or branches to `fail` if it is time to collect. */
export function emitAllocation(
  code: Assembler,
  units: () => void,
  object: number,
  end: number,
  fail: Label,
): void {
  code.thread().load(ThreadField.tlabTop).tee(object);
  units();
  code.op(Wasm.i32_add).tee(end).thread().load(ThreadField.tlabEnd).op(Wasm.i32_gt_u);
  code.rarely().when(
    () => {
      units();
      callWithArguments(code, Stub.allocate).tee(object).op(Wasm.i32_eqz).branchIf(fail);
    },
    () => code.thread().get(end).store(ThreadField.tlabTop),
  );
}

/** Pushes the value under a selector in a class's table, or branches to `miss`. */
export function emitSelectorLookUp(
  code: Assembler,
  klass: () => void,
  selector: () => void,
  entry: number,
  miss: Label,
): void {
  const differs = (): Assembler => {
    code.load(0);
    selector();
    return code.op(Wasm.i32_ne);
  };
  klass();
  code.field(KlassField.selectorMask);
  selector();
  code.op(Wasm.i32_and);
  klass();
  code.field(KlassField.selectorTable).op(Wasm.i32_add).toBytes().tee(entry);
  differs()
    .rarely()
    .when(() =>
      code.loop((again) => {
        code.get(entry).load(0).op(Wasm.i32_eqz).branchIf(miss);
        code.get(entry).with(Wasm.i32_add, 8).tee(entry);
        differs().branchIf(again);
      }),
    );
  code.get(entry).load(1);
}

/** Returns `result` if the condition on the stack is not 0. */
function returnIf(code: Assembler, result: number): void {
  code.when(() => code.int(result).op(Wasm.return));
}

/** (counters, Klass) */
function noteReceiver(code: Assembler): void {
  const [counters, klass] = [0, 1];
  const count = (offset: number): Assembler =>
    code
      .get(counters)
      .get(counters)
      .load(offset)
      .with(Wasm.i32_add, 1)
      .store(offset)
      .op(Wasm.return);
  code
    .get(klass)
    .op(Wasm.i32_eqz)
    .when(() => code.op(Wasm.return));
  code.get(counters).toBytes().set(counters);
  for (let row = 0; row < ReceiverField.others; row += ReceiverField.rowUnits) {
    code
      .get(counters)
      .load(row)
      .op(Wasm.i32_eqz)
      .when(() => code.get(counters).get(klass).store(row));
    code
      .get(counters)
      .load(row)
      .get(klass)
      .op(Wasm.i32_eq)
      .when(() => count(row + 1));
  }
  count(ReceiverField.others);
}

/** (Klass, Klass): as `quickSubtypeCheck`, but null's class is a subtype of none. */
function isSubtype(code: Assembler): void {
  const [klass, target, offset] = [0, 1, code.newLocal()];
  returnIf(code.get(klass).op(Wasm.i32_eqz), 0);
  returnIf(code.get(klass).get(target).op(Wasm.i32_eq), 1);
  code.get(target).field(KlassField.superCheckOffset).tee(offset);
  code.when(() =>
    code
      .get(klass)
      .get(offset)
      .op(Wasm.i32_add)
      .field(0)
      .get(target)
      .op(Wasm.i32_eq)
      .op(Wasm.return),
  );
  const miss = code.open(Wasm.block);
  emitSelectorLookUp(
    code,
    () => code.get(klass),
    () => code.get(target).field(KlassField.selector),
    offset,
    miss,
  );
  code.op(Wasm.return).close().int(-1);
}

/** (object): takes or gives up one hold of a thin lock. 0 if that takes the runtime. */
function changeLock(code: Assembler, isLocking: boolean): void {
  const [object, old, word, lockId] = [0, code.newLocal(), code.newLocal(), code.newLocal()];
  const place = 4 * ObjectField.lock;
  code.thread().load(ThreadField.lockId).set(lockId);
  code.get(object).toBytes().tee(object).load(ObjectField.lock).set(old);
  const isForeign = (): Assembler =>
    code.get(old).with(Wasm.i32_and, ~LockWord.recursionMask).get(lockId).op(Wasm.i32_ne);
  if (isLocking) {
    code
      .get(lockId)
      .set(word)
      .get(old)
      .when(() => {
        returnIf(isForeign(), 0);
        returnIf(
          code
            .get(old)
            .with(Wasm.i32_and, LockWord.recursionMask)
            .with(Wasm.i32_eq, LockWord.recursionMask),
          0,
        );
        code.get(old).with(Wasm.i32_add, LockWord.recursion).set(word);
      });
  } else {
    returnIf(isForeign(), 0);
    code
      .get(old)
      .with(Wasm.i32_sub, LockWord.recursion)
      .int(0)
      .get(old)
      .get(lockId)
      .op(Wasm.i32_ne);
    code.op(Wasm.select).set(word);
  }
  code
    .int(0)
    .load(Global.parallel)
    .when(
      () =>
        code
          .get(object)
          .get(old)
          .get(word)
          .access(Wasm.i32_atomic_rmw_cmpxchg, place)
          .get(old)
          .op(Wasm.i32_eq),
      () => code.get(object).get(word).store(ObjectField.lock).int(1),
      i32,
    );
}

/** The pieces of a copy, largest first, so that no element is torn. */
const PIECES = [
  [16, Wasm.v128_load, Wasm.v128_store],
  [8, Wasm.i64_load, Wasm.i64_store],
  [4, Wasm.i32_load, Wasm.i32_store],
  [2, Wasm.i32_load16_u, Wasm.i32_store16],
  [1, Wasm.i32_load8_u, Wasm.i32_store8],
] as const;

/** (to, from, count), in bytes. `memory.copy` is a call into C, and may tear what is shared. */
function copy(code: Assembler): void {
  const [to, from, count] = [0, 1, 2];
  const run = (isBackward: boolean): void => {
    const step = (op: Wasm, size: number, locals: number[]): void =>
      locals.forEach((local) => code.get(local).with(op, size).set(local));
    if (isBackward)
      for (const end of [to, from]) code.get(end).get(count).op(Wasm.i32_add).set(end);
    for (const [size, load, store] of PIECES) {
      const move = (): void => {
        if (isBackward) step(Wasm.i32_sub, size, [to, from]);
        code.get(to).get(from).access(load, 0).access(store, 0);
        if (!isBackward) step(Wasm.i32_add, size, [to, from]);
      };
      if (size < 16) code.get(count).with(Wasm.i32_and, size).when(move);
      else {
        code
          .get(count)
          .with(Wasm.i32_ge_u, size)
          .when(() =>
            code.loop((again) => {
              move();
              code
                .get(count)
                .with(Wasm.i32_sub, size)
                .tee(count)
                .with(Wasm.i32_ge_u, size)
                .branchIf(again);
            }),
          );
      }
    }
  };
  code.get(to).get(from).op(Wasm.i32_sub).get(count).op(Wasm.i32_lt_u);
  code.when(
    () => run(true),
    () => run(false),
  );
}

/** The arguments of `System.arraycopy`. It gives 0 where the interpreters' entry would not finish. */
function arraycopy(code: Assembler, indices: ReadonlyMap<Stub, number>): void {
  const [source, from, target, to, length] = [0, 1, 2, 3, 4];
  const [have, wanted, flags, shift] = [0, 1, 2, 3].map(() => code.newLocal());
  code.get(source).field(ObjectField.klass).tee(have).field(KlassField.flags);
  code
    .get(target)
    .field(ObjectField.klass)
    .tee(wanted)
    .field(KlassField.flags)
    .op(Wasm.i32_and)
    .tee(flags);
  code.with(Wasm.i32_and, KlassFlag.array).op(Wasm.i32_eqz);
  code.get(from).get(to).op(Wasm.i32_or).with(Wasm.i32_lt_s, 0).op(Wasm.i32_or);
  code.get(length).with(Wasm.i32_gt_u, Arraycopy.longest).op(Wasm.i32_or);
  for (const [array, start] of [
    [source, from],
    [target, to],
  ]) {
    code
      .get(length)
      .get(array)
      .field(ArrayField.length)
      .get(start)
      .op(Wasm.i32_sub)
      .op(Wasm.i32_gt_s)
      .op(Wasm.i32_or);
  }
  returnIf(code, 0);
  code
    .get(have)
    .get(wanted)
    .op(Wasm.i32_ne)
    .when(() => {
      returnIf(code.get(flags).with(Wasm.i32_and, KlassFlag.objectArray).op(Wasm.i32_eqz), 0);
      code.get(have).field(KlassField.elementKlass).get(wanted).field(KlassField.elementKlass);
      returnIf(code.call(indices.get(Stub.isSubtype)!).with(Wasm.i32_ne, 1), 0);
    });
  code.get(have).field(KlassField.elementShift).set(shift);
  for (const [array, start] of [
    [target, to],
    [source, from],
  ]) {
    code.get(array).with(Wasm.i32_add, ArrayField.elements).toBytes();
    code.get(start).get(shift).op(Wasm.i32_shl).op(Wasm.i32_add);
  }
  code.get(length).get(shift).op(Wasm.i32_shl).call(indices.get(Stub.copy)!);
  code
    .get(flags)
    .with(Wasm.i32_and, KlassFlag.objectArray)
    .when(() => {
      code.get(target).with(Wasm.i32_add, ArrayField.elements).get(to).op(Wasm.i32_add).set(to);
      dirtyCards(code, to, length);
    });
  code.int(1);
}

/** Marks the cards of `count` units from the address `start`, and changes both locals. */
function dirtyCards(code: Assembler, start: number, count: number): void {
  code.get(count).when(() => {
    code
      .get(start)
      .get(count)
      .op(Wasm.i32_add)
      .with(Wasm.i32_sub, 1)
      .with(Wasm.i32_shr_u, Card.shift)
      .set(count);
    code.get(start).with(Wasm.i32_shr_u, Card.shift).set(start);
    code.loop((again) => {
      code.get(start).int(Card.dirty).access(Wasm.i32_store8, Card.table);
      code.get(start).with(Wasm.i32_add, 1).tee(start).get(count).op(Wasm.i32_le_u).branchIf(again);
    });
  });
}

/** (object): the copy, or 0. */
function clone(code: Assembler, indices: ReadonlyMap<Stub, number>): void {
  const original = 0;
  const [klass, units, object, end] = [0, 1, 2, 3].map(() => code.newLocal());
  const fail = code.open(Wasm.block);
  code.get(original).field(ObjectField.klass).tee(klass).field(KlassField.flags);
  code.with(Wasm.i32_and, KlassFlag.plainClone).op(Wasm.i32_eqz).branchIf(fail);
  code
    .get(klass)
    .field(KlassField.flags)
    .with(Wasm.i32_and, KlassFlag.array)
    .when(
      () => {
        code
          .get(original)
          .field(ArrayField.length)
          .get(klass)
          .field(KlassField.elementShift)
          .op(Wasm.i32_shl);
        code
          .with(Wasm.i32_add, 4 * ArrayField.elements + 7)
          .with(Wasm.i32_shr_u, 2)
          .with(Wasm.i32_and, -2);
      },
      () => code.get(klass).field(KlassField.instanceSize),
      i32,
    );
  code.set(units);
  emitAllocation(code, () => code.get(units), object, end, fail);
  code.get(object).toBytes().get(klass).store(ObjectField.klass);
  code.get(object).toBytes().get(original).field(ObjectField.first).store(ObjectField.first);
  for (const each of [object, original])
    code.get(each).with(Wasm.i32_add, ArrayField.elements).toBytes();
  code.get(units).with(Wasm.i32_sub, ArrayField.elements).toBytes().call(indices.get(Stub.copy)!);
  // A large array is born old.
  code.get(klass).field(KlassField.flags).with(Wasm.i32_and, KlassFlag.objectArray);
  code.when(() => dirtyCards(code.get(object).set(end), end, units));
  code.get(object).op(Wasm.return).close().int(0);
}

/** The module of the stubs. It exports `enter(thread, adapter, slot, fuel, end)`. */
export function stubModule(): Uint8Array<ArrayBuffer> {
  const module = new ModuleBuilder();
  const imports = IMPORTED.map((stub) => module.importFunction(Stub[stub], STUB_TYPES[stub]));
  const indices = new Map<Stub, number>();
  const define = (
    stub: StubName,
    write: (code: Assembler, others: typeof indices) => void,
  ): void => {
    const code = module.addFunction(Stub[stub], STUB_TYPES[stub], stub);
    indices.set(stub, code.index);
    write(code, indices);
  };
  IMPORTED.forEach((stub, index) =>
    define(stub, (code) => {
      code.type.parameters.forEach((_, parameter) => code.get(parameter));
      code.call(imports[index]);
    }),
  );
  define(Stub.noteReceiver, noteReceiver);
  define(Stub.isSubtype, isSubtype);
  define(Stub.lock, (code) => changeLock(code, true));
  define(Stub.unlock, (code) => changeLock(code, false));
  define(Stub.copy, copy);
  define(Stub.arraycopy, arraycopy);
  define(Stub.clone, clone);

  const enter = module.addFunction('enter', ints(5, 1));
  enter.get(0).toBytes().op(Wasm.global_set).byte(0);
  enter.get(2).get(3).get(4).get(1).callSlot(ADAPTER_TYPE);
  module.export(enter);
  return module.toBytes();
}
