import { Op } from './constants.js';
import { ClassFormatError } from './errors.js';

/** The length in bytes of an instruction, by the layout of its operands. 0 means that it varies. */
const formatLengths = {
  none: 1,
  /** The local's index is part of the opcode, as in `iload_2`. */
  implicitLocal: 1,
  local: 2,
  /** A local's index and a signed byte. */
  increment: 3,
  byte: 2,
  short: 3,
  arrayType: 2,
  narrowConstant: 2,
  constant: 3,
  branch: 3,
  wideBranch: 5,
  invokeinterface: 5,
  invokedynamic: 5,
  multianewarray: 4,
  tableswitch: 0,
  lookupswitch: 0,
  wide: 0,
};

/** The layout of an instruction's operands. */
export type OperandFormat = keyof typeof formatLengths;

/** Where control goes after an instruction. `branch` goes to its target or to the next one. */
export type Flow = 'next' | 'branch' | 'goto' | 'switch' | 'jsr' | 'ret' | 'return' | 'throw';

/** One row of the opcode table. */
export interface OpcodeInfo {
  readonly name: string;
  readonly format: OperandFormat;
  /** In bytes, with the opcode. 0 for the switches and `wide`: ask {@link instructionLength}. */
  readonly length: number;
  /**
   * The values taken from the stack, deepest first: `I`, `J`, `F`, `D`, `A` for a reference, `R` for
   * a return address (which `astore` also takes), a small letter for one slot of any type, and `?`
   * for what the operands decide.
   */
  readonly pops: string;
  /** The values left on the stack, written as in `pops`. */
  readonly pushes: string;
  /** The slots in `pops`, without those of a `?`. */
  readonly popped: number;
  /** The slots in `pushes`, without those of a `?`. */
  readonly pushed: number;
  readonly flow: Flow;
}

function row(
  name: string,
  format: OperandFormat,
  pops: string,
  pushes: string,
  flow: Flow = 'next',
): OpcodeInfo {
  return {
    name,
    format,
    length: formatLengths[format],
    pops,
    pushes,
    popped: slotsIn(pops),
    pushed: slotsIn(pushes),
    flow,
  };
}

function slotsIn(types: string): number {
  let slots = 0;
  for (let at = 0; at < types.length; at++) {
    slots += types[at] === '?' ? 0 : types[at] === 'J' || types[at] === 'D' ? 2 : 1;
  }
  return slots;
}

