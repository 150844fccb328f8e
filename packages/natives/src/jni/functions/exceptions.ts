import type { Ref } from '@zerospot/arena';
import {
  externalMethodName,
  type Handle,
  javaLang,
  JavaCalls,
  type JavaThread,
  type Klass,
  materialize,
  nonNull,
  type Routine,
} from '@zerospot/runtime';
import type { JniEnvironment } from '../jni-environment.js';
import type { JniFunctions } from '../jni-function.js';
import { Status } from '../machine/layouts.js';
import { misuse, NativeCrash } from '../native-crash.js';

const THROWABLE = 'java/lang/Throwable';

function setPending(env: JniEnvironment, exception: Ref): void {
  const { objects, dictionary } = env.vm;
  if (!objects.isInstance(nonNull(exception), dictionary.bootClass(THROWABLE)))
    throw misuse(`a ${objects.klassOf(exception).externalName} as an exception`);
  env.pendingException = exception;
}

function* describe(thread: JavaThread, exception: Handle): Routine {
  thread.vm.host.log(`Exception in thread "${thread.name}" `);
  try {
    yield* JavaCalls.callVirtual(thread, THROWABLE, 'printStackTrace', '()V', [exception]);
  } catch (error) {
    // The function must leave no exception pending.
    yield* materialize(thread, error);
  }
}

export function exceptionFunctions(): JniFunctions {
  return {
    'status Throw(object)': setPending,

    *'status ThrowNew(class, text)'(env, klass: Klass, message: string | undefined) {
      const { thread, vm } = env;
      const descriptor = message === undefined ? '()V' : '(Ljava/lang/String;)V';
      // A superclass's constructor would make an exception of that class.
      if (!klass.findMethod('<init>', descriptor)) {
        const described = externalMethodName('', '<init>', descriptor);
        throw javaLang(
          'NoSuchMethodError',
          `${klass.externalName}: method '${described}' not found`,
        );
      }
      setPending(env, (yield* vm.library.newThrowable(thread, klass, message)).ref);
      return Status.ok;
    },

    'object ExceptionOccurred()': (env) => env.pendingException,
    'boolean ExceptionCheck()': (env) => env.pendingException !== 0,
    'void ExceptionClear()': (env) => void (env.pendingException = 0),

    'void ExceptionDescribe()': (env) => {
      const { thread, pendingException } = env;
      env.pendingException = 0;
      return pendingException === 0 ? undefined : describe(thread, thread.handle(pendingException));
    },

    'void FatalError(text)': (_, message: string | undefined) => {
      throw new NativeCrash(`FATAL ERROR in native method: ${message}`);
    },
  };
}
