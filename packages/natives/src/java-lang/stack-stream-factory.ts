import type { Ref } from '@zerospot/arena';
import {
  forEachFrameOf,
  type Handle,
  JavaCalls,
  javaField,
  type JavaFrame,
  javaFrames,
  javaLang,
  type JavaThread,
  monitorsOf,
  natives,
  nothingToDo,
  stacksOf,
  nonNull,
  type Routine,
  type Vm,
} from '@zerospot/runtime';
import type { ZeroStack } from '@zerospot/zero-stack';
import { isCallerSensitive } from '../java-lang-invoke/member-name.js';
import { isCallPlumbing } from '../java-lang-reflect/callers.js';
import { classArray } from '../java-lang-reflect/members.js';
import { mountedInScope, suspendedStacks } from '../jdk-internal/continuation.js';
import { isHiddenFrame } from './backtrace.js';
import { classFrames, type FrameStore, memberFrames } from './stack-frame-info.js';

const FACTORY = 'java/lang/StackStreamFactory';
const WALKER = `${FACTORY}$AbstractStackWalker`;
const BUFFER = '[Ljava/lang/Object;';
const CONTINUATION = 'Ljdk/internal/vm/ContinuationScope;Ljdk/internal/vm/Continuation;';

/** The modes of a walk, by the names of the library's constants, of which each release has some. */
const MODES = {
  FILL_CLASS_REFS_ONLY: 2,
  CLASS_INFO_ONLY: 2,
  GET_CALLER_CLASS: 4,
  SHOW_HIDDEN_FRAMES: 0x20,
  FILL_LIVE_STACK_FRAMES: 0x100,
};

const monitorsField = javaField('java/lang/LiveStackFrameInfo', 'monitors');

interface WalkedFrame extends JavaFrame {
  /** In a walk of live frames, with which release 21 shows what pins a virtual thread. */
  readonly monitors?: readonly Handle[];
}

/** A walk in progress. */
interface Walk {
  readonly mode: number;
  readonly store: FrameStore;
  /** Those that are yet to be fetched, oldest first. */
  readonly frames: WalkedFrame[];
}

/** The part of the library's buffer that a batch of frames may fill. */
interface Batch {
  readonly buffer: Ref;
  readonly start: number;
  readonly end: number;
}

class StackWalks {
  readonly byAnchor = new Map<bigint, Walk>();
  lastAnchor = 0n;
}

function isOfWalker({ method: { holder } }: JavaFrame): boolean {
  return (
    holder.name === 'java/lang/StackWalker' ||
    holder.name === WALKER ||
    holder.superclass?.name === WALKER
  );
}

/** Those of a continuation if one is named, or else the thread's own as far out as a scope. */
function stacksToWalk(thread: JavaThread, scope: Ref, continuation: Ref): ZeroStack[] {
  if (continuation !== 0) return suspendedStacks(thread.vm, continuation, scope);
  const mounted = scope === 0 ? undefined : mountedInScope(thread, scope);
  return mounted?.map(({ stack }) => stack) ?? stacksOf(thread, 'current');
}

function beginWalk(
  thread: JavaThread,
  store: FrameStore,
  mode: number,
  skip: number,
  scope: Ref,
  continuation: Ref,
): Walk {
  const { vm } = thread;
  const showsHidden = mode & MODES.SHOW_HIDDEN_FRAMES && !(mode & MODES.GET_CALLER_CLASS);
  const all: WalkedFrame[] = [];
  for (const stack of stacksToWalk(thread, scope, continuation)) {
    forEachFrameOf(vm, stack, (method, bcp, frame) => {
      const held = mode & MODES.FILL_LIVE_STACK_FRAMES ? monitorsOf(vm, frame) : undefined;
      all.push({
        method,
        bci: method.bciAt(bcp),
        monitors: held?.map((ref) => thread.handle(ref)),
      });
    });
  }
  const frames = all.slice(all.findIndex((frame) => !isOfWalker(frame)) + skip).reverse();
  const shown = showsHidden ? frames : frames.filter(({ method }) => !isHiddenFrame(method));
  return { mode, store, frames: shown };
}

/** Moves frames into the library's buffer, and returns how many. */
function fetchFrames(vm: Vm, { mode, store, frames }: Walk, { buffer, start, end }: Batch): number {
  if (vm.objects.length(nonNull(buffer)) < end) {
    throw javaLang('IllegalArgumentException', 'not enough space in buffers');
  }
  const first = frames.at(-1)?.method;
  if (mode & MODES.GET_CALLER_CLASS && first && isCallerSensitive(first)) {
    const message = `StackWalker::getCallerClass called from @CallerSensitive '${first.externalName}' method`;
    throw javaLang('UnsupportedOperationException', message);
  }
  const count = Math.min(end - start, frames.length);
  const isClassOnly = (mode & MODES.CLASS_INFO_ONLY) !== 0;
  for (let index = 0; index < count; index++) {
    const frame = frames[frames.length - 1 - index];
    store(vm, buffer, start + index, frame, isClassOnly);
    if (!frame.monitors) continue;
    const monitors = vm.objects.newObjectArray(
      'java/lang/Object',
      frame.monitors.map(({ ref }) => ref),
    );
    monitorsField.set(vm, vm.objects.element(buffer, start + index), monitors);
  }
  // Only now, since a store that finds no room has all of this done again.
  frames.length -= count;
  return count;
}

