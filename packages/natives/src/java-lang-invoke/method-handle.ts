import { javaLang, type NativeFunction, natives } from '@zerospot/runtime';

/** Bytecode never gets here: its calls of these methods are linked to adapters (JVMS §2.9.3). */
function refuse(name: string): NativeFunction {
  return () => {
    const message = `MethodHandle.${name} cannot be invoked reflectively`;
    throw javaLang('UnsupportedOperationException', message);
  };
}

export const methodHandleNatives = natives('java/lang/invoke/MethodHandle', {
  'invoke([Ljava/lang/Object;)Ljava/lang/Object;': refuse('invoke'),
  'invokeExact([Ljava/lang/Object;)Ljava/lang/Object;': refuse('invokeExact'),
});
