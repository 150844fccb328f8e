import { javaLang, type NativeFunction, natives } from '@zerospot/runtime';

/** Bytecode never gets here: its calls of these methods are linked to adapters (JVMS §2.9.3). */
function refuse(what: string): NativeFunction {
  return () => {
    throw javaLang('UnsupportedOperationException', `${what} cannot be invoked reflectively`);
  };
}

export const methodHandleNatives = natives('java/lang/invoke/MethodHandle', {
  'invoke([Ljava/lang/Object;)Ljava/lang/Object;': refuse('MethodHandle.invoke'),
  'invokeExact([Ljava/lang/Object;)Ljava/lang/Object;': refuse('MethodHandle.invokeExact'),
});

const ordered = (...names: string[]): string[] =>
  names.flatMap((name) => [name, `${name}Acquire`, `${name}Release`]);

/** VarHandle's access mode methods, by their result. */
const ACCESS_MODES = {
  'Ljava/lang/Object;': [
    ...['get', 'getVolatile', 'getOpaque', 'getAcquire'],
    ...ordered('compareAndExchange', 'getAndSet', 'getAndAdd'),
    ...ordered('getAndBitwiseOr', 'getAndBitwiseAnd', 'getAndBitwiseXor'),
  ],
  V: ['set', 'setVolatile', 'setOpaque', 'setRelease'],
  Z: ['compareAndSet', 'weakCompareAndSetPlain', ...ordered('weakCompareAndSet')],
};

/** Earlier releases leave these unbound. */
export const varHandleNatives25 = natives(
  'java/lang/invoke/VarHandle',
  Object.fromEntries(
    Object.entries(ACCESS_MODES).flatMap(([result, names]) =>
      names.map((name) => [
        `${name}([Ljava/lang/Object;)${result}`,
        refuse('VarHandle access mode methods'),
      ]),
    ),
  ),
);
