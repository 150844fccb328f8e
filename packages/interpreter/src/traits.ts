/** One row of data for each Bytecode, MethodKind and Trap, so that no code leans on their order. */
import { Bytecode, MethodKind, Trap } from './constants.js';
import { fusedMultiplyAdd } from './math.js';
import { exp, log, log10, pow } from './transcendental/exponential.js';
import { cos, sin, tan } from './transcendental/trigonometric.js';

/** A row, and the names of the members that share it. */
type Rows<Enum, Row> = readonly (readonly [Row, ...(keyof Enum)[]])[];

function byValue<Enum, Row>(members: Enum, rows: Rows<Enum, Row>): readonly Row[] {
  const table: Row[] = [];
  for (const [row, ...names] of rows) {
    for (const name of names) table[members[name] as number] = row;
  }
  return table;
}

/** What a Bytecode is. */
export interface BytecodeTraits {
  // prettier-ignore
  readonly family: 'constant' | 'local' | 'stack' | 'arithmetic' | 'conversion' | 'branch' | 'return'
    | 'resolve' | 'call' | 'static' | 'field' | 'array' | 'object' | 'monitor';
}

/** By Bytecode. */
// prettier-ignore
export const bytecodeTraits = byValue<typeof Bytecode, BytecodeTraits>(Bytecode, [
  [{ family: 'constant' }, 'aconst_null', 'iconst', 'fconst', 'lconst', 'lconst_wide', 'dconst'],
  [{ family: 'local' }, 'iload', 'lload', 'fload', 'dload', 'aload',
    'istore', 'lstore', 'fstore', 'dstore', 'astore', 'iinc'],
  [{ family: 'stack' }, 'nop', 'pop', 'pop2', 'swap',
    'dup', 'dup_x1', 'dup_x2', 'dup2', 'dup2_x1', 'dup2_x2'],
  [{ family: 'arithmetic' }, 'iadd', 'ladd', 'fadd', 'dadd', 'isub', 'lsub', 'fsub', 'dsub',
    'imul', 'lmul', 'fmul', 'dmul', 'idiv', 'ldiv', 'fdiv', 'ddiv', 'irem', 'lrem', 'frem', 'drem',
    'ineg', 'lneg', 'fneg', 'dneg', 'ishl', 'lshl', 'ishr', 'lshr', 'iushr', 'lushr',
    'iand', 'land', 'ior', 'lor', 'ixor', 'lxor', 'lcmp', 'fcmpl', 'fcmpg', 'dcmpl', 'dcmpg'],
  [{ family: 'conversion' }, 'i2l', 'i2f', 'i2d', 'l2i', 'l2f', 'l2d',
    'f2i', 'f2l', 'f2d', 'd2i', 'd2l', 'd2f', 'i2b', 'i2c', 'i2s'],
  [{ family: 'branch' }, 'ifeq', 'ifne', 'iflt', 'ifge', 'ifgt', 'ifle', 'ifnull', 'ifnonnull',
    'if_icmpeq', 'if_icmpne', 'if_icmplt', 'if_icmpge', 'if_icmpgt', 'if_icmple',
    'if_acmpeq', 'if_acmpne', 'goto', 'jsr', 'ret', 'tableswitch', 'lookupswitch'],
  [{ family: 'return' }, 'ireturn', 'lreturn', 'freturn', 'dreturn', 'areturn', 'return',
    'ireturn_narrow', 'return_to_runtime'],
  [{ family: 'resolve' }, 'resolve'],
  [{ family: 'call' }, 'fast_invokestatic', 'fast_invokedirect', 'fast_invokevirtual',
    'fast_invokeinterface', 'fast_invokedynamic', 'fast_invokehandle', 'fast_object_init'],
  [{ family: 'static' }, 'fast_igetstatic', 'fast_lgetstatic', 'fast_agetstatic', 'fast_bgetstatic',
    'fast_sgetstatic', 'fast_iputstatic', 'fast_lputstatic', 'fast_aputstatic', 'fast_putstatic_masked',
    'fast_iputstatic_volatile', 'fast_lputstatic_volatile', 'fast_aputstatic_volatile'],
  [{ family: 'field' }, 'fast_igetfield', 'fast_lgetfield', 'fast_fgetfield', 'fast_dgetfield',
    'fast_agetfield', 'fast_bgetfield', 'fast_sgetfield', 'fast_iputfield', 'fast_lputfield',
    'fast_fputfield', 'fast_dputfield', 'fast_aputfield', 'fast_putfield_masked',
    'fast_iputfield_volatile', 'fast_lputfield_volatile', 'fast_aputfield_volatile'],
  [{ family: 'array' }, 'iaload', 'laload', 'faload', 'daload', 'aaload', 'baload', 'caload', 'saload',
    'iastore', 'lastore', 'fastore', 'dastore', 'aastore', 'bastore', 'castore', 'sastore',
    'arraylength', 'fast_newarray', 'fast_multianewarray'],
  [{ family: 'object' }, 'fast_new', 'athrow', 'fast_checkcast', 'fast_instanceof',
    'fast_checkcast_secondary', 'fast_instanceof_secondary'],
  [{ family: 'monitor' }, 'monitorenter', 'monitorexit', 'return_unlocking'],
]);

