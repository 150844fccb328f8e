import type { Address, Arena } from '@zerospot/arena';
import { ThreadField } from '@zerospot/arena/constants';
import { AbstractInterpreter, type Fusion, methodKindTraits } from '@zerospot/interpreter';
import { Bytecode, type MethodKind, type Trap } from '@zerospot/interpreter/constants';
import { type BytecodeInterpreter, createBytecodeInterpreter } from './bytecode-interpreter.js';
import { Fuser } from './fuser.js';
import { fusions } from './fusions.js';
import { type Handler, type Handlers, handlersByBytecode, runHandler } from './handlers.js';
import { Dispatch, Message } from './messages.js';
import { enterMethod } from './method-entries.js';
import { lockMethod } from './monitors.js';
import { runSlowPath } from './slow-paths.js';
import { warmUp } from './warm-up.js';

/** For a `CppInterpreter`. */
export interface CppInterpreterOptions {
  /** Functions that run some Bytecodes in place of their cases. With any, nothing is fused. */
  readonly handlers?: Handlers;
  /**
   * For a host that keeps the JavaScript engine from optimising the loop in short programs: called
   * once, when the program proves to be a long one. The loop's warm-up then waits for this too.
   */
  readonly onHot?: () => void;
}

/** Some 400,000 bytecodes, or 10 ms before the loop is optimised. Hello World takes a quarter. */
const COLD_TICKS = 25_000;

/**
 * The switch interpreter. It needs only typed arrays, so it runs wherever JavaScript does.
 *
 * As in HotSpot's Zero port, this class is the frame manager: it runs BytecodeInterpreter's loop,
 * and serves what the loop leaves to it. An entry is named by the MethodKind that it was made for.
 */
export class CppInterpreter extends AbstractInterpreter<MethodKind> {
  readonly name = 'CppInterpreter';
  override readonly fusions: readonly Fusion[];
  /** The entry table, in the form that the loop reads fastest. */
  private readonly entries = new Uint8Array(methodKindTraits.length);
  private readonly handlers: ReadonlyMap<Bytecode, Handler>;
  /** The dispatch while safepoints are ignored. */
  private readonly quietDispatch: Dispatch;
  private readonly loop: BytecodeInterpreter;
  private readonly fuser = new Fuser(this.arena);
  private coldTicks: number;
  private isWarm = false;

  constructor(
    arena: Arena,
    private readonly options: CppInterpreterOptions = {},
  ) {
    super(arena);
    methodKindTraits.forEach((_, kind) => this.setEntryForKind(kind, kind));
    this.handlers = handlersByBytecode(options.handlers ?? {});
    this.quietDispatch = this.handlers.size > 0 ? Dispatch.handling : Dispatch.normal;
    this.fusions = this.handlers.size > 0 ? [] : fusions;
    const handled = new Uint8Array(256);
    for (const bytecode of this.handlers.keys()) handled[bytecode] = 1;
    this.loop = createBytecodeInterpreter(arena, this.entries, handled);
    this.coldTicks = options.onHot ? COLD_TICKS : 0;
  }

  protected execute(thread: Address): Trap {
    return this.isWarm ? this.manageFrames(thread) : this.executeCold(thread);
  }

  private executeCold(thread: Address): Trap {
    const { i32 } = this.arena;
    if (this.coldTicks <= 0 && warmUp(this.arena, this.loop)) {
      this.isWarm = true;
      this.options.onHot?.();
    }
    const budget = i32[thread + ThreadField.budget];
    const trap = this.manageFrames(thread);
    this.coldTicks -= budget - i32[thread + ThreadField.budget];
    return trap;
  }

  private manageFrames(thread: Address): Trap {
    const { arena, loop, handlers } = this;
    const dispatch = this.noticing ? Dispatch.noticing : this.quietDispatch;
    let outcome = loop(thread, dispatch, Bytecode.resolve);
    while (outcome >= Message.proceed) {
      if (outcome === Message.proceed) {
        outcome = loop(thread, dispatch, Bytecode.resolve);
      } else if (outcome === Message.lockMethod) {
        outcome = lockMethod(arena, thread);
      } else if (outcome === Message.chooseOpcodes) {
        this.fuser.chooseOpcodes(thread);
        outcome = Message.proceed;
      } else if (outcome < Message.rareBytecode) {
        outcome = enterMethod(arena, thread, outcome - Message.entry);
      } else if (outcome < Message.handler) {
        outcome = runSlowPath(arena, thread, outcome - Message.rareBytecode);
      } else {
        const bytecode = outcome - Message.handler;
        outcome = runHandler(arena, thread, bytecode, handlers.get(bytecode)!);
        if (outcome === Message.builtIn) outcome = loop(thread, dispatch, bytecode);
      }
    }
    return outcome;
  }

  override setEntryForKind(kind: MethodKind, entry: MethodKind | undefined): void {
    if (entry !== undefined && methodKindTraits[entry] === undefined) {
      throw new RangeError(`${entry} is not an entry of the CppInterpreter`);
    }
    super.setEntryForKind(kind, entry);
    // A method may have been given the kind before it was declined.
    this.entries[kind] = entry ?? methodKindTraits[kind].fallback!;
  }
}
