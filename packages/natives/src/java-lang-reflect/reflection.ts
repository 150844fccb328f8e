import type { Ref } from '@zerospot/arena';
import { MirrorField } from '@zerospot/arena/constants';
import { natives, nestHostOf } from '@zerospot/runtime';
import { knownAnswer } from '../java-lang/class.js';
import { callerClass } from './callers.js';

/** The flags that a class file's header can carry. */
const CLASS_FLAGS = 0x7631;

export const reflectionNatives = natives('jdk/internal/reflect/Reflection', {
  'getCallerClass()Ljava/lang/Class;': (thread) => callerClass(thread, 2)?.mirror ?? 0,

  'getClassAccessFlags(Ljava/lang/Class;)I': knownAnswer(
    MirrorField.accessFlags,
    ({ accessFlags }) => accessFlags & CLASS_FLAGS,
  ),

  *'areNestMates(Ljava/lang/Class;Ljava/lang/Class;)Z'(thread, one: Ref, other: Ref) {
    const { objects } = thread.vm;
    const host = yield* nestHostOf(thread, objects.klassOfMirror(one));
    return host === (yield* nestHostOf(thread, objects.klassOfMirror(other)));
  },
});
