// From bytes and offsets to instructions and labels.
import type { CodeBuilder } from '../assembler/code-builder.js';
import { Label } from '../assembler/label.js';
import type { Code, LineNumber, LocalVariable } from '../attributes/types.js';
import { Op } from '../constants.js';
import { plainOpcode } from '../dataflow/bytecode.js';
import { ClassFormatError } from '../errors.js';
import { decodeInstructions, type Instruction } from '../instructions.js';
import { switchOperands } from '../opcodes.js';
import type { CodeItem, CodeTables, ListedInstruction, Variable } from './items.js';

const narrowOps: Partial<Record<Op, Op>> = {
  [Op.ldc_w]: Op.ldc,
  [Op.goto_w]: Op.goto,
  [Op.jsr_w]: Op.jsr,
};

/** Decodes code, and makes a label for each offset that is asked about. */
export class CodeReader {
  readonly instructions = new Map<number, ListedInstruction>();
  readonly labels = new Map<number, Label>();

  /** @param unresolved the labels of offsets that are not filled in, by where they lie. */
  constructor(
    private readonly code: Uint8Array,
    private readonly unresolved?: ReadonlyMap<number, Label>,
  ) {
    for (const each of decodeInstructions(code)) this.instructions.set(each.bci, this.list(each));
    for (const bci of this.labels.keys()) this.labelAt(bci, true);
  }

  /** The label of a place where an instruction starts, or the code ends. */
  labelAt(bci: number, mustExist = false): Label {
    if (mustExist && !this.isBoundary(bci)) {
      throw new ClassFormatError('A jump or handler names no instruction', bci);
    }
    let label = this.labels.get(bci);
    if (label === undefined) this.labels.set(bci, (label = new Label(`The label of bci ${bci}`)));
    return label;
  }

  /** As {@link labelAt}. The JVM lets debugging tables point into an instruction. */
  labelFrom(bci: number): Label {
    let at = Math.min(bci, this.code.length);
    while (!this.isBoundary(at)) at++;
    return this.labelAt(at);
  }

  /** The instructions and labels in order, with `others` at their positions. */
  items(others: readonly Label[] = []): CodeItem[] {
    const items: CodeItem[] = [];
    let next = 0;
    const addLabels = (bci: number): void => {
      while (next < others.length && others[next].bci <= bci) items.push(others[next++]);
      const label = this.labels.get(bci);
      if (label === undefined) return;
      label.position = bci;
      items.push(label);
    };
    for (const [bci, instruction] of this.instructions) {
      addLabels(bci);
      items.push(instruction);
    }
    addLabels(this.code.length);
    return items;
  }

  private isBoundary(bci: number): boolean {
    return bci === this.code.length || this.instructions.has(bci);
  }

  private list(decoded: Instruction): ListedInstruction {
    const { bci } = decoded;
    const op = narrowOps[decoded.op] ?? plainOpcode(this.code, bci);
    const label = (target: number, at: number): Label =>
      this.unresolved?.get(at) ?? this.labelAt(target);
    switch (decoded.format) {
      case 'none':
        return { op, format: 'none' };
      case 'local':
      case 'implicitLocal':
        return { op, format: 'local', local: decoded.local };
      case 'narrowConstant':
      case 'constant':
        return { op, format: 'constant', index: decoded.index };
      case 'branch':
      case 'wideBranch':
        return { op, format: 'branch', target: label(decoded.target, bci + 1) };
      case 'tableswitch':
      case 'lookupswitch': {
        const operands = switchOperands(bci);
        const stride = op === Op.tableswitch ? 4 : 8;
        const cases = decoded.cases.map(({ key, target }, at) => ({
          key,
          target: label(target, operands + 12 + stride * at),
        }));
        const defaultTarget = label(decoded.defaultTarget, operands);
        return { op, format: decoded.format, cases, defaultTarget };
      }
      case 'increment':
        return { op, format: 'increment', local: decoded.local, value: decoded.value };
      case 'byte':
      case 'short':
        return { op, format: decoded.format, value: decoded.value };
      case 'arrayType':
        return { op, format: 'arrayType', arrayType: decoded.arrayType };
      case 'invokeinterface':
        return { op, format: 'invokeinterface', index: decoded.index, count: decoded.count };
      case 'invokedynamic':
        return { op, format: 'invokedynamic', index: decoded.index };
      case 'multianewarray':
        return {
          op,
          format: 'multianewarray',
          index: decoded.index,
          dimensions: decoded.dimensions,
        };
    }
  }
}

/** The tables of a method. What holds from its first instruction starts at `start`. */
export function readTables(body: Code, reader: CodeReader, start: Label): CodeTables {
  const { pool } = body;
  const from = (bci: number): Label => (bci === 0 ? start : reader.labelFrom(bci));
  const rows = <Row>(name: string): Row[] =>
    body.attributes.flatMap((each) => (each.name === name ? (each.value as Row[]) : []));
  const keyOf = (row: LocalVariable): string => `${row.startPc} ${row.length} ${row.index}`;
  const signatures = new Map(
    rows<LocalVariable>('LocalVariableTypeTable').map((row) => [keyOf(row), row.descriptorIndex]),
  );
  return {
    handlers: body.exceptionTable.map(({ startPc, endPc, handlerPc, catchType }) => ({
      start: reader.labelAt(startPc, true),
      end: reader.labelAt(endPc, true),
      handler: reader.labelAt(handlerPc, true),
      className: catchType === 0 ? undefined : pool.className(catchType),
    })),
    lines: rows<LineNumber>('LineNumberTable').map(({ startPc, lineNumber }) => ({
      start: from(startPc),
      lineNumber,
    })),
    variables: rows<LocalVariable>('LocalVariableTable').map((row): Variable => {
      const signature = signatures.get(keyOf(row));
      return {
        local: row.index,
        name: pool.utf8(row.nameIndex),
        descriptor: pool.utf8(row.descriptorIndex),
        signature: signature === undefined ? undefined : pool.utf8(signature),
        start: from(row.startPc),
        end: reader.labelFrom(row.startPc + row.length),
      };
    }),
  };
}

/** What has been emitted, as items. Its jumps may lead to labels that it has not bound. */
export function readEmitted(builder: CodeBuilder): CodeItem[] {
  const unresolved = new Map(builder.fixups.map(({ at, label }) => [at, label]));
  return new CodeReader(builder.out.toBytes(), unresolved).items(builder.labels);
}
