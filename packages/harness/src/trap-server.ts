import type { Ref } from '@zerospot/arena';
import { BasicType, InitState, MethodField, ThreadField } from '@zerospot/arena/constants';
import { Access } from '@zerospot/classfile/constants';
import { type InterpreterFrame, setFrameShape } from '@zerospot/zero-stack';
import { FrameField, Word } from '@zerospot/zero-stack/constants';
import { Instruction, MethodKind, Trap } from '@zerospot/interpreter/constants';
import { type JavaValue, narrow, popValue, pushValue, wordsOf } from '@zerospot/interpreter';
import { bciOf, bcpOf, Rewriter } from '@zerospot/interpreter';
import { builtInEntries } from './built-in-classes.js';
import { type HarnessMethod, has } from './harness-class.js';
import type { Harness, HarnessOptions, Outcome } from './harness.js';
import { Initializers } from './initializers.js';
import { JavaException } from './java-exception.js';
import { Monitors } from './monitors.js';
import { builtInNatives, type HarnessNative } from './natives.js';
import { resolveInstruction } from './resolver.js';

/** What the traps from `Trap.nullPointer` on throw. */
const EXCEPTIONS = [
  'NullPointerException',
  'ArrayIndexOutOfBoundsException',
  'ArithmeticException',
  'NegativeArraySizeException',
  'ClassCastException',
  'ArrayStoreException',
];

/** Plays the runtime's part of the contract, for one thread. */
export class TrapServer {
  private readonly rewriter: Rewriter;
  private readonly monitors: Monitors;
  private readonly initializers: Initializers;
  private readonly natives: Readonly<Record<string, HarnessNative>>;
  private readonly messages = new Map<Ref, string>();
  private resultType = BasicType.void;

  constructor(
    private readonly harness: Harness,
    private readonly options: HarnessOptions,
  ) {
    this.rewriter = new Rewriter(harness.arena, options);
    this.monitors = new Monitors(harness.stack);
    this.initializers = new Initializers(harness);
    this.natives = { ...builtInNatives(harness), ...options.natives };
  }

  /** Gives up any call that has not ended, and makes a new one. */
  start(method: HarnessMethod, values: readonly JavaValue[]): void {
    const { interpreter, stack } = this.harness;
    for (let frame = stack.topFrame; frame; frame = stack.topFrame) {
      if (frame.isInterpreterFrame()) this.monitors.releaseAll(frame);
      stack.popFrame();
    }
    while (this.initializers.isRunning) this.initializers.fail();
    this.forgetCall();
    this.resultType = method.resultType;
    interpreter.callStub(stack, 0, method.address, method.parameterTypes, values);
    this.initializers.require(method.holder);
  }

  serve(trap: Trap): Outcome | undefined {
    const { arena, interpreter, stack, thread } = this.harness;
    if (trap === Trap.athrow) return this.unwind(arena.i32[thread + ThreadField.trapArgument]);
    if (trap === Trap.returned && !this.initializers.isRunning) {
      return { value: interpreter.resultHandler(stack, this.resultType) };
    }
    try {
      this.perform(trap);
      return undefined;
    } catch (error) {
      if (!(error instanceof JavaException)) throw error;
      return this.unwind(this.materialize(error));
    }
  }

  link({ address, member, signature, parameterWords }: HarnessMethod): void {
    const { arena } = this.harness;
    if (arena.i32[address + MethodField.kind] !== MethodKind.unlinked) return;
    const code = member.attribute('Code');
    const isSynchronized = has(member, Access.synchronized);
    if (code) {
      const { maxLocals, maxStack } = code;
      setFrameShape(arena, address, { parameterWords, maxLocals, maxStack });
      const source = { code, isSynchronized, isTrusted: false, knownResolution: () => undefined };
      this.rewriter.link(address, source);
    } else if (has(member, Access.native)) {
      const kind = isSynchronized ? MethodKind.native_synchronized : MethodKind.native;
      this.rewriter.setKind(address, builtInEntries[signature] ?? kind);
    } else {
      this.rewriter.setKind(address, MethodKind.abstract);
    }
  }

  private get frame(): InterpreterFrame {
    return this.harness.stack.topFrame!.asInterpreterFrame();
  }

  private perform(trap: Trap): void {
    const { arena, classes, stack, thread } = this.harness;
    const { i32 } = arena;
    const callee = (): HarnessMethod => classes.methodAt(i32[thread + ThreadField.callee]);
    const bcp = i32[stack.topFrameAddress + FrameField.bcp];
    const a = i32[bcp] >>> Instruction.aShift;
    const b = i32[bcp + Instruction.b];
    switch (trap) {
      case Trap.poll:
      case Trap.step:
        return;
      case Trap.returned:
        return this.initializers.finish();
      case Trap.lockMethod:
        return this.monitors.lock(this.frame.monitor(0));
      case Trap.resolve:
        return this.resolve(this.frame);
      case Trap.vtableMiss:
        return classes.fillVtable(classes.of(i32[stack.sp + a]), b);
      case Trap.selectorMiss: {
        const klass = classes.at(i32[thread + ThreadField.trapArgument]);
        return classes.fillSelector(klass, i32[thread + ThreadField.secondTrapArgument]);
      }
      case Trap.allocate:
        this.allocate(classes.at(b).name, classes.at(b).file ? 0 : 1);
        return this.harness.heap.refillTlab(thread);
      case Trap.multianewarray:
        return this.allocate(classes.at(b).name, a);
      case Trap.monitorenter:
        this.monitors.enter(
          this.frame,
          i32[this.frame.method + MethodField.frameUnits] / Word.units,
        );
        return this.continueAfter();
      case Trap.monitorexit:
        this.monitors.exit(this.frame);
        return this.continueAfter();
      case Trap.returnUnlocking:
        return this.returnUnlocking(this.frame);
      case Trap.linkMethod:
        return this.link(callee());
      case Trap.native:
        return this.callNative(callee());
      case Trap.stackOverflow:
        throw new JavaException('StackOverflowError');
      case Trap.abstractMethod:
        throw new JavaException('AbstractMethodError', callee().signature);
      default:
        if (trap - Trap.nullPointer in EXCEPTIONS) {
          throw new JavaException(EXCEPTIONS[trap - Trap.nullPointer]);
        }
        throw new RangeError(`nothing that the harness sets up raises the trap ${trap}`);
    }
  }

