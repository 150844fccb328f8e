import type { Address } from '@zerospot/arena';
import {
  type BasicType,
  Global,
  MethodField,
  StackField,
  ThreadField,
} from '@zerospot/arena/constants';
import { AbstractInterpreter, wordsOf } from '@zerospot/interpreter';
import { Instruction, MethodKind, Trap } from '@zerospot/interpreter/constants';
import { FrameField, FrameType, Word } from '@zerospot/zero-stack/constants';
import {
  CodeCacheField,
  ExitField,
  Fuel,
  NMethodField,
  Reason,
  ReceiverField,
  Request,
  SpillField,
} from '../records.js';
import { Cost, mature, warm } from './heat.js';
import { Instances, type LeafCalls } from './instances.js';
import { unpackFrames } from './unpacking.js';

/** What to do next, if not to return a Trap. */
const enum Step {
  /** Look for compiled code. */
  enter = -1,
  interpret = -2,
}

/** How many of a frame's monitor slots are in use. It moves them to the front. */
export function packMonitors(i32: Int32Array, frame: Address): number {
  const first = frame + FrameField.firstMonitor;
  let count = 0;
  for (let slot = first; slot >= i32[frame + FrameField.stackBase]; slot -= Word.units) {
    const object = i32[slot];
    if (object === 0) continue;
    i32[slot] = 0;
    i32[first - count++ * Word.units] = object;
  }
  return count;
}

/**
 * A backend that runs compiled code where there is some, and an interpreter elsewhere. Like them it
 * is a function over the arena, so each OS thread has its own. What it wants compiled it asks for
 * with `Trap.counterOverflow`.
 *
 * The interpreter needs no counters: it is run for a few ticks at a time, and so stops at calls and
 * backward branches in proportion to how often they happen.
 */
export class SharkRunner extends AbstractInterpreter {
  readonly name: string;
  override readonly isSimulated: boolean;
  leafCalls: LeafCalls | undefined = undefined;
  /** If set, it serves the requests, and every trap and tick is one that the interpreter would have. */
  serveInLockstep: ((thread: Address) => void) | undefined = undefined;
  /** The thread that is running. */
  thread: Address = 0;
  private instances: Instances | undefined = undefined;
  private cache: Address = 0;
  private epoch = 0;
  private version = 0;
  /** It starts small wherever there may be compiled code to go back to. */
  private quantum = 1;
  /** The interpreter's ticks since the last sample, across any traps. */
  private unsampled = 0;
  /** What the next place adds to its heat, if it has no compiled code. */
  private heat = 0;

  constructor(readonly interpreter: AbstractInterpreter) {
    super(interpreter.arena);
    this.name = `${interpreter.name} with Shark`;
    this.isSimulated = interpreter.isSimulated;
  }

  override entryForKind(kind: MethodKind): unknown {
    return this.interpreter.entryForKind(kind);
  }

  override setEntryForKind(kind: MethodKind, entry: unknown): void {
    this.interpreter.setEntryForKind(kind, entry);
  }

  override dispose(): void {
    this.instances = undefined;
    this.interpreter.dispose();
  }

  protected execute(thread: Address): Trap {
    const { i32 } = this.arena;
    const cache = i32[Global.codeCache];
    if (cache === 0 || this.noticing) return this.interpretOnly(thread);
    if (i32[cache + CodeCacheField.version] !== this.version || cache !== this.cache)
      this.catchUp();
    this.thread = thread;
    if (i32[thread + ThreadField.ticksToInterpret] > 0) {
      const trap = this.interpretAsAsked(thread);
      if (trap !== Trap.poll || i32[thread + ThreadField.budget] <= 0) return trap;
    }
    this.heat = Cost.crossing;
    // Only a SharkFrame is taken back at once. Any other may have trapped to be retried.
    const isOurs =
      i32[thread + ThreadField.callee] !== 0 ||
      i32[i32[thread + StackField.topFrame] + FrameField.frameType] === FrameType.shark;
    for (let step: number = isOurs ? Step.enter : Step.interpret; ;) {
      step = step === Step.enter ? this.enter(thread) : this.interpret(thread);
      if (this.serveInLockstep) step = this.keepInLockstep(thread, step);
      if (step >= 0) return step;
    }
  }

