import type { Ref } from '@zerospot/arena';
import {
  javaField,
  JavaError,
  type JavaThread,
  type NativeTable,
  natives,
  type Routine,
} from '@zerospot/runtime';
import { DynamicLinker } from '../jni/dynamic-linker.js';
import { Libraries } from '../jni/libraries.js';
import { encodeUtf8, platformBytes } from '../system/environment.js';

const LIBRARIES = 'jdk/internal/loader/NativeLibraries';
const LIBRARY = `${LIBRARIES}$NativeLibraryImpl`;
const RAW_LIBRARIES = 'jdk/internal/loader/RawNativeLibraries';
const RAW_LIBRARY = `${RAW_LIBRARIES}$RawNativeLibraryImpl`;
const STRING = 'Ljava/lang/String;';
const handleField = javaField<bigint>(LIBRARY, 'handle');
const versionField = javaField(LIBRARY, 'jniVersion');
const rawHandleField = javaField<bigint>(RAW_LIBRARY, 'handle');

/** Stands for a library that has no symbols: its natives are bound by name and descriptor. */
const BUILT_IN_LIBRARY = { handle: 1, version: 0x1_0008 };

/** The JDK's libraries whose natives are bound here. The last is loaded only where it can be. */
const BUILT_IN = 'java zip nio net extnet jimage prefs jaas rmi management management_ext awt';

function* load(
  thread: JavaThread,
  object: Ref,
  name: Ref,
  isBuiltIn: boolean,
  isJni: boolean,
  throws: boolean,
): Routine<boolean> {
  const { vm } = thread;
  const [library, path] = [thread.handle(object), platformBytes(vm, name)];
  // Most programs load only built-in libraries, and so need none of JNI.
  const libraries = (): Libraries => vm.attachment(Libraries);
  let loaded = BUILT_IN_LIBRARY;
  try {
    if (!isJni) loaded = { handle: yield* libraries().openRaw(thread, path), version: 0 };
    else if (!isBuiltIn) loaded = yield* libraries().load(thread, path);
    else if (path === 'awt') loaded = (yield* libraries().loadAwt(thread)) ?? loaded;
  } catch (error) {
    if (throws || !(error instanceof JavaError)) throw error;
    return false;
  }
  handleField.set(vm, library.ref, BigInt(loaded.handle));
  versionField.set(vm, library.ref, loaded.version);
  return loaded.handle !== 0;
}

function unload(thread: JavaThread, name: Ref, handle: bigint): Routine | undefined {
  if (Number(handle) === BUILT_IN_LIBRARY.handle) return undefined;
  const { vm } = thread;
  return vm.attachment(Libraries).unload(thread, platformBytes(vm, name), Number(handle));
}

function* findEntry(thread: JavaThread, handle: bigint, name: Ref): Routine<bigint> {
  if (Number(handle) === BUILT_IN_LIBRARY.handle) return 0n;
  const { vm } = thread;
  const symbol = encodeUtf8(vm.strings.read(name));
  return BigInt(yield* vm.attachment(DynamicLinker).find(thread, Number(handle), symbol));
}

export const nativeLibrariesNatives = natives(LIBRARIES, {
  [`findBuiltinLib(${STRING})${STRING}`]: ({ vm }, file: Ref) => {
    const fileName = vm.strings.read(file);
    const names = BUILT_IN.split(' ');
    return vm.strings.createOrNull(names.find((name) => fileName === `lib${name}.so`));
  },
  [`load(L${LIBRARY};${STRING}ZZZ)Z`]: load,
  [`unload(${STRING}ZZJ)V`]: (thread, name: Ref, _: boolean, _isJni: boolean, handle: bigint) =>
    unload(thread, name, handle),
  [`findEntry0(L${LIBRARY};${STRING})J`]: (thread, library: Ref, name: Ref) =>
    findEntry(thread, handleField.get(thread.vm, library), name),
});

/** Release 21 has a class of its own for the libraries of the foreign function API. */
export const nativeLibrariesNatives21: NativeTable[] = [
  natives(LIBRARIES, {
    [`load(L${LIBRARY};${STRING}ZZ)Z`]: (
      thread,
      library: Ref,
      name: Ref,
      isBuiltIn: boolean,
      throws: boolean,
    ) => load(thread, library, name, isBuiltIn, true, throws),
    [`unload(${STRING}ZJ)V`]: (thread, name: Ref, _: boolean, handle: bigint) =>
      unload(thread, name, handle),
  }),
  natives('jdk/internal/loader/NativeLibrary', { [`findEntry0(J${STRING})J`]: findEntry }),
  natives(RAW_LIBRARIES, {
    *[`load0(L${RAW_LIBRARY};${STRING})Z`](thread, object: Ref, name: Ref) {
      const { vm } = thread;
      const library = thread.handle(object);
      const handle = yield* vm.attachment(Libraries).openRaw(thread, platformBytes(vm, name));
      rawHandleField.set(vm, library.ref, BigInt(handle));
      return handle !== 0;
    },
    [`unload0(${STRING}J)V`]: (thread, _: Ref, handle: bigint) =>
      thread.vm.attachment(DynamicLinker).close(thread, Number(handle)),
  }),
];
