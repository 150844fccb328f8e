import type { AbstractInterpreter, InterpreterFactory } from '@zerospot/interpreter';
import type { Method, Vm } from '@zerospot/runtime';
import { CompileBroker } from './compile-broker.js';
import { SharkRunner } from './execution/runner.js';
import { prepareForLockstep } from './lockstep.js';
import type { SharkOptions } from './options.js';

/** A VM's compiler. */
export interface Shark {
  /** Compiles methods that have run, now and into one module, however hot they are. */
  compile(methods: Iterable<Method>, tier: 1 | 2): void;
}

/** A backend that runs the compiled code that its arena has, and the given interpreter elsewhere. */
export function withShark(interpreter: InterpreterFactory): InterpreterFactory {
  return (arena) => new SharkRunner(interpreter(arena));
}

/** The interpreter inside a backend that comes from `withShark`. Any other is returned as it is. */
export function withoutShark(backend: AbstractInterpreter): AbstractInterpreter {
  return backend instanceof SharkRunner ? backend.interpreter : backend;
}

/**
 * Has a VM compile its hot methods from now on.
 *
 * @throws TypeError unless its interpreter comes from `withShark`, or if it counts invocations.
 */
export function startShark(vm: Vm, options: SharkOptions = {}): Shark {
  const { interpreter } = vm;
  if (!(interpreter instanceof SharkRunner))
    throw new TypeError("the VM's interpreter must come from withShark");
  if (vm.invocationCounters || vm.compiler)
    throw new TypeError('the invocation counters are already in use');
  if (!options.lockstep) return (vm.compiler = new CompileBroker(vm, interpreter, options));
  // The runtime and the Host must see nothing of it.
  const silent = { ...options, printCompilation: false, printInlining: false };
  const broker = new CompileBroker(vm, interpreter, silent, prepareForLockstep(vm));
  interpreter.serveInLockstep = (thread) => broker.serve(broker.threadAt(thread));
  return broker;
}
