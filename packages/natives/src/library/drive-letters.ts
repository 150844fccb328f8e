/**
 * On Windows the library is still Linux's, to which `C:\a` is one relative name. Standing in for the
 * few methods that parse and print paths makes `File` and `Path` take it, and show it as `C:/a`.
 */
import type { Ref } from '@zerospot/arena';
import { MethodKind } from '@zerospot/interpreter/constants';
import {
  drivePath,
  intrinsic,
  JavaCalls,
  javaField,
  type NativeFunction,
  natives,
  type NativeTable,
  nonNull,
  rootedPath,
  type Vm,
} from '@zerospot/runtime';
import { platformString } from '../system/environment.js';
import { toByteString } from '../system/files.js';
import type { JdkLibrary } from './release.js';

const STRING = 'Ljava/lang/String;';
const UNIX_PATH = 'sun/nio/fs/UnixPath';
const bytesField = javaField(UNIX_PATH, 'path');

/** Natives for methods that have bytecodes. */
function standIns(className: string, methods: Record<string, NativeFunction>): NativeTable {
  const entries = Object.entries(methods).map(([key, run]) => [
    key,
    intrinsic(MethodKind.native, run),
  ]);
  return natives(className, Object.fromEntries(entries));
}

const textOf = (vm: Vm, string: Ref): string => vm.strings.read(nonNull(string));
const shown = (vm: Vm, path: string): Ref => vm.strings.create(drivePath(rootedPath(path)));

// A File keeps its path as it is shown.
const fileMethods = standIns('java/io/UnixFileSystem', {
  [`normalize(${STRING})${STRING}`]: ({ vm }, _self: Ref, path: Ref) => shown(vm, textOf(vm, path)),
  [`prefixLength(${STRING})I`]: ({ vm }, _self: Ref, path: Ref) =>
    /^(\/|([A-Z]|UNC):\/)?/.exec(textOf(vm, path))![0].length,
  [`resolve(${STRING}${STRING})${STRING}`]: ({ vm }, _self: Ref, parent: Ref, child: Ref) =>
    shown(vm, `${textOf(vm, parent)}/${textOf(vm, child)}`),
});

// A Path keeps it with one root.
const pathMethods = standIns(UNIX_PATH, {
  *[`normalizeAndCheck(${STRING})${STRING}`](thread, input: Ref) {
    const text = textOf(thread.vm, input);
    if (text.includes('\0')) {
      yield* JavaCalls.callStatic(thread, UNIX_PATH, 'checkNotNul', `(${STRING}C)V`, [input, 0]);
    }
    return thread.vm.strings.create(rootedPath(text));
  },
  [`toString()${STRING}`]: ({ vm }, self: Ref) =>
    platformString(vm, drivePath(toByteString(vm.objects.bytes(bytesField.get(vm, self))))),
});

/** A library for a Host on Windows. Its lists of paths are joined by semicolons. */
export function withDriveLetters(library: JdkLibrary): JdkLibrary {
  return {
    ...library,
    hasDriveLetters: true,
    natives: [fileMethods, pathMethods, ...library.natives],
  };
}
