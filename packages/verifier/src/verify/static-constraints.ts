// What can be checked of each instruction alone, whether or not it is reachable (JVMS §4.9.1).
import {
  ClassFormatError,
  type Code,
  instructionLength,
  type Member,
  opcodes,
  slotsOf,
} from '@zerospot/classfile';
import { ArrayType, ConstantTag, Op } from '@zerospot/classfile/constants';
import {
  branchTarget,
  localIndex,
  localsTouched,
  plainOpcode,
  intAt,
  type Site,
  switchOperands,
  switchTargets,
  u2,
} from '../dataflow.js';
import { errorAt } from '../errors.js';
import { Variable } from '../format/code.js';
import { isLoadable } from '../format/pool.js';
import type { ClassContext } from './class-context.js';

const maxDimensions = 255;

export class StaticConstraints implements Site {
  bci = 0;
  private readonly code: Uint8Array;
  /** At the start of each instruction, the start of the next; elsewhere 0. */
  private readonly successors: number[];
  /** Pairs of a jump's bci and its target. */
  private readonly jumps: number[] = [];

  constructor(
    private readonly context: ClassContext,
    readonly method: Member,
    private readonly body: Code,
  ) {
    this.code = body.code;
    this.successors = new Array<number>(body.code.length).fill(0);
  }

  /** Returns, for each bci at which an instruction starts, where it ends. The others have 0. */
  check(): readonly number[] {
    const { code, successors, jumps } = this;
    for (let bci = 0; bci < code.length; bci = successors[bci]) {
      this.bci = bci;
      const info = opcodes[code[bci] as Op];
      if (info?.format === 'none') {
        successors[bci] = bci + 1;
      } else {
        successors[bci] = bci + this.instructionLength();
        this.checkOperands(bci);
      }
    }
    for (let at = 0; at < jumps.length; at += 2) {
      this.bci = jumps[at];
      if (!this.isInstruction(jumps[at + 1])) this.fail('Illegal target of jump or branch');
    }
    this.checkTables();
    return successors;
  }

  private instructionLength(): number {
    try {
      return instructionLength(this.code, this.bci);
    } catch (error) {
      if (error instanceof ClassFormatError) this.fail('Bad instruction');
      throw error;
    }
  }

  private checkOperands(bci: number): void {
    const { code } = this;
    const opcode = plainOpcode(code, bci);
    switch (opcodes[opcode].format) {
      case 'local':
      case 'increment':
        if (localIndex(code, bci) + localsTouched(opcode) > this.body.maxLocals) {
          this.fail('Illegal local variable number');
        }
        break;
      case 'constant':
      case 'invokeinterface':
      case 'invokedynamic':
      case 'multianewarray':
        this.checkConstant(opcode, u2(code, bci + 1));
        break;
      case 'branch':
      case 'wideBranch':
        this.jumps.push(bci, branchTarget(code, bci));
        break;
      case 'narrowConstant':
        this.checkConstant(opcode, code[bci + 1]);
        break;
      case 'arrayType':
        if (code[bci + 1] < ArrayType.boolean || code[bci + 1] > ArrayType.long) {
          this.fail('Illegal primitive array type');
        }
        break;
      case 'tableswitch':
      case 'lookupswitch':
        this.checkSwitch(bci);
    }
  }

  private checkSwitch(bci: number): void {
    const { code } = this;
    const operands = switchOperands(bci);
    if (this.context.file.majorVersion < 51 && code.subarray(bci + 1, operands).some(Boolean)) {
      this.fail('Nonzero padding byte in lookupswitch or tableswitch');
    }
    if (code[bci] === Op.lookupswitch) {
      for (let at = operands + 16; at < this.successors[bci]; at += 8) {
        if (intAt(code, at) <= intAt(code, at - 8)) this.fail('Bad lookupswitch instruction');
      }
    }
    for (const target of switchTargets(code, bci)) this.jumps.push(bci, target);
  }

  private checkConstant(opcode: Op, index: number): void {
    const { pool } = this.context.file;
    if (!this.accepts(opcode, index)) this.fail(`Illegal type at constant pool entry ${index}`);
    if (opcode >= Op.new) {
      this.checkClassOperand(opcode, pool.className(index));
    } else if (opcode >= Op.invokevirtual) {
      this.checkInvocation(opcode, index);
    } else if (opcode >= Op.getstatic && !this.context.infers) {
      if (pool.memberReference(index).className[0] === '[') this.fail('An array has no fields');
    }
  }

