/**
 * The last pass: writes the graph as WebAssembly. The blocks are in an order that makes its structure
 * plain: each loop is a `loop`, and each target of a forward jump is the end of a `block`.
 */
import type { Address } from '@zerospot/arena';
import type { Assembler, Label } from '../wasm/assembler.js';
import type { ModuleBuilder } from '../wasm/module-builder.js';
import { Type, Wasm } from '../wasm/opcodes.js';
import { loopOf, resolve } from './dead-code.js';
import { bitsOf, saveFunction } from './exits.js';
import { REINTERPRETATIONS } from './folding.js';
import { type Block, type Edge, edgesOf, type Exit, Kind, type Node, type Site } from './ir.js';

export class Emitter implements Site {
  readonly fuel = 0;
  exit: Label = -1;
  private node!: Node;
  private readonly temporaries: number[] = [];
  private readonly ends = new Map<Block, Label>();
  private readonly loops = new Map<Block, Label>();
  /** By the loop that they lie in: the blocks that are reached by other means than falling into them. */
  private readonly targets = new Map<Block | undefined, Set<Block>>();

  constructor(
    private readonly module: ModuleBuilder,
    readonly code: Assembler,
    readonly nmethod: Address,
    private readonly room: number,
  ) {}

  readonly input = (index: number): Assembler => this.push(this.node.inputs[index]);

  readonly temporary = (index: 0 | 1): number => (this.temporaries[index] ??= this.code.newLocal());

  emit(blocks: readonly Block[], exits: readonly Exit[]): void {
    const { code, targets } = this;
    for (const block of blocks) {
      for (const edge of edgesOf(block)) {
        const to = edge.to!;
        if (to.id <= block.id || this.fallsThrough(edge)) continue;
        targets.set(to.loop, (targets.get(to.loop) ?? new Set<Block>()).add(to));
      }
    }
    // The exits come after all else, out of the way.
    for (const exit of exits.toReversed()) exit.label = code.open(Wasm.block);
    this.openTargets(undefined);
    for (const block of blocks) this.emitBlock(block);
    code.op(Wasm.unreachable);
    for (const exit of exits) this.emitExit(exit);
  }

  private fallsThrough({ from, to }: Edge): boolean {
    return from.terminator!.kind === 'goto' && to!.id === from.id + 1;
  }

  private openTargets(loop: Block | undefined): void {
    const lastFirst = [...(this.targets.get(loop) ?? [])].sort((one, other) => other.id - one.id);
    for (const target of lastFirst) this.ends.set(target, this.code.open(Wasm.block));
  }

  private emitBlock(block: Block): void {
    const { code } = this;
    if (this.ends.has(block)) code.close();
    if (block.loopEnd) {
      this.loops.set(block, code.open(Wasm.loop));
      this.openTargets(block);
    }
    for (const node of block.nodes) {
      this.compute(node);
      if (node.local >= 0) code.set(node.local);
      else if (node.type !== Type.none) code.op(Wasm.drop);
    }
    this.emitTerminator(block);
    for (let loop = loopOf(block); loop?.loopEnd === block; loop = loop.loop) code.close();
  }

  private emitTerminator(block: Block): void {
    const { code } = this;
    const terminator = block.terminator!;
    switch (terminator.kind) {
      case 'goto':
        return this.jump(terminator.edge);
      case 'if': {
        const { edge } = terminator;
        this.push(terminator.value);
        if (this.movesOf(edge).length > 0) code.when(() => this.jump(edge));
        else code.branchIf(this.labelOf(edge));
        return;
      }
      case 'switch':
        return void this.push(terminator.value).branchTable(
          terminator.edges.map((edge) => this.labelOf(edge)),
        );
      case 'return':
        if (terminator.value) this.push(terminator.value, code.type.results[0]);
        return void code.get(this.fuel).with(Wasm.i32_add, this.room).op(Wasm.return);
      case 'exit':
        code.branch(terminator.exit.label);
    }
  }

  private labelOf({ from, to }: Edge): Label {
    return (to!.id <= from.id ? this.loops : this.ends).get(to!)!;
  }

  private movesOf({ to, index }: Edge): Node[] {
    return to!.phis.filter(({ inputs, local }) => inputs[index].local !== local);
  }

  /** All the inputs are pushed before any phi is set, since one may be another's input. */
  private jump(edge: Edge): void {
    const phis = this.movesOf(edge);
    for (const phi of phis) this.push(phi.inputs[edge.index], phi.type);
    for (const phi of phis.reverse()) this.code.set(phi.local);
    if (!this.fallsThrough(edge)) this.code.branch(this.labelOf(edge));
  }

  private emitExit({ record, values }: Exit): void {
    const { code } = this;
    code.close();
    const { results } = code.type;
    if (results.length > 1) code.constant(results[0], 0);
    code.int(record).get(this.fuel);
    for (const value of values!) this.push(value, bitsOf(value.type));
    code
      .call(
        saveFunction(
          this.module,
          values!.map(({ type }) => type),
        ),
      )
      .op(Wasm.return);
  }

  private push(input: Node, type: Type = input.type): Assembler {
    const node = resolve(input);
    if (node.isDeferred) this.compute(node);
    else this.code.get(node.local);
    return type === node.type ? this.code : this.code.op(REINTERPRETATIONS[type]!);
  }

  private compute(node: Node): void {
    const { code } = this;
    if (node.kind === Kind.constant) code.constant(node.type, node.immediate);
    else if (node.snippet) {
      this.node = node;
      this.exit = node.exit?.label ?? -1;
      node.snippet(this);
    } else {
      for (const input of node.inputs) this.push(input);
      if (node.immediate === -1) code.op(node.op);
      else code.access(node.op, node.immediate as number);
    }
  }
}
