import { BasicType, StackField } from '@zerospot/arena/constants';
import { type JavaValue, wordsOf } from '@zerospot/interpreter';
import type { Method, NativeFunction } from '@zerospot/runtime';
import { FrameField, Word } from '@zerospot/zero-stack/constants';
import type { JavaVm } from './java-vm.js';
import type { JniEnvironment } from './jni-environment.js';
import { Mailbox } from './machine/layouts.js';

/** For each parameter, how many units below a frame's `locals` its value begins. */
export function parameterOffsets({ parameterTypes }: Method): number[] {
  let words = 0;
  return parameterTypes.map((type) => ((words += wordsOf(type)) - 1) * Word.units);
}

/** Makes a function of C's the body of a native method. */
export function bindToC(jvm: JavaVm, method: Method, entry: number): NativeFunction {
  const { i32 } = jvm.vm.arena;
  const { parameterTypes: types, resultType, isStatic } = method;
  const { mirror } = method.holder;
  const handler = jvm.handlers.signatureHandler(method);
  const resultHandler = jvm.handlers.resultHandler(method);
  const offsets = parameterOffsets(method);
  const places = handler.places.slice(+isStatic);
  const profile = jvm.newProfile();
  const resultOf = (env: JniEnvironment): JavaValue =>
    resultType === BasicType.object
      ? env.resolve(env.native.int(Mailbox.results))
      : env.native.load(Mailbox.results, resultType < BasicType.void ? resultType : BasicType.int);

  const body: NativeFunction = (thread) => {
    const env = jvm.environmentOf(thread);
    const { native, locals } = env;
    const first = i32[i32[thread.address + StackField.topFrame] + FrameField.locals];
    env.beginCall();
    if (isStatic) native.setInt(handler.places[0], locals.add(mirror));
    for (let index = 0; index < types.length; index++) {
      const [from, to] = [first - offsets[index], places[index] >> 2];
      const isObject = types[index] === BasicType.object;
      native.i32[to] = isObject ? locals.add(i32[from]) : i32[from];
      native.i32[to + 1] = isObject ? 0 : i32[from + 1];
    }
    if (handler.stackWords !== undefined) {
      native.setPointer(Mailbox.integers, native.address);
      native.setInt(Mailbox.stackWords, handler.stackWords);
    }
    native.prepareCall(handler.entry, entry, resultHandler);
    return env.call(profile, resultOf);
  };
  method.readsOwnArguments = true;
  return (method.native = body);
}
