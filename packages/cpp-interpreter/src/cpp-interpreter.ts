import type { Address, Arena } from '@zerospot/arena';
import { AbstractInterpreter, type Fusion, methodKindTraits } from '@zerospot/interpreter';
import { Bytecode, type MethodKind, type Trap } from '@zerospot/interpreter/constants';
import { createFrameManager, type FrameManager } from './frame-manager.js';
import { Fuser } from './fuser.js';
import { fusions } from './fusions.js';
import { type Handler, type Handlers, handlersByBytecode, runHandler } from './handlers.js';
import { Dispatch, Message } from './messages.js';

/** For a `CppInterpreter`. */
export interface CppInterpreterOptions {
  /** Functions that run some Bytecodes in place of their cases. With any, nothing is fused. */
  readonly handlers?: Handlers;
}

/**
 * The switch interpreter. It has no machine code of its own, so it runs on any processor and in browsers.
 *
 * An entry is named by the MethodKind that it was made for.
 */
export class CppInterpreter extends AbstractInterpreter<MethodKind> {
  readonly name = 'CppInterpreter';
  override readonly fusions: readonly Fusion[];
  private readonly handlers: ReadonlyMap<Bytecode, Handler>;
  /** The dispatch while safepoints are ignored. */
  private readonly quietDispatch: Dispatch;
  private readonly manageFrames: FrameManager;
  private readonly fuser = new Fuser(this.arena);
  /** For `mayBeCustom`. */
  private customBits = 0;

  constructor(arena: Arena, options: CppInterpreterOptions = {}) {
    super(arena);
    methodKindTraits.forEach((_, kind) => super.setEntryForKind(kind, kind));
    this.handlers = handlersByBytecode(options.handlers ?? {});
    this.quietDispatch = this.handlers.size > 0 ? Dispatch.handling : Dispatch.normal;
    this.fusions = this.handlers.size > 0 ? [] : fusions;
    for (const bytecode of this.handlers.keys()) this.customBits |= 1 << bytecode;
    this.manageFrames = createFrameManager(arena, {
      // A method may have been given the kind before it was declined.
      entryOf: (kind) => this.entryForKind(kind) ?? methodKindTraits[kind].fallback!,
      isHandled: (bytecode) => this.handlers.has(bytecode),
    });
  }

  protected execute(thread: Address): Trap {
    const { arena, manageFrames, handlers, customBits } = this;
    const dispatch = this.noticing ? Dispatch.noticing : this.quietDispatch;
    for (let builtIn = Bytecode.resolve; ;) {
      let outcome = manageFrames(thread, dispatch, customBits, builtIn);
      builtIn = Bytecode.resolve;
      if (outcome === Message.chooseOpcodes) {
        this.fuser.chooseOpcodes(thread);
        outcome = Message.proceed;
      } else if (outcome >= Message.handler) {
        const bytecode = outcome - Message.handler;
        outcome = runHandler(arena, thread, bytecode, handlers.get(bytecode)!);
        if (outcome === Message.builtIn) builtIn = bytecode;
      }
      if (outcome < Message.proceed) return outcome;
    }
  }

  override setEntryForKind(kind: MethodKind, entry: MethodKind | undefined): void {
    if (entry !== undefined && methodKindTraits[entry] === undefined) {
      throw new RangeError(`${entry} is not an entry of the CppInterpreter`);
    }
    super.setEntryForKind(kind, entry);
    this.customBits |= 1 << kind;
  }
}
