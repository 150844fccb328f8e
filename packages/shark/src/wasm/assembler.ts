import { ByteWriter } from './byte-writer.js';
import { Type, Wasm } from './opcodes.js';

/** The type of a function. */
export interface FunctionType {
  readonly parameters: readonly Type[];
  readonly results: readonly Type[];
}

/** A block, loop or if that is open. */
export type Label = number;

/** An atomic access must state its natural alignment. For any other it is only a hint. */
function alignmentOf(op: Wasm): number {
  if (op < Wasm.i32_atomic_load || op === Wasm.i32_atomic_load8_u) return 0;
  if (op === Wasm.i32_atomic_load16_u) return 1;
  return op === Wasm.i64_atomic_load || op === Wasm.i64_atomic_rmw_cmpxchg ? 3 : 2;
}

/** Writes the body of one function. */
export class Assembler extends ByteWriter {
  /** Those after the parameters. */
  readonly locals: Type[] = [];
  /** For each branch that is seldom taken, its offset. */
  readonly rareBranches: number[] = [];
  private depth = 0;

  constructor(
    readonly type: FunctionType,
    readonly index: number,
    readonly name: string,
    private readonly indexOfType: (type: FunctionType) => number,
  ) {
    super();
  }

  newLocal(type: Type = Type.i32): number {
    return this.type.parameters.length + this.locals.push(type) - 1;
  }

  op(op: Wasm): this {
    return op > 0xff ? this.byte(op >> 8).byte(op) : this.byte(op);
  }

  int(value: number): this {
    return this.byte(Wasm.i32_const).signed(value);
  }

  /** The bits of a constant: a number for 32 of them, and a bigint for 64. */
  constant(type: Type, bits: number | bigint): this {
    if (type === Type.i32) return this.int(Number(bits));
    if (type === Type.i64) return this.byte(Wasm.i64_const).signedLong(BigInt(bits));
    this.byte(type === Type.f32 ? Wasm.f32_const : Wasm.f64_const);
    for (let shift = 0n; shift < (type === Type.f32 ? 32n : 64n); shift += 8n) {
      this.byte(Number((BigInt(bits) >> shift) & 0xffn));
    }
    return this;
  }

  /** An operation whose second operand is a constant int. */
  with(op: Wasm, value: number): this {
    return this.int(value).byte(op);
  }

  get(local: number): this {
    return this.byte(Wasm.local_get).unsigned(local);
  }

  set(local: number): this {
    return this.byte(Wasm.local_set).unsigned(local);
  }

  tee(local: number): this {
    return this.byte(Wasm.local_tee).unsigned(local);
  }

  /** Pushes the byte offset of the running thread's record. */
  thread(): this {
    return this.byte(Wasm.global_get).byte(0);
  }

  /** Turns an address of the arena into a byte offset. */
  toBytes(): this {
    return this.with(Wasm.i32_shl, 2);
  }

  /** An access at so many bytes after the byte offset on the stack. */
  access(op: Wasm, bytes: number): this {
    return this.op(op).byte(alignmentOf(op)).unsigned(bytes);
  }

  /** Loads the int that lies so many units after the byte offset on the stack. */
  load(units: number): this {
    return this.access(Wasm.i32_load, 4 * units);
  }

  store(units: number): this {
    return this.access(Wasm.i32_store, 4 * units);
  }

  /** Adds one to the unit at an address. */
  increment(address: number): this {
    return this.int(0).int(0).load(address).with(Wasm.i32_add, 1).store(address);
  }

  /** Replaces the address of a record with one of its fields. */
  field(units: number): this {
    return this.toBytes().load(units);
  }

  open(op: Wasm.block | Wasm.loop | Wasm.if, result: Type = Type.none): Label {
    this.byte(op).byte(result);
    return ++this.depth;
  }

  close(): this {
    this.depth--;
    return this.byte(Wasm.end);
  }

  /** Says that the condition of the next instruction, an `if` or a `br_if`, is seldom true. */
  rarely(): this {
    this.rareBranches.push(this.length);
    return this;
  }

  /** Takes a condition from the stack. Both sides leave a `result`. */
  when(then: () => void, otherwise?: () => void, result: Type = Type.none): this {
    this.open(Wasm.if, result);
    then();
    if (otherwise) {
      this.byte(Wasm.else);
      otherwise();
    }
    return this.close();
  }

  loop(body: (again: Label) => void): this {
    body(this.open(Wasm.loop));
    return this.close();
  }

  branch(label: Label): this {
    return this.byte(Wasm.br).unsigned(this.depth - label);
  }

  branchIf(label: Label): this {
    return this.byte(Wasm.br_if).unsigned(this.depth - label);
  }

  /** The last label is the default. */
  branchTable(labels: readonly Label[]): this {
    this.byte(Wasm.br_table).unsigned(labels.length - 1);
    for (const label of labels) this.unsigned(this.depth - label);
    return this;
  }

  call(index: number): this {
    return this.byte(Wasm.call).unsigned(index);
  }

  /** Calls the function whose slot in the table is on top of the stack. */
  callSlot(type: FunctionType): this {
    return this.byte(Wasm.call_indirect).unsigned(this.indexOfType(type)).byte(0);
  }
}
