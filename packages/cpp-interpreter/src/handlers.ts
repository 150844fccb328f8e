import type { Address, Arena } from '@zerospot/arena';
import { Bytecode } from '@zerospot/interpreter/constants';
import { InterpreterState } from './interpreter-state.js';

/** Runs one instruction, in place of the switch's case. */
export type Handler = (state: InterpreterState) => void;

/** Handlers by Bytecode, or by its name. */
export type Handlers = Readonly<Partial<Record<Bytecode | keyof typeof Bytecode, Handler>>>;

/** A handler has thrown what is this error's `cause`. The thread cannot go on. */
export class HandlerError extends Error {
  override readonly name = 'HandlerError';

  constructor(
    readonly bytecode: Bytecode,
    cause: unknown,
  ) {
    super(`The handler of ${Bytecode[bytecode]} threw ${String(cause)}`, { cause });
  }
}

/** Checks the option `handlers`, and puts each under its Bytecode. */
export function handlersByBytecode(handlers: Handlers): ReadonlyMap<Bytecode, Handler> {
  const table = new Map<Bytecode, Handler>();
  if (typeof handlers !== 'object' || handlers === null || Symbol.iterator in handlers) {
    throw new TypeError('handlers must be an object, such as { [Bytecode.isub]: (state) => ... }');
  }
  for (const [key, handler] of Object.entries(handlers)) {
    if (!Object.hasOwn(Bytecode, key)) {
      throw new RangeError(
        `handlers has the key ${key}, which is no Bytecode. Short forms are folded (iload_1 is iload), ` +
          'and those that name a class or member begin with fast_ (getfield of an int is fast_igetfield)',
      );
    }
    const bytecode = /^\d/.test(key) ? Number(key) : Bytecode[key as keyof typeof Bytecode];
    const name = Bytecode[bytecode];
    if (typeof handler !== 'function')
      throw new TypeError(`The handler of ${name} is not a function`);
    if (table.has(bytecode)) throw new RangeError(`${name} has two handlers`);
    table.set(bytecode, handler);
  }
  return table;
}

/** Runs the instruction at bcp by its handler. Returns a Trap or a Message. */
export function runHandler(
  arena: Arena,
  thread: Address,
  bytecode: Bytecode,
  handler: Handler,
): number {
  try {
    return InterpreterState.run(arena, thread, bytecode, handler);
  } catch (cause) {
    throw new HandlerError(bytecode, cause);
  }
}
