import { CodeAttribute } from '../attributes/attribute.js';
import type { Code } from '../attributes/types.js';
import { ByteWriter, checkRange } from '../bytes.js';
import type { ClassFile } from '../class-file.js';
import type { ConstantPool } from '../constant-pool.js';
import { indicesTaken } from '../constant.js';
import { type ArrayType, ConstantTag, Op } from '../constants.js';
import { findBlocks } from '../dataflow/bytecode.js';
import { parameterSlots, slotsOf } from '../descriptors.js';
import type { Handler, Line, Variable } from '../editing/items.js';
import { opcodeInfo, type OperandFormat } from '../opcodes.js';
import { type Frame, type FrameItem, slotsOfItems, stackMapTable } from './frames.js';
import { Label } from './label.js';
import { deepestStack, type Entry } from './limits.js';
import { addDynamic, addLoadable, type DynamicConstant, type Loadable } from './loadable.js';

type FieldOp = Op.getstatic | Op.putstatic | Op.getfield | Op.putfield;
type InvokeOp = Op.invokevirtual | Op.invokespecial | Op.invokestatic | Op.invokeinterface;
type TypeOp = Op.new | Op.anewarray | Op.checkcast | Op.instanceof;

const variableTables = [
  ['LocalVariableTable', 'descriptor'],
  ['LocalVariableTypeTable', 'signature'],
] as const;

/** An offset that is filled in once its label is bound. It counts from the instruction at `from`. */
interface Fixup {
  from: number;
  at: number;
  size: 2 | 4;
  label: Label;
}

/**
 * Assembles one method. `push`, `load`, `store` and `return` choose an instruction; a method that
 * takes an opcode emits exactly that. The code is not verified, so wrong code can be made on purpose.
 */
export class CodeBuilder {
  /** Set this to be written in place of the computed size. */
  maxStack: number | undefined;
  /** Set this to be written in place of the computed size. */
  maxLocals: number | undefined;
  readonly pool: ConstantPool;

  /** @internal */
  readonly out = new ByteWriter();
  /** @internal */
  readonly fixups: Fixup[] = [];
  /** @internal The labels that have been bound, in order. */
  readonly labels: Label[] = [];
  /** @internal */
  handlers: Handler[] = [];
  /** @internal */
  variables: Variable[] = [];
  /** @internal */
  lines: Line[] = [];
  private readonly frames: Frame[] = [];

  /** @internal */
  constructor(private readonly file: ClassFile) {
    this.pool = file.pool;
  }

  /** Where the next instruction goes. */
  get bci(): number {
    return this.out.length;
  }

  /** A new label, to be bound later. Its name appears in errors. */
  label(name?: string): Label {
    return new Label(name && `The label ${name}`);
  }

  /** Binds a label to the next instruction. */
  bind(label: Label): this {
    if (label.position !== undefined) throw new Error(`${label.name} is bound twice`);
    label.position = this.bci;
    this.labels.push(label);
    return this;
  }

  /** A new label, bound to the next instruction. */
  here(): Label {
    const label = this.label();
    this.bind(label);
    return label;
  }

  /** Instructions that have no operands. */
  op(...ops: Op[]): this {
    for (const op of ops) this.start(op, 'none', 'implicitLocal');
    return this;
  }

  /** Any bytes. Unless they decode as instructions, `maxStack` and `maxLocals` must be set. */
  raw(...bytes: number[]): this {
    for (const byte of bytes) this.out.u1(byte, 'A byte of code');
    return this;
  }

  /** Pushes a constant with the shortest instruction that can. */
  push(value: Loadable | null): this {
    if (value === null) return this.op(Op.aconst_null);
    if (typeof value === 'number') {
      checkRange(value, -(2 ** 31), 2 ** 31 - 1, 'An int');
      if (value >= -1 && value <= 5) return this.op(Op.iconst_0 + value);
      if (value >= -0x80 && value < 0x80) return this.bipush(value);
      if (value >= -0x8000 && value < 0x8000) return this.sipush(value);
    } else if (value === 0n || value === 1n) {
      return this.op(Op.lconst_0 + Number(value));
    } else if (typeof value === 'object') {
      // Object.is tells -0, which has no instruction of its own, from 0.
      const among = (number: number, ...all: number[]) =>
        all.some((each) => Object.is(each, number));
      if ('float' in value && among(value.float, 0, 1, 2))
        return this.op(Op.fconst_0 + value.float);
      if ('double' in value && among(value.double, 0, 1))
        return this.op(Op.dconst_0 + value.double);
    }
    return this.ldc(value);
  }

