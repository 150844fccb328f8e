import type { Address, Arena } from '@zerospot/arena';
import { BasicType, Global, MethodField } from '@zerospot/arena/constants';
import { type Code, type ConstantPool, instructionLength, opcodes } from '@zerospot/classfile';
import { ConstantTag, Op } from '@zerospot/classfile/constants';
import { localOffsetInBytes } from '@zerospot/zero-stack';
import { Word } from '@zerospot/zero-stack/constants';
import { Bytecode, CacheEntry, Instruction, MethodKind, SwitchTable } from './constants.js';
import type { Resolution } from './resolution.js';

/** Each turns one technique off, to show what it is worth. */
export interface RewriterOptions {
  /** If false, a resolved instruction stays `resolve` and reads its cache entry every time. */
  readonly rewriteBytecodes?: boolean;
  /** If false, nothing is fused. */
  readonly rewriteFrequentPairs?: boolean;
  /** The backend's `declines`: an empty method or an accessor is not given a kind that it lacks. */
  readonly declines?: (kind: MethodKind) => boolean;
}

/** A method's code, which must be verified or trusted. */
export interface MethodSource {
  readonly code: Code;
  readonly isSynchronized: boolean;
  /** Code from javac never returns an int that is too wide for the method's result type. */
  readonly isTrusted: boolean;
  /** What the instruction with this opcode and operand resolves to, if that is already known. */
  knownResolution(op: Op, operand: number): Resolution | undefined;
}

const u2 = (bytes: Uint8Array, at: number): number => (bytes[at] << 8) | bytes[at + 1];
const s2 = (bytes: Uint8Array, at: number): number => (u2(bytes, at) << 16) >> 16;
const s4 = (bytes: Uint8Array, at: number): number => (u2(bytes, at) << 16) | u2(bytes, at + 2);

/** The constant pool index of an instruction that starts as `resolve`, or newarray's type. */
export function resolvedOperand(bytes: Uint8Array, bci: number): number {
  return bytes[bci] === Op.ldc || bytes[bci] === Op.newarray ? bytes[bci + 1] : u2(bytes, bci + 1);
}

/** Makes the copy of a method that both backends run, and patches it as its constants resolve. */
export class Rewriter {
  private readonly rewrites: boolean;
  private readonly declines: RewriterOptions['declines'];
  /** While a method is translated: how far from `start` each bci lies, and the operands of the instruction. */
  private offsets = new Int32Array(1024);
  private start: Address = 0;
  private a = 0;
  private b = 0;

  constructor(
    private readonly arena: Arena,
    options: RewriterOptions = {},
  ) {
    this.rewrites = options.rewriteBytecodes ?? true;
    this.declines = options.declines;
    arena.i32[Global.unfused] = this.rewrites && (options.rewriteFrequentPairs ?? true) ? 0 : 1;
  }

  /** Fills in the code and kind of a Method record that has its sizes and result type. */
  link(method: Address, source: MethodSource): void {
    const { i32, metadata } = this.arena;
    const bytes = source.code.code;
    if (this.offsets.length < bytes.length) this.offsets = new Int32Array(0x10000);
    const { offsets } = this;

    let cacheOffset = 0;
    let unlocks = source.isSynchronized;
    for (let bci = 0; bci < bytes.length; bci += instructionLength(bytes, bci)) {
      offsets[bci] = cacheOffset;
      cacheOffset += Instruction.units;
      if (bytes[bci] === Op.monitorenter) unlocks = true;
    }
    const start = (this.start = metadata.allocate(2 * cacheOffset));
    const end = start + cacheOffset;

    const resultType: BasicType = i32[method + MethodField.resultType];
    for (let bci = 0, bcp = start; bcp < end; bcp += Instruction.units) {
      const op: Op = bytes[bci] === Op.wide ? bytes[bci + 1] : bytes[bci];
      this.a = this.b = 0;
      let bytecode =
        op >= Op.ireturn && op <= Op.return
          ? this.translateReturn(op, resultType, unlocks, source)
          : this.translate(op, bytes, bci, source.code.pool);
      if (bytecode === Bytecode.resolve) {
        this.a = resolvedOperand(bytes, bci);
        const known = this.rewrites ? source.knownResolution(op, this.a) : undefined;
        if (known !== undefined) bytecode = this.emit(known.bytecode, known.a, known.b);
      }
      i32[bcp] = (bytecode << Instruction.plainShift) | (this.a << Instruction.aShift);
      i32[bcp + Instruction.b] = this.b;
      i32[bcp + cacheOffset] = bci | (op << CacheEntry.originalShift);
      bci += instructionLength(bytes, bci);
    }

    i32[method + MethodField.code] = start;
    i32[method + MethodField.cacheOffset] = cacheOffset;
    if (source.isSynchronized) this.setKind(method, MethodKind.zerolocals_synchronized);
    else this.setKind(method, this.framelessKind(method) ?? MethodKind.zerolocals);
  }