  /** Spends `ThreadField.ticksToInterpret`, as a thread does after a call of C. Nothing gathers heat. */
  private interpretAsAsked(thread: Address): Trap {
    const { i32 } = this.arena;
    const budget = i32[thread + ThreadField.budget];
    const ticks = Math.min(budget, i32[thread + ThreadField.ticksToInterpret]);
    i32[thread + ThreadField.budget] = ticks;
    const trap = this.interpretOnly(thread);
    const spent = ticks - i32[thread + ThreadField.budget];
    i32[thread + ThreadField.budget] = budget - spent;
    i32[thread + ThreadField.ticksToInterpret] -= spent;
    return trap;
  }

  private keepInLockstep(thread: Address, step: number): number {
    if (step === Trap.counterOverflow) {
      this.serveInLockstep!(thread);
      this.catchUp();
      step = Step.interpret;
    }
    return step < 0 && this.arena.i32[thread + ThreadField.budget] <= 0 ? Trap.poll : step;
  }

  /** Takes up the changes to the code cache. */
  catchUp(): void {
    const { i32 } = this.arena;
    const cache = i32[Global.codeCache];
    if (cache !== this.cache || i32[cache + CodeCacheField.epoch] !== this.epoch)
      this.instances = undefined;
    this.cache = cache;
    this.epoch = i32[cache + CodeCacheField.epoch];
    this.version = i32[cache + CodeCacheField.version];
    if (i32[cache + CodeCacheField.firstModule] === 0) return;
    (this.instances ??= new Instances(this.arena, cache, this)).catchUp();
  }

  private interpretOnly(thread: Address): Trap {
    const { interpreter } = this;
    const { i32 } = this.arena;
    if (this.noticing) interpreter.noticeSafepoints();
    let trap: Trap;
    do {
      this.letInterpreterEnter(i32[thread + ThreadField.callee]);
      trap = interpreter.run(thread, i32[thread + ThreadField.budget]);
    } while (trap === Trap.counterOverflow && i32[Global.codeCache] !== 0);
    interpreter.ignoreSafepoints();
    return trap;
  }

  /** A method that has compiled code is `counted`, and at its limit, so that its calls trap. */
  letInterpreterEnter(method: Address): void {
    const { i32 } = this.arena;
    const slot = i32[method + MethodField.compiledEntry];
    if (slot > 0 && i32[Global.codeCache] !== 0)
      i32[method + MethodField.invocationCount] = slot - 1;
  }

  private interpret(thread: Address): Step | Trap {
    const { i32 } = this.arena;
    const budget = i32[thread + ThreadField.budget];
    const ticks = Math.min(budget, Math.max(1, this.quantum - this.unsampled));
    const callee = i32[thread + ThreadField.callee];
    if (callee !== 0) this.letInterpreterEnter(callee);
    const trap = this.interpreter.run(thread, ticks);
    const spent = ticks - i32[thread + ThreadField.budget];
    i32[thread + ThreadField.budget] = budget - spent;
    mature(i32, this.cache, trap === Trap.resolve ? spent - Cost.resolving : spent);
    this.unsampled += spent;
    if (trap === Trap.counterOverflow) return Step.enter;
    if (trap !== Trap.poll) return trap;
    this.heat = this.unsampled + Cost.crossing;
    this.unsampled = 0;
    this.quantum = Math.min(4 * this.quantum + 1, i32[this.cache + CodeCacheField.quantum]);
    const step = this.enter(thread);
    return step < 0 && i32[thread + ThreadField.budget] <= 0 ? Trap.poll : step;
  }

