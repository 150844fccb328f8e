import type { Fusion } from '@zerospot/interpreter';
import { Bytecode } from '@zerospot/interpreter/constants';

type Name = keyof typeof Bytecode;

/** Bytecodes that share a case of the switch, because they move the same bits. `w` is for two words. */
const families: Readonly<Record<string, readonly Name[]>> = {
  const: ['iconst', 'fconst', 'aconst_null'],
  load: ['iload', 'fload', 'aload'],
  store: ['istore', 'fstore', 'astore'],
  getfield: ['fast_igetfield', 'fast_fgetfield', 'fast_agetfield'],
  putfield: ['fast_iputfield', 'fast_fputfield'],
  getstatic: ['fast_igetstatic', 'fast_agetstatic'],
  xaload: ['iaload', 'faload', 'aaload'],
  xreturn: ['ireturn', 'freturn', 'areturn'],
  ifeq: ['ifeq', 'ifnull'],
  ifne: ['ifne', 'ifnonnull'],
  if_icmpne: ['if_icmpne', 'if_acmpne'],
  wconst: ['lconst_wide', 'dconst', 'fast_lgetstatic'],
  wload: ['lload', 'dload'],
  wstore: ['lstore', 'dstore'],
  wgetfield: ['fast_lgetfield', 'fast_dgetfield'],
  daload: ['laload', 'daload'],
};

/**
 * The sequences that save the most dispatches in javac, ecj, Rhino, the collections and numeric loops.
 * A part is a family, or a Bytecode without its `fast_`. Where several match, the longest wins.
 */
const sequences = `
  load load, load load load, load const, load load const, load load iinc, load getstatic,
  getstatic load, load store, const store, dup store, store load, store load load,

  load getfield, load bgetfield, load wgetfield, load load getfield, load dup getfield,
  load getfield load, load getfield load getfield, load getfield store, load load putfield,
  load load aputfield, load checkcast, load object_init, new dup,
  load arraylength, load xaload, load daload, load load xaload, load load baload,

  load iadd, const iadd, const iand, const iushr, load load iadd, load const iadd, load const isub,
  iadd store, load i2l, wload wload, wload lconst, wstore wload, wconst land, ladd wstore,
  dadd wstore, wload dmul, wload wload dmul, wload const lshl, wload const lushr,

  load ifeq, load ifne, load iflt, getstatic ifeq, load getfield ifeq, load getfield ifne,
  load instanceof ifeq, load if_icmpne, load if_icmpge, load load if_icmpne, load load if_icmplt,
  load load if_icmpge, load load if_icmpgt, load load if_icmple, load const if_icmpne,
  load const if_icmpge, load load arraylength if_icmplt, load load arraylength if_icmpge,
  lcmp ifge, iinc goto, const goto, store goto,

  load xreturn, const xreturn, load invokestatic, load load invokestatic, load invokedirect,
  load load invokedirect, load invokevirtual, load invokeinterface`;

const bytecodesOf = (part: string): Bytecode[] =>
  (families[part] ?? [part]).map((name) => Bytecode[name] ?? Bytecode[`fast_${name}` as Name]);

/** The switch interpreter's fused forms. Their opcodes count down from 255, towards the Bytecodes. */
export const fusions: readonly Required<Fusion>[] = sequences.split(',').map((sequence, index) => {
  const parts = sequence.trim().split(' ');
  return { name: parts.join('_'), bytecode: 255 - index, parts: parts.map(bytecodesOf) };
});