  /** Pushes an int that fits one signed byte. */
  bipush(value: number): this {
    this.out.u1(Op.bipush).s1(value, 'The operand of bipush');
    return this;
  }

  /** Pushes an int that fits two signed bytes. */
  sipush(value: number): this {
    this.out.u1(Op.sipush).s2(value, 'The operand of sipush');
    return this;
  }

  /** Pushes a constant from the pool, with `op` or else with the shortest form that can. */
  ldc(value: Loadable, op?: Op.ldc | Op.ldc_w | Op.ldc2_w): this {
    const index = addLoadable(this.file, value);
    const tag = this.pool.tag(index);
    const slots =
      tag === ConstantTag.dynamic
        ? slotsOf(this.pool.dynamic(index).descriptor)
        : indicesTaken(tag);
    return this.indexed(op ?? (slots === 2 ? Op.ldc2_w : index > 0xff ? Op.ldc_w : Op.ldc), index);
  }

  /** An instruction whose one operand is a pool index. */
  indexed(op: Op, index: number): this {
    const out = this.start(op, 'narrowConstant', 'constant');
    if (op === Op.ldc) out.u1(index, 'The index of ldc');
    else out.u2(index, 'A pool index');
    return this;
  }

  /** Loads a local in the shortest form. `type` is a field descriptor, or `A` for any reference. */
  load(type: string, local: number): this {
    return this.shortestLocal(Op.iload, Op.iload_0, type, local);
  }

  /** Stores a local in the shortest form. `type` is a field descriptor, or `A` for any reference. */
  store(type: string, local: number): this {
    return this.shortestLocal(Op.istore, Op.istore_0, type, local);
  }

  /** Returns a value of that type, or nothing. */
  return(type = 'V'): this {
    return this.op(type === 'V' ? Op.return : Op.ireturn + typeOffset(type));
  }

  /** A load, store or `ret` with an explicit index, after `wide` if that is needed or asked for. */
  local(op: Op, local: number, { wide = local > 0xff } = {}): this {
    if (wide) this.out.u1(Op.wide);
    this.start(op, 'local')[wide ? 'u2' : 'u1'](local, "A local's index");
    return this;
  }

  /** Adds to an int local, after `wide` if that is needed or asked for. */
  iinc(
    local: number,
    value: number,
    { wide = local > 0xff || value < -0x80 || value > 0x7f } = {},
  ): this {
    if (wide)
      this.out.u1(Op.wide).u1(Op.iinc).u2(local, "A local's index").s2(value, 'An increment');
    else this.out.u1(Op.iinc).u1(local, "A local's index").s1(value, 'An increment');
    return this;
  }

  /** Any branch: `goto`, `ifeq`, `jsr`, `goto_w` and so on. */
  jump(op: Op, label: Label): this {
    const from = this.bci;
    this.start(op, 'branch', 'wideBranch');
    return this.offset(from, op === Op.goto_w || op === Op.jsr_w ? 4 : 2, label);
  }

  /** A branch that reaches any distance. A conditional one becomes its opposite around a `goto_w`. */
  farJump(op: Op, label: Label): this {
    if (op === Op.goto || op === Op.goto_w) return this.jump(Op.goto_w, label);
    if (op === Op.jsr || op === Op.jsr_w) return this.jump(Op.jsr_w, label);
    // Opposite conditions are neighbours, counted from the first of their run of opcodes.
    const first = op >= Op.ifnull ? Op.ifnull : Op.ifeq;
    const skip = this.label();
    return this.jump(first + ((op - first) ^ 1), skip)
      .jump(Op.goto_w, label)
      .bind(skip);
  }

