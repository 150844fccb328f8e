import { BasicType, KlassField } from '@zerospot/arena/constants';
import { Access, ConstantTag, Op } from '@zerospot/classfile/constants';
import { Bytecode } from '@zerospot/interpreter/constants';
import {
  callResolution,
  fieldResolution,
  newArrayResolution,
  type Resolution,
  typeCheckResolution,
} from '@zerospot/interpreter';
import { resolvedOperand } from '@zerospot/interpreter';
import { selectMethod } from './class-table.js';
import { type HarnessClass, type HarnessMethod, has } from './harness-class.js';
import type { Harness } from './harness.js';
import { JavaException } from './java-exception.js';

/** A Resolution, and the class that the instruction initialises (JVMS §5.5). */
type Resolved = readonly [Resolution, HarnessClass?];

/** The descriptors of newarray's types, from `BasicType.boolean` on. */
const PRIMITIVES = 'ZCFDBSIJ';

/** Resolves the instruction at `bci`. Access is not checked. */
export function resolveInstruction(harness: Harness, method: HarnessMethod, bci: number): Resolved {
  const { arena, classes, heap } = harness;
  const { pool, code } = method.member.attribute('Code')!;
  const op: Op = code[bci];
  const index = resolvedOperand(code, bci);
  const arrayOf = (component: string): Resolved => [
    newArrayResolution(arena, classes.get(`[${component}`).address),
  ];
  if (op === Op.newarray) return arrayOf(PRIMITIVES[index - BasicType.boolean]);
  if (op >= Op.getstatic && op <= Op.putfield) return resolveField(harness, method, op, index);
  if (op >= Op.invokevirtual && op <= Op.invokeinterface) {
    return resolveCall(harness, method, op, index);
  }
  const constantIn = (root: number): Resolved => [
    fieldResolution(Op.getstatic, BasicType.object, root, false),
  ];
  if (pool.tag(index) === ConstantTag.string)
    return constantIn(heap.stringRoot(pool.string(index)));
  if (pool.tag(index) !== ConstantTag.class) {
    const where = `${method.signature} @${bci}`;
    throw new JavaException('LinkageError', `${where} needs java.lang.invoke, and so a JDK`);
  }

  const named = classes.get(pool.className(index));
  switch (op) {
    case Op.new:
      if (
        has(named.file!, Access.abstract | Access.interface) ||
        named === classes.of(named.mirror)
      ) {
        throw new JavaException('InstantiationError', named.name);
      }
      return [{ bytecode: Bytecode.fast_new, a: 0, b: named.address }, named];
    case Op.anewarray:
      return arrayOf(named.file ? `L${named.name};` : named.name);
    case Op.multianewarray:
      return [{ bytecode: Bytecode.fast_multianewarray, a: code[bci + 3], b: named.address }];
    case Op.checkcast:
    case Op.instanceof:
      return [typeCheckResolution(arena, op, named.address)];
    default:
      return constantIn(named.address + KlassField.mirror);
  }
}

function checkStatic(member: { accessFlags: number }, isStatic: boolean, name: string): void {
  if (has(member, Access.static) === isStatic) return;
  throw new JavaException(
    'IncompatibleClassChangeError',
    `${name} is${isStatic ? ' not' : ''} static`,
  );
}

function resolveField({ classes }: Harness, from: HarnessMethod, op: Op, index: number): Resolved {
  const { className, name, descriptor } = from.holder.file!.pool.memberReference(index);
  const field = classes.get(className).field(name, descriptor);
  if (field === undefined) throw new JavaException('NoSuchFieldError', `${className}.${name}`);
  const isStatic = op <= Op.putstatic;
  checkStatic(field.member, isStatic, name);
  const resolution = fieldResolution(
    op,
    field.type,
    field.place,
    has(field.member, Access.volatile),
  );
  return [resolution, isStatic ? field.holder : undefined];
}

function resolveCall({ classes }: Harness, from: HarnessMethod, op: Op, index: number): Resolved {
  const { className, name, descriptor } = from.holder.file!.pool.memberReference(index);
  const named = classes.get(className);
  const method = named.method(name, descriptor);
  if (method === undefined || (name === '<init>' && method.holder !== named)) {
    throw new JavaException('NoSuchMethodError', `${className}.${name}${descriptor}`);
  }
  const { holder, member, address } = method;
  checkStatic(member, op === Op.invokestatic, name);
  const call = (bytecode: Bytecode, b: number): Resolution =>
    callResolution(bytecode, method.parameterWords, b);

  if (op === Op.invokestatic) return [call(Bytecode.fast_invokestatic, address), holder];
  if (name === '<init>') {
    return [
      holder.superclass
        ? call(Bytecode.fast_invokedirect, address)
        : call(Bytecode.fast_object_init, 0),
    ];
  }
  if (op === Op.invokespecial) {
    const start = named.isInterface || named === from.holder ? named : from.holder.superclass!;
    return [call(Bytecode.fast_invokedirect, selectMethod(start, method).address)];
  }
  // The verifier lets any object pass for an interface, so those calls must check the receiver.
  if (op === Op.invokeinterface || holder.isInterface) {
    return [call(Bytecode.fast_invokeinterface, classes.selectorFor(named, method))];
  }
  return has(member, Access.private | Access.final)
    ? [call(Bytecode.fast_invokedirect, address)]
    : [call(Bytecode.fast_invokevirtual, method.vtableOffset)];
}
