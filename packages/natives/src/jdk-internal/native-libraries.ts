import type { Ref } from '@zerospot/arena';
import { javaField, javaLang, natives, nothingToDo } from '@zerospot/runtime';

const LIBRARY = 'jdk/internal/loader/NativeLibraries$NativeLibraryImpl';
const handleField = javaField<bigint>(LIBRARY, 'handle');
const versionField = javaField(LIBRARY, 'jniVersion');
const JNI_VERSION_1_8 = 0x10008;

/** The JDK's libraries whose natives are bound here, so that there is nothing to load. */
const BUILT_IN = [
  'java',
  'zip',
  'nio',
  'net',
  'extnet',
  'jimage',
  'prefs',
  'jaas',
  'awt',
  'management',
  'management_ext',
];

export const nativeLibrariesNatives = natives('jdk/internal/loader/NativeLibraries', {
  'findBuiltinLib(Ljava/lang/String;)Ljava/lang/String;': ({ vm }, file: Ref) => {
    const fileName = vm.strings.read(file);
    return vm.strings.createOrNull(BUILT_IN.find((name) => fileName === `lib${name}.so`));
  },

  [`load(L${LIBRARY};Ljava/lang/String;ZZZ)Z`]: (
    { vm },
    library: Ref,
    name: Ref,
    isBuiltIn: boolean,
  ) => {
    if (!isBuiltIn) {
      const message = `zerospot does not support JNI, so it cannot load ${vm.strings.read(name)}`;
      throw javaLang('UnsatisfiedLinkError', message);
    }
    handleField.set(vm, library, 1n);
    versionField.set(vm, library, JNI_VERSION_1_8);
    return true;
  },

  'unload(Ljava/lang/String;ZZJ)V': nothingToDo,
  // A built-in library has no symbols: its natives are bound by name and descriptor.
  [`findEntry0(L${LIBRARY};Ljava/lang/String;)J`]: () => 0n,
});
