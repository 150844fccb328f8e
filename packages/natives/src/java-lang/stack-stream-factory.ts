import type { Ref } from '@zerospot/arena';
import {
  JavaCalls,
  javaField,
  type JavaFrame,
  javaFrames,
  javaLang,
  natives,
  nonNull,
  type Vm,
} from '@zerospot/runtime';
import { initMethod, isCallerSensitive, targetOf } from '../java-lang-invoke/member-name.js';
import { isCallPlumbing } from '../java-lang-reflect/callers.js';
import { classArray } from '../java-lang-reflect/members.js';
import { isHiddenFrame } from './backtrace.js';
import { fillStackTraceElement, STACK_TRACE_ELEMENT } from './stack-trace-element.js';

const FACTORY = 'java/lang/StackStreamFactory';
const WALKER = `${FACTORY}$AbstractStackWalker`;

const memberNameField = javaField('java/lang/StackFrameInfo', 'memberName');
const bciField = javaField('java/lang/StackFrameInfo', 'bci');

/** The modes of a walk, by the names of the library's constants. */
const MODES = { FILL_CLASS_REFS_ONLY: 2, GET_CALLER_CLASS: 4, SHOW_HIDDEN_FRAMES: 0x20 };

/** The walks in progress, by anchor. Each has the frames that are yet to be fetched, oldest first. */
class StackWalks {
  readonly byAnchor = new Map<bigint, JavaFrame[]>();
  lastAnchor = 0n;
}

function isOfWalker({ method: { holder } }: JavaFrame): boolean {
  return (
    holder.name === 'java/lang/StackWalker' ||
    holder.name === WALKER ||
    holder.superclass?.name === WALKER
  );
}

/** Moves up to `count` frames into the library's buffer, and returns the index after the last. */
function fetchFrames(
  vm: Vm,
  frames: JavaFrame[],
  mode: number,
  count: number,
  start: number,
  buffer: Ref,
): number {
  const wantsCaller = (mode & MODES.GET_CALLER_CLASS) !== 0;
  const showsHidden = (mode & MODES.SHOW_HIDDEN_FRAMES) !== 0 && !wantsCaller;
  if (vm.objects.length(nonNull(buffer)) < start + count) {
    throw javaLang('IllegalArgumentException', 'not enough space in buffers');
  }
  let end = start;
  while (end < start + count && frames.length > 0) {
    const { method, bci } = frames.pop()!;
    if (isHiddenFrame(method) && !showsHidden) continue;
    if (wantsCaller && end === start && isCallerSensitive(method)) {
      const message = `StackWalker::getCallerClass called from @CallerSensitive '${method.externalName}' method`;
      throw javaLang('UnsupportedOperationException', message);
    }
    if (mode & MODES.FILL_CLASS_REFS_ONLY) {
      vm.objects.setElement(buffer, end++, method.holder.mirror);
    } else {
      const info = vm.objects.element(buffer, end++);
      initMethod(vm, memberNameField.get(vm, info), method);
      bciField.set(vm, info, Math.max(bci, 0));
    }
  }
  return end;
}

export const stackStreamFactoryNatives = natives(FACTORY, {
  'checkStackWalkModes()Z': ({ vm }) => {
    const factory = vm.dictionary.bootClass(FACTORY);
    return Object.entries(MODES).every(
      ([name, bit]) => factory.findField(name)?.get(factory.mirror) === bit,
    );
  },
});

export const stackWalkerNatives = natives(WALKER, {
  *'callStackWalk(JIII[Ljava/lang/Object;)Ljava/lang/Object;'(
    thread,
    self: Ref,
    mode: bigint,
    skip: number,
    count: number,
    start: number,
    buffer: Ref,
  ) {
    const { vm } = thread;
    const all = javaFrames(thread);
    const frames = all.slice(all.findIndex((frame) => !isOfWalker(frame)) + skip).reverse();
    const end = fetchFrames(vm, frames, Number(mode), count, start, buffer);
    const walks = vm.attachment(StackWalks);
    const anchor = ++walks.lastAnchor;
    walks.byAnchor.set(anchor, frames);
    try {
      const values = [self, anchor, skip, count, start, end];
      return yield* JavaCalls.callSpecial(
        thread,
        WALKER,
        'doStackWalk',
        '(JIIII)Ljava/lang/Object;',
        values,
      );
    } finally {
      walks.byAnchor.delete(anchor);
    }
  },

  'fetchStackFrames(JJII[Ljava/lang/Object;)I': (
    { vm },
    _: Ref,
    mode: bigint,
    anchor: bigint,
    count: number,
    start: number,
    buffer: Ref,
  ) => {
    const frames = vm.attachment(StackWalks).byAnchor.get(anchor);
    if (!frames) throw javaLang('InternalError', 'doStackWalk: corrupted buffers');
    return fetchFrames(vm, frames, Number(mode), count, start, buffer);
  },
});

export const stackFrameElementNatives = natives(STACK_TRACE_ELEMENT, {
  'initStackTraceElement(Ljava/lang/StackTraceElement;Ljava/lang/StackFrameInfo;)V': (
    { vm },
    element: Ref,
    info: Ref,
  ) =>
    fillStackTraceElement(
      vm,
      element,
      targetOf(vm, memberNameField.get(vm, info)),
      bciField.get(vm, info),
    ),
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