  /** Jumps to `targets[key - low]`. */
  tableswitch(low: number, targets: Label[], otherwise: Label): this {
    if (targets.length === 0) throw new RangeError('A tableswitch needs at least one case');
    const from = this.startSwitch(Op.tableswitch, otherwise);
    this.out.s4(low, 'A key').s4(low + targets.length - 1, 'A key');
    for (const target of targets) this.offset(from, 4, target);
    return this;
  }

  /** The cases may come in any order. */
  lookupswitch(cases: Iterable<readonly [key: number, target: Label]>, otherwise: Label): this {
    const sorted = [...cases].sort(([left], [right]) => left - right);
    const from = this.startSwitch(Op.lookupswitch, otherwise);
    this.out.s4(sorted.length);
    for (const [key, target] of sorted) {
      this.out.s4(key, 'A key');
      this.offset(from, 4, target);
    }
    return this;
  }

  /** Reads or writes a field. */
  field(op: FieldOp, className: string, name: string, descriptor: string): this {
    const index = this.pool.addMemberReference(ConstantTag.fieldref, className, name, descriptor);
    return this.indexed(op, index);
  }

  /** Pass `isInterface` to call an interface's method with `invokestatic` or `invokespecial`. */
  invoke(
    op: InvokeOp,
    className: string,
    name: string,
    descriptor: string,
    { isInterface = op === Op.invokeinterface } = {},
  ): this {
    const tag = isInterface ? ConstantTag.interfaceMethodref : ConstantTag.methodref;
    const index = this.pool.addMemberReference(tag, className, name, descriptor);
    if (op !== Op.invokeinterface) return this.indexed(op, index);
    this.out
      .u1(op)
      .u2(index)
      .u1(parameterSlots(descriptor) + 1, "The arguments' size")
      .u1(0);
    return this;
  }

  /** Adds the call site, with its bootstrap method, and calls it. */
  invokedynamic(site: DynamicConstant): this {
    this.out
      .u1(Op.invokedynamic)
      .u2(addDynamic(this.file, ConstantTag.invokeDynamic, site))
      .u2(0);
    return this;
  }

  /** `new`, `anewarray`, `checkcast` or `instanceof`. */
  type(op: TypeOp, className: string): this {
    return this.indexed(op, this.pool.addClass(className));
  }

  /** Makes an array of primitives. */
  newarray(type: ArrayType): this {
    return this.raw(Op.newarray, type);
  }

  /** Makes an array such as `[[I`, taking the lengths of its first `dimensions`. */
  multianewarray(descriptor: string, dimensions: number): this {
    this.out.u1(Op.multianewarray).u2(this.pool.addClass(descriptor)).u1(dimensions, 'Dimensions');
    return this;
  }

  /** Catches `className`, or everything, from `start` up to `end`. Earlier handlers are tried first. */
  handler(start: Label, end: Label, handler: Label, className?: string): this {
    this.handlers.push({ start, end, handler, className });
    return this;
  }

  /** The source line of the instructions that follow. */
  line(lineNumber: number): this {
    this.lines.push({ start: this.here(), lineNumber });
    return this;
  }

  /** Names a local from `start` up to `end`, for debuggers and NullPointerException messages. */
  variable(local: number, name: string, descriptor: string, start: Label, end: Label): this {
    this.variables.push({ local, name, descriptor, start, end });
    return this;
  }

  /** The types at the next instruction. From version 51, each branch target and handler needs them. */
  frame(locals: FrameItem[], stack: FrameItem[] = []): this {
    if (this.frames.at(-1)?.bci === this.bci) this.frames.pop();
    this.frames.push({ bci: this.bci, locals: [...locals], stack: [...stack] });
    return this;
  }