  /** Runs the compiled code of the thread's `callee`, or else of its top frame at its bcp. */
  private enter(thread: Address): Step | Trap {
    const { i32 } = this.arena;
    const callee = i32[thread + ThreadField.callee];
    if (callee !== 0) {
      const slot = i32[callee + MethodField.compiledEntry];
      if (slot === 0) {
        const step = this.warm(thread, i32[callee + MethodField.code] || callee, this.heat);
        const isNative = i32[callee + MethodField.kind] === MethodKind.native;
        return step === Step.interpret && isNative ? Trap.native : step;
      }
      const end = i32[thread + StackField.sp] + i32[callee + MethodField.parameterUnits];
      return this.runCompiled(
        thread,
        this.instances!.bySlot[slot],
        end,
        i32[thread + StackField.topFrame],
      );
    }
    const frame = i32[thread + StackField.topFrame];
    if (i32[frame + FrameField.frameType] === FrameType.entry) return Step.interpret;
    const bcp = i32[frame + FrameField.bcp];
    const method = i32[frame + FrameField.method];
    const nmethod = this.instances?.byBcp.get(bcp) ?? 0;
    if (i32[nmethod + NMethodField.slot] !== 0 && this.fits(frame, nmethod)) {
      return this.runCompiled(
        thread,
        nmethod,
        i32[frame + FrameField.locals] + Word.units,
        i32[frame + FrameField.nextFrame],
      );
    }
    // This is all that deoptimisation takes.
    i32[frame + FrameField.frameType] = FrameType.interpreter;
    const isCompiled = i32[method + MethodField.compiledEntry] !== 0;
    return this.warm(thread, isCompiled ? bcp : i32[method + MethodField.code], this.heat);
  }

  /** Whether a frame holds as many monitors as an nmethod expects, a synchronized method's own first. */
  private fits(frame: Address, nmethod: Address): boolean {
    const { i32 } = this.arena;
    const method = i32[frame + FrameField.method];
    const isCounted = i32[method + MethodField.kind] === MethodKind.counted;
    const kind = i32[method + (isCounted ? MethodField.countedKind : MethodField.kind)];
    if (kind === MethodKind.zerolocals_synchronized && i32[frame + FrameField.firstMonitor] === 0)
      return false;
    return packMonitors(i32, frame) === i32[nmethod + NMethodField.monitors];
  }

  private warm(thread: Address, bcp: Address, heat: number): Step | Trap {
    const { i32 } = this.arena;
    return warm(i32, this.cache, bcp, heat)
      ? this.request(thread, Request.compile, 0)
      : Step.interpret;
  }

  private request(thread: Address, request: Request, argument: number): Trap {
    const { i32 } = this.arena;
    i32[thread + ThreadField.trapArgument] = request;
    i32[thread + ThreadField.secondTrapArgument] = argument;
    return Trap.counterOverflow;
  }

  /** Asks for a larger stack, unless this one is known to be the largest. */
  private growStack(thread: Address, room: number, otherwise: Step): Step | Trap {
    const { i32 } = this.arena;
    const isLargest = i32[thread + ThreadField.largestStack] === i32[thread + StackField.base];
    if (isLargest || this.serveInLockstep) return otherwise;
    return this.request(thread, Request.stack, room * Fuel.roomUnits);
  }

