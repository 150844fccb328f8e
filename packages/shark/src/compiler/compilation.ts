import type { Address, Arena, Ref } from '@zerospot/arena';
import { KlassField, ObjectField } from '@zerospot/arena/constants';
import type { Klass, Method, Vm } from '@zerospot/runtime';
import type { MethodData } from '../method-data.js';
import type { Signature } from '../signature.js';
import { Graph } from './graph.js';
import type { Exit, Node } from './ir.js';

/** A method that is not to be compiled, and why. */
export class Bailout extends Error {}

/** What to compile, and how. */
export interface Task {
  readonly data: MethodData;
  /** Where it is to take over a frame, or 0 for the whole method. */
  readonly bcp: Address;
  /** How many monitors that frame holds. */
  readonly monitors: number;
  /** The first tier keeps a profile and inlines little. The second acts on the profile. */
  readonly tier: 1 | 2;
  /** What has not happened in this many chances is taken for impossible. It may be Infinity. */
  readonly conclusiveCount: number;
}

/** What a compilation needs from outside. */
export interface Environment {
  readonly vm: Vm;
  /** If compiled code is to leave at all sorts of places, the counter that says when. Else 0. */
  readonly stressCounter: Address;
  /** Whether the code must tick, trap, allocate and keep its dead locals just as an interpreter does. */
  readonly isExact: boolean;
  dataOf(method: Method): MethodData;
  /** Whether the user lets the method be compiled. */
  allows(method: Method): boolean;
  /** The slot of the function that stands in for a callee that has no compiled code. */
  pendingCallSlot(signature: Signature): number;
}

/** An instruction that is being compiled, as much of it as the code for its parts needs. */
export interface Place {
  readonly compilation: Compilation;
  readonly graph: Graph;
  /** An exit after which the interpreter does the instruction. Nothing of it may be done yet. */
  readonly slowPath: () => Exit;
}

/** One decision to inline or not. */
export interface InliningNote {
  readonly depth: number;
  readonly bci: number;
  readonly callee: Method;
  readonly verdict: string;
}

/** The state of one Task, from the first pass to the last. */
export class Compilation {
  readonly graph = new Graph();
  readonly vm: Vm;
  readonly arena: Arena;
  readonly isExact: boolean;
  /** The code must be discarded when one of these is unloaded. */
  readonly dependencies = new Set<Klass>();
  readonly inlining: InliningNote[] = [];
  /** The most that a callee or a native may append to the ZeroStack without room of its own. */
  argumentUnits = 0;
  /** What it takes of the Fuel. It is known once the locals are. */
  room = 0;

  constructor(
    readonly environment: Environment,
    readonly task: Task,
    readonly peelsLoops: boolean,
  ) {
    this.vm = environment.vm;
    this.arena = this.vm.arena;
    this.isExact = environment.isExact;
    this.dependOn(task.data.method.holder);
  }

  dependOn(klass: Klass): void {
    if (klass.metaspace.isCollectible) this.dependencies.add(klass.bottom);
  }

  /** The data of a Method record that the code will name. */
  methodAt(address: Address): MethodData {
    const method = this.vm.klasses.methodAt(address);
    this.dependOn(method.holder);
    return this.environment.dataOf(method);
  }

  /** A Klass record that the code will name. */
  klassConstant(address: Address): Node {
    this.dependOn(this.vm.klasses.at(address));
    return this.graph.int(address);
  }

  /**
   * A unit that holds `object` for good. Objects move, so the code loads it if it needs it at all;
   * but the compiler, during which nothing moves, can look inside it.
   */
  constantObject(base: Node, units: number, object: Ref): Node {
    const { graph, arena, vm } = this;
    if (object === 0) return graph.int(0);
    if (object < arena.heap.start) return this.mirrorOf(vm.objects.klassOfMirror(object).address);
    const node = graph.loadFixed(base, units);
    node.object = object;
    return node;
  }

  /** A mirror never moves. */
  mirrorOf(klass: Address): Node {
    this.klassConstant(klass);
    const mirror = this.graph.int(this.arena.i32[klass + KlassField.mirror]);
    mirror.object = mirror.int!;
    return mirror;
  }

  /** The class of an object, or 0 for null. */
  klassOf(object: Node): Node {
    const { graph, arena } = this;
    const known = object.object ? arena.i32[object.object] : graph.exactKlass(object);
    return known ? this.klassConstant(known) : graph.loadFixed(object, ObjectField.klass);
  }
}
