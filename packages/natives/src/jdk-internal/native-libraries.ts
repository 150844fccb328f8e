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
  'management',
  'management_ext',
];
/** Those of AWT, which a JDK may or may not have. */
const GRAPHICAL = /^lib(awt|fontmanager|javajpeg|lcms|jsound)\.so$/;

function refuse(what: string): unknown {
  return javaLang('UnsatisfiedLinkError', `zerospot does not support ${what}`);
}

export const nativeLibrariesNatives = natives('jdk/internal/loader/NativeLibraries', {
  'findBuiltinLib(Ljava/lang/String;)Ljava/lang/String;': ({ vm }, file: Ref) => {
    const fileName = vm.strings.read(file);
    if (GRAPHICAL.test(fileName)) throw refuse(`AWT, so it cannot load ${fileName}`);
    return vm.strings.createOrNull(BUILT_IN.find((name) => fileName === `lib${name}.so`));
  },

  [`load(L${LIBRARY};Ljava/lang/String;ZZZ)Z`]: (
    { vm },
    library: Ref,
    name: Ref,
    isBuiltIn: boolean,
  ) => {
    if (!isBuiltIn) throw refuse(`JNI, so it cannot load ${vm.strings.read(name)}`);
    handleField.set(vm, library, 1n);
    versionField.set(vm, library, JNI_VERSION_1_8);
    return true;
  },

  'unload(Ljava/lang/String;ZZJ)V': nothingToDo,
  // A built-in library has no symbols: its natives are bound by name and descriptor.
  [`findEntry0(L${LIBRARY};Ljava/lang/String;)J`]: () => 0n,
});