  private continueAfter(): void {
    const { arena, stack } = this.harness;
    arena.i32[stack.topFrameAddress + FrameField.bcp] += Instruction.units;
  }

  private resolve({ method: record, bcp }: InterpreterFrame): void {
    const { harness, initializers } = this;
    const method = harness.classes.methodAt(record);
    const bci = bciOf(harness.arena, record, bcp);
    const own = this.options.resolve?.(method, bci);
    const [resolution, klass] = own ? [own] : resolveInstruction(harness, method, bci);
    if (klass && !initializers.require(klass)) return;
    const isGuarded = klass && initializers.stateOf(klass) !== InitState.initialized;
    this.rewriter.resolve(record, bcp, resolution, isGuarded ? klass.address : 0);
  }

  private allocate(className: string, dimensions: number): void {
    const { heap, stack } = this.harness;
    const lengths = Array.from({ length: dimensions }, () => stack.pop()).reverse();
    if (lengths.some((length) => length < 0)) throw new JavaException('NegativeArraySizeException');
    const newArray = (depth: number): Ref => {
      const array = heap.newArray(className.slice(depth), lengths[depth]);
      const rows = depth + 1 < dimensions ? heap.elements(array) : [];
      for (let index = 0; index < rows.length; index++) rows[index] = newArray(depth + 1);
      return array;
    };
    stack.push(dimensions === 0 ? heap.newInstance(className) : newArray(0));
    this.continueAfter();
  }

  private callNative({ signature, parameterTypes, resultType }: HarnessMethod): void {
    const { stack } = this.harness;
    const native = this.natives[signature] as ((...values: JavaValue[]) => JavaValue) | undefined;
    if (native === undefined) throw new JavaException('UnsatisfiedLinkError', signature);
    this.forgetCall();
    const values = parameterTypes.toReversed().map((type) => popValue(stack, type));
    this.leaveResult(resultType, native(...values.reverse()));
  }

  private returnUnlocking(frame: InterpreterFrame): void {
    const { classes, stack } = this.harness;
    const { member, resultType } = classes.methodAt(frame.method);
    if (!this.monitors.isBalanced(frame, has(member, Access.synchronized))) {
      throw new JavaException('IllegalMonitorStateException');
    }
    this.monitors.releaseAll(frame);
    // Floating-point results move as bits, which keeps a NaN's payload.
    const narrowType = resultType === BasicType.float ? BasicType.int : resultType;
    const type = wordsOf(resultType) === 2 ? BasicType.long : narrowType;
    const result = type === BasicType.void ? 0 : popValue(stack, type);
    stack.popFrame();
    this.leaveResult(type, result);
  }

  private leaveResult(type: BasicType, result: JavaValue): void {
    const narrowed = typeof result === 'bigint' ? result : narrow(type, result);
    if (type !== BasicType.void) pushValue(this.harness.stack, type, narrowed);
    this.continueAfter();
  }

  private forgetCall(): void {
    const { arena, thread } = this.harness;
    arena.i32[thread + ThreadField.callee] = arena.i32[thread + ThreadField.noticed] = 0;
  }

  private materialize({ className, message }: JavaException): Ref {
    const { arena, classes, heap } = this.harness;
    const isFull = heap.top + 2 * Word.units > arena.heap.end;
    const exception = isFull
      ? arena.immortal.allocate(2 * Word.units)
      : heap.newInstance(className);
    arena.i32[exception] = classes.get(className).address;
    if (message !== '') this.messages.set(exception, message);
    return exception;
  }

  /** JVMS §2.10. Returns the outcome if nothing catches the exception. */
  private unwind(exception: Ref): Outcome | undefined {
    const { arena, classes, stack } = this.harness;
    this.forgetCall();
    for (let frame = stack.topFrame; frame; stack.popFrame(), frame = stack.topFrame) {
      const { supertypes } = classes.of(exception);
      const isA = (name: string): boolean => supertypes.some((each) => each.name === name);
      if (frame.isInterpreterFrame()) {
        const { member } = classes.methodAt(frame.method);
        const { exceptionTable, pool } = member.attribute('Code')!;
        const bci = bciOf(arena, frame.method, frame.bcp);
        const handler = exceptionTable.find(
          ({ startPc, endPc, catchType }) =>
            bci >= startPc && bci < endPc && (catchType === 0 || isA(pool.className(catchType))),
        );
        if (handler) {
          frame.bcp = bcpOf(arena, frame.method, handler.handlerPc);
          stack.sp = frame.stackBase;
          stack.push(exception);
          return undefined;
        }
        if (!this.monitors.isBalanced(frame, has(member, Access.synchronized))) {
          exception = this.materialize(new JavaException('IllegalMonitorStateException'));
        }
        this.monitors.releaseAll(frame);
      } else if (this.initializers.isRunning) {
        this.initializers.fail();
        const wrapper = new JavaException('ExceptionInInitializerError', supertypes[0].name);
        if (!isA('java/lang/Error')) exception = this.materialize(wrapper);
      }
    }
    const thrown = classes.of(exception).name;
    const message = this.messages.get(exception);
    return message === undefined ? { thrown } : { thrown, message };
  }
}
