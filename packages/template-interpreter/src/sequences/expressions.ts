/**
 * The shapes that compilers give to arithmetic, so that numeric code is fused whichever operators
 * it uses. Each takes one operator with its simple operands, and perhaps what uses its result.
 */
import type { Pattern } from './pattern.js';

const COMPARE = 'if_icmpeq | if_icmpne | if_icmplt | if_icmpge | if_icmpgt | if_icmple';
const TEST = 'ifeq | ifne | iflt | ifge | ifgt | ifle';
const LOOP_TEST = 'iconst | iload | iload arraylength | iload igetfield';
const ARRAY = 'iload | iload igetfield | igetstatic';

/** The operators with this prefix. */
const typed = (type: string, names: string): string => names.replace(/\w+/g, `${type}$&`);

function intPatterns(): Pattern[] {
  const operators = typed('i', 'add | sub | mul | div | rem | and | or | xor | shl | shr | ushr');
  const operands = '| iload | iconst | iload iload | iload iconst';
  return [
    [operands, operators, '| istore'],
    ['iload igetfield | iload igetfield iconst', 'iadd | isub | imul | iand'],
    ['| iconst | iload', 'iadd | isub | iand | ior | ixor', 'iastore | iputfield | ireturn'],
    ['iload iconst | iconst', 'ishl | ishr | iushr', 'ior | ixor | iadd | iconst iand'],
    ['iload iload | iload iconst | iload | iconst', 'imul', 'iadd'],
    ['iload | iload igetfield | iand | iaload', TEST],
    ['iload | iconst | iload iload | iload iconst | iload iload igetfield | iaload', COMPARE],
    ['iinc goto iload |  iload', LOOP_TEST, 'if_icmpge | if_icmpgt'],
    ['iinc iload', LOOP_TEST, 'if_icmplt'],
    ['iinc goto iload', 'iflt | ifle'],
    ['iload iload iadd istore | istore | iastore | dstore | lstore', 'goto | iinc goto'],
    ['goto iload', 'iload | iconst', 'if_icmpge | if_icmpgt'],
  ];
}

function arrayPatterns(): Pattern[] {
  const load = 'iaload | baload | caload | laload | daload | faload';
  const store = 'iastore | bastore | castore | aastore';
  return [
    [`| ${ARRAY}`, 'iload', load],
    ['iload iload iconst', 'iadd | isub', 'iaload | baload | daload | laload'],
    ['iload iconst | iconst | iadd | iload iload iload iadd', 'iaload | baload | daload'],
    ['iload iload iaload iload', 'iaload | daload'],
    ['iload iload iaload', `istore | iadd | ${TEST}`],
    ['| iload iload', 'iload | iconst', store],
    ['| iload iload', 'dup2', 'iaload | laload | daload'],
  ];
}

function longPatterns(): Pattern[] {
  const operators = typed('l', 'add | sub | mul | and | or | xor');
  const shift = 'lshl | lshr | lushr';
  return [
    [
      '| lload | lconst | lconst_wide | lload lload | lload lconst | lload lconst_wide | i2l',
      operators,
    ],
    ['| lload | lconst | lconst_wide | lload lconst', 'ldiv | lrem'],
    ['| lload | lconst_wide | lload lconst | i2l', 'ladd | lmul | land | lxor', 'lstore'],
    ['iconst | iload | lload iconst | lload iload', shift],
    ['lload iconst', shift, 'lxor | lor | l2i | lstore | lxor lstore'],
    ['lload lload iconst', shift, 'lxor | lxor lstore'],
    ['| lconst | lload lload | lload lconst', 'lcmp', TEST],
    ['lload | ladd', 'l2i | lreturn | lputfield | lastore'],
    ['iload', 'i2l | lgetfield | dup lgetfield | lload'],
    ['lload', 'lload | iload'],
    ['l2i istore | lstore lload | lsub lstore'],
  ];
}

/** For doubles. Floats are rarer, and get only the first few. */
function floatingPatterns(): Pattern[] {
  const operators = 'dadd | dsub | dmul | ddiv';
  const operand = 'dload | dconst | iload dgetfield';
  return [
    ['| fload | fconst | fload fload | iload fgetfield', 'fadd | fsub | fmul | fdiv', '| fstore'],
    ['| fload fload', 'fmul', 'fadd'],
    ['iload fgetfield | fload fload'],
    [`| ${operand} | dload dload | dload dconst | dconst dload`, operators, '| dstore'],
    ['dload iload dgetfield | iload dgetfield dload | iload dgetfield iload dgetfield', operators],
    ['| dload | dload dload | iload iload daload | daload', 'dmul', '| dadd | dsub | dadd dstore'],
    ['| dmul', 'dadd | dsub', 'dputfield | dastore'],
    ['iload iload daload', 'dadd | dsub | dstore'],
    ['| dconst | dload dload | dload dconst', 'dcmpg ifge | dcmpg ifgt | dcmpl ifle | dcmpl iflt'],
    ['dcmpl', 'ifeq | ifne'],
    ['dload', `${operand} | dastore | dputfield | dreturn | dstore | invokestatic | iload`],
    ['iload', 'i2d | dgetfield | dup dgetfield | dgetfield dstore | dload'],
    ['dstore', 'dload | iload'],
  ];
}

export function expressionPatterns(): Pattern[] {
  return [...intPatterns(), ...arrayPatterns(), ...longPatterns(), ...floatingPatterns()];
}
