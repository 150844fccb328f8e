/** The compiler's one representation: blocks of nodes in static single assignment form. */
import type { Address, Ref } from '@zerospot/arena';
import type { Reason } from '../records.js';
import type { Assembler, Label } from '../wasm/assembler.js';
import { Type, Wasm } from '../wasm/opcodes.js';

export const enum Kind {
  constant,
  parameter,
  phi,
  /** One instruction whose result depends on its inputs alone, so that it may be computed later. */
  pure,
  /** These keep their place. A read is dropped if its result is not needed. */
  read,
  effect,
  /** A store to a new object that nothing else can see yet. It is dropped if the object is. */
  initializer,
}

/** What a node that is more than one instruction writes its code with. */
export interface Site {
  readonly code: Assembler;
  /** The local that holds the Fuel. */
  readonly fuel: number;
  /** The record of the function that is being compiled. */
  readonly nmethod: Address;
  /** Pushes an input. */
  input(index: number): Assembler;
  /** One of two locals that are the node's own until it ends. */
  temporary(index: 0 | 1): number;
  /** Where to branch to take the node's exit. */
  readonly exit: Label;
}

/** Writes a node's code, which leaves its result on the stack. */
export type Snippet = (site: Site) => void;

/** What is known of a value in a block and in all that it dominates. */
export interface Fact {
  readonly block: Block;
  readonly isZero: boolean;
  readonly klass: Address;
  readonly next: Fact | undefined;
}

export class Node {
  op: Wasm = Wasm.unreachable;
  /** The bits of a constant, the offset of a memory access, or the index of a parameter. */
  immediate: number | bigint = -1;
  snippet: Snippet | undefined = undefined;
  /** A snippet that pushes each input once can have it computed in place. */
  readsInputsOnce = true;
  exit: Exit | undefined = undefined;

  facts: Fact | undefined = undefined;
  /** Where the object that it always gives lies during the compilation, or 0. */
  object: Ref = 0;
  /** Its elements are constants once they are set. */
  isStableArray = false;
  /** A new instance. It stays young for as long as the activation lasts, since nothing collects. */
  isFresh = false;
  initializers: Node[] | undefined = undefined;
  /** Of an array that is made here. */
  length: Node | undefined = undefined;
  /** For the three-way comparisons: the condition that `result op 0` comes to. */
  compareBy: ((op: Wasm) => Node) | undefined = undefined;

  /** What stands in for a phi that has proved needless. */
  replacement: Node | undefined = undefined;
  uses = 0;
  /** Whether its code is written where it is used, and not where it stands. */
  isDeferred = false;
  local = -1;
  /** The positions between which its local is taken. */
  from = -1;
  to = -1;

  constructor(
    readonly id: number,
    readonly kind: Kind,
    readonly type: Type,
    readonly inputs: Node[],
    readonly block: Block,
  ) {}

  /** The value of a constant int. */
  get int(): number | undefined {
    return this.kind === Kind.constant && this.type === Type.i32
      ? (this.immediate as number)
      : undefined;
  }
}

/** A word of a frame. A long or double lies in the second of its two, and the first is empty. */
export type Slot = Node | undefined;

/** All that the interpreter would have on the stack for one activation and those it is inlined in. */
export interface FrameState {
  /** If 0, a call has yet to be made, and the operands are its arguments and then its Method. */
  readonly method: Address;
  readonly bcp: Address;
  readonly locals: readonly Slot[];
  readonly monitors: readonly Node[];
  readonly operands: readonly Slot[];
  readonly caller: FrameState | undefined;
  /** The most that the frames can take of the ZeroStack, once the interpreter goes on with them. */
  readonly units: number;
}

/** A way out of compiled code. */
export class Exit {
  /** What it must save, each once: the ints, and then the longs. */
  values: Node[] | undefined = undefined;
  record: Address = 0;
  label: Label = -1;

  constructor(
    readonly reason: Reason,
    readonly state: FrameState,
    readonly profile: Address = 0,
  ) {}
}

/** A jump, which gives the target's phis their inputs of this index. */
export interface Edge {
  readonly from: Block;
  to: Block | undefined;
  index: number;
}

export type Terminator =
  | { readonly kind: 'goto'; readonly edge: Edge }
  /** If the value is 0, it goes on in the next block. */
  | { readonly kind: 'if'; readonly value: Node; readonly edge: Edge }
  /** The last edge is the default. No target has phis. */
  | { readonly kind: 'switch'; readonly value: Node; readonly edges: readonly Edge[] }
  | { readonly kind: 'return'; readonly value: Node | undefined }
  | { readonly kind: 'exit'; readonly exit: Exit };

export class Block {
  phis: Node[] = [];
  nodes: Node[] = [];
  terminator: Terminator | undefined = undefined;
  /** Of a loop's header: the last block of the loop. */
  loopEnd: Block | undefined = undefined;
  /** The header of the innermost loop that it lies in. For a header, that is not its own loop. */
  loop: Block | undefined = undefined;
  /** The position of its end. */
  to = 0;

  constructor(
    /** Its place among the blocks. Only the jumps that close a loop go backwards. */
    readonly id: number,
    readonly dominator: Block | undefined,
  ) {}

  dominates(other: Block): boolean {
    while (other.id > this.id) other = other.dominator!;
    return other === this;
  }
}

/** The jumps with which a block ends. */
export function edgesOf({ terminator }: Block): readonly Edge[] {
  if (terminator!.kind === 'switch') return terminator!.edges;
  return 'edge' in terminator! ? [terminator.edge] : [];
}
