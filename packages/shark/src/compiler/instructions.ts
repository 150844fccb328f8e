/** The instructions that neither branch nor return. */
import {
  ArrayField,
  InitState,
  KlassField,
  KlassFlag,
  MethodField,
} from '@zerospot/arena/constants';
import { Op } from '@zerospot/classfile/constants';
import { bytecodeTraits, guardOf } from '@zerospot/interpreter';
import { Bytecode, CacheEntry, Instruction } from '@zerospot/interpreter/constants';
import { Reason } from '../records.js';
import { typeOf } from '../signature.js';
import { Type, Wasm } from '../wasm/opcodes.js';
import { operations } from './arithmetic.js';
import { compileCall } from './calls.js';
import { FieldAccess, getField, putField } from './fields.js';
import { ELEMENT } from './graph.js';
import { Kind, type Node } from './ir.js';
import * as objects from './objects.js';
import type { Scope } from './scope.js';

const { i32, i64, f32, f64 } = Type;

/** The type that the first letter of an instruction's name stands for. */
const TYPES: Readonly<Record<string, Type>> = { l: i64, f: f32, d: f64 };

/** By that letter: log2 of the size of an array's elements, and how they are loaded and stored. */
const ELEMENTS: Readonly<Record<string, readonly [number, Wasm, Wasm]>> = {
  i: [2, Wasm.i32_load, Wasm.i32_store],
  a: [2, Wasm.i32_load, Wasm.i32_store],
  l: [3, Wasm.i64_load, Wasm.i64_store],
  f: [2, Wasm.f32_load, Wasm.f32_store],
  d: [3, Wasm.f64_load, Wasm.f64_store],
  b: [0, Wasm.i32_load8_s, Wasm.i32_store8],
  c: [1, Wasm.i32_load16_u, Wasm.i32_store16],
  s: [1, Wasm.i32_load16_s, Wasm.i32_store16],
};

/** The longest stable array whose elements count as constants. */
const LONGEST_STABLE_ARRAY = 1024;

function cacheEntry({ compilation: { arena }, data, bcp }: Scope): number {
  return arena.i32[bcp + arena.i32[data.method.address + MethodField.cacheOffset]];
}

/** The current instruction. One that waits for a class's initialiser gets a check of that (JVMS §5.5). */
export function resolvedBytecode(scope: Scope): Bytecode {
  const { graph, bcp } = scope;
  const { arena } = scope.compilation;
  const plain = (arena.i32[bcp] >> Instruction.plainShift) & 0xff;
  if (plain !== Bytecode.resolve) return plain;
  const guard = guardOf(arena, scope.data.method.address, bcp);
  if (guard !== 0 && arena.i32[guard + KlassField.initState] !== InitState.initialized) {
    const mustWait = graph.snippet(Kind.read, i32, [], ({ code }) => {
      code
        .int(0)
        .load(guard + KlassField.initThread)
        .toBytes()
        .thread()
        .op(Wasm.i32_ne);
      code
        .int(0)
        .load(guard + KlassField.initState)
        .with(Wasm.i32_ne, InitState.initialized);
      code.op(Wasm.i32_and);
    });
    graph.check(mustWait, scope.slowPath);
    graph.forgetFields();
  }
  return cacheEntry(scope) >>> CacheEntry.resolvedShift;
}

