import type { Address, Arena } from '@zerospot/arena';
import { ThreadField } from '@zerospot/arena/constants';
import { CppInterpreter, type Handlers } from '@zerospot/cpp-interpreter';
import { AbstractInterpreter } from '@zerospot/interpreter';
import { type MethodKind, Trap } from '@zerospot/interpreter/constants';
import { provideIced, TemplateInterpreter } from '@zerospot/template-interpreter';
import * as iced from 'iced-x86';
import type { InterpreterName } from '../common/protocol.js';

provideIced(iced);

/** Runs the reader's own script, which never comes from a link. */
function handlersOf(script: string | undefined): Handlers | undefined {
  if (script === undefined) return undefined;
  try {
    return new Function('Trap', `${script}\nreturn handlers;`)(Trap);
  } catch (cause) {
    throw new Error(`The handlers do not load: ${String(cause)}`, { cause });
  }
}

export function newInterpreter(
  arena: Arena,
  name: InterpreterName,
  handlers?: string,
): AbstractInterpreter {
  return name === 'templates'
    ? new TemplateInterpreter(arena, { useSimulator: true })
    : new CppInterpreter(arena, { handlers: handlersOf(handlers) });
}

/** Stands for whichever interpreter is chosen. It lies under Shark, so a swap leaves compiled code alone. */
export class Dial extends AbstractInterpreter {
  readonly name = 'Dial';
  /** Stands in for `current.run`, to watch what it does. */
  runBytecodes: (() => Trap) | undefined;
  private readonly made: Partial<Record<InterpreterName, AbstractInterpreter>> = {};

  constructor(
    arena: Arena,
    public chosen: InterpreterName,
    private readonly handlers: string | undefined,
  ) {
    super(arena);
  }

  get current(): AbstractInterpreter {
    return this.get(this.chosen);
  }

  get(name: InterpreterName): AbstractInterpreter {
    return (this.made[name] ??= newInterpreter(this.arena, name, this.handlers));
  }

  /** Both interpreters have an entry for every kind. */
  override entryForKind(kind: MethodKind): unknown {
    return this.current.entryForKind(kind);
  }

  protected execute(thread: Address): Trap {
    return (
      this.runBytecodes?.() ?? this.current.run(thread, this.arena.i32[thread + ThreadField.budget])
    );
  }
}
