import type { Ref } from '@zerospot/arena';
import { encodeModifiedUtf8 } from '@zerospot/classfile';
import { allocateOrCollect, javaLang, nonNull } from '@zerospot/runtime';
import type { JniEnvironment } from '../jni-environment.js';
import type { JniFunctions } from '../jni-function.js';
import { textOf } from '../modified-utf8.js';
import { misuse } from '../native-crash.js';

/** A String's own characters, until the next collection. */
function unitsOf({ vm }: JniEnvironment, string: Ref): Uint8Array | Uint16Array {
  const klass = vm.objects.klassOf(nonNull(string));
  if (klass.name !== 'java/lang/String') throw misuse(`a ${klass.externalName} as a string`);
  const bytes = vm.objects.bytes(vm.library.stringValue.get(vm, string));
  if (vm.library.stringCoder.get(vm, string) === 0) return bytes;
  return new Uint16Array(bytes.buffer, bytes.byteOffset, bytes.length / 2);
}

function regionOf(env: JniEnvironment, string: Ref, start: number, length: number): Uint16Array {
  const units = unitsOf(env, string);
  if (start < 0 || length < 0 || start + length > units.length)
    throw javaLang('StringIndexOutOfBoundsException');
  return new Uint16Array(units.subarray(start, start + length));
}

function terminatedUtf8(units: Uint8Array | Uint16Array): Uint8Array {
  // The last character only makes room for the terminator.
  return encodeModifiedUtf8(`${textOf(units)} `).fill(0, -1);
}

/** What the VM gives C is always a copy, in C's heap. */
function lend({ jvm }: JniEnvironment, view: ArrayBufferView, isCopy: number): number {
  if (isCopy !== 0) jvm.memory.store(isCopy, 1, 1);
  return jvm.libc.duplicate(view);
}

function getChars(env: JniEnvironment, string: Ref, isCopy: number): number {
  const units = unitsOf(env, string);
  const terminated = new Uint16Array(units.length + 1);
  terminated.set(units);
  return lend(env, terminated, isCopy);
}

function release({ jvm }: JniEnvironment, _: number, address: number): void {
  jvm.libc.int('free', address);
}

function create({ vm }: JniEnvironment, text: string | undefined): Ref {
  return allocateOrCollect(vm, () => vm.strings.createOrNull(text));
}

export function stringFunctions(): JniFunctions {
  const utfLength = (env: JniEnvironment, string: Ref): number =>
    terminatedUtf8(unitsOf(env, string)).length - 1;
  return {
    'object NewString(pointer, int)': (env, address: number, length: number) => {
      if (length < 0) throw javaLang('NegativeArraySizeException', String(length));
      const { buffer } = env.jvm.memory.bytesAt(address, 2 * length);
      return create(env, textOf(new Uint16Array(buffer)));
    },
    'object NewStringUTF(text)': create,

    'int GetStringLength(object)': (env, string: Ref) => unitsOf(env, string).length,
    'int GetStringUTFLength(object)': utfLength,
    'long GetStringUTFLengthAsLong(object)': utfLength,

    'pointer GetStringChars(object, pointer)': getChars,
    'pointer GetStringCritical(object, pointer)': getChars,
    'pointer GetStringUTFChars(object, pointer)': (env, string: Ref, isCopy: number) =>
      lend(env, terminatedUtf8(unitsOf(env, string)), isCopy),
    'void ReleaseStringChars(reference, pointer)': release,
    'void ReleaseStringCritical(reference, pointer)': release,
    'void ReleaseStringUTFChars(reference, pointer)': release,

    'void GetStringRegion(object, int, int, pointer)': (
      env,
      string: Ref,
      start: number,
      length: number,
      to: number,
    ) => env.jvm.memory.write(to, new Uint8Array(regionOf(env, string, start, length).buffer)),

    'void GetStringUTFRegion(object, int, int, pointer)': (
      env,
      string: Ref,
      start: number,
      length: number,
      to: number,
    ) => {
      const bytes = terminatedUtf8(regionOf(env, string, start, length));
      if (to !== 0 || length > 0) env.jvm.memory.write(to, bytes);
    },
  };
}
