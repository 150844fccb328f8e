import type { Ref } from '@zerospot/arena';
import { javaTypeName } from '@zerospot/classfile';
import { JavaCalls, javaField, natives, nothingToDo } from '@zerospot/runtime';
import { classFileNatives } from '../java-lang/class.js';
import { stackWalkerNatives21 } from '../java-lang/stack-stream-factory.js';
import { forgetScopedValues, scopedValueNatives } from '../java-lang/scoped-values.js';
import { fillStackTrace } from '../java-lang/stack-trace-element.js';
import { textIntrinsics21 } from '../java-lang/text-intrinsics.js';
import { threadNatives21 } from '../java-lang/thread.js';
import { virtualThreadNatives } from '../java-lang/virtual-thread.js';
import { continuationNatives, continuationSupportNatives } from '../jdk-internal/continuation.js';
import { nativeLibrariesNatives21 } from '../jdk-internal/native-libraries.js';
import { scopedMemoryAccessNatives } from '../jdk-internal/scoped-memory-access.js';
import { downcallNatives } from '../jni/foreign/downcalls.js';
import { upcallNatives } from '../jni/foreign/upcalls.js';
import { fileNatives21 } from './files21.js';
import { jdk17 } from './jdk17.js';
import { laterRelease, moved, suffixed } from './release.js';
import { threadProtocol } from './threads.js';

const REFLECT = 'jdk/internal/reflect/';

const mainTypeField = javaField('sun/launcher/LauncherHelper', 'mainType');
const enum MainType {
  withoutArguments = 1,
  instance = 2,
}

/** OpenJDK 21's class library, as it differs from 17's. */
export const jdk21 = laterRelease(jdk17, {
  release: 21,
  hasThreadHolder: true,
  threads: { ...threadProtocol, onStackOverflow: forgetScopedValues },
  fileSystemField: 'FS',
  failedExec: (errno, reason) => `Exec failed, error: ${errno} (${reason}) `,
  dialect: {
    asksWaitingLoaderAgain: true,
    missingField: (named, name, descriptor) =>
      `Class ${(named.isArray ? named.superclass! : named).externalName} does not have member field '${javaTypeName(descriptor)} ${name}'`,
  },

  mainShape(vm) {
    const type = mainTypeField.getStatic(vm);
    return {
      isStatic: !(type & MainType.instance),
      takesArguments: !(type & MainType.withoutArguments),
    };
  },

  // The counter of thread ids lies in raw memory, which no snapshot holds.
  *forgetPhase1(thread) {
    yield* JavaCalls.callStatic(thread, 'java/lang/Thread$ThreadIdentifiers', '<clinit>', '()V');
  },

  natives: [
    ...fileNatives21,
    ...textIntrinsics21,
    threadNatives21,
    scopedValueNatives,
    virtualThreadNatives,
    continuationNatives(),
    continuationSupportNatives,
    classFileNatives,
    scopedMemoryAccessNatives,
    stackWalkerNatives21,
    suffixed(jdk17, 'java/lang/Object', 'wait'),
    suffixed(jdk17, 'java/lang/Thread', 'yield'),
    moved(
      jdk17,
      `${REFLECT}NativeMethodAccessorImpl`,
      `${REFLECT}DirectMethodHandleAccessor$NativeAccessor`,
    ),
    moved(
      jdk17,
      `${REFLECT}NativeConstructorAccessorImpl`,
      `${REFLECT}DirectConstructorHandleAccessor$NativeAccessor`,
    ),
    natives('java/lang/ref/Finalizer', {
      'isFinalizationEnabled()Z': ({ vm }) => vm.flags.finalization,
      'reportComplete(Ljava/lang/Object;)V': nothingToDo,
    }),
    natives('java/lang/StackTraceElement', {
      'initStackTraceElements([Ljava/lang/StackTraceElement;Ljava/lang/Object;I)V': (
        { vm },
        elements: Ref,
        backtrace: Ref,
      ) => fillStackTrace(vm, elements, backtrace),
    }),
    natives('jdk/internal/misc/PreviewFeatures', {
      'isPreviewEnabled()Z': ({ vm }) => vm.flags.enablePreview,
    }),
    ...nativeLibrariesNatives21,
    ...downcallNatives,
    ...upcallNatives,
  ],
});