  /**
   * Completes the instruction at `bcp`. With a `guard`, the Klass that is being initialised, it stays
   * `resolve` and runs without a trap only on the initialising thread (JVMS §5.5).
   */
  resolve(method: Address, bcp: Address, { bytecode, a, b }: Resolution, guard: Address = 0): void {
    const { i32, u8, u16 } = this.arena;
    const cacheOffset = i32[method + MethodField.cacheOffset];
    // Other OS threads may be here too, so whatever makes an operand matter is stored after it.
    i32[bcp + Instruction.b] = b;
    u16[bcp * 2 + 1] = a;
    i32[bcp + cacheOffset + CacheEntry.guard] = guard;
    u8[(bcp + cacheOffset) * 4 + CacheEntry.resolvedShift / 8] = bytecode;
    if (guard !== 0 || !this.rewrites) return;

    u8[bcp * 4 + Instruction.plainShift / 8] = bytecode;
    const kind = this.framelessKind(method);
    if (kind !== undefined) this.setKind(method, kind);
  }

  /** Completes an instruction whose guard, the class that it needs, has been initialised. */
  liftGuard(method: Address, bcp: Address): void {
    this.resolve(method, bcp, resolutionAt(this.arena, method, bcp));
  }

  /** Sets a Method's kind, underneath `counted` if it has that. */
  setKind(method: Address, kind: MethodKind): void {
    const { i32 } = this.arena;
    const isCounted = i32[method + MethodField.kind] === MethodKind.counted;
    i32[method + (isCounted ? MethodField.countedKind : MethodField.kind)] = kind;
  }

  /** The kind of a method that only returns, or only returns a field of its receiver. */
  private framelessKind(method: Address): MethodKind | undefined {
    const { i32, u8 } = this.arena;
    const code = i32[method + MethodField.code];
    const count = i32[method + MethodField.cacheOffset] / Instruction.units;
    const first = u8[code * 4 + 1];
    if (count === 1 && first === Bytecode.return) return this.unlessDeclined(MethodKind.empty);
    if (count !== 3 || first !== Bytecode.aload || i32[code + Instruction.b] !== 0)
      return undefined;

    // Only a receiver is known not to be null.
    const isStatic = i32[method + MethodField.staticLock] !== 0;
    if (isStatic || i32[method + MethodField.parameterUnits] !== Word.units) return undefined;
    const load = code + Instruction.units;
    const kind = this.unlessDeclined(ACCESSOR_KINDS.get(u8[load * 4 + 1]));
    if (kind === undefined || !WHOLE_RETURNS.has(u8[(load + Instruction.units) * 4 + 1]))
      return undefined;
    i32[method + MethodField.operand] = i32[load + Instruction.b];
    return kind;
  }

  private unlessDeclined(kind: MethodKind | undefined): MethodKind | undefined {
    return kind !== undefined && this.declines?.(kind) ? undefined : kind;
  }

  private emit(bytecode: Bytecode, a: number, b: number): Bytecode {
    this.a = a;
    this.b = b;
    return bytecode;
  }

