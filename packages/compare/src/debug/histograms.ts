import { Global, KlassField, MethodField, ThreadField } from '@zerospot/arena/constants';
import { opcodeInfo } from '@zerospot/classfile';
import { Trap } from '@zerospot/interpreter/constants';
import type { JavaThread, Klass, Method, Vm } from '@zerospot/runtime';
import type { Count } from '../model.js';
import { MatchedMethods, type MethodFilter } from './method-filter.js';
import {
  calleeOf,
  currentMethod,
  isInInterpreterFrame,
  NO_OPCODE,
  type Watcher,
} from './stepper.js';

const OPCODES = 256;

/** Leaves out what never happened, and puts the most frequent first. */
function ranked(counts: readonly Count[]): Count[] {
  return counts
    .filter(({ count }) => count > 0)
    .sort((a, b) => b.count - a.count || (a.name < b.name ? -1 : 1));
}

/** Turns on the counting of opcodes, which safepoint-noticing dispatch does. */
export class OpcodeCounts {
  private readonly counts: Float64Array;

  constructor(private readonly vm: Vm) {
    const { arena } = vm;
    const address = arena.metadata.allocate(OPCODES * OPCODES * 2);
    arena.i32[Global.bytecodePairCounts] = address;
    this.counts = arena.f64.subarray(address / 2, address / 2 + OPCODES * OPCODES);
  }

  /** A watcher that has only some methods' bytecodes counted, and the pairs within those. */
  onlyIn(filter: MethodFilter): Watcher {
    const { i32 } = this.vm.arena;
    const address = i32[Global.bytecodePairCounts];
    const methods = new MatchedMethods(filter);
    const counting = new WeakSet<JavaThread>();
    return {
      beforeBytecode(thread) {
        const counts = methods.size > 0 && methods.has(currentMethod(thread));
        i32[Global.bytecodePairCounts] = counts ? address : 0;
        if (!counting.has(thread)) i32[thread.address + ThreadField.previousOpcode] = NO_OPCODE;
        counting[counts ? 'add' : 'delete'](thread);
        return methods.size > 0 ? 1 : Infinity;
      },
      afterTrap: (thread, trap) => methods.afterTrap(thread, trap),
    };
  }

  bytecodes(): Count[] {
    const totals = new Array<number>(OPCODES).fill(0);
    this.counts.forEach((count, pair) => (totals[pair % OPCODES] += count));
    return ranked(totals.map((count, opcode) => ({ name: opcodeInfo(opcode)?.name ?? '', count })));
  }

  pairs(): Count[] {
    const pairs: Count[] = [];
    this.counts.subarray(0, NO_OPCODE * OPCODES).forEach((count, pair) => {
      if (count === 0) return;
      const [first, second] = [
        opcodeInfo(Math.floor(pair / OPCODES))!,
        opcodeInfo(pair % OPCODES)!,
      ];
      pairs.push({ name: `${first.name} ${second.name}`, count });
    });
    return ranked(pairs);
  }
}

/** Counts traps by their cause, and those for natives by their method too. */
export class TrapCounts {
  private readonly byTrap = new Map<Trap, number>();
  private readonly byNative = new Map<Method, number>();

  /** @param filter Picks the methods whose traps count: those that they raise, or that enter them. */
  constructor(
    private readonly vm: Vm,
    private readonly filter?: MethodFilter,
  ) {}

  afterTrap(thread: JavaThread, trap: Trap): void {
    if (this.filter) {
      const methods = [calleeOf(thread), isInInterpreterFrame(thread) && currentMethod(thread)];
      if (!methods.some((method) => method && this.filter!(method))) return;
    }
    this.byTrap.set(trap, (this.byTrap.get(trap) ?? 0) + 1);
    if (trap !== Trap.native) return;
    const callee = this.vm.klasses.methodAt(this.vm.arena.i32[thread.address + ThreadField.callee]);
    this.byNative.set(callee, (this.byNative.get(callee) ?? 0) + 1);
  }

  traps(): Count[] {
    return ranked([...this.byTrap].map(([trap, count]) => ({ name: Trap[trap], count })));
  }

  natives(): Count[] {
    return ranked([...this.byNative].map(([method, count]) => ({ name: `${method}`, count })));
  }
}

/** Call it before a run. Its result, called after, ranks every method by a counter in its record. */
export function methodCounter(
  vm: Vm,
  counter: 'bytecodes' | 'invocations',
  filter: MethodFilter = () => true,
): () => Count[] {
  const { i32, f64 } = vm.arena;
  const counts: Count[] = [];
  const collect = (klass: Klass): void =>
    klass.file!.methods.forEach((_, index) => {
      const record = i32[i32[klass.address + KlassField.methods] + index];
      if (record === 0) return;
      const count =
        counter === 'bytecodes'
          ? f64[(record + MethodField.bytecodeCount) / 2]
          : i32[record + MethodField.invocationCount] >>> 0;
      if (count > 0 && filter(klass.methodAt(index)))
        counts.push({ name: klass.methodAt(index).toString(), count });
    });
  vm.klasses.unloadListeners.push(collect);
  return () => {
    vm.klasses.all().forEach(collect);
    return ranked(counts);
  };
}

export function totalOf(counts: readonly Count[]): number {
  return counts.reduce((total, { count }) => total + count, 0);
}

/** A table under the heading `Histogram of <total> <what>`, without the rows below `cutoff`. */
export function formatHistogram(what: string, counts: readonly Count[], cutoff = 0): string {
  const total = totalOf(counts);
  const shown = counts.filter(({ count }) => count >= total * cutoff);
  const row = (count: number, name: string): string =>
    `${String(count).padStart(14)} ${((100 * count) / total).toFixed(2).padStart(8)}%  ${name}\n`;
  const rest = counts.slice(shown.length);
  return [
    `Histogram of ${total} ${what}:\n`,
    `${'absolute'.padStart(14)} ${'relative'.padStart(9)}  name\n`,
    ...shown.map(({ count, name }) => row(count, name)),
    rest.length > 0 ? row(totalOf(rest), `(${rest.length} more, each under ${100 * cutoff}%)`) : '',
    '\n',
  ].join('');
}
