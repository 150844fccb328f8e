import type { Ref } from '@zerospot/arena';
import {
  type ConstantPool,
  decodeInstruction,
  type Instruction,
  javaTypeName,
  parseMethodDescriptor,
  slotsOf,
  stackEffect,
} from '@zerospot/classfile';
import { Op } from '@zerospot/classfile/constants';
import { type Method, natives } from '@zerospot/runtime';
import { backtraceOrigin } from './backtrace.js';
import { type OperandSources, traceOperands } from './operand-sources.js';
import { backtraceField } from './throwable.js';

// Helpful messages (JEP 358): what the instruction could not do, and which expression was null.

/** How many fields and arrays deep an expression is spelled out. */
const MAXIMUM_DETAIL = 5;

/** In the order of the opcodes that load and store elements. */
const ELEMENT_TYPES = ['int', 'long', 'float', 'double', 'object', 'byte/boolean', 'char', 'short'];

function shortClassName(name: string): string {
  return name.replaceAll('/', '.').replace(/^java\.lang\.(?=(Object|String)$)/, '');
}

function describeMethod(pool: ConstantPool, index: number): string {
  const { className, name, descriptor } = pool.memberReference(index);
  const parameters = parseMethodDescriptor(descriptor).parameters.map((each) =>
    javaTypeName(each).replace(/^java\.lang\.(?=Object|String)/, ''),
  );
  return `${shortClassName(className)}.${name}(${parameters.join(', ')})`;
}

function isCall({ op }: Instruction): boolean {
  return op >= Op.invokevirtual && op <= Op.invokeinterface;
}

/** Undefined for an instruction that no null fails, as where a program makes the exception itself. */
function failedAction(instruction: Instruction, pool: ConstantPool): string | undefined {
  const { op } = instruction;
  if (op >= Op.iaload && op <= Op.saload) return `load from ${ELEMENT_TYPES[op - Op.iaload]} array`;
  if (op >= Op.iastore && op <= Op.sastore)
    return `store to ${ELEMENT_TYPES[op - Op.iastore]} array`;
  if (op === Op.arraylength) return 'read the array length';
  if (op === Op.athrow) return 'throw exception';
  if (op === Op.monitorenter) return 'enter synchronized block';
  if (op === Op.monitorexit) return 'exit synchronized block';
  if (!('index' in instruction) || op < Op.getfield || op > Op.invokeinterface) return undefined;
  const { name } = pool.memberReference(instruction.index);
  if (op === Op.getfield) return `read field "${name}"`;
  if (op === Op.putfield) return `assign field "${name}"`;
  if (op === Op.invokestatic || name === '<init>') return undefined;
  return `invoke "${describeMethod(pool, instruction.index)}"`;
}

/** Spells out the operands of one method's instructions as Java expressions. */
class Expressions {
  private readonly pool: ConstantPool;
  private readonly states: Map<number, OperandSources>;

  constructor(private readonly method: Method) {
    this.pool = method.holder.pool;
    this.states = traceOperands(method.code!, this.pool);
  }

  /** What pushed an operand of `user`. Slot 0 is the top of the stack. */
  sourceOf(user: Instruction, slot: number): Instruction | undefined {
    return this.states.get(user.bci)?.stack.at(-1 - slot);
  }

  describe(user: Instruction, slot: number, detail: number): string | undefined {
    const source = this.sourceOf(user, slot);
    if (!source || detail === 0) return undefined;
    const { op } = source;
    if (op === Op.aconst_null) return 'null';
    if (op >= Op.iconst_m1 && op <= Op.iconst_5) return String(op - Op.iconst_0);
    if ('local' in source) return this.describeLocal(source.local, source.bci, user);
    if ('value' in source) return String(source.value);
    if (op === Op.iaload || op === Op.aaload) {
      const array = this.describe(source, 1, detail - 1) ?? '<array>';
      return `${array}[${this.describe(source, 0, detail) ?? '...'}]`;
    }
    if (!('index' in source)) return undefined;
    if (isCall(source)) return describeMethod(this.pool, source.index);
    if (op !== Op.getstatic && op !== Op.getfield) return undefined;
    const { className, name } = this.pool.memberReference(source.index);
    const owner =
      op === Op.getstatic ? shortClassName(className) : this.describe(source, 0, detail - 1);
    return owner === undefined ? name : `${owner}.${name}`;
  }

  private describeLocal(local: number, bci: number, user: Instruction): string {
    const { code, isStatic, signature } = this.method;
    const variable = code!
      .attribute('LocalVariableTable')
      ?.find(
        ({ index, startPc, length }) =>
          index === local && bci >= startPc && bci <= startPc + length,
      );
    if (variable) return this.pool.utf8(variable.nameIndex);
    if (local < 64 && !this.states.get(user.bci)!.written.has(local)) {
      if (!isStatic && local === 0) return 'this';
      let end = isStatic ? 0 : 1;
      const parameter = signature.parameters.findIndex((each) => local < (end += slotsOf(each)));
      if (parameter >= 0) return `<parameter${parameter + 1}>`;
    }
    return `<local${local}>`;
  }
}

function helpfulMessage(method: Method, bci: number): string | undefined {
  const { pool } = method.holder;
  const instruction = decodeInstruction(method.code!.code, bci);
  const action = failedAction(instruction, pool);
  if (action === undefined) return undefined;
  // The reference that an instruction needs is always its deepest operand.
  const slot = stackEffect(instruction, pool).pops - 1;
  const expressions = new Expressions(method);
  const culprit = expressions.describe(instruction, slot, MAXIMUM_DETAIL);
  if (culprit === undefined) return `Cannot ${action}`;
  const prefix = isCall(expressions.sourceOf(instruction, slot)!) ? 'the return value of ' : '';
  return `Cannot ${action} because ${prefix}"${culprit}" is null`;
}

export const nullPointerExceptionNatives = natives('java/lang/NullPointerException', {
  'getExtendedNPEMessage()Ljava/lang/String;': ({ vm }, self: Ref) => {
    if (!vm.flags.showCodeDetailsInExceptionMessages) return 0;
    const origin = backtraceOrigin(vm, backtraceField.get(vm, self));
    if (!origin || origin.method.isNative) return 0;
    return vm.strings.createOrNull(helpfulMessage(origin.method, origin.bci));
  },
});