/** What a MethodKind is. */
export interface MethodKindTraits {
  readonly family: 'essential' | 'frameless' | 'math' | 'linker' | 'object' | 'unsafe' | 'text';
  /**
   * How a method of this kind is entered if the backend declines the kind: by its bytecodes, which
   * are therefore always rewritten, or as a native. A kind that has no fallback cannot be declined.
   */
  readonly fallback?: MethodKind.zerolocals | MethodKind.native;
  /** What a Math kind computes, of as many doubles as the function has parameters. */
  readonly compute?: (a: number, b: number, c: number) => number;
}

const math = (compute: MethodKindTraits['compute']): MethodKindTraits => ({
  family: 'math',
  fallback: MethodKind.native,
  compute,
});

/**
 * By MethodKind. Java allows a Math function an error of one ulp, but HotSpot's nearly always give
 * the nearest double, and programs print it. So these do too, where JavaScript's own are off for
 * several inputs in a hundred.
 */
// prettier-ignore
export const methodKindTraits = byValue<typeof MethodKind, MethodKindTraits>(MethodKind, [
  [{ family: 'essential' }, 'unlinked', 'zerolocals', 'zerolocals_synchronized',
    'native', 'native_synchronized', 'abstract', 'counted'],
  [{ family: 'frameless', fallback: MethodKind.zerolocals }, 'empty', 'accessor', 'accessor_wide'],
  [math(sin), 'java_lang_math_sin'], [math(cos), 'java_lang_math_cos'],
  [math(tan), 'java_lang_math_tan'], [math(log), 'java_lang_math_log'],
  [math(log10), 'java_lang_math_log10'], [math(exp), 'java_lang_math_exp'],
  [math(pow), 'java_lang_math_pow'], [math(Math.abs), 'java_lang_math_abs'],
  [math(Math.sqrt), 'java_lang_math_sqrt'], [math(fusedMultiplyAdd), 'java_lang_math_fma'],
  [{ family: 'linker', fallback: MethodKind.native },
    'invokeBasic', 'linkToStatic', 'linkToSpecial', 'linkToVirtual'],
  [{ family: 'object', fallback: MethodKind.native }, 'getClass', 'hashCode', 'currentThread',
    'getThreadField', 'setThreadField',
    'clone', 'newArray', 'allocateInstance', 'notify', 'refersTo', 'arraycopy',
    'bitCast', 'bitCast_wide', 'klassFlag', 'isInstance', 'isAssignableFrom',
    'knownAnswer', 'arrayLength'],
  [{ family: 'unsafe', fallback: MethodKind.native }, 'unsafeGetBoolean', 'unsafeGetByte',
    'unsafeGetShort', 'unsafeGetChar', 'unsafeGetInt', 'unsafeGetLong', 'unsafePutByte',
    'unsafePutShort', 'unsafePutInt', 'unsafePutLong', 'unsafePutReference', 'unsafeFullFence',
    'unsafeCompareAndSetInt', 'unsafeCompareAndSetLong', 'unsafeCompareAndSetReference'],
  [{ family: 'text', fallback: MethodKind.zerolocals }, 'stringLength', 'stringCharAt',
    'stringEquals', 'stringHashCode', 'stringStartsWith', 'builderAppendChar', 'builderAppendString',
    'latin1IndexOfChar', 'latin1IndexOfCharBefore', 'latin1LastIndexOfChar', 'latin1IndexOf',
    'latin1CompareTo', 'latin1Inflate', 'utf16Compress', 'hasNegatives', 'countPositives',
    'utf16GetChar', 'utf16PutChar'],
]);

/** The `compute` of each Math kind, in the order of the kinds. */
export const mathFunctions = methodKindTraits.flatMap(({ compute }) => compute ?? []);

/** What a Trap is. */
export interface TrapTraits {
  /** The instruction has changed nothing, and runs again once the runtime has filled something in. */
  readonly isRetried: boolean;
  /** A method's entry raised it and has changed nothing. The thread's `callee` is that Method. */
  readonly hasCallee: boolean;
  /** The instruction throws. The runtime discards the operands, so sp may be anything. */
  readonly throws: boolean;
  /** How many of the thread's `trapArgument` and `secondTrapArgument` it sets. */
  readonly argumentCount: 0 | 1 | 2;
}

const trap = (traits: Partial<TrapTraits>): TrapTraits => ({
  isRetried: false,
  hasCallee: false,
  throws: false,
  argumentCount: 0,
  ...traits,
});

/** By Trap. */
// prettier-ignore
export const trapTraits = byValue<typeof Trap, TrapTraits>(Trap, [
  [trap({}), 'poll', 'step', 'returned', 'lockMethod', 'allocate', 'multianewarray',
    'registerFinalizer', 'monitorenter', 'monitorexit', 'returnUnlocking'],
  [trap({ isRetried: true }), 'resolve', 'vtableMiss'],
  [trap({ isRetried: true, argumentCount: 2 }), 'selectorMiss'],
  [trap({ hasCallee: true }), 'linkMethod', 'stackOverflow', 'counterOverflow', 'linker', 'native',
    'abstractMethod'],
  [trap({ throws: true }), 'nullPointer', 'divideByZero'],
  [trap({ throws: true, argumentCount: 1 }), 'athrow', 'negativeArraySize', 'classCast', 'arrayStore'],
  [trap({ throws: true, argumentCount: 2 }), 'indexOutOfBounds'],
]);
