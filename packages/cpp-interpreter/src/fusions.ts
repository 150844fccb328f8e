import type { Fusion } from '@zerospot/interpreter';
import { Bytecode } from '@zerospot/interpreter/constants';

// Bytecodes that share a case of the switch, because they move the same bits.
const constant = [Bytecode.iconst, Bytecode.fconst, Bytecode.aconst_null];
const load = [Bytecode.iload, Bytecode.fload, Bytecode.aload];
const store = [Bytecode.istore, Bytecode.fstore, Bytecode.astore];
const getfield = [Bytecode.fast_igetfield, Bytecode.fast_fgetfield, Bytecode.fast_agetfield];
const putfield = [Bytecode.fast_iputfield, Bytecode.fast_fputfield];
const getstatic = [Bytecode.fast_igetstatic, Bytecode.fast_agetstatic];
const xaload = [Bytecode.iaload, Bytecode.faload, Bytecode.aaload];
const xreturn = [Bytecode.ireturn, Bytecode.freturn, Bytecode.areturn];
const ifeq = [Bytecode.ifeq, Bytecode.ifnull];
const ifne = [Bytecode.ifne, Bytecode.ifnonnull];
const if_icmpne = [Bytecode.if_icmpne, Bytecode.if_acmpne];
// Those of two words.
const wconst = [Bytecode.lconst_wide, Bytecode.dconst, Bytecode.fast_lgetstatic];
const wload = [Bytecode.lload, Bytecode.dload];
const wstore = [Bytecode.lstore, Bytecode.dstore];
const wgetfield = [Bytecode.fast_lgetfield, Bytecode.fast_dgetfield];
const daload = [Bytecode.laload, Bytecode.daload];

/**
 * The sequences that save the most dispatches in javac, ecj, Rhino, the collections and numeric
 * loops. A call, branch or return can only come last. Where several match, the longest wins.
 */
const rows = {
  load_load: [load, load],
  load_load_load: [load, load, load],
  load_const: [load, constant],
  load_load_const: [load, load, constant],
  load_load_iinc: [load, load, Bytecode.iinc],
  load_getstatic: [load, getstatic],
  getstatic_load: [getstatic, load],
  load_store: [load, store],
  const_store: [constant, store],
  dup_store: [Bytecode.dup, store],
  store_load: [store, load],
  store_load_load: [store, load, load],
  load_getfield: [load, getfield],
  load_bgetfield: [load, Bytecode.fast_bgetfield],
  load_wgetfield: [load, wgetfield],
  load_load_getfield: [load, load, getfield],
  load_dup_getfield: [load, Bytecode.dup, getfield],
  load_getfield_load: [load, getfield, load],
  load_getfield_load_getfield: [load, getfield, load, getfield],
  load_getfield_store: [load, getfield, store],
  load_load_putfield: [load, load, putfield],
  load_load_aputfield: [load, load, Bytecode.fast_aputfield],
  load_checkcast: [load, Bytecode.fast_checkcast],
  load_object_init: [load, Bytecode.fast_object_init],
  new_dup: [Bytecode.fast_new, Bytecode.dup],
  load_arraylength: [load, Bytecode.arraylength],
  load_xaload: [load, xaload],
  load_daload: [load, daload],
  load_load_xaload: [load, load, xaload],
  load_load_baload: [load, load, Bytecode.baload],
  load_iadd: [load, Bytecode.iadd],
  const_iadd: [constant, Bytecode.iadd],
  const_iand: [constant, Bytecode.iand],
  const_iushr: [constant, Bytecode.iushr],
  load_load_iadd: [load, load, Bytecode.iadd],
  load_const_iadd: [load, constant, Bytecode.iadd],
  load_const_isub: [load, constant, Bytecode.isub],
  iadd_store: [Bytecode.iadd, store],
  load_i2l: [load, Bytecode.i2l],
  wload_wload: [wload, wload],
  wload_lconst: [wload, Bytecode.lconst],
  wstore_wload: [wstore, wload],
  wconst_land: [wconst, Bytecode.land],
  ladd_wstore: [Bytecode.ladd, wstore],
  dadd_wstore: [Bytecode.dadd, wstore],
  wload_dmul: [wload, Bytecode.dmul],
  wload_wload_dmul: [wload, wload, Bytecode.dmul],
  wload_const_lshl: [wload, constant, Bytecode.lshl],
  wload_const_lushr: [wload, constant, Bytecode.lushr],
  load_ifeq: [load, ifeq],
  load_ifne: [load, ifne],
  load_iflt: [load, Bytecode.iflt],
  getstatic_ifeq: [getstatic, ifeq],
  load_getfield_ifeq: [load, getfield, ifeq],
  load_getfield_ifne: [load, getfield, ifne],
  load_instanceof_ifeq: [load, Bytecode.fast_instanceof, ifeq],
  load_if_icmpne: [load, if_icmpne],
  load_if_icmpge: [load, Bytecode.if_icmpge],
  load_load_if_icmpne: [load, load, if_icmpne],
  load_load_if_icmplt: [load, load, Bytecode.if_icmplt],
  load_load_if_icmpge: [load, load, Bytecode.if_icmpge],
  load_load_if_icmpgt: [load, load, Bytecode.if_icmpgt],
  load_load_if_icmple: [load, load, Bytecode.if_icmple],
  load_const_if_icmpne: [load, constant, if_icmpne],
  load_const_if_icmpge: [load, constant, Bytecode.if_icmpge],
  load_load_arraylength_if_icmplt: [load, load, Bytecode.arraylength, Bytecode.if_icmplt],
  load_load_arraylength_if_icmpge: [load, load, Bytecode.arraylength, Bytecode.if_icmpge],
  lcmp_ifge: [Bytecode.lcmp, Bytecode.ifge],
  iinc_goto: [Bytecode.iinc, Bytecode.goto],
  const_goto: [constant, Bytecode.goto],
  store_goto: [store, Bytecode.goto],
  load_xreturn: [load, xreturn],
  const_xreturn: [constant, xreturn],
  load_invokestatic: [load, Bytecode.fast_invokestatic],
  load_load_invokestatic: [load, load, Bytecode.fast_invokestatic],
  load_invokedirect: [load, Bytecode.fast_invokedirect],
  load_load_invokedirect: [load, load, Bytecode.fast_invokedirect],
  load_invokevirtual: [load, Bytecode.fast_invokevirtual],
  load_invokeinterface: [load, Bytecode.fast_invokeinterface],
};

/** The switch interpreter's fused forms. Their opcodes count down from 255, towards the Bytecodes. */
export const fusions: readonly Required<Fusion>[] = Object.entries(rows).map(
  ([name, parts], index) => ({
    name,
    bytecode: 255 - index,
    parts: parts.map((part) => [part].flat()),
  }),
);
