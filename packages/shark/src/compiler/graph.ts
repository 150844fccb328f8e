/** Builds the blocks in their final order, and leaves out at once whatever it knows the result of. */
import type { Address } from '@zerospot/arena';
import { ArrayField } from '@zerospot/arena/constants';
import { Type, Wasm } from '../wasm/opcodes.js';
import { IDENTITY_AT_ZERO, INT_FOLDS, REINTERPRETATIONS } from './folding.js';
import { Block, type Edge, type Exit, Kind, Node, type Slot, type Snippet } from './ir.js';

/** A field whose value is at hand. */
export interface KnownField {
  readonly base: Node;
  readonly offset: number;
  readonly load: Wasm;
  readonly value: Node;
}

const MOST_KNOWN_FIELDS = 24;

/** Stands for the offset of every element of an array of references. */
export const ELEMENT = -1;
const ANY_FIELD = -2;

/** A jump whose target has yet to be begun, and what it brings along. */
export interface Jump {
  readonly edge: Edge;
  readonly slots: readonly Slot[];
  readonly fields: readonly KnownField[];
  readonly checkpoint: Exit | undefined;
  /** It is taken only if this is not 0. */
  readonly condition?: Node;
}

/** A loop whose backward jumps are yet to come. */
export interface Loop {
  readonly header: Block;
  readonly slots: readonly Slot[];
  /** What is taken to keep its value throughout. */
  readonly fields: readonly KnownField[];
}

export class Graph {
  readonly blocks: Block[] = [new Block(0, undefined)];
  block: Block = this.blocks[0];
  nodeCount = 0;
  /**
   * The exit of an earlier check, if nothing has been changed since. Later checks share it, and the
   * interpreter then repeats the instructions between. This saves most of the exits.
   */
  checkpoint: Exit | undefined = undefined;
  private fields: readonly KnownField[] = [];
  /** The offsets that have been stored to, in the order of parsing. */
  private readonly stores: number[] = [];
  private readonly ints = new Map<number, Node>();
  private readonly values = new Map<number | string, Node>();

  /** False after a jump, a return or an exit. Whatever is added then is dropped. */
  get isReachable(): boolean {
    return this.block.terminator === undefined;
  }

  // Values

  int(value: number): Node {
    let node = this.ints.get(value);
    if (!node) this.ints.set(value, (node = this.constant(Type.i32, value)));
    return node;
  }

  constant(type: Type, bits: number | bigint): Node {
    const node = new Node(this.nodeCount++, Kind.constant, type, [], this.blocks[0]);
    node.immediate = bits;
    return node;
  }

  parameter(type: Type, index: number): Node {
    const node = new Node(this.nodeCount++, Kind.parameter, type, [], this.blocks[0]);
    node.local = index;
    return node;
  }

  /** An operation on ints. */
  binary(op: Wasm, left: Node, right: Node | number): Node {
    return this.pure(op, Type.i32, left, typeof right === 'number' ? this.int(right) : right);
  }

  pure(op: Wasm, type: Type, left: Node, right?: Node, offset: number = -1): Node {
    const fold = left.int !== undefined && INT_FOLDS.get(op);
    if (fold && (!right || right.int !== undefined)) {
      return this.int(+fold(left.int, right?.int ?? 0) | 0);
    }
    if (right?.int === 0 && IDENTITY_AT_ZERO.has(op)) return left;
    if (op === Wasm.i32_wrap_i64 && left.kind === Kind.constant) {
      return this.int(Number(BigInt.asIntN(32, left.immediate as bigint)));
    }
    // There are far fewer than 2¹⁸ nodes, and no offset of a pure load is as large.
    const key = (op * 0x40000 + left.id) * 0x40000 + (right ? right.id : offset + 1);
    return (
      this.remembered(key) ??
      this.remember(
        key,
        this.instruction(Kind.pure, op, type, right ? [left, right] : [left], offset),
      )
    );
  }

  select(condition: Node, then: Node, otherwise: Node): Node {
    const isZero = this.isZero(condition);
    if (isZero !== undefined) return isZero ? otherwise : then;
    return this.instruction(Kind.pure, Wasm.select, then.type, [then, otherwise, condition]);
  }