  /** @internal Resolves the labels and works out the sizes. */
  finish(argumentSlots: number): Code {
    const { pool, frames } = this;
    const code = this.toCode(this.maxStack ?? 0, this.maxLocals ?? 0);
    if (this.maxStack === undefined || this.maxLocals === undefined) {
      const { leaders, localsUsed } = findBlocks(code);
      code.maxLocals = this.maxLocals ?? Math.max(argumentSlots, this.namedLocals(), localsUsed);
      // The type-checking verifier also checks code that nothing reaches.
      const declared = frames.map(({ bci, stack }): Entry => [bci, slotsOfItems(stack)]);
      code.maxStack = this.maxStack ?? deepestStack(code, leaders, declared);
    }
    if (frames.length > 0) code.addAttribute('StackMapTable', stackMapTable(frames, pool));
    return code;
  }

  /** @internal How many locals the variables and frames speak of. */
  namedLocals(): number {
    return [
      ...this.variables.map(({ local, descriptor }) => local + slotsOf(descriptor)),
      ...this.frames.map(({ locals }) => slotsOfItems(locals)),
    ].reduce((most, count) => Math.max(most, count), 0);
  }

  /** @internal The code with its handlers and debugging tables. */
  toCode(maxStack: number, maxLocals: number): Code {
    const { pool, lines, variables } = this;
    const handlers = this.handlers.map(({ start, end, handler, className }) => ({
      startPc: start.bci,
      endPc: end.bci,
      handlerPc: handler.bci,
      catchType: className === undefined ? 0 : pool.addClass(className),
    }));
    const code = new CodeAttribute(pool, maxStack, maxLocals, this.resolveLabels(), handlers);
    if (lines.length > 0) {
      const rows = lines.map(({ start, lineNumber }) => ({ startPc: start.bci, lineNumber }));
      code.addAttribute('LineNumberTable', rows);
    }
    for (const [table, type] of variableTables) {
      const rows = variables
        .filter((variable) => variable[type] !== undefined)
        .map((variable) => ({
          startPc: variable.start.bci,
          length: variable.end.bci - variable.start.bci,
          nameIndex: pool.addUtf8(variable.name),
          descriptorIndex: pool.addUtf8(variable[type]!),
          index: variable.local,
        }));
      if (rows.length > 0) code.addAttribute(table, rows);
    }
    return code;
  }

  private resolveLabels(): Uint8Array {
    const bytes = this.out.toBytes();
    checkRange(bytes.length, 0, 0xffff, "The code's length");
    const view = new DataView(bytes.buffer);
    for (const { from, at, size, label } of this.fixups) {
      const distance = label.bci - from;
      if (size === 4) view.setInt32(at, distance);
      else if (distance >= -0x8000 && distance < 0x8000) view.setInt16(at, distance);
      else
        throw new RangeError(
          `The branch at bci ${from} cannot reach bci ${label.bci}: use farJump`,
        );
    }
    return bytes;
  }

  /** Emits an opcode, which must have one of the given formats. */
  private start(op: Op, ...formats: OperandFormat[]): ByteWriter {
    const info = opcodeInfo(op);
    if (info === undefined) throw new RangeError(`${op} is not an opcode`);
    if (!formats.includes(info.format)) {
      throw new RangeError(`${info.name} has operands of format ${info.format}, not ${formats[0]}`);
    }
    return this.out.u1(op);
  }

  private startSwitch(op: Op, otherwise: Label): number {
    const from = this.bci;
    this.out.u1(op);
    while (this.bci % 4 !== 0) this.out.u1(0);
    this.offset(from, 4, otherwise);
    return from;
  }

  private offset(from: number, size: 2 | 4, label: Label): this {
    this.fixups.push({ from, at: this.bci, size, label });
    this.out.append(new Uint8Array(size));
    return this;
  }

  private shortestLocal(explicit: Op, implicit: Op, type: string, local: number): this {
    checkRange(local, 0, 0xffff, "A local's index");
    const offset = typeOffset(type);
    return local < 4
      ? this.op(implicit + 4 * offset + local)
      : this.local(explicit + offset, local);
  }
}

/** Loads, stores and returns come in the order int, long, float, double, reference. */
function typeOffset(type: string): number {
  const offset = ['IZBCS', 'J', 'F', 'D', 'AL['].findIndex((letters) => letters.includes(type[0]));
  if (offset < 0) throw new RangeError(`"${type}" is not a field descriptor`);
  return offset;
}
