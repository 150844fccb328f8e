import type { Ref } from '@zerospot/arena';
import { forEachFrame, javaField, type JavaThread, natives } from '@zerospot/runtime';
import { BasicType } from '@zerospot/arena/constants';
import { wordsOf } from '@zerospot/interpreter';
import { FrameField, Word } from '@zerospot/zero-stack/constants';
import { VmAnnotation } from '../library/java-classes.js';

const SESSION = 'jdk/internal/foreign/MemorySessionImpl';
const alreadyClosedField = javaField(SESSION, 'ALREADY_CLOSED');

/** Whether a thread is inside a method that checks this session and then touches its memory. */
function isAccessing(thread: JavaThread, session: Ref): boolean {
  const { i32 } = thread.vm.arena;
  let isFound = false;
  forEachFrame(thread, (method, _, frame) => {
    if (!method.hasVmAnnotation(VmAnnotation.scoped)) return false;
    let local = i32[frame + FrameField.locals];
    for (const type of method.parameterTypes) {
      isFound ||= type === BasicType.object && i32[local] === session;
      local -= wordsOf(type) * Word.units;
    }
    return true;
  });
  return isFound;
}

/**
 * The library has marked a shared session closed, and will free its memory next. A thread that may
 * have found it open just before gets the error that it would get from asking now.
 */
function closeScope({ vm }: JavaThread, _: Ref, session: Ref): boolean {
  for (const thread of vm.threads.list.values()) {
    if (isAccessing(thread, session)) thread.asyncException = alreadyClosedField.getStatic(vm);
  }
  return true;
}

/** Release 21's, then 25's. */
export const scopedMemoryAccessNatives = natives('jdk/internal/misc/ScopedMemoryAccess', {
  [`closeScope0(L${SESSION};)Z`]: closeScope,
  [`closeScope0(L${SESSION};Ljdk/internal/misc/ScopedMemoryAccess$ScopedAccessError;)V`]:
    closeScope,
});