/** `a` and `b` are its operands, as `Instruction` describes them. */
export function compileInstruction(scope: Scope, bytecode: Bytecode, a: number, b: number): void {
  const { graph, compilation } = scope;
  const operation = operations[bytecode];
  if (operation) {
    const [left, right] = scope.popAll(operation.operands);
    return scope.push(operation.build(scope, left, right));
  }
  switch (bytecode) {
    case Bytecode.aconst_null:
    case Bytecode.iconst:
      return scope.push(graph.int(b));
    case Bytecode.fconst:
      return scope.push(graph.constant(f32, b));
    case Bytecode.lconst:
      return scope.push(graph.constant(i64, BigInt(b)));
    case Bytecode.lconst_wide:
      return scope.push(graph.constant(i64, compilation.arena.i64[b >> 1]));
    case Bytecode.dconst:
      return scope.push(graph.constant(f64, compilation.arena.i64[b >> 1]));
    case Bytecode.iinc:
      scope.locals[-b >> 1] = graph.binary(Wasm.i32_add, scope.locals[-b >> 1]!, (a << 16) >> 16);
      return;

    case Bytecode.fast_new:
      return scope.push(objects.newInstance(scope, graph.int(b)));
    case Bytecode.fast_newarray:
      return scope.push(objects.newArray(scope, graph.int(b), scope.pop(i32)));
    case Bytecode.arraylength:
      return scope.push(objects.lengthOf(scope, objects.nullCheck(scope, scope.pop(i32))));
    case Bytecode.fast_object_init: {
      const flags = objects.klassField(
        scope,
        compilation.klassOf(scope.pop(i32)),
        KlassField.flags,
      );
      return graph.check(graph.binary(Wasm.i32_and, flags, KlassFlag.hasFinalizer), scope.slowPath);
    }
    case Bytecode.fast_checkcast:
    case Bytecode.fast_checkcast_secondary: {
      const object = scope.pop(i32);
      objects.checkCast(scope, object, graph.int(b));
      return scope.push(object);
    }
    case Bytecode.fast_instanceof:
    case Bytecode.fast_instanceof_secondary:
      return scope.push(objects.instanceOf(scope, scope.pop(i32), graph.int(b)));

    case Bytecode.monitorenter: {
      const object = objects.nullCheck(scope, scope.pop(i32));
      objects.lock(scope, object);
      scope.monitors = [...scope.monitors, object];
      return;
    }
    case Bytecode.monitorexit:
      return monitorexit(scope, scope.pop(i32));

    case Bytecode.fast_multianewarray:
      if (a === 2 && !compilation.isExact)
        return scope.push(objects.newMatrix(scope, graph.int(b), scope.popAll([i32, i32])));
      return graph.leave(scope.exit(Reason.slowPath));
  }

  const { family } = bytecodeTraits[bytecode];
  if (family === 'call') return compileCall(scope, bytecode, b);
  if (family === 'field' || family === 'static') return accessField(scope, b);
  const name = Bytecode[bytecode];
  const type = TYPES[name[0]] ?? i32;
  if (family === 'array') {
    return name.endsWith('load')
      ? loadElement(scope, name[0], type)
      : storeElement(scope, name[0], type);
  }
  if (name.endsWith('load')) scope.push(scope.locals[a]!);
  else scope.locals[a] = scope.pop(type);
}

/** Only the last monitor that a block has entered is left here. The interpreter does any other. */
function monitorexit(scope: Scope, object: Node): void {
  const { graph, monitors } = scope;
  if (monitors.length <= (scope.data.method.isSynchronized ? 1 : 0))
    return graph.leave(scope.slowPath());
  graph.check(graph.not(graph.equal(object, monitors.at(-1)!)), scope.slowPath);
  objects.unlock(scope, object);
  scope.monitors = monitors.slice(0, -1);
}

function accessField(scope: Scope, offset: number): void {
  const op: Op = (cacheEntry(scope) >> CacheEntry.originalShift) & 0xff;
  const access = new FieldAccess(scope.data.method.holder, op, scope.poolIndex, offset);
  const value =
    op === Op.putfield || op === Op.putstatic ? scope.pop(typeOf(access.type)) : undefined;
  const object = op >= Op.getfield ? scope.pop(i32) : undefined;
  if (value) putField(scope, access, object, value);
  else scope.push(getField(scope, access, object));
}

function loadElement(scope: Scope, letter: string, type: Type): void {
  const { graph, compilation } = scope;
  const [array, index] = scope.popAll([i32, i32]);
  const [shift, load] = ELEMENTS[letter];
  objects.rangeCheck(scope, array, index);
  if (
    letter === 'a' &&
    array.isStableArray &&
    index.int! < LONGEST_STABLE_ARRAY &&
    graph.isReachable
  ) {
    const offset = ArrayField.elements + index.int!;
    const object = compilation.arena.i32[array.object + offset];
    if (object !== 0) return scope.push(compilation.constantObject(array, offset, object));
  }
  if (letter === 'a')
    return scope.push(
      graph.loadField(load, type, graph.binary(Wasm.i32_add, array, index), ELEMENT),
    );
  const element = objects.elementOf(graph, array, index, shift);
  scope.push(graph.load(load, type, element, 4 * ArrayField.elements));
}

function storeElement(scope: Scope, letter: string, type: Type): void {
  const { graph, compilation } = scope;
  let value = scope.pop(type);
  const [array, index] = scope.popAll([i32, i32]);
  const [shift, , store] = ELEMENTS[letter];
  objects.rangeCheck(scope, array, index);
  if (letter === 'a') objects.storeCheck(scope, array, value);
  if (letter === 'b' && value.int !== 0 && value.int !== 1) {
    const mask = objects.klassField(scope, compilation.klassOf(array), KlassField.byteMask);
    value = graph.binary(Wasm.i32_and, value, mask);
  }
  graph.store(store, objects.elementOf(graph, array, index, shift), 4 * ArrayField.elements, value);
  if (letter === 'a') {
    const address = graph.binary(Wasm.i32_add, array, index);
    graph.noteField(Wasm.i32_load, address, ELEMENT, value);
    objects.markCard(graph, address, ArrayField.elements, value);
  }
}
