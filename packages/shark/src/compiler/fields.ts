/** getfield, putfield, getstatic, putstatic and the ldc of an object. */
import type { Address } from '@zerospot/arena';
import { BasicType } from '@zerospot/arena/constants';
import { Access, ConstantTag, Op } from '@zerospot/classfile/constants';
import { basicTypeOf, narrow } from '@zerospot/interpreter';
import { type Field, type Klass, lookUpField } from '@zerospot/runtime';
import { typeOf } from '../signature.js';
import { isWide, loadOf, storeOf, Type, Wasm } from '../wasm/opcodes.js';
import type { Place } from './compilation.js';
import type { Node } from './ir.js';
import { isStable, isTrulyFinal } from './library.js';
import { fence, markCard, nullCheck } from './objects.js';

/** What a resolved instruction says of its field, and what the constant pool adds. */
export class FieldAccess {
  readonly type: BasicType;
  /** Undefined for a constant, and where the class was resolved in a way that left no trace. */
  readonly field: Field | undefined;
  readonly isConstant: boolean;

  /** @param offset Of a static, its address. */
  constructor(
    holder: Klass,
    op: Op,
    index: number,
    readonly offset: number,
  ) {
    const { pool, constants, loader } = holder;
    this.isConstant = op < Op.getstatic;
    if (this.isConstant) {
      const isDynamic = pool.tag(index) === ConstantTag.dynamic;
      this.type = isDynamic ? basicTypeOf(pool.dynamic(index).descriptor) : BasicType.object;
      return;
    }
    const { classIndex, name, descriptor } = pool.memberReference(index);
    this.type = basicTypeOf(descriptor);
    this.field = constants.resolved.get(index) as Field | undefined;
    // A snapshot or an archive keeps the rewritten instructions, and not the constants that they came from.
    if (!this.field) {
      const className = pool.className(classIndex);
      const named = className === holder.file!.name ? holder : loader.find(className);
      this.field = named && lookUpField(named, name, descriptor);
    }
  }

  get isVolatile(): boolean {
    return ((this.field?.accessFlags ?? Access.volatile) & Access.volatile) !== 0;
  }

  /** Bytes and shorts are read narrow, since `Unsafe` stores only their low bytes. */
  get load(): Wasm {
    if (this.type === BasicType.byte) return Wasm.i32_load8_s;
    return this.type === BasicType.short ? Wasm.i32_load16_s : loadOf(typeOf(this.type));
  }
}

/** @param object Undefined for a static. */
export function getField(place: Place, access: FieldAccess, object: Node | undefined): Node {
  const { graph } = place;
  const { offset, load } = access;
  const base = object ? nullCheck(place, object) : graph.int(0);
  const constant = object && !object.object ? undefined : constantIn(place, access, object);
  if (constant) return constant;
  const type = typeOf(access.type);
  if (!access.isVolatile) return graph.loadField(load, type, base, offset);

  const [atomic, bits] = isWide(type)
    ? [Wasm.i64_atomic_load, Type.i64]
    : [Wasm.i32_atomic_load, Type.i32];
  const value = graph.load(atomic, bits, graph.bytesOf(base), 4 * offset);
  graph.forgetFields();
  if (load === Wasm.i32_load8_s) return graph.pure(Wasm.i32_extend8_s, type, value);
  return load === Wasm.i32_load16_s
    ? graph.pure(Wasm.i32_extend16_s, type, value)
    : graph.as(type, value);
}

function constantIn(place: Place, access: FieldAccess, object: Node | undefined): Node | undefined {
  const { graph, compilation } = place;
  const { i32, i64 } = compilation.arena;
  const { field, offset } = access;
  const address: Address = (object?.object ?? 0) + offset;
  const type = typeOf(access.type);
  const bits = isWide(type)
    ? i64[address >> 1]
    : narrow(
        access.type === BasicType.byte || access.type === BasicType.short
          ? access.type
          : BasicType.int,
        i32[address],
      );
  const isFixed =
    access.isConstant || (field && (isTrulyFinal(field) || (bits && isStable(field))));
  if (!isFixed) return undefined;
  if (type === Type.i32 && access.type !== BasicType.object) return graph.int(bits as number);
  if (type !== Type.i32) return graph.constant(type, bits);
  const value = object
    ? compilation.constantObject(object, offset, i32[address])
    : compilation.constantObject(graph.int(address), 0, i32[address]);
  if (field?.descriptor.startsWith('[') && value.object && isStable(field))
    value.isStableArray = true;
  return value;
}

/** @param object Undefined for a static. */
export function putField(
  place: Place,
  access: FieldAccess,
  object: Node | undefined,
  value: Node,
): void {
  const { graph } = place;
  const { offset, type } = access;
  const base = object ? nullCheck(place, object) : graph.int(0);
  if (type === BasicType.boolean) value = graph.binary(Wasm.i32_and, value, 1);
  if (type === BasicType.char) value = graph.binary(Wasm.i32_and, value, 0xffff);
  graph.storeField(storeOf(value.type), base, offset, value);
  graph.noteField(loadOf(value.type), base, offset, value);
  if (type === BasicType.object) markCard(graph, base, offset, value);
  if (access.isVolatile) fence(graph);
}
