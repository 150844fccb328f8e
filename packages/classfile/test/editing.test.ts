import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import {
  Access,
  branchTargets,
  ClassBuilder,
  ControlFlowGraph,
  decodeInstructions,
  InstructionList,
  Label,
  Op,
  opcodes,
  printInstruction,
} from '../src/index.js';

function open(body) {
  const builder = new ClassBuilder('A');
  const method = builder.method(Access.static, 'm', '(I)V', body);
  const list = new InstructionList(builder.file, method);
  const saved = () => (list.save(), method.attribute('Code'));
  return { builder, method, list, saved };
}
const nops = (count) => (code) => code.raw(...new Uint8Array(count));
const listing = ({ code }) =>
  decodeInstructions(code)
    .filter(({ op }) => op !== Op.nop)
    .map((each) =>
      printInstruction(each)
        .replace(/ +(#.*)?/g, ' ')
        .trim(),
    );

describe('InstructionList', () => {
  test('writes the shortest form that each operand allows', () => {
    const { builder, list, saved } = open((code) => {
      code
        .local(Op.iload, 0, { wide: true })
        .store('I', 1)
        .ldc(7, Op.ldc_w)
        .ldc(8)
        .bipush(1)
        .iinc(0, 1);
      code.jump(Op.goto_w, code.here());
    });
    const [, store, , load, push, increment] = list.instructions;
    for (let value = 0; value < 300; value++) load.index = builder.constant(value);
    store.local = push.value = increment.value = 300;
    expect(listing(saved())).toEqual([
      'iload_0',
      'wide istore 300',
      'ldc',
      'ldc_w',
      'sipush 300',
      'wide iinc 0, 300',
      'goto 19',
    ]);
    expect([saved().maxStack, saved().maxLocals]).toEqual([3, 301]);
  });

  test('keeps every jump and switch on its target, however far things move', () => {
    const kinds = [Op.goto, Op.ifeq, Op.ifnull, Op.jsr, Op.tableswitch, Op.lookupswitch];
    const padding = fc.oneof(fc.nat(3), fc.integer({ min: 10_900, max: 10_925 }));
    const jumps = fc.array(fc.tuple(fc.constantFrom(...kinds), fc.nat(4), padding), {
      minLength: 5,
      maxLength: 5,
    });
    let far = 0;
    const property = fc.property(jumps, (all) => {
      const { list, saved } = open((code) => {
        const labels = all.map(() => code.label());
        all.forEach(([op, to], at) => {
          code.bind(labels[at]).bipush(at);
          if (op === Op.tableswitch) code.tableswitch(0, [labels[to]], labels[to]);
          else if (op === Op.lookupswitch) code.lookupswitch([[9, labels[to]]], labels[to]);
          else code.jump(op, labels[to]);
        });
      });
      list.instructions
        .filter(({ op }) => op === Op.bipush)
        .forEach((each, at) => list.insertAfter(each, nops(all[at][2])));
      const { code } = saved();
      const written = decodeInstructions(code);
      // A far conditional jump is its opposite around a goto_w, which has the target.
      const found = written.filter(
        (each, at) =>
          branchTargets(each).length > 0 &&
          !(each.format === 'branch' && written[at + 1]?.op === Op.goto_w),
      );
      far += found.filter(({ format }) => format === 'wideBranch').length;
      expect(
        found.map((each) =>
          [...new Set(branchTargets(each))].map((bci) => [code[bci], code[bci + 1]]),
        ),
      ).toEqual(all.map(([, to]) => [[Op.bipush, to]]));
    });
    const chain = [
      [Op.ifeq, 4, 0],
      [Op.goto, 0, 32_752],
      [Op.goto, 4, 0],
      [Op.ifnull, 0, 3],
      [Op.jsr, 0, 0],
    ];
    fc.assert(property, { numRuns: 8, examples: [[chain]] });
    expect(far).toBeGreaterThan(2);
  });

  const guarded = (code) => {
    const start = code.here();
    code.line(1).iinc(0, 1);
    const middle = code.here();
    code.line(2).type(Op.new, 'A');
    const end = code.here();
    code.line(3).return().handler(start, middle, end, 'E').handler(middle, end, end, 'F');
    code.variable(0, 'x', 'I', start, code.here());
  };

  test('moves handlers, lines and variables, and drops the rows that are left empty', () => {
    const { list, saved } = open(guarded);
    const [first, second] = list.instructions;
    list.variables[0].signature = 'TT;';
    list.prepend(nops(2)).insertBefore(second, nops(4));
    const rows = (table) => table.map((row) => Object.values(row).slice(0, 3).join());
    expect(rows(saved().exceptionTable)).toEqual(['2,5,12', '5,12,12']);
    expect(rows(saved().attribute('LineNumberTable'))).toEqual(['0,1', '5,2', '12,3']);
    for (const table of ['LocalVariableTable', 'LocalVariableTypeTable']) {
      expect(saved().attribute(table)).toMatchObject([{ startPc: 0, length: 13, index: 0 }]);
    }

    list.remove(first, ...list.instructions.slice(0, 2));
    expect(rows(saved().exceptionTable)).toEqual(['0,7,7']);
    expect(rows(saved().attribute('LineNumberTable'))).toEqual(['0,2', '7,3']);
  });

  test('puts a handler for new code first, and one around old code last', () => {
    const { list } = open(guarded);
    const start = list.label();
    list.prepend((code) => code.bind(start));
    list.append((code) => code.handler(start, code.here(), code.here(), 'Outer').op(Op.athrow));
    list.insertAfter(list.instructions[0], (code) => {
      const from = code.here();
      code.op(Op.nop).handler(from, code.here(), start, 'Inner');
    });
    expect(list.handlers.map(({ className }) => className)).toEqual(['Inner', 'E', 'F', 'Outer']);
  });

  test('moves type annotations with their instructions, handlers and ranges', () => {
    const { builder, method } = open(guarded);
    const annotate = (targetType, targetInfo) => ({
      targetType,
      targetInfo,
      targetPath: [],
      typeIndex: 1,
      elements: [],
    });
    method
      .attribute('Code')
      .addAttribute('RuntimeVisibleTypeAnnotations', [
        annotate(0x44, { offset: 3 }),
        annotate(0x42, { exceptionTableIndex: 0 }),
        annotate(0x42, { exceptionTableIndex: 1 }),
        annotate(0x40, { table: [{ startPc: 3, length: 3, index: 0 }] }),
      ]);
    const list = new InstructionList(builder.file, method);
    const [first, second] = list.instructions;
    list.remove(first).prepend(nops(1)).insertBefore(second, nops(5)).save();
    expect(
      method
        .attribute('Code')
        .attribute('RuntimeVisibleTypeAnnotations')
        .map(({ targetInfo }) => targetInfo),
    ).toEqual([
      { offset: 6 },
      { exceptionTableIndex: 0 },
      { table: [{ startPc: 1, length: 8, index: 0 }] },
    ]);
  });

  test('lets new code jump into old code, and turns a switch with a gap into a lookupswitch', () => {
    const { list, saved } = open((code) => {
      const end = code.label();
      code.load('I', 0).tableswitch(0, [end, end, end], end).bind(end).return();
    });
    const [load, table] = list.instructions;
    table.cases.splice(1, 1);
    const again = list.labelBefore(load);
    list.insertBefore(list.instructions.at(-1), (code) => code.jump(Op.goto, again));
    const [, lookup, jump] = decodeInstructions(saved().code);
    expect([lookup.op, lookup.cases.map(({ key }) => key), jump.target]).toEqual([
      Op.lookupswitch,
      [0, 2],
      0,
    ]);
    expect([...list].filter((item) => item instanceof Label)).toContain(again);
  });

  test.each([
    ["Cannot write A.m(I)V: The code's length is 65536 bytes", (list) => list.prepend(nops(65535))],
    [
      'The label out is used but not in the list',
      (list) => list.prepend((code) => code.jump(Op.goto, code.label('out'))),
    ],
    ['It has no instructions', (list) => list.remove(...list.instructions)],
    ['not in the code of A.m', (list) => list.remove({ op: Op.nop })],
    [
      "pool's size would exceed 65535",
      (list) =>
        list.prepend((code) => Array.from({ length: 33000 }, (_, at) => code.ldc(BigInt(at)))),
    ],
  ])('refuses, and leaves the method be: %s', (message, edit) => {
    const { method, list } = open((code) => code.return());
    expect(() => (edit(list), list.save())).toThrow(message);
    expect([...method.attribute('Code').code]).toEqual([Op.return]);
  });
});

describe('ControlFlowGraph', () => {
  const outline = ({ blocks }) =>
    blocks.map(({ instructions, successors, handlers }) =>
      [
        ...instructions.map(({ op }) => opcodes[op].name),
        ...successors.map(({ index }) => `>${index}`),
        ...handlers.map(({ className, block }) => `${className}>${block.index}`),
      ].join(' '),
    );

  test('has the edges of branches, switches and handlers', () => {
    const { list } = open((code) => {
      const [top, out, caught] = [code.here(), code.label(), code.label()];
      code.load('I', 0).jump(Op.ifeq, out);
      const guarded = code.here();
      code.line(1).op(Op.iconst_0).line(2).tableswitch(0, [top, out], out);
      code
        .handler(guarded, code.here(), caught, 'E')
        .op(Op.nop)
        .bind(out)
        .return()
        .bind(caught)
        .op(Op.athrow);
    });
    const graph = new ControlFlowGraph(list);
    expect(outline(graph)).toEqual([
      'iload ifeq >1 >3',
      'iconst_0 tableswitch >0 >3 E>4',
      'nop >3',
      'return',
      'athrow',
    ]);
    expect(graph.blocks[3].predecessors.map(({ index }) => index)).toEqual([0, 1, 2]);
    expect([...graph.reachable()].map(({ index }) => index).sort()).toEqual([0, 1, 3, 4]);
    expect(graph.blockOf(list.instructions[3])).toBe(graph.blocks[1]);
  });

  test('leads each ret to the callers of its own subroutine', () => {
    const { list } = open((code) => {
      const [outer, inner] = [code.label(), code.label()];
      code.jump(Op.jsr, outer).jump(Op.jsr, outer).return();
      code.bind(outer).store('A', 1).jump(Op.jsr, inner).local(Op.ret, 1);
      code.bind(inner).store('A', 2).local(Op.ret, 2);
    });
    expect(outline(new ControlFlowGraph(list))).toEqual([
      'jsr >3',
      'jsr >3',
      'return',
      'astore jsr >5',
      'ret >1 >2',
      'astore ret >4',
    ]);
  });
});
