import type { Ref } from '@zerospot/arena';
import { BasicType, ThreadField } from '@zerospot/arena/constants';
import type { JavaValue } from '@zerospot/interpreter';
import {
  inJavaTerms,
  javaLang,
  type JavaThread,
  JavaThrowable,
  type Klass,
  materialize,
  nonNull,
  type Routine,
  type Vm,
} from '@zerospot/runtime';
import type { JavaVm } from './java-vm.js';
import { CType, type JniFunction, type JniResult, type JniType } from './jni-function.js';
import { Mailbox, Request, Status } from './machine/layouts.js';
import { NativeThread, type Profile } from './machine/native-thread.js';
import { textAt } from './modified-utf8.js';
import { crashInLinker, crashOf, misuse, NativeCrash } from './native-crash.js';
import { KIND_MASK, LocalReferences, ReferenceKind } from './references.js';

/** How many requests are served between two looks at the clock. */
const REQUESTS_PER_LOOK = 1024;

/** Compiled code must be left for each call of C. If the next comes this soon, interpreting is quicker. */
const TICKS_OF_AN_EXIT = 128;

/** What a Java thread keeps for the C code that it calls, or that it stands for. */
export class JniEnvironment {
  readonly vm: Vm;
  readonly native: NativeThread;
  readonly locals: LocalReferences = new LocalReferences();
  pendingException: Ref = 0;
  /** The objects that MonitorEnter has locked, once for each time. */
  readonly monitors: Ref[] = [];
  /** Whether C is inside `dlopen` or `dlclose`. */
  isInLinker = false;
  /** For each call of C that is under way, how many frames of local references lie under its own. */
  private readonly calls: number[] = [];
  private requests = 0;
  /** Whether the first frame is C's own, and C has not asked to be detached. */
  private isAttached = false;
  /** What C gets as the thread ends. One that ends before it is served has failed to attach. */
  private lastAnswer = Status.error;

  /** @param attached A thread that C has made. */
  constructor(
    readonly jvm: JavaVm,
    readonly thread: JavaThread,
    attached?: NativeThread,
  ) {
    this.vm = thread.vm;
    this.native = attached ?? new NativeThread(jvm.threads);
    thread.jniEnvironment = this;
  }

  /** The object behind a `jobject` of any kind. */
  resolve(reference: number): Ref {
    if ((reference & KIND_MASK) === ReferenceKind.local) return this.locals.get(reference);
    return reference === 0 ? 0 : this.jvm.globals.get(reference);
  }

  /** PopLocalFrame, which leaves a native method's own frame alone. */
  popLocalFrame(): void {
    const { frameCount } = this.locals;
    if (frameCount > (this.calls.at(-1) ?? -1) + 1) this.locals.popFrames(frameCount - 1);
  }

  /** Begins a call of C. Put its arguments in the Mailbox, `prepareCall` there, and then `call`. */
  beginCall(): void {
    if (this.calls.length > 1 && !this.native.hasStackRoom()) throw javaLang('StackOverflowError');
    this.vm.arena.i32[this.thread.address + ThreadField.ticksToInterpret] = TICKS_OF_AN_EXIT;
    this.calls.push(this.locals.frameCount);
    this.locals.pushFrame();
  }

  /**
   * Runs C until it returns. That takes no routine if C is quick, and asks for nothing that does.
   *
   * @param resultOf Reads the result from the Mailbox, unless C has left an exception to be thrown.
   */
  call<Result extends JniResult>(
    profile: Profile,
    resultOf: (env: JniEnvironment) => Result,
  ): Result | Routine<Result> {
    const rest = this.advance(profile);
    return rest ? this.finishCall(profile, rest, resultOf) : this.endCall(resultOf);
  }

  /** Serves a thread that C has made, until that detaches. */
  *serveAttached(profile: Profile): Routine {
    this.isAttached = true;
    for (let rest; (rest = this.advance(profile));) yield* rest;
    this.isAttached = false;
    this.lastAnswer = Status.ok;
    this.throwPending();
  }

  visitRoots(visit: (ref: Ref) => Ref): void {
    this.locals.visit(visit);
    this.pendingException = visit(this.pendingException);
    this.monitors.forEach((object, index, all) => (all[index] = visit(object)));
  }

  /** Its Java thread has ended. */
  dispose(): void {
    const { monitors, gcLocker } = this.vm;
    for (const object of this.monitors)
      if (monitors.isOwner(this.thread, object)) monitors.exit(this.thread, object);
    while (gcLocker.isHeldBy(this.thread)) gcLocker.unlock(this.thread);
    this.dismissIfIdle();
  }

  /** Lets its OS thread go, unless C has frames there that could still run. */
  dismissIfIdle(): boolean {
    const isIdle = this.calls.length === 0 && !this.isAttached;
    if (isIdle) this.native.dismiss(this.lastAnswer);
    return isIdle;
  }

  private *finishCall<Result>(
    profile: Profile,
    first: Routine,
    resultOf: (env: JniEnvironment) => Result,
  ): Routine<Result> {
    for (let rest: Routine | undefined = first; rest; rest = this.advance(profile)) yield* rest;
    return this.endCall(resultOf);
  }