/** The instruction set (JVMS §6.5), by opcode. */
export const opcodes: Readonly<Record<Op, OpcodeInfo>> = {
  [Op.nop]: row('nop', 'none', '', ''),
  [Op.aconst_null]: row('aconst_null', 'none', '', 'A'),
  [Op.iconst_m1]: row('iconst_m1', 'none', '', 'I'),
  [Op.iconst_0]: row('iconst_0', 'none', '', 'I'),
  [Op.iconst_1]: row('iconst_1', 'none', '', 'I'),
  [Op.iconst_2]: row('iconst_2', 'none', '', 'I'),
  [Op.iconst_3]: row('iconst_3', 'none', '', 'I'),
  [Op.iconst_4]: row('iconst_4', 'none', '', 'I'),
  [Op.iconst_5]: row('iconst_5', 'none', '', 'I'),
  [Op.lconst_0]: row('lconst_0', 'none', '', 'J'),
  [Op.lconst_1]: row('lconst_1', 'none', '', 'J'),
  [Op.fconst_0]: row('fconst_0', 'none', '', 'F'),
  [Op.fconst_1]: row('fconst_1', 'none', '', 'F'),
  [Op.fconst_2]: row('fconst_2', 'none', '', 'F'),
  [Op.dconst_0]: row('dconst_0', 'none', '', 'D'),
  [Op.dconst_1]: row('dconst_1', 'none', '', 'D'),
  [Op.bipush]: row('bipush', 'byte', '', 'I'),
  [Op.sipush]: row('sipush', 'short', '', 'I'),
  [Op.ldc]: row('ldc', 'narrowConstant', '', 'x'),
  [Op.ldc_w]: row('ldc_w', 'constant', '', 'x'),
  [Op.ldc2_w]: row('ldc2_w', 'constant', '', 'xx'),
  [Op.iload]: row('iload', 'local', '', 'I'),
  [Op.lload]: row('lload', 'local', '', 'J'),
  [Op.fload]: row('fload', 'local', '', 'F'),
  [Op.dload]: row('dload', 'local', '', 'D'),
  [Op.aload]: row('aload', 'local', '', 'A'),
  [Op.iload_0]: row('iload_0', 'implicitLocal', '', 'I'),
  [Op.iload_1]: row('iload_1', 'implicitLocal', '', 'I'),
  [Op.iload_2]: row('iload_2', 'implicitLocal', '', 'I'),
  [Op.iload_3]: row('iload_3', 'implicitLocal', '', 'I'),
  [Op.lload_0]: row('lload_0', 'implicitLocal', '', 'J'),
  [Op.lload_1]: row('lload_1', 'implicitLocal', '', 'J'),
  [Op.lload_2]: row('lload_2', 'implicitLocal', '', 'J'),
  [Op.lload_3]: row('lload_3', 'implicitLocal', '', 'J'),
  [Op.fload_0]: row('fload_0', 'implicitLocal', '', 'F'),
  [Op.fload_1]: row('fload_1', 'implicitLocal', '', 'F'),
  [Op.fload_2]: row('fload_2', 'implicitLocal', '', 'F'),
  [Op.fload_3]: row('fload_3', 'implicitLocal', '', 'F'),
  [Op.dload_0]: row('dload_0', 'implicitLocal', '', 'D'),
  [Op.dload_1]: row('dload_1', 'implicitLocal', '', 'D'),
  [Op.dload_2]: row('dload_2', 'implicitLocal', '', 'D'),
  [Op.dload_3]: row('dload_3', 'implicitLocal', '', 'D'),
  [Op.aload_0]: row('aload_0', 'implicitLocal', '', 'A'),
  [Op.aload_1]: row('aload_1', 'implicitLocal', '', 'A'),
  [Op.aload_2]: row('aload_2', 'implicitLocal', '', 'A'),
  [Op.aload_3]: row('aload_3', 'implicitLocal', '', 'A'),
  [Op.iaload]: row('iaload', 'none', 'AI', 'I'),
  [Op.laload]: row('laload', 'none', 'AI', 'J'),
  [Op.faload]: row('faload', 'none', 'AI', 'F'),
  [Op.daload]: row('daload', 'none', 'AI', 'D'),
  [Op.aaload]: row('aaload', 'none', 'AI', 'A'),
  [Op.baload]: row('baload', 'none', 'AI', 'I'),
  [Op.caload]: row('caload', 'none', 'AI', 'I'),
  [Op.saload]: row('saload', 'none', 'AI', 'I'),
  [Op.istore]: row('istore', 'local', 'I', ''),
  [Op.lstore]: row('lstore', 'local', 'J', ''),
  [Op.fstore]: row('fstore', 'local', 'F', ''),
  [Op.dstore]: row('dstore', 'local', 'D', ''),
  [Op.astore]: row('astore', 'local', 'A', ''),
  [Op.istore_0]: row('istore_0', 'implicitLocal', 'I', ''),
  [Op.istore_1]: row('istore_1', 'implicitLocal', 'I', ''),
  [Op.istore_2]: row('istore_2', 'implicitLocal', 'I', ''),
  [Op.istore_3]: row('istore_3', 'implicitLocal', 'I', ''),
  [Op.lstore_0]: row('lstore_0', 'implicitLocal', 'J', ''),
  [Op.lstore_1]: row('lstore_1', 'implicitLocal', 'J', ''),
  [Op.lstore_2]: row('lstore_2', 'implicitLocal', 'J', ''),
  [Op.lstore_3]: row('lstore_3', 'implicitLocal', 'J', ''),
  [Op.fstore_0]: row('fstore_0', 'implicitLocal', 'F', ''),
  [Op.fstore_1]: row('fstore_1', 'implicitLocal', 'F', ''),
  [Op.fstore_2]: row('fstore_2', 'implicitLocal', 'F', ''),
  [Op.fstore_3]: row('fstore_3', 'implicitLocal', 'F', ''),
  [Op.dstore_0]: row('dstore_0', 'implicitLocal', 'D', ''),
  [Op.dstore_1]: row('dstore_1', 'implicitLocal', 'D', ''),
  [Op.dstore_2]: row('dstore_2', 'implicitLocal', 'D', ''),
  [Op.dstore_3]: row('dstore_3', 'implicitLocal', 'D', ''),
  [Op.astore_0]: row('astore_0', 'implicitLocal', 'A', ''),
  [Op.astore_1]: row('astore_1', 'implicitLocal', 'A', ''),
  [Op.astore_2]: row('astore_2', 'implicitLocal', 'A', ''),
  [Op.astore_3]: row('astore_3', 'implicitLocal', 'A', ''),
  [Op.iastore]: row('iastore', 'none', 'AII', ''),
  [Op.lastore]: row('lastore', 'none', 'AIJ', ''),
  [Op.fastore]: row('fastore', 'none', 'AIF', ''),
  [Op.dastore]: row('dastore', 'none', 'AID', ''),
  [Op.aastore]: row('aastore', 'none', 'AIA', ''),
  [Op.bastore]: row('bastore', 'none', 'AII', ''),
  [Op.castore]: row('castore', 'none', 'AII', ''),
  [Op.sastore]: row('sastore', 'none', 'AII', ''),
  [Op.pop]: row('pop', 'none', 'x', ''),
  [Op.pop2]: row('pop2', 'none', 'yx', ''),
  [Op.dup]: row('dup', 'none', 'x', 'xx'),
  [Op.dup_x1]: row('dup_x1', 'none', 'yx', 'xyx'),
  [Op.dup_x2]: row('dup_x2', 'none', 'zyx', 'xzyx'),
  [Op.dup2]: row('dup2', 'none', 'yx', 'yxyx'),
  [Op.dup2_x1]: row('dup2_x1', 'none', 'zyx', 'yxzyx'),
  [Op.dup2_x2]: row('dup2_x2', 'none', 'wzyx', 'yxwzyx'),
  [Op.swap]: row('swap', 'none', 'yx', 'xy'),
  [Op.iadd]: row('iadd', 'none', 'II', 'I'),
  [Op.ladd]: row('ladd', 'none', 'JJ', 'J'),
  [Op.fadd]: row('fadd', 'none', 'FF', 'F'),
  [Op.dadd]: row('dadd', 'none', 'DD', 'D'),
  [Op.isub]: row('isub', 'none', 'II', 'I'),
  [Op.lsub]: row('lsub', 'none', 'JJ', 'J'),
  [Op.fsub]: row('fsub', 'none', 'FF', 'F'),
  [Op.dsub]: row('dsub', 'none', 'DD', 'D'),
  [Op.imul]: row('imul', 'none', 'II', 'I'),
  [Op.lmul]: row('lmul', 'none', 'JJ', 'J'),
  [Op.fmul]: row('fmul', 'none', 'FF', 'F'),
  [Op.dmul]: row('dmul', 'none', 'DD', 'D'),
  [Op.idiv]: row('idiv', 'none', 'II', 'I'),
  [Op.ldiv]: row('ldiv', 'none', 'JJ', 'J'),
  [Op.fdiv]: row('fdiv', 'none', 'FF', 'F'),
  [Op.ddiv]: row('ddiv', 'none', 'DD', 'D'),
  [Op.irem]: row('irem', 'none', 'II', 'I'),
  [Op.lrem]: row('lrem', 'none', 'JJ', 'J'),
  [Op.frem]: row('frem', 'none', 'FF', 'F'),
  [Op.drem]: row('drem', 'none', 'DD', 'D'),
  [Op.ineg]: row('ineg', 'none', 'I', 'I'),
  [Op.lneg]: row('lneg', 'none', 'J', 'J'),
  [Op.fneg]: row('fneg', 'none', 'F', 'F'),
  [Op.dneg]: row('dneg', 'none', 'D', 'D'),
  [Op.ishl]: row('ishl', 'none', 'II', 'I'),
  [Op.lshl]: row('lshl', 'none', 'JI', 'J'),
  [Op.ishr]: row('ishr', 'none', 'II', 'I'),
  [Op.lshr]: row('lshr', 'none', 'JI', 'J'),
  [Op.iushr]: row('iushr', 'none', 'II', 'I'),
  [Op.lushr]: row('lushr', 'none', 'JI', 'J'),
  [Op.iand]: row('iand', 'none', 'II', 'I'),
  [Op.land]: row('land', 'none', 'JJ', 'J'),
  [Op.ior]: row('ior', 'none', 'II', 'I'),
  [Op.lor]: row('lor', 'none', 'JJ', 'J'),
  [Op.ixor]: row('ixor', 'none', 'II', 'I'),
  [Op.lxor]: row('lxor', 'none', 'JJ', 'J'),
  [Op.iinc]: row('iinc', 'increment', '', ''),
  [Op.i2l]: row('i2l', 'none', 'I', 'J'),
  [Op.i2f]: row('i2f', 'none', 'I', 'F'),
  [Op.i2d]: row('i2d', 'none', 'I', 'D'),
  [Op.l2i]: row('l2i', 'none', 'J', 'I'),
  [Op.l2f]: row('l2f', 'none', 'J', 'F'),
  [Op.l2d]: row('l2d', 'none', 'J', 'D'),
  [Op.f2i]: row('f2i', 'none', 'F', 'I'),
  [Op.f2l]: row('f2l', 'none', 'F', 'J'),
  [Op.f2d]: row('f2d', 'none', 'F', 'D'),
  [Op.d2i]: row('d2i', 'none', 'D', 'I'),
  [Op.d2l]: row('d2l', 'none', 'D', 'J'),
  [Op.d2f]: row('d2f', 'none', 'D', 'F'),
  [Op.i2b]: row('i2b', 'none', 'I', 'I'),
  [Op.i2c]: row('i2c', 'none', 'I', 'I'),
  [Op.i2s]: row('i2s', 'none', 'I', 'I'),
  [Op.lcmp]: row('lcmp', 'none', 'JJ', 'I'),
  [Op.fcmpl]: row('fcmpl', 'none', 'FF', 'I'),
  [Op.fcmpg]: row('fcmpg', 'none', 'FF', 'I'),
  [Op.dcmpl]: row('dcmpl', 'none', 'DD', 'I'),
  [Op.dcmpg]: row('dcmpg', 'none', 'DD', 'I'),
  [Op.ifeq]: row('ifeq', 'branch', 'I', '', 'branch'),
  [Op.ifne]: row('ifne', 'branch', 'I', '', 'branch'),
  [Op.iflt]: row('iflt', 'branch', 'I', '', 'branch'),
  [Op.ifge]: row('ifge', 'branch', 'I', '', 'branch'),
  [Op.ifgt]: row('ifgt', 'branch', 'I', '', 'branch'),
  [Op.ifle]: row('ifle', 'branch', 'I', '', 'branch'),
  [Op.if_icmpeq]: row('if_icmpeq', 'branch', 'II', '', 'branch'),
  [Op.if_icmpne]: row('if_icmpne', 'branch', 'II', '', 'branch'),
  [Op.if_icmplt]: row('if_icmplt', 'branch', 'II', '', 'branch'),
  [Op.if_icmpge]: row('if_icmpge', 'branch', 'II', '', 'branch'),
  [Op.if_icmpgt]: row('if_icmpgt', 'branch', 'II', '', 'branch'),
  [Op.if_icmple]: row('if_icmple', 'branch', 'II', '', 'branch'),
  [Op.if_acmpeq]: row('if_acmpeq', 'branch', 'AA', '', 'branch'),
  [Op.if_acmpne]: row('if_acmpne', 'branch', 'AA', '', 'branch'),
  [Op.goto]: row('goto', 'branch', '', '', 'goto'),
  [Op.jsr]: row('jsr', 'branch', '', 'R', 'jsr'),
  [Op.ret]: row('ret', 'local', '', '', 'ret'),
  [Op.tableswitch]: row('tableswitch', 'tableswitch', 'I', '', 'switch'),
  [Op.lookupswitch]: row('lookupswitch', 'lookupswitch', 'I', '', 'switch'),
  [Op.ireturn]: row('ireturn', 'none', 'I', '', 'return'),
  [Op.lreturn]: row('lreturn', 'none', 'J', '', 'return'),
  [Op.freturn]: row('freturn', 'none', 'F', '', 'return'),
  [Op.dreturn]: row('dreturn', 'none', 'D', '', 'return'),
  [Op.areturn]: row('areturn', 'none', 'A', '', 'return'),
  [Op.return]: row('return', 'none', '', '', 'return'),
  [Op.getstatic]: row('getstatic', 'constant', '', '?'),
  [Op.putstatic]: row('putstatic', 'constant', '?', ''),
  [Op.getfield]: row('getfield', 'constant', 'A', '?'),
  [Op.putfield]: row('putfield', 'constant', 'A?', ''),
  [Op.invokevirtual]: row('invokevirtual', 'constant', 'A?', '?'),
  [Op.invokespecial]: row('invokespecial', 'constant', 'A?', '?'),
  [Op.invokestatic]: row('invokestatic', 'constant', '?', '?'),
  [Op.invokeinterface]: row('invokeinterface', 'invokeinterface', 'A?', '?'),
  [Op.invokedynamic]: row('invokedynamic', 'invokedynamic', '?', '?'),
  [Op.new]: row('new', 'constant', '', 'A'),
  [Op.newarray]: row('newarray', 'arrayType', 'I', 'A'),
  [Op.anewarray]: row('anewarray', 'constant', 'I', 'A'),
  [Op.arraylength]: row('arraylength', 'none', 'A', 'I'),
  [Op.athrow]: row('athrow', 'none', 'A', '', 'throw'),
  [Op.checkcast]: row('checkcast', 'constant', 'A', 'A'),
  [Op.instanceof]: row('instanceof', 'constant', 'A', 'I'),
  [Op.monitorenter]: row('monitorenter', 'none', 'A', ''),
  [Op.monitorexit]: row('monitorexit', 'none', 'A', ''),
  [Op.wide]: row('wide', 'wide', '?', '?'),
  [Op.multianewarray]: row('multianewarray', 'multianewarray', '?', 'A'),
  [Op.ifnull]: row('ifnull', 'branch', 'A', '', 'branch'),
  [Op.ifnonnull]: row('ifnonnull', 'branch', 'A', '', 'branch'),
  [Op.goto_w]: row('goto_w', 'wideBranch', '', '', 'goto'),
  [Op.jsr_w]: row('jsr_w', 'wideBranch', '', 'R', 'jsr'),
};

