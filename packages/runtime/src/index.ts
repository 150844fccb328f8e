export { type JavaArgument, JavaCalls, registerFinalizer } from './calls/java-calls.js';
export {
  type Intrinsic,
  intrinsic,
  type NativeFunction,
  type NativeResult,
  natives,
  type NativeTable,
  nothingToDo,
} from './calls/natives.js';
export { canAccessMember, classAccessError, nestHostOf } from './classes/access.js';
export { type ClassRequest, defineClass } from './classes/class-definition.js';
export type { ClassLoaderData } from './classes/class-loader-data.js';
export { methodTypeOf } from './classes/dynamic-linking.js';
export { initializeClass } from './classes/initialization.js';
export { findSignaturePolymorphic, type LinkInfo, LinkResolver } from './classes/link-resolver.js';
export { linkClass } from './classes/linking.js';
export { selectMethod } from './classes/method-selection.js';
export { ALL_MODULES, ALL_UNNAMED, type ModuleEntry } from './classes/modules.js';
export {
  type ByteString,
  type ChildState,
  type FileStatus,
  type FileSystemStatus,
  type FileTarget,
  type Host,
  HostError,
  type HostEvent,
  type InterfaceAddress,
  type OpenOptions,
  type Platform,
  type SpawnRequest,
} from './host.js';
export {
  type Handle,
  JavaError,
  javaLang,
  JavaThrowable,
  nonNull,
  OSThreadError,
  VmError,
} from './java-error.js';
export {
  allocateOrCollect,
  collect,
  CollectionStatistics,
  describeReferences,
  PENDING_REFERENCES,
} from './memory/collection.js';
export { FrameLayouts, kindsOf } from './memory/frame-roots.js';
export type { Mapping } from './memory/native-memory.js';
export { box, unbox } from './oops/boxing.js';
export type { Field } from './oops/field.js';
export { type JavaField, javaField } from './oops/java-field.js';
export type { Klass } from './oops/klass.js';
export { isCloneable } from './oops/klass-table.js';
export { externalMethodName, type Method } from './oops/method.js';
export type { AssertionDirective, InvocationCounters, VmFlags, VmOptions } from './options.js';
export type { Routine } from './routine.js';
export { awaitedLock, findDeadlocks, lockOwner, ownedSynchronizers } from './threads/deadlocks.js';
export {
  type OSThreadFactory,
  type OSThreadStart,
  runOSThread,
} from './threads/os-thread-entry.js';
export { resumeThreads } from './snapshot/restore.js';
export { takeSnapshot } from './snapshot/save.js';
export { readSnapshot, type Snapshot } from './snapshot/snapshot.js';
export { type JavaThread, ThreadStatus } from './threads/java-thread.js';
export {
  backtraceDepth,
  backtraceFrame,
  backtraceOrigin,
  callerClass,
  captureBacktrace,
  forEachFrame,
  isCallPlumbing,
  type JavaFrame,
  javaFrames,
  monitorsOf,
} from './threads/stack-walk.js';
export { SIGQUIT } from './threads/thread-dump.js';
export { whereabouts } from './threads/whereabouts.js';
export { isThrown, materialize } from './traps/exceptions.js';
export { serveTrap } from './traps/interpreter-runtime.js';
export { Vm } from './vm.js';