  private endCall<Result>(resultOf: (env: JniEnvironment) => Result): Result {
    const result = this.pendingException === 0 ? resultOf(this) : undefined;
    this.locals.popFrames(this.calls.pop()!);
    this.throwPending();
    return result!;
  }

  private throwPending(): void {
    if (this.pendingException === 0) return;
    const exception = this.thread.handle(this.pendingException);
    this.pendingException = 0;
    throw new JavaThrowable(exception);
  }

  /** Serves C's requests. Gives a routine that must run before it can go on, unless C is done. */
  private advance(profile: Profile): Routine | undefined {
    const { native, thread, vm } = this;
    for (;;) {
      const request = native.run(profile);
      if (request === Request.returned) return undefined;
      if (request === Request.none) return native.awaitStop(thread);
      if (request === Request.crashed) throw this.crash();
      if (request === Request.detach && this.calls.length === 0) return undefined;
      if (
        request >= Request.upcall &&
        native.pointer(Mailbox.calledVm) !== this.jvm.threads.address
      )
        throw new NativeCrash('C code has made an upcall on a thread that belongs to another VM');
      const rest = this.serve(this.jvm.functionFor(request));
      if (rest) return rest;
      const isLate = ++this.requests % REQUESTS_PER_LOOK === 0 && vm.scheduler.isSliceLate;
      if (isLate || (vm.heap.collectionRequested && !vm.gcLocker.isLocked))
        return thread.yieldSlice();
    }
  }

  private crash(): Error {
    const method = this.thread.topMethod;
    let where = method ? `the native method ${method}` : 'a thread that C has attached';
    if (method?.name === 'linkToNative') where = 'a foreign function';
    if (this.isInLinker) crashInLinker(this.jvm.threads, this.native, this.thread);
    return crashOf(this.jvm.threads, this.native, where);
  }

  private serve(served: JniFunction): Routine | undefined {
    const body = served.body as (...values: unknown[]) => JniResult | Routine<JniResult>;
    const types = served.parameters;
    let outcome: ReturnType<typeof body>;
    try {
      outcome = body(
        this,
        types.length > 0 ? this.argument(types[0], 1) : undefined,
        types.length > 1 ? this.argument(types[1], 2) : undefined,
        types.length > 2 ? this.argument(types[2], 3) : undefined,
        types.length > 3 ? this.argument(types[3], 4) : undefined,
      );
    } catch (error) {
      outcome = failing(inJavaTerms(error));
    }
    if (typeof outcome === 'object') return this.serveSlowly(served.result, outcome);
    this.answer(served.result, outcome);
    return undefined;
  }

  private *serveSlowly(type: JniType, routine: Routine<JniResult>): Routine {
    const { thread } = this;
    const mark = thread.handleMark;
    // Java may call C again, which must not find an exception that is not its own.
    let exception = thread.handle(this.pendingException);
    this.pendingException = 0;
    try {
      this.answer(type, yield* routine);
    } catch (error) {
      exception = yield* materialize(thread, error);
      this.answer(type, type === CType.status ? Status.error : 0);
    }
    this.pendingException ||= exception.ref;
    thread.releaseHandles(mark);
  }

  /** No function has more than one floating-point parameter, or any after it. */
  private argument(type: JniType, index: number): unknown {
    const { native } = this;
    const place = Mailbox.integers + 8 * index;
    switch (type) {
      case BasicType.object:
        return this.resolve(native.int(place));
      case CType.reference:
        return native.int(place);
      case CType.pointer:
        return native.pointer(place);
      case CType.class:
        return this.klassOf(this.resolve(native.int(place)));
      case CType.method:
        return this.jvm.methods.get(native.int(place));
      case CType.field:
        return this.jvm.fields.get(native.int(place));
      case CType.text:
        return textAt(this.jvm.memory, native.pointer(place));
      case BasicType.float:
      case BasicType.double:
        return native.load(Mailbox.floats, type);
      default:
        return native.load(place, type as BasicType);
    }
  }

  private klassOf(mirror: Ref): Klass {
    const { objects } = this.vm;
    if (objects.klassOf(nonNull(mirror)).name !== 'java/lang/Class')
      throw misuse(`a ${objects.klassOf(mirror).externalName} as a class`);
    return objects.klassOfMirror(mirror);
  }

  private answer(type: JniType, result: JniResult): void {
    const { native } = this;
    const value = typeof result === 'boolean' ? +result : ((result ?? 0) as JavaValue);
    if (type === BasicType.object) {
      native.setInt(Mailbox.results, this.locals.add(value as Ref));
    } else if (type !== BasicType.void) {
      const isFloat = type === BasicType.float || type === BasicType.double;
      native.store(isFloat ? Mailbox.results + 16 : Mailbox.results, type as BasicType, value);
    }
    native.prepareAnswer();
  }
}

// eslint-disable-next-line require-yield
function* failing(error: unknown): Routine {
  throw error;
}