/** The row for a byte of code, or undefined if the byte is no opcode. */
export function opcodeInfo(byte: number): OpcodeInfo | undefined {
  return opcodes[byte as Op];
}

/** The signed big-endian 32-bit number at `at`. */
export function intAt(bytes: Uint8Array, at: number): number {
  return (bytes[at] << 24) | (bytes[at + 1] << 16) | (bytes[at + 2] << 8) | bytes[at + 3];
}

/** Where the operands of a switch at `bci` start: padding aligns them to four bytes. */
export function switchOperands(bci: number): number {
  return (bci + 4) & ~3;
}

/**
 * The length in bytes of the instruction at `bci`.
 * @throws ClassFormatError, with `bci` as its offset, if the instruction is illegal or cut short.
 */
export function instructionLength(code: Uint8Array, bci: number): number {
  const length = opcodes[code[bci] as Op]?.length || variableLength(code, bci);
  if (length === 0 || bci + length > code.length) {
    throw new ClassFormatError('Bad instruction', bci);
  }
  return length;
}

function variableLength(code: Uint8Array, bci: number): number {
  const operands = switchOperands(bci);
  switch (code[bci]) {
    case Op.wide: {
      const format = opcodeInfo(code[bci + 1])?.format;
      return format === 'increment' ? 6 : format === 'local' ? 4 : 0;
    }
    case Op.tableswitch: {
      const cases = intAt(code, operands + 8) - intAt(code, operands + 4) + 1;
      return cases < 1 ? 0 : operands + 12 + 4 * cases - bci;
    }
    case Op.lookupswitch: {
      const cases = intAt(code, operands + 4);
      return cases < 0 ? 0 : operands + 8 + 8 * cases - bci;
    }
    default:
      return 0;
  }
}
