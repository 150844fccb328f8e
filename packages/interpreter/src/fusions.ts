import { Bytecode } from './constants.js';

/** One instruction of a fused sequence: any of these Bytecodes, which all move the same bits. */
type FusionPart = readonly Bytecode[];

/** A fused Bytecode and the instructions that it stands for. A call, branch or return comes last. */
export interface Fusion {
  readonly bytecode: Bytecode;
  readonly parts: readonly FusionPart[];
}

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

const fusion = (bytecode: Bytecode, ...parts: FusionPart[]): Fusion => ({ bytecode, parts });

/**
 * The sequences that save the most dispatches in javac, ecj, Rhino, the collections and numeric
 * loops. Where several match, the longest wins.
 */
export const fusions: readonly Fusion[] = [
  fusion(Bytecode.load_load, load, load),
  fusion(Bytecode.load_load_load, load, load, load),
  fusion(Bytecode.load_const, load, constant),
  fusion(Bytecode.load_load_const, load, load, constant),
  fusion(Bytecode.load_load_iinc, load, load, [Bytecode.iinc]),
  fusion(Bytecode.load_getstatic, load, getstatic),
  fusion(Bytecode.getstatic_load, getstatic, load),
  fusion(Bytecode.load_store, load, store),
  fusion(Bytecode.const_store, constant, store),
  fusion(Bytecode.dup_store, [Bytecode.dup], store),
  fusion(Bytecode.store_load, store, load),
  fusion(Bytecode.store_load_load, store, load, load),
  fusion(Bytecode.load_getfield, load, getfield),
  fusion(Bytecode.load_bgetfield, load, [Bytecode.fast_bgetfield]),
  fusion(Bytecode.load_wgetfield, load, wgetfield),
  fusion(Bytecode.load_load_getfield, load, load, getfield),
  fusion(Bytecode.load_dup_getfield, load, [Bytecode.dup], getfield),
  fusion(Bytecode.load_getfield_load, load, getfield, load),
  fusion(Bytecode.load_getfield_load_getfield, load, getfield, load, getfield),
  fusion(Bytecode.load_getfield_store, load, getfield, store),
  fusion(Bytecode.load_load_putfield, load, load, putfield),
  fusion(Bytecode.load_load_aputfield, load, load, [Bytecode.fast_aputfield]),
  fusion(Bytecode.load_checkcast, load, [Bytecode.fast_checkcast]),
  fusion(Bytecode.load_object_init, load, [Bytecode.fast_object_init]),
  fusion(Bytecode.new_dup, [Bytecode.fast_new], [Bytecode.dup]),
  fusion(Bytecode.load_arraylength, load, [Bytecode.arraylength]),
  fusion(Bytecode.load_xaload, load, xaload),
  fusion(Bytecode.load_daload, load, daload),
  fusion(Bytecode.load_load_xaload, load, load, xaload),
  fusion(Bytecode.load_load_baload, load, load, [Bytecode.baload]),
  fusion(Bytecode.load_iadd, load, [Bytecode.iadd]),
  fusion(Bytecode.const_iadd, constant, [Bytecode.iadd]),
  fusion(Bytecode.const_iand, constant, [Bytecode.iand]),
  fusion(Bytecode.const_iushr, constant, [Bytecode.iushr]),
  fusion(Bytecode.load_load_iadd, load, load, [Bytecode.iadd]),
  fusion(Bytecode.load_const_iadd, load, constant, [Bytecode.iadd]),
  fusion(Bytecode.load_const_isub, load, constant, [Bytecode.isub]),
  fusion(Bytecode.iadd_store, [Bytecode.iadd], store),
  fusion(Bytecode.load_i2l, load, [Bytecode.i2l]),
  fusion(Bytecode.wload_wload, wload, wload),
  fusion(Bytecode.wload_lconst, wload, [Bytecode.lconst]),
  fusion(Bytecode.wstore_wload, wstore, wload),
  fusion(Bytecode.wconst_land, wconst, [Bytecode.land]),
  fusion(Bytecode.ladd_wstore, [Bytecode.ladd], wstore),
  fusion(Bytecode.dadd_wstore, [Bytecode.dadd], wstore),
  fusion(Bytecode.wload_dmul, wload, [Bytecode.dmul]),
  fusion(Bytecode.wload_wload_dmul, wload, wload, [Bytecode.dmul]),
  fusion(Bytecode.wload_const_lshl, wload, constant, [Bytecode.lshl]),
  fusion(Bytecode.wload_const_lushr, wload, constant, [Bytecode.lushr]),
  fusion(Bytecode.load_ifeq, load, ifeq),
  fusion(Bytecode.load_ifne, load, ifne),
  fusion(Bytecode.load_iflt, load, [Bytecode.iflt]),
  fusion(Bytecode.getstatic_ifeq, getstatic, ifeq),
  fusion(Bytecode.load_getfield_ifeq, load, getfield, ifeq),
  fusion(Bytecode.load_getfield_ifne, load, getfield, ifne),
  fusion(Bytecode.load_instanceof_ifeq, load, [Bytecode.fast_instanceof], ifeq),
  fusion(Bytecode.load_if_icmpne, load, if_icmpne),
  fusion(Bytecode.load_if_icmpge, load, [Bytecode.if_icmpge]),
  fusion(Bytecode.load_load_if_icmpne, load, load, if_icmpne),
  fusion(Bytecode.load_load_if_icmplt, load, load, [Bytecode.if_icmplt]),
  fusion(Bytecode.load_load_if_icmpge, load, load, [Bytecode.if_icmpge]),
  fusion(Bytecode.load_load_if_icmpgt, load, load, [Bytecode.if_icmpgt]),
  fusion(Bytecode.load_load_if_icmple, load, load, [Bytecode.if_icmple]),
  fusion(Bytecode.load_const_if_icmpne, load, constant, if_icmpne),
  fusion(Bytecode.load_const_if_icmpge, load, constant, [Bytecode.if_icmpge]),
  fusion(
    Bytecode.load_load_arraylength_if_icmplt,
    load,
    load,
    [Bytecode.arraylength],
    [Bytecode.if_icmplt],
  ),
  fusion(
    Bytecode.load_load_arraylength_if_icmpge,
    load,
    load,
    [Bytecode.arraylength],
    [Bytecode.if_icmpge],
  ),
  fusion(Bytecode.lcmp_ifge, [Bytecode.lcmp], [Bytecode.ifge]),
  fusion(Bytecode.iinc_goto, [Bytecode.iinc], [Bytecode.goto]),
  fusion(Bytecode.const_goto, constant, [Bytecode.goto]),
  fusion(Bytecode.store_goto, store, [Bytecode.goto]),
  fusion(Bytecode.load_xreturn, load, xreturn),
  fusion(Bytecode.const_xreturn, constant, xreturn),
  fusion(Bytecode.load_invokestatic, load, [Bytecode.fast_invokestatic]),
  fusion(Bytecode.load_load_invokestatic, load, load, [Bytecode.fast_invokestatic]),
  fusion(Bytecode.load_invokedirect, load, [Bytecode.fast_invokedirect]),
  fusion(Bytecode.load_load_invokedirect, load, load, [Bytecode.fast_invokedirect]),
  fusion(Bytecode.load_invokevirtual, load, [Bytecode.fast_invokevirtual]),
  fusion(Bytecode.load_invokeinterface, load, [Bytecode.fast_invokeinterface]),
];