/** Fetches the first batch, and has the library consume the frames. */
function* runWalk(
  thread: JavaThread,
  walker: Ref,
  walk: Walk,
  skip: number,
  batch: Batch,
  isCounted: boolean,
): Routine<Ref> {
  const { vm } = thread;
  const { start, end } = batch;
  const count = fetchFrames(vm, walk, batch);
  const walks = vm.attachment(StackWalks);
  const anchor = ++walks.lastAnchor;
  walks.byAnchor.set(anchor, walk);
  try {
    const values = [walker, anchor, skip, isCounted ? count : end - start, start, start + count];
    const descriptor = '(JIIII)Ljava/lang/Object;';
    return yield* JavaCalls.callSpecial(thread, WALKER, 'doStackWalk', descriptor, values);
  } finally {
    walks.byAnchor.delete(anchor);
  }
}

function walkAt(vm: Vm, anchor: bigint): Walk {
  const walk = vm.attachment(StackWalks).byAnchor.get(anchor);
  if (!walk) throw javaLang('InternalError', 'doStackWalk: corrupted buffers');
  return walk;
}

function callStackWalk(
  thread: JavaThread,
  self: Ref,
  mode: bigint,
  skip: number,
  scope: Ref,
  continuation: Ref,
  count: number,
  start: number,
  buffer: Ref,
): Routine<Ref> {
  const walk = beginWalk(thread, memberFrames, Number(mode), skip, scope, continuation);
  return runWalk(thread, self, walk, skip, { buffer, start, end: start + count }, false);
}

export const stackStreamFactoryNatives = natives(FACTORY, {
  'checkStackWalkModes()Z': ({ vm }) => {
    const factory = vm.dictionary.bootClass(FACTORY);
    return Object.entries(MODES).every(
      ([name, bit]) => (factory.findField(name)?.get(factory.mirror) ?? bit) === bit,
    );
  },
});

export const stackWalkerNatives = natives(WALKER, {
  [`callStackWalk(JIII${BUFFER})Ljava/lang/Object;`]: (
    thread,
    self: Ref,
    mode: bigint,
    skip: number,
    count: number,
    start: number,
    buffer: Ref,
  ) => callStackWalk(thread, self, mode, skip, 0, 0, count, start, buffer),

  [`fetchStackFrames(JJII${BUFFER})I`]: (
    { vm },
    _: Ref,
    _mode: bigint,
    anchor: bigint,
    count: number,
    start: number,
    buffer: Ref,
  ) => start + fetchFrames(vm, walkAt(vm, anchor), { buffer, start, end: start + count }),
});

/** Since release 21 a walk may name a continuation. */
export const stackWalkerNatives21 = natives(WALKER, {
  [`callStackWalk(JI${CONTINUATION}II${BUFFER})Ljava/lang/Object;`]: callStackWalk,
  // A walk has the frames of the outer continuations from its start.
  [`setContinuation(J${BUFFER}Ljdk/internal/vm/Continuation;)V`]: nothingToDo,
});

/** Release 25 gives the end of the buffer, and wants to be told counts of frames. */
export const stackWalkerNatives25 = natives(WALKER, {
  [`callStackWalk(II${CONTINUATION}II${BUFFER})Ljava/lang/Object;`]: (
    thread,
    self: Ref,
    mode: number,
    skip: number,
    scope: Ref,
    continuation: Ref,
    end: number,
    start: number,
    buffer: Ref,
  ) => {
    const walk = beginWalk(thread, classFrames, mode, skip, scope, continuation);
    return runWalk(thread, self, walk, skip, { buffer, start, end }, true);
  },

  [`fetchStackFrames(IJIII${BUFFER})I`]: (
    { vm },
    _: Ref,
    _mode: number,
    anchor: bigint,
    _lastCount: number,
    end: number,
    start: number,
    buffer: Ref,
  ) => fetchFrames(vm, walkAt(vm, anchor), { buffer, start, end }),
});

export const securityManagerNatives = natives('java/lang/SecurityManager', {
  'getClassContext()[Ljava/lang/Class;': (thread) => {
    const callers = javaFrames(thread).filter(
      ({ method }) => !method.isNative && !isCallPlumbing(method),
    );
    return classArray(
      thread.vm,
      callers.map(({ method }) => method.holder),
    );
  },
});