  not(value: Node): Node {
    return this.pure(Wasm.i32_eqz, Type.i32, value);
  }

  equal(left: Node, right: Node): Node {
    if (left === right) return this.int(1);
    if (left.object !== 0 && right.object !== 0) return this.int(+(left.object === right.object));
    return right.int === 0 ? this.not(left) : this.binary(Wasm.i32_eq, left, right);
  }

  /** The same bits as another type. The rewritten code does not always tell ints from floats. */
  as(type: Type, value: Node): Node {
    if (value.type === type) return value;
    if (value.kind === Kind.constant) return this.constant(type, value.immediate);
    if (value.op === REINTERPRETATIONS[value.type]) return value.inputs[0];
    return this.pure(REINTERPRETATIONS[type]!, type, value);
  }

  /** The node that was given this key, if it has always been computed by now. */
  remembered(key: number | string): Node | undefined {
    const node = this.values.get(key);
    return node?.block.dominates(this.block) ? node : undefined;
  }

  remember(key: number | string, node: Node): Node {
    if (this.isReachable) this.values.set(key, node);
    return node;
  }

  instruction(kind: Kind, op: Wasm, type: Type, inputs: Node[], offset: number = -1): Node {
    const node = new Node(this.nodeCount++, kind, type, inputs, this.block);
    node.op = op;
    node.immediate = offset;
    if (this.isReachable) this.block.nodes.push(node);
    return node;
  }

  /** A node with code of its own. */
  snippet(kind: Kind, type: Type, inputs: Node[], snippet: Snippet, exit?: Exit): Node {
    const node = this.instruction(kind, Wasm.unreachable, type, inputs);
    node.snippet = snippet;
    node.exit = exit;
    node.readsInputsOnce = false;
    return node;
  }

  // Facts

  /** Undefined if that is not known here. */
  isZero(value: Node): boolean | undefined {
    if (value.kind === Kind.constant) return value.int === 0;
    if (value.object !== 0) return false;
    if (value.op === Wasm.i32_eqz) {
      const isZero = this.isZero(value.inputs[0]);
      return isZero === undefined ? undefined : !isZero;
    }
    for (let fact = value.facts; fact; fact = fact.next) {
      if (fact.block.dominates(this.block)) return fact.isZero;
    }
    return undefined;
  }

  /** The class of an object, if that is known here, or else 0. */
  exactKlass(value: Node): Address {
    for (let fact = value.facts; fact; fact = fact.next) {
      if (fact.klass !== 0 && fact.block.dominates(this.block)) return fact.klass;
    }
    return 0;
  }

  assume(value: Node, isZero: boolean, klass: Address = 0): Node {
    if (value.op === Wasm.i32_eqz) this.assume(value.inputs[0], !isZero);
    else if (value.kind !== Kind.constant && this.isReachable) {
      value.facts = { block: this.block, isZero, klass, next: value.facts };
    }
    return value;
  }

  /** Takes an exit unless `condition` is 0. */
  check(condition: Node, exit: () => Exit): void {
    const isZero = this.isZero(condition);
    if (isZero === false) return this.leave(exit());
    if (isZero || !this.isReachable) return;
    this.snippet(Kind.effect, Type.none, [condition], branchToExit, exit()).readsInputsOnce = true;
    this.assume(condition, true);
  }

  /** Takes an exit if neither is 0. The second is computed only if it must be. */
  checkBoth(first: Node, second: () => Node, exit: () => Exit): void {
    const passed: Jump[] = [];
    if (this.isZero(first)) return;
    const shared = exit();
    this.branch(this.not(first), passed);
    this.check(second(), () => shared);
    this.goto(passed);
    this.bind(passed);
  }

  // Memory

  /** The byte offset of an object or a record. */
  bytesOf(address: Node): Node {
    return this.binary(Wasm.i32_shl, address, 2);
  }

  /** A unit that never changes. */
  loadFixed(address: Node, units: number): Node {
    return this.pure(Wasm.i32_load, Type.i32, this.bytesOf(address), undefined, 4 * units);
  }

