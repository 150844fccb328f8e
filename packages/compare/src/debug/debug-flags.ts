import { ThreadField } from '@zerospot/arena/constants';
import type { AbstractInterpreter } from '@zerospot/interpreter';
import type { Vm } from '@zerospot/runtime';
import { formatStack } from '../stacks/format.js';
import { StackPainter } from '../stacks/pictures.js';
import { formatHistogram, methodCounter, OpcodeCounts, totalOf, TrapCounts } from './histograms.js';
import { methodFilter } from './method-filter.js';
import { Stepper, type Watcher } from './stepper.js';
import { BytecodeTracer } from './tracer.js';

/** The flags of HotSpot's debug builds, and `PrintTraps`. */
export interface DebugFlags {
  readonly TraceBytecodes?: boolean;
  /** The patterns of `methodFilter`. It turns tracing on. */
  readonly TraceBytecodesFilter?: string;
  readonly CountBytecodes?: boolean;
  readonly PrintBytecodeHistogram?: boolean;
  readonly PrintBytecodePairHistogram?: boolean;
  /** The patterns of `methodFilter`. All that is counted is counted only in those methods. */
  readonly HistogramFilter?: string;
  /** Prints the stack before this bytecode, counted from 1, and halts with status 1. 0 is never. */
  readonly StopInterpreterAt?: number;
  /** The VM must have been made with `invocationCounters`. */
  readonly PrintMethodCounters?: boolean;
  readonly PrintTraps?: boolean;
}

const PAIR_CUTOFF = 0.0001;

/** With none of these, `HistogramFilter` turns on `PrintBytecodeHistogram`. */
const COUNTING_FLAGS = [
  'CountBytecodes',
  'PrintBytecodePairHistogram',
  'PrintMethodCounters',
  'PrintTraps',
] as const;

function stopAt(vm: Vm, stepper: Stepper, number: number, beforePrinting: () => void): Watcher {
  return {
    beforeBytecode(thread) {
      const steps = number - 1 - stepper.count;
      if (steps > 0) return steps;
      beforePrinting();
      const stack = formatStack(new StackPainter(vm).paint(thread));
      vm.host.log(`Stopped before bytecode ${number}, in thread "${thread.name}"\n${stack}`);
      vm.halt(1);
      return 0;
    },
  };
}

/**
 * Makes a VM that has not run yet obey the flags, which print to its Host's log. All its threads
 * must stay on the VM thread. Returns the function that prints what is due at its exit.
 */
export function applyDebugFlags(vm: Vm, flags: DebugFlags): () => void {
  const stepper = new Stepper(vm);
  const watchers: Watcher[] = [];
  let tracer: BytecodeTracer | undefined;
  if (flags.TraceBytecodes || flags.TraceBytecodesFilter !== undefined) {
    tracer = new BytecodeTracer(vm, stepper, methodFilter(flags.TraceBytecodesFilter ?? '*'));
    watchers.push(tracer);
  }
  if (flags.StopInterpreterAt) {
    watchers.push(stopAt(vm, stepper, flags.StopInterpreterAt, () => tracer?.flush()));
  }
  const filter = flags.HistogramFilter ? methodFilter(flags.HistogramFilter) : undefined;
  const printsBytecodes =
    flags.PrintBytecodeHistogram || (filter && !COUNTING_FLAGS.some((name) => flags[name]));
  const needsOpcodes =
    printsBytecodes || flags.PrintBytecodePairHistogram || (filter && flags.CountBytecodes);
  const opcodes = needsOpcodes ? new OpcodeCounts(vm) : undefined;
  if (opcodes && filter) watchers.push(opcodes.onlyIn(filter));
  const traps = flags.PrintTraps ? new TrapCounts(vm, filter) : undefined;
  const invocations = flags.PrintMethodCounters && methodCounter(vm, 'invocations', filter);
  const mustStep = watchers.length > 0 || needsOpcodes || flags.CountBytecodes;

  vm.scheduler.runBytecodes = (thread) => {
    const { address, interpreter } = thread;
    const trap = mustStep
      ? stepper.run(thread, watchers)
      : interpreter.run(address, vm.arena.i32[address + ThreadField.budget]);
    traps?.afterTrap(thread, trap);
    return trap;
  };

  return () => {
    const tables = [
      printsBytecodes && formatHistogram('executed bytecodes', opcodes!.bytecodes()),
      flags.PrintBytecodePairHistogram &&
        formatHistogram('executed bytecode pairs', opcodes!.pairs(), PAIR_CUTOFF),
      invocations && formatHistogram('invocations', invocations()),
      traps && formatHistogram('traps', traps.traps()),
      traps && formatHistogram('traps for native methods', traps.natives()),
      flags.CountBytecodes &&
        `${filter ? totalOf(opcodes!.bytecodes()) : stepper.count} bytecodes executed\n`,
      filter &&
        !vm.klasses.all().some(({ methods }) => methods.some(filter)) &&
        `No method of a loaded class matches ${flags.HistogramFilter}\n`,
    ];
    vm.host.log(tables.filter(Boolean).join(''));
  };
}

/** Makes each thread change between the VM's interpreter and `other` at its every slice. */
export function swapInterpretersALot(vm: Vm, other: AbstractInterpreter): void {
  vm.scheduler.onSlice = (thread) => {
    thread.moveTo(thread.interpreter === other ? vm.interpreter : other);
  };
}
