// From instructions and labels to bytes and offsets, through the assembler.
import { CodeBuilder } from '../assembler/code-builder.js';
import { Label } from '../assembler/label.js';
import type { ClassFile } from '../class-file.js';
import { Op } from '../constants.js';
import { opcodes } from '../opcodes.js';
import type { CodeItem, CodeTables, ListedInstruction } from './items.js';

/** The types of `iload` to `aload`, and of `istore` to `astore`. */
const localTypes = 'IJFDA';

/** Emitted code, and the bci of each of its items. */
export interface Layout {
  builder: CodeBuilder;
  bcis: Map<CodeItem, number>;
}

/** Emits each item in its shortest form. A jump that has to be a far one moves others, so it repeats. */
export function layOut(file: ClassFile, items: readonly CodeItem[]): Layout {
  const far = new Set<CodeItem>();
  for (;;) {
    const builder = new CodeBuilder(file);
    const bcis = new Map<CodeItem, number>();
    for (const item of items) {
      bcis.set(item, builder.bci);
      if (item instanceof Label) item.position = builder.bci;
      else emit(builder, item, far.has(item));
    }
    if (builder.bci > 0xffff) {
      throw new RangeError(`The code's length is ${builder.bci} bytes; the limit is 65535`);
    }
    const farBefore = far.size;
    for (const [item, bci] of bcis) {
      for (const target of targetsOf(item)) {
        const distance = bciOf(bcis, target) - bci;
        if ('target' in item && distance !== (distance << 16) >> 16) far.add(item);
      }
    }
    if (far.size === farBefore) return { builder, bcis };
  }
}

/** Every label that an instruction may jump to. */
export function targetsOf(item: CodeItem): Label[] {
  if ('target' in item) return [item.target];
  return 'cases' in item ? [...item.cases.map(({ target }) => target), item.defaultTarget] : [];
}

export function bciOf(bcis: Layout['bcis'], label: Label): number {
  const bci = bcis.get(label);
  if (bci === undefined) throw new Error(`${label.name} is used but not in the list`);
  return bci;
}

function emit(code: CodeBuilder, instruction: ListedInstruction, isFar: boolean): unknown {
  const { op } = instruction;
  switch (instruction.format) {
    case 'none':
      return code.op(op);
    case 'local':
    case 'implicitLocal':
      if (op >= Op.iload && op <= Op.aload)
        return code.load(localTypes[op - Op.iload], instruction.local);
      if (op >= Op.istore && op <= Op.astore)
        return code.store(localTypes[op - Op.istore], instruction.local);
      return code.local(op, instruction.local);
    case 'increment':
      return code.iinc(instruction.local, instruction.value);
    case 'byte':
    case 'short': {
      const { value } = instruction;
      return op === Op.bipush && value === (value << 24) >> 24
        ? code.bipush(value)
        : code.sipush(value);
    }
    case 'arrayType':
      return code.newarray(instruction.arrayType);
    case 'narrowConstant':
    case 'constant':
      return code.indexed(
        op === Op.ldc && instruction.index > 0xff ? Op.ldc_w : op,
        instruction.index,
      );
    case 'invokedynamic':
      return code.out.u1(op).u2(instruction.index).u2(0);
    case 'invokeinterface':
      return code.out.u1(op).u2(instruction.index).u1(instruction.count).u1(0);
    case 'multianewarray':
      return code.out.u1(op).u2(instruction.index).u1(instruction.dimensions);
    case 'branch':
    case 'wideBranch':
      return isFar ? code.farJump(op, instruction.target) : code.jump(op, instruction.target);
    case 'tableswitch':
    case 'lookupswitch': {
      const cases = instruction.cases.toSorted((left, right) => left.key - right.key);
      const twice = cases.find(({ key }, at) => key === cases[at - 1]?.key);
      if (twice) throw new RangeError(`A ${opcodes[op].name} has the key ${twice.key} twice`);
      const isDense = cases.length > 0 && cases.at(-1)!.key - cases[0].key === cases.length - 1;
      const { defaultTarget } = instruction;
      return op === Op.tableswitch && isDense
        ? code.tableswitch(
            cases[0].key,
            cases.map(({ target }) => target),
            defaultTarget,
          )
        : code.lookupswitch(
            cases.map(({ key, target }) => [key, target]),
            defaultTarget,
          );
    }
  }
}

/** The tables without the rows that edits have left with no instruction, which a JVM would refuse. */
export function liveTables({ builder, bcis }: Layout, tables: CodeTables): CodeTables {
  const at = (label: Label): number => bciOf(bcis, label);
  const handlers = tables.handlers.filter(({ start, end, handler }) => {
    at(handler);
    if (at(start) > at(end)) throw new RangeError('The range of a handler ends before it starts');
    return at(start) < at(end);
  });

  // Of several labels at one bci, only the last has instructions of its own.
  const hasLine = new Set<CodeItem>(tables.lines.map(({ start }) => start));
  const lastAt = new Map<number, CodeItem>();
  for (const [item, bci] of bcis) if (hasLine.has(item)) lastAt.set(bci, item);
  const lines = tables.lines.filter(
    ({ start }) => at(start) < builder.bci && lastAt.get(at(start)) === start,
  );

  const seen = new Set<string>();
  const variables = tables.variables.filter(({ local, name, start, end }) => {
    const key = `${local} ${at(start)} ${at(end)} ${name}`;
    return at(start) < builder.bci && !seen.has(key) && seen.add(key);
  });
  return { handlers, lines, variables };
}