  load(op: Wasm, type: Type, bytes: Node, offset: number): Node {
    return this.instruction(Kind.read, op, type, [bytes], offset);
  }

  store(op: Wasm, bytes: Node, offset: number, value: Node): void {
    this.instruction(Kind.effect, op, Type.none, [bytes, value], offset);
    this.checkpoint = undefined;
  }

  /**
   * A store to a field. If the object has been made since the checkpoint, the interpreter would make
   * another, so the checkpoint holds. An object that no exit and no load needs is then never made.
   */
  storeField(op: Wasm, base: Node, offset: number, value: Node): void {
    const bytes = this.bytesOf(base);
    if (!base.isFresh || base.exit !== this.checkpoint)
      return this.store(op, bytes, 4 * offset, value);
    if (!this.isReachable) return;
    (base.initializers ??= []).push(
      this.instruction(Kind.initializer, op, Type.none, [bytes, value], 4 * offset),
    );
  }

  /** A field that is not volatile may be read once for several reads (JLS §17.4). */
  loadField(load: Wasm, type: Type, base: Node, offset: number): Node {
    const known = this.fields.find(
      (each) => each.base === base && each.offset === offset && each.load === load,
    );
    if (known) return known.value;
    const units = offset === ELEMENT ? ArrayField.elements : offset;
    const value = this.load(load, type, this.bytesOf(base), 4 * units);
    this.fields = [{ base, offset, load, value }, ...this.fields.slice(0, MOST_KNOWN_FIELDS)];
    return value;
  }

  /** Notes a store to a field, after which `load` would give `value`. */
  noteField(load: Wasm, base: Node, offset: number, value: Node): void {
    this.stores.push(offset);
    const others = this.fields.filter(
      (each) => each.offset !== offset || (each.base !== base && each.base.isFresh && base.isFresh),
    );
    this.fields = [{ base, offset, load, value }, ...others.slice(0, MOST_KNOWN_FIELDS)];
  }

  /** After what may have changed any field, or have shown another thread's changes. */
  forgetFields(): void {
    this.fields = [];
    this.stores.push(ANY_FIELD);
  }

  /** Gives a test of whether a field is sure not to have been stored to between now and then. */
  watchStores(): (field: KnownField) => boolean {
    const start = this.stores.length;
    return ({ offset }) =>
      !this.stores.includes(offset, start) && !this.stores.includes(ANY_FIELD, start);
  }

  /** After a call, a lock or a raw store. */
  noteAnyEffect(): void {
    this.forgetFields();
    this.checkpoint = undefined;
  }

  // Control

  leave(exit: Exit): void {
    this.block.terminator ??= { kind: 'exit', exit };
  }

  return(value: Node | undefined): void {
    this.block.terminator ??= { kind: 'return', value };
  }

  /** Adds a jump to those of a label, if this place is reached. */
  goto(label: Jump[], slots: readonly Slot[] = []): void {
    if (!this.isReachable) return;
    const jump = this.newJump(slots, undefined);
    this.block.terminator = { kind: 'goto', edge: jump.edge };
    label.push(jump);
  }

  /** The same unless `condition` is 0, in which case the code goes on. */
  branch(condition: Node, label: Jump[], slots: readonly Slot[] = []): void {
    const isZero = this.isZero(condition);
    if (isZero === false) return this.goto(label, slots);
    if (isZero || !this.isReachable) return;
    const jump = this.newJump(slots, condition);
    this.block.terminator = { kind: 'if', value: condition, edge: jump.edge };
    label.push(jump);
    this.begin(this.block);
    this.assume(condition, true);
  }

  /** Jumps to the label of an index, or else to the last. Nothing else may jump to them. */
  switch(index: Node, labels: readonly Jump[][]): void {
    if (index.int !== undefined) return this.goto(labels[index.int] ?? labels.at(-1));
    if (!this.isReachable) return;
    const edges = labels.map((label) => (label[0] ??= this.newJump([], undefined)).edge);
    this.block.terminator = { kind: 'switch', value: index, edges };
  }