  /** @param end Where sp will stand once the arguments or the frame are gone, and `caller` is on top. */
  private runCompiled(
    thread: Address,
    nmethod: Address,
    end: Address,
    caller: Address,
  ): Step | Trap {
    const { i32 } = this.arena;
    const budget = i32[thread + ThreadField.budget];
    if (budget <= 0) return Trap.poll;
    const base = i32[thread + StackField.base];
    const room = Math.min(
      ((i32[thread + StackField.sp] - base) / Fuel.roomUnits) | 0,
      Fuel.maximumRoom,
    );
    if (room < i32[nmethod + NMethodField.room]) {
      return this.growStack(thread, 2 * i32[nmethod + NMethodField.room], Step.interpret);
    }
    const rate = this.serveInLockstep ? 1 : Fuel.ticksPerBudget;
    // It leaves when they fall below zero.
    const ticks = Math.min(budget * rate - 1, Fuel.maximumTicks);
    i32[thread + ThreadField.spillTop] = base;
    const adapter = i32[nmethod + NMethodField.adapter];
    const fuel = this.instances!.enter(
      thread,
      adapter,
      i32[nmethod + NMethodField.slot],
      (ticks << Fuel.tickShift) | room,
      end,
    );

    i32[thread + ThreadField.callee] = 0;
    i32[thread + StackField.topFrame] = caller;
    const left = fuel < 0 ? i32[base + SpillField.fuel] : fuel;
    const taken = ticks - ((left + Fuel.borrow) >> Fuel.tickShift);
    const spent = ((taken + rate - 1) / rate) | 0;
    i32[thread + ThreadField.budget] = Math.max(0, budget - spent);
    mature(i32, this.cache, taken);
    if (fuel < 0) {
      const exit = i32[base + SpillField.exit];
      i32[thread + StackField.sp] = end;
      unpackFrames(this.arena, thread);
      this.quantum = 1;
      if (left & Fuel.borrow && room < Fuel.maximumRoom)
        return this.growStack(thread, 2 * room, Step.enter);
      return this.afterExit(thread, exit);
    }
    const type: BasicType = i32[i32[nmethod + NMethodField.method] + MethodField.resultType];
    i32[thread + StackField.sp] = end - wordsOf(type) * Word.units;
    i32[caller + FrameField.bcp] += Instruction.units;
    this.heat = Cost.crossing;
    if (i32[caller + FrameField.frameType] === FrameType.shark) this.quantum = 1;
    return budget > spent || i32[caller + FrameField.frameType] === FrameType.entry
      ? Step.enter
      : Trap.poll;
  }

  private afterExit(thread: Address, exit: Address): Step | Trap {
    const { i32 } = this.arena;
    const nmethod = i32[exit + ExitField.nmethod];
    const reason: Reason = i32[exit + ExitField.reason];
    // A poll would have come all the same, so it is no reason to compile what it has interrupted.
    this.heat =
      reason === Reason.poll ? 1 : reason === Reason.call ? Cost.unwinding : Cost.crossing;
    if (reason === Reason.call) {
      // There is no callee where the vtable has yet to be filled.
      return i32[thread + ThreadField.callee] === 0 ? this.reexecute(thread) : Step.enter;
    }
    if (reason === Reason.throw) {
      i32[thread + ThreadField.trapArgument] = i32[i32[thread + StackField.sp]];
      return Trap.athrow;
    }
    if (reason === Reason.transfer) return Step.enter;
    if (reason === Reason.slowPath) return this.reexecute(thread);
    const key = i32[nmethod + NMethodField.bcp] || i32[nmethod + NMethodField.method];
    if (reason === Reason.poll) {
      return i32[nmethod + NMethodField.credit] < 0
        ? this.request(thread, Request.optimize, key)
        : Step.enter;
    }
    const profile = i32[exit + ExitField.profile];
    if (reason === Reason.unreached) i32[profile]++;
    if (reason === Reason.receiver) i32[profile + ReceiverField.others]++;
    this.reexecute(thread);
    return --i32[nmethod + NMethodField.tolerance] < 0
      ? this.request(thread, Request.recompile, key)
      : Step.interpret;
  }

  /** Leaves the top frame's instruction to the interpreter. */
  private reexecute(thread: Address): Step {
    const { i32 } = this.arena;
    if (i32[thread + ThreadField.callee] === 0) {
      i32[i32[thread + StackField.topFrame] + FrameField.frameType] = FrameType.interpreter;
    }
    return Step.interpret;
  }
}
