export {
  type ClassLibrary,
  type Intrinsic,
  intrinsic,
  type JavaThread,
  mathIntrinsics,
  type NativeFunction,
  natives,
  type NativeTable,
  nothingToDo,
} from './class-library.js';
export { resolveClassAt } from './classes/class-constants.js';
export {
  checkPackageAccess,
  defineClass,
  findClass,
  resolveClass,
  resolveType,
} from './classes/class-loading.js';
export { methodTypeOf } from './classes/dynamic-linking.js';
export { initializeClass } from './classes/initialization.js';
export { JavaCalls } from './classes/java-calls.js';
export {
  findSignaturePolymorphic,
  type LinkInfo,
  LinkResolver,
  lookUpMethod,
  lookUpField,
} from './classes/link-resolver.js';
export { linkClass } from './classes/linking.js';
export type { CheckedClasses, ClassChecks } from './oops/class-checks.js';
export { nestHostOf } from './classes/member-access.js';
export type { ByteString } from './host/bytes.js';
export { drivePath, rootedPath } from './host/drive-letters.js';
export { describeErrno, Errno, HostError, refusing, unsupported } from './host/errors.js';
export {
  type Attributes,
  type Files,
  type Locks,
  type OpenOptions,
  Readiness,
  type Watches,
  type Whence,
} from './host/files.js';
export type { Capabilities, Host, HostEvent, Platform } from './host/host.js';
export { type HostMethod, interpose } from './host/interpose.js';
export type { Inflated, Inflaters } from './host/inflaters.js';
export type { Job } from './host/job.js';
export type { CFunction, CType, Machine } from './host/machine.js';
export type { MappingMode, Mappings } from './host/mappings.js';
export {
  AddressFamily,
  type InterfaceAddress,
  type InterfaceStatus,
  type IpAddress,
  type Names,
  type Network,
  type SocketAddress,
  type SocketOption,
  SocketType,
} from './host/network.js';
export type { FileStatus, FileSystemStatus, FileTarget, Paths } from './host/paths.js';
export {
  type Child,
  type Processes,
  SIGQUIT,
  type SignalAction,
  type Signals,
  type SpawnRequest,
} from './host/processes.js';
export type { PollEntry, Selectors } from './host/selectors.js';
export type { Accounts, Locales } from './host/settings.js';
export {
  allocateOrCollect,
  collect,
  CollectionStatistics,
  type GcInfo,
  type MemoryUsage,
  type MemoryUsages,
  memoryUsages,
  PENDING_REFERENCES,
} from './memory/collection.js';
export { Reachability } from './memory/reachability.js';
export { type Mapping, memoryFault } from './memory/native-memory.js';
export { box, unbox } from './oops/boxing.js';
export { classAccessError } from './oops/class-access.js';
export type { ClassRequest } from './oops/class-definition.js';
export type { ClassLoaderData } from './oops/class-loader-data.js';
export { type Field, INJECTED_ID } from './oops/field.js';
export { FrameLayouts, kindsOf } from './oops/frame-layouts.js';
export type {
  JavaClasses,
  LinkageDialect,
  LoaderTraits,
  SealingRule,
  SpecialClass,
} from './oops/java-classes.js';
export { type FieldAccess, injectedField, type JavaField, javaField } from './oops/java-field.js';
export { type Klass, packageOf } from './oops/klass.js';
export { externalMethodName, type Method } from './oops/method.js';
export { type MethodFilter, methodFilter } from './oops/method-filter.js';
export { fillVtableEntry, selectMethod } from './oops/method-selection.js';
export { ALL_MODULES, ALL_UNNAMED, type ModuleEntry } from './oops/modules.js';
export type { NativeResult } from './oops/native-lookup.js';
export { checkedArraySize, klassOfSuspect } from './oops/objects.js';
export type { BootSources } from './oops/system-dictionary.js';
export type { Universe } from './oops/universe.js';
export {
  type OSThreadFactory,
  type OSThreadStart,
  runOSThread,
} from './scheduling/os-thread-entry.js';
export { archiveCandidates, buildArchive } from './build-archive.js';
export type { ArchiveStore, DynamicArchive } from './snapshot/dynamic-archive.js';
export type { ImageReader } from './snapshot/image.js';
export { takeSnapshot } from './snapshot/save.js';
export { readSnapshot, type Snapshot } from './snapshot/snapshot.js';
export { arraycopy, clone } from './threads/copying.js';
export { isThrown, inJavaTerms, materialize } from './threads/exceptions.js';
export {
  argumentValue,
  type JavaArgument,
  type JavaCallWrapper,
  resultTypeIn,
} from './threads/java-call.js';
export type {
  Continuation,
  ContinuationEntry,
  Pinning,
  Preemption,
} from './threads/continuation.js';
export { type Compiler, type InvocationCounters, ThreadStatus } from './threads/java-thread.js';
export { fixedStack, growingStack } from './threads/stack-block.js';
export {
  forEachFrame,
  forEachFrameOf,
  type FrameVisitor,
  type JavaFrame,
  javaFrames,
  monitorsOf,
  stacksOf,
  type WalkExtent,
} from './threads/stack-walk.js';
export type {
  BootstrapInfo,
  CallSiteTarget,
  InvokeUpcalls,
  ThreadProtocol,
  Upcalls,
} from './threads/upcalls.js';
export { FatalError } from './threads/fatal-error.js';
export { whereabouts } from './threads/whereabouts.js';
export { withdrawKinds } from './traps/declined-kinds.js';
export { serveTrap } from './traps/interpreter-runtime.js';
export { linkMethod } from './traps/method-linker.js';
export { returnFromFrame } from './traps/native-calls.js';
export { waitOnMonitor } from './traps/preemption.js';
export { callLeafNative } from './traps/native-calls.js';
export { abandon } from './traps/unwinding.js';
export type { AssertionDirective, VmFlags } from './utilities/flags.js';
export type { ForeignHeap } from './utilities/foreign-heap.js';
export {
  type Handle,
  JavaError,
  javaLang,
  JavaThrowable,
  nonNull,
  VmError,
} from './utilities/java-error.js';
export type { Routine } from './utilities/routine.js';
export { Vm, type VmOptions } from './vm.js';