  /** Goes on where the jumps meet, and gives their slots. Undefined if there is no jump. */
  bind(label: readonly Jump[]): Slot[] | undefined {
    if (label.length === 0) return undefined;
    const [first] = label;
    const { from } = first.edge;
    if (label.length === 1 && from === this.blocks.at(-1) && from.terminator!.kind === 'goto') {
      (this.block = from).terminator = undefined;
    } else {
      let dominator = from;
      for (const { edge } of label) {
        while (!dominator.dominates(edge.from)) dominator = dominator.dominator!;
      }
      this.begin(dominator);
      label.forEach(({ edge }, index) => Object.assign(edge, { to: this.block, index }));
    }
    if (label.length === 1) {
      this.fields = first.fields;
      this.checkpoint = first.checkpoint;
      if (first.condition) this.assume(first.condition, false);
      return first.slots.slice();
    }
    this.fields = first.fields.filter((each) => label.every(({ fields }) => fields.includes(each)));
    const isShared = label.every(({ checkpoint }) => checkpoint === first.checkpoint);
    this.checkpoint = isShared ? first.checkpoint : undefined;
    return first.slots.map((value, index) => {
      if (label.every(({ slots }) => slots[index] === value)) return value;
      const inputs = label.map(({ slots }) => slots[index]);
      return inputs.includes(undefined) ? undefined : this.merge(inputs as Node[], label);
    });
  }

  /** The value of one of two pieces of code. */
  choose(condition: Node, then: () => Node, otherwise: () => Node): Node {
    const [other, done]: Jump[][] = [[], []];
    this.branch(this.not(condition), other);
    if (this.isReachable) this.goto(done, [then()]);
    if (this.bind(other)) this.goto(done, [otherwise()]);
    return this.bind(done)?.[0] ?? this.int(0);
  }

  /** Begins a loop here, with a phi for each slot that may change in it, and the fields that do not. */
  beginLoop(
    entry: readonly Slot[],
    mayChange: (index: number) => boolean,
    isInvariant: (field: KnownField) => boolean = () => false,
  ): Loop {
    const header = new Block(this.blocks.length, this.block);
    this.block.terminator = { kind: 'goto', edge: { from: this.block, to: header, index: 0 } };
    this.blocks.push((this.block = header));
    const fields = (this.fields = this.fields.filter(isInvariant));
    this.checkpoint = undefined;
    const slots = entry.map((value, index) =>
      value && mayChange(index) ? this.phi([value]) : value,
    );
    return { header, slots, fields };
  }

  /** Makes a jump one back to the start of a loop. */
  closeLoop({ header, slots }: Loop, { edge, slots: values }: Jump): void {
    edge.to = header;
    header.loopEnd = edge.from;
    slots.forEach((phi, index) => {
      if (phi?.block === header) edge.index = phi.inputs.push(values[index]!) - 1;
    });
  }

  private merge(inputs: Node[], label: readonly Jump[]): Node {
    const phi = this.phi(inputs);
    const { block } = this;
    let klass = -1;
    const isNeverZero = inputs.every((input, index) => {
      this.block = label[index].edge.from;
      const exact = this.exactKlass(input);
      klass = klass < 0 || klass === exact ? exact : 0;
      return input.type === Type.i32 && this.isZero(input) === false;
    });
    this.block = block;
    return isNeverZero ? this.assume(phi, false, klass) : phi;
  }

  private phi(inputs: Node[]): Node {
    const phi = new Node(this.nodeCount++, Kind.phi, inputs[0].type, inputs, this.block);
    this.block.phis.push(phi);
    return phi;
  }

  private begin(dominator: Block): void {
    this.blocks.push((this.block = new Block(this.blocks.length, dominator)));
  }

  private newJump(slots: readonly Slot[], condition: Node | undefined): Jump {
    const { block: from, fields, checkpoint } = this;
    return { edge: { from, to: undefined, index: 0 }, slots, fields, checkpoint, condition };
  }
}

const branchToExit: Snippet = (site) => void site.input(0).rarely().branchIf(site.exit);
