import { fileURLToPath } from 'node:url';
import { inspect } from 'node:util';
import type { Address } from '@zerospot/arena';
import type { AbstractInterpreter, InterpreterFactory } from '@zerospot/interpreter';
import { Trap } from '@zerospot/interpreter/constants';
import { BackendError } from './backend-error.js';

/** A backend from outside, loaded. */
export interface ForeignBackend {
  readonly factory: InterpreterFactory;
  /** What errors call it. */
  readonly label: string;
  /** Its module, if it has one. */
  readonly url?: URL;
}

const show = (value: unknown): string =>
  inspect(value, { depth: -1, maxStringLength: 80, breakLength: Infinity });

/** What was thrown, and the line of the module at `url` from which it came. */
export function describeThrown(thrown: unknown, url: URL | undefined): string {
  if (!(thrown instanceof Error)) return inspect(thrown, { breakLength: Infinity });
  const text = String(thrown).replace(/\nRequire stack:[^]*/, '');
  if (url?.protocol !== 'file:') return text;
  const path = fileURLToPath(url);
  // What a handler throws comes wrapped.
  const { stack = '' } = thrown.cause instanceof Error ? thrown.cause : thrown;
  const [, rest] = stack.replaceAll(url.href, path).split(`${path}:`);
  return rest === undefined ? text : `${text} (${path}:${parseInt(rest)})`;
}

/** It has its own copy of AbstractInterpreter, so `instanceof` cannot tell. */
function isInterpreter(value: unknown): value is AbstractInterpreter {
  const members = Object(value) as Record<string, unknown>;
  return ['run', 'step', 'dispose'].every((name) => typeof members[name] === 'function');
}

/**
 * Makes whatever a backend does wrong a BackendError, as far as that shows in a call of it.
 *
 * @param locate Says where a thread is, for the message.
 */
export function guard(
  { factory, label, url }: ForeignBackend,
  locate: (thread: Address) => string = () => '',
): InterpreterFactory {
  const failure = (what: string, options?: ErrorOptions): BackendError =>
    new BackendError(`The backend ${label} ${what}`, options);

  return (arena) => {
    let interpreter: unknown;
    try {
      interpreter = factory(arena);
    } catch (cause) {
      throw failure(`made no interpreter: it threw ${describeThrown(cause, url)}`, { cause });
    }
    if (!isInterpreter(interpreter)) {
      throw failure(`made no interpreter: it returned ${show(interpreter)}`);
    }
    if (interpreter.arena !== arena) {
      throw failure('made an interpreter for another arena than the one that it was given');
    }
    if (!interpreter.name) Object.assign(interpreter, { name: interpreter.constructor.name });

    const run = interpreter.run.bind(interpreter);
    interpreter.run = (thread, budget) => {
      let trap: Trap;
      try {
        trap = run(thread, budget);
      } catch (cause) {
        throw failure(`threw ${describeThrown(cause, url)}${locate(thread)}`, { cause });
      }
      if (typeof trap === 'number' && trap in Trap) return trap;
      throw failure(`returned ${show(trap)}, which is no Trap${locate(thread)}`);
    };
    return interpreter;
  };
}