  private translate(op: Op, bytes: Uint8Array, bci: number, pool: ConstantPool): Bytecode {
    if (op <= Op.ldc2_w) return this.translateConstant(op, bytes, bci, pool);
    const bytecode = NAMESAKES[op];
    const isWide = bytes[bci] === Op.wide;
    const local = isWide ? u2(bytes, bci + 2) : bytes[bci + 1];
    switch (opcodes[op].format) {
      case 'local':
        return this.local(bytecode, local);
      case 'implicitLocal':
        return this.local(bytecode, (op - (op < Op.istore_0 ? Op.iload_0 : Op.istore_0)) & 3);
      case 'increment': {
        const increment = isWide ? s2(bytes, bci + 4) : (bytes[bci + 2] << 24) >> 24;
        return this.emit(bytecode, increment, localOffsetInBytes(local) / 4);
      }
      case 'branch':
        return this.branch(bytecode, bci, s2(bytes, bci + 1));
      case 'wideBranch':
        return this.branch(bytecode, bci, s4(bytes, bci + 1));
      case 'tableswitch':
      case 'lookupswitch':
        return this.emit(bytecode, 0, this.switchTable(bytes, bci, op === Op.lookupswitch));
      default:
        return bytecode;
    }
  }

  private translateConstant(op: Op, bytes: Uint8Array, bci: number, pool: ConstantPool): Bytecode {
    if (op === Op.nop) return Bytecode.nop;
    if (op === Op.aconst_null) return Bytecode.aconst_null;
    if (op <= Op.iconst_5) return this.emit(Bytecode.iconst, 0, op - Op.iconst_0);
    if (op <= Op.lconst_1) return this.emit(Bytecode.lconst, 0, op - Op.lconst_0);
    if (op <= Op.fconst_2) return this.emit(Bytecode.fconst, 0, FLOAT_BITS[op - Op.fconst_0]);
    if (op <= Op.dconst_1) return this.wide(Bytecode.dconst, DOUBLE_BITS[op - Op.dconst_0]);
    if (op === Op.bipush) return this.emit(Bytecode.iconst, 0, (bytes[bci + 1] << 24) >> 24);
    if (op === Op.sipush) return this.emit(Bytecode.iconst, 0, s2(bytes, bci + 1));
    const index = resolvedOperand(bytes, bci);
    switch (pool.tag(index)) {
      case ConstantTag.integer:
        return this.emit(Bytecode.iconst, 0, pool.integer(index));
      case ConstantTag.float:
        return this.emit(Bytecode.fconst, 0, pool.floatBits(index));
      case ConstantTag.double:
        return this.wide(Bytecode.dconst, pool.doubleBits(index));
      case ConstantTag.long: {
        const value = pool.long(index);
        return BigInt.asIntN(32, value) === value
          ? this.emit(Bytecode.lconst, 0, Number(value))
          : this.wide(Bytecode.lconst_wide, value);
      }
      default:
        return Bytecode.resolve;
    }
  }

  private translateReturn(op: Op, type: BasicType, unlocks: boolean, from: MethodSource): Bytecode {
    if (unlocks) return this.emit(Bytecode.return_unlocking, from.isSynchronized ? 1 : 0, type);
    if (op === Op.ireturn && !from.isTrusted) {
      if (type === BasicType.boolean) return this.emit(Bytecode.ireturn_narrow, 0, 1);
      if (type === BasicType.char) return this.emit(Bytecode.ireturn_narrow, 0, 0xffff);
      if (type === BasicType.byte) return this.emit(Bytecode.ireturn_narrow, 24, -1);
      if (type === BasicType.short) return this.emit(Bytecode.ireturn_narrow, 16, -1);
    }
    return NAMESAKES[op];
  }

  private local(bytecode: Bytecode, index: number): Bytecode {
    const word = index + (TWO_WORD_LOCALS.has(bytecode) ? 1 : 0);
    return this.emit(bytecode, word, localOffsetInBytes(word) / 4);
  }

  private branch(bytecode: Bytecode, bci: number, distance: number): Bytecode {
    return this.emit(bytecode, distance <= 0 ? 1 : 0, this.start + this.offsets[bci + distance]);
  }

