import { Global } from '@zerospot/arena/constants';
import { Bytecode, Instruction } from '@zerospot/interpreter/constants';
import {
  Address,
  Condition,
  Label,
  r8,
  r9,
  r10,
  r11,
  rcx,
  rdx,
  xmm1,
} from '@zerospot/x86-assembler';
import { at, bcp, dispatchTable, globalField, heapBase } from './conventions.js';
import { type EntryPoint, Form, ImageLayout } from './image-layout.js';
import type { InterpreterMacroAssembler } from './interpreter-macro-assembler.js';
import type { Template } from './template.js';
import type { TemplateTable } from './template-table.js';
import { tosStates } from './tos-state.js';

/**
 * The trie of fused sequences is a hash table of its edges, which are probed upwards until a key of
 * 0. A node is known by the slot of the edge that leads to it.
 *
 *   key | parent's slot + 1, or 0 for the root: 24 | symbol: 8 |
 */
const enum Edge {
  key = 0,
  /** The form of the sequence that ends here, or `Form.unmatched` if none does. */
  form = 4,
  hasChildren = 6,
  size = 8,
}

const SLOT_BITS = 12;
/** Probes do not wrap, but run on into these. */
const SPARE_SLOTS = 64;
const HASH_FACTOR = 0x9e37_79b1 | 0;

/** Bytecodes that share a Template share a symbol, which is never 0. */
function symbolsOf({ bytecodes }: TemplateTable): Map<Template, number> {
  const symbols = new Map<Template, number>();
  for (const [bytecode, template] of bytecodes) {
    if (!symbols.has(template)) symbols.set(template, bytecode + 1);
  }
  return symbols;
}

function buildTrie(table: TemplateTable, symbols: Map<Template, number>): Uint8Array {
  const slots = (1 << SLOT_BITS) + SPARE_SLOTS;
  const edges = new DataView(new ArrayBuffer(slots * Edge.size));
  for (const { form, templates } of table.forms) {
    if (templates.length === 1) continue;
    let node = -1;
    for (const template of templates) {
      if (node >= 0) edges.setUint8(node * Edge.size + Edge.hasChildren, 1);
      const key = ((node + 1) << 8) | symbols.get(template)!;
      node = Math.imul(key, HASH_FACTOR) >>> (32 - SLOT_BITS);
      while (![0, key].includes(edges.getInt32(node * Edge.size + Edge.key, true))) node++;
      if (node === slots - 1) throw new RangeError('there are too many fused sequences');
      edges.setInt32(node * Edge.size + Edge.key, key, true);
    }
    edges.setUint16(node * Edge.size + Edge.form, form, true);
  }
  return new Uint8Array(edges.buffer);
}

/** Has this instruction match again, and the seven before it, whose sequences could now reach it. */
export function forgetMatches(masm: InterpreterMacroAssembler): void {
  masm.xorps(xmm1, xmm1);
  masm.movups(new Address(dispatchTable, -7 * Instruction.units, bcp), xmm1);
}

/** Emits the trie, and returns what belongs at `ImageLayout.symbols`. */
export function generateTrie(
  masm: InterpreterMacroAssembler,
  trie: Label,
  table: TemplateTable,
): Uint8Array {
  const symbols = symbolsOf(table);
  masm.alignUnreached(Edge.size);
  masm.bind(trie);
  for (const byte of buildTrie(table, symbols)) masm.buffer.emitInt8(byte);
  return new Uint8Array(256).map((_, bytecode) => symbols.get(table.bytecodes.get(bytecode)!) ?? 0);
}

/**
 * Where an instruction goes when it first runs. This finds the longest sequence of plain Bytecodes,
 * from here on and through any goto, that has a form. It is the instruction's match from then
 * on, unless it was cut short by an instruction that is resolved later.
 */
export function generateMatcher(masm: InterpreterMacroAssembler, trie: Label): EntryPoint {
  const match = new Label();
  const entryPoint = tosStates.map((state) => {
    const entry = masm.offset;
    masm.call(match);
    masm.jumpToForm(state);
    return entry;
  });

  const [form, instruction, key, node, plain, base] = [rcx, rdx, r8, r9, r10, r11];
  const [found, matched] = [new Label(), new Label()];
  const edge = (field: Edge): Address => new Address(base, field, node, Edge.size);
  const loadPlain = (): void =>
    masm.movzbl(plain, new Address(heapBase, Instruction.plainShift / 8, instruction, 4));

  masm.bind(match);
  masm.comment('match: leaves the form in ecx');
  masm.movl(instruction, bcp);
  masm.movl(node, -1);
  loadPlain();
  masm.leal(form, new Address(plain, Form.firstBytecode));

  const descend = masm.here();
  masm.cmpl(globalField(Global.unfused), 0);
  masm.jcc(Condition.notEqual, matched);
  masm.leaq(base, masm.imageData(ImageLayout.symbols));
  masm.movzbl(key, new Address(base, 0, plain));
  masm.addl(node, 1);
  masm.shll(node, 8);
  masm.orl(key, node);
  masm.imull(node, key, HASH_FACTOR);
  masm.shrl(node, 32 - SLOT_BITS);
  masm.leaq(base, Address.of(trie));
  const probe = masm.here();
  masm.cmpl(key, edge(Edge.key));
  masm.jccb(Condition.equal, found);
  masm.cmpl(edge(Edge.key), 0);
  masm.jcc(Condition.equal, matched);
  masm.addl(node, 1);
  masm.jmp(probe);

  masm.bind(found);
  masm.movzwl(key, edge(Edge.form));
  masm.testl(key, key);
  masm.cmovl(Condition.notZero, form, key);
  masm.cmpb(edge(Edge.hasChildren), 0);
  masm.jccb(Condition.equal, matched);
  masm.addl(instruction, Instruction.units);
  masm.cmpl(plain, Bytecode.goto);
  masm.cmovl(Condition.equal, instruction, at(instruction, Instruction.b - Instruction.units));
  loadPlain();
  masm.jmp(descend);

  masm.bind(matched);
  masm.movw(new Address(dispatchTable, 0, bcp), form);
  masm.ret();
  return entryPoint;
}