  private accepts(opcode: Op, index: number): boolean {
    const { pool, majorVersion } = this.context.file;
    const tag = pool.tag(index);
    if (opcode <= Op.ldc2_w) {
      if (!isLoadable(tag) || (tag === ConstantTag.class && majorVersion < 49)) return false;
      const isWide =
        tag === ConstantTag.dynamic
          ? slotsOf(pool.dynamic(index).descriptor) === 2
          : tag === ConstantTag.long || tag === ConstantTag.double;
      return isWide === (opcode === Op.ldc2_w);
    }
    if (opcode <= Op.putfield) return tag === ConstantTag.fieldref;
    if (opcode >= Op.new) return tag === ConstantTag.class;
    if (opcode === Op.invokedynamic) return tag === ConstantTag.invokeDynamic;
    if (opcode === Op.invokeinterface) return tag === ConstantTag.interfaceMethodref;
    if (tag !== ConstantTag.interfaceMethodref) return tag === ConstantTag.methodref;
    return opcode !== Op.invokevirtual && majorVersion >= 52;
  }

  private checkClassOperand(opcode: Op, name: string): void {
    let dimensions = 0;
    while (name[dimensions] === '[') dimensions++;
    if (opcode === Op.new && dimensions > 0) this.fail('Illegal new instruction');
    if (opcode === Op.anewarray && dimensions === maxDimensions) {
      this.fail('Array with too many dimensions');
    }
    if (opcode === Op.multianewarray) {
      const count = this.code[this.bci + 3];
      if (count === 0 || count > dimensions) this.fail('Illegal dimension in multianewarray');
    }
  }

  private checkInvocation(opcode: Op, index: number): void {
    const { code, bci, context } = this;
    const { pool } = context.file;
    const { name, descriptor } =
      opcode === Op.invokedynamic ? pool.dynamic(index) : pool.memberReference(index);
    if (name[0] === '<' && (opcode !== Op.invokespecial || name !== '<init>')) {
      this.fail('Illegal call to internal method');
    }
    if (opcode === Op.invokeinterface) {
      if (code[bci + 3] !== context.types.signature(descriptor).slots + 1) {
        this.fail('Inconsistent args count operand in invokeinterface');
      }
      if (code[bci + 4] !== 0) this.fail('Fourth operand byte of invokeinterface must be zero');
    } else if (opcode === Op.invokedynamic && u2(code, bci + 3) !== 0) {
      this.fail('Third and fourth operand bytes of invokedynamic must be zero');
    } else if (opcode === Op.invokespecial && name !== '<init>' && context.infers) {
      const { className, classIndex } = pool.memberReference(index);
      const isOwn = context.classAt(classIndex) === context.current;
      if (!isOwn && !context.isSuperclass(className)) {
        this.fail('Illegal use of nonvirtual function call');
      }
    }
  }

  /** The ranges of handlers and variables lie on the boundaries of instructions. */
  private checkTables(): void {
    for (const { startPc, endPc, handlerPc } of this.body.exceptionTable) {
      this.checkRange(startPc, endPc, 'exception table range');
      this.checkRange(handlerPc, handlerPc, 'exception table handler');
    }
    if (this.context.infers) return;
    for (const attribute of this.body.attributes) {
      if (attribute.name !== 'LocalVariableTable') continue;
      const table = attribute.bytes;
      for (let at = 2; at < table.length; at += Variable.size) {
        const start = u2(table, at + Variable.startPc);
        const end = start + u2(table, at + Variable.length);
        this.checkRange(start, end, 'local variable table range');
      }
    }
  }

  private checkRange(start: number, end: number, what: string): void {
    if (this.isInstruction(start) && (end === this.code.length || this.isInstruction(end))) return;
    const { file } = this.context;
    throw errorAt('java/lang/ClassFormatError', file, this.method, start, `Illegal ${what}`);
  }

  private isInstruction(bci: number): boolean {
    return this.successors[bci] > 0;
  }

  private fail(reason: string): never {
    this.context.fail(this, reason);
  }
}