  private wide(bytecode: Bytecode, bits: bigint): Bytecode {
    const address = this.arena.metadata.allocate(2);
    this.arena.i64[address >> 1] = bits;
    return this.emit(bytecode, 0, address);
  }

  private switchTable(bytes: Uint8Array, bci: number, hasKeys: boolean): Address {
    const { i32, metadata } = this.arena;
    const operands = (bci + 4) & ~3;
    const first = s4(bytes, operands + 4);
    const count = hasKeys ? first : s4(bytes, operands + 8) - first + 1;
    const units = hasKeys ? 2 * count : count;
    const table = metadata.allocate(SwitchTable.entries + units);
    i32[table + SwitchTable.default] = this.start + this.offsets[bci + s4(bytes, operands)];
    i32[table + SwitchTable.count] = count;
    i32[table + SwitchTable.low] = hasKeys ? 0 : first;
    for (let index = 0; index < units; index++) {
      const value = s4(bytes, operands + (hasKeys ? 8 : 12) + 4 * index);
      const isKey = hasKeys && index % 2 === 0;
      i32[table + SwitchTable.entries + index] = isKey
        ? value
        : this.start + this.offsets[bci + value];
    }
    return table;
  }
}

/** By JVMS opcode: the Bytecode of the same name, short and wide forms folded, or else `resolve`. */
const NAMESAKES: readonly Bytecode[] = Object.values(opcodes).map(
  ({ name }) => Bytecode[name.replace(/_[\dw]$/, '') as keyof typeof Bytecode] ?? Bytecode.resolve,
);
const TWO_WORD_LOCALS = new Set([Bytecode.lload, Bytecode.dload, Bytecode.lstore, Bytecode.dstore]);
/** The returns of a value that they leave as it is. */
const WHOLE_RETURNS = new Set([
  Bytecode.ireturn,
  Bytecode.lreturn,
  Bytecode.freturn,
  Bytecode.dreturn,
  Bytecode.areturn,
]);
const ACCESSOR_KINDS = new Map([
  [Bytecode.fast_igetfield, MethodKind.accessor],
  [Bytecode.fast_fgetfield, MethodKind.accessor],
  [Bytecode.fast_agetfield, MethodKind.accessor],
  [Bytecode.fast_lgetfield, MethodKind.accessor_wide],
  [Bytecode.fast_dgetfield, MethodKind.accessor_wide],
]);
const FLOAT_BITS = [0, 0x3f80_0000, 0x4000_0000];
const DOUBLE_BITS = [0n, 0x3ff0_0000_0000_0000n];

/** The bci of the instruction at `bcp` in a linked method. */
export function bciOf({ i32 }: Arena, method: Address, bcp: Address): number {
  return i32[bcp + i32[method + MethodField.cacheOffset]] & CacheEntry.bciMask;
}

/** The Klass whose initialisation the resolved instruction at `bcp` is waiting for, or 0. */
export function guardOf({ i32 }: Arena, method: Address, bcp: Address): Address {
  return i32[bcp + i32[method + MethodField.cacheOffset] + CacheEntry.guard];
}

/** What the instruction at `bcp` has been resolved to, though it may have a guard. */
export function resolutionAt({ i32 }: Arena, method: Address, bcp: Address): Resolution {
  return {
    bytecode: i32[bcp + i32[method + MethodField.cacheOffset]] >>> CacheEntry.resolvedShift,
    a: i32[bcp] >>> Instruction.aShift,
    b: i32[bcp + Instruction.b],
  };
}

/** The address of the instruction at `bci` in a linked method. */
export function bcpOf(arena: Arena, method: Address, bci: number): Address {
  const code = arena.i32[method + MethodField.code];
  let low = 0;
  let high = arena.i32[method + MethodField.cacheOffset] / Instruction.units - 1;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (bciOf(arena, method, code + middle * Instruction.units) < bci) low = middle + 1;
    else high = middle;
  }
  return code + low * Instruction.units;
}
