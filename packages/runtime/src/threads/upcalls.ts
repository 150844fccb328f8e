import type { Ref } from '@zerospot/arena';
import type { ReferenceKind } from '@zerospot/classfile';
import type { ClassLoaderData } from '../oops/class-loader-data.js';
import type { JavaField } from '../oops/java-field.js';
import type { Klass } from '../oops/klass.js';
import type { Method } from '../oops/method.js';
import type { NativeFunction } from '../oops/native-lookup.js';
import type { Universe } from '../oops/universe.js';
import type { Handle } from '../utilities/java-error.js';
import type { Routine } from '../utilities/routine.js';
import type { JavaThread, ThreadStatus } from './java-thread.js';

/** A bootstrap method with all that it is to be given (JVMS §5.4.3.6). */
export interface BootstrapInfo {
  readonly caller: Klass;
  /** Of the Dynamic or InvokeDynamic constant. */
  readonly index: number;
  readonly method: Handle;
  readonly name: string;
  /** A MethodType for a call site, and a Class for a constant. */
  readonly type: Handle;
  readonly staticArguments: readonly Handle[];
}

/** What a linked call site calls. The appendix, unless it is null, is its last argument. */
export interface CallSiteTarget {
  readonly method: Method;
  readonly appendix: Handle;
}

/** How `java.lang.invoke` makes the objects that constants stand for (JVMS §5.4.3.5, §5.4.3.6). */
export interface InvokeUpcalls {
  methodType(thread: JavaThread, result: Klass, parameters: readonly Klass[]): Routine<Ref>;
  methodHandle(
    thread: JavaThread,
    caller: Klass,
    kind: ReferenceKind,
    member: { readonly klass: Klass; readonly name: string; readonly type: Handle },
  ): Routine<Ref>;
  dynamicConstant(thread: JavaThread, bootstrap: BootstrapInfo): Routine<Ref>;
  callSite(thread: JavaThread, bootstrap: BootstrapInfo): Routine<CallSiteTarget>;
  /** For a call of `MethodHandle.invoke`, `invokeExact` or an access mode of VarHandle. */
  polymorphicCall(
    thread: JavaThread,
    caller: Klass,
    method: Method,
    type: Handle,
  ): Routine<CallSiteTarget>;
}

/** What the runtime reads and writes of a thread's `java.lang.Thread`. */
export interface ThreadProtocol {
  nameOf(universe: Universe, threadObject: Ref): string;
  setStatus(universe: Universe, threadObject: Ref, status: ThreadStatus): void;
  readonly interrupted: JavaField;
  /** Called as a StackOverflowError is made, which may keep the library from tidying up. */
  onStackOverflow?(thread: JavaThread): void;
}

/** The part of a ClassLibrary that a thread calls. A library leaves out what it has no classes for. */
export interface Upcalls {
  /** Makes an exception of a boot class. */
  newThrowable(thread: JavaThread, klass: Klass, message: string | undefined): Routine<Handle>;
  /** Gives one exception the stack trace of another. */
  shareStackTrace?(universe: Universe, from: Ref, to: Ref): void;
  /** Asks a user-defined loader for a class, and gives its mirror (JVMS §5.3.2). */
  loadClass?(thread: JavaThread, loader: ClassLoaderData, name: string): Routine<Ref>;
  /** Tells a user-defined loader of a class that it has defined. */
  addClass?(thread: JavaThread, klass: Klass): Routine;
  /** Lets a security manager, if there is one, refuse a class to code of a ProtectionDomain. */
  checkPackageAccess?(
    thread: JavaThread,
    loader: ClassLoaderData,
    klass: Klass,
    domain: Ref,
  ): Routine | undefined;
  /** Has an object finalized when it dies. */
  registerFinalizer?(thread: JavaThread, object: Ref): Routine;
  /** What is to run a native method that the library's tables do not bind, as JNI would. */
  findNative?(method: Method): NativeFunction | undefined;
  readonly invoke?: InvokeUpcalls;
  readonly threads?: ThreadProtocol;
}
