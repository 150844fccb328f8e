import type { Ref } from '@zerospot/arena';
import { BasicType } from '@zerospot/arena/constants';
import {
  type ClassRequest,
  defineClass,
  initializeClass,
  javaField,
  javaLang,
  type JavaThread,
  type Klass,
  linkClass,
  natives,
  nestHostOf,
  nonNull,
  nothingToDo,
  type Routine,
} from '@zerospot/runtime';

const addressField = javaField<bigint>('java/nio/Buffer', 'address');
const classDataField = javaField('java/lang/Class', 'classData');

/** The flags of `defineClass0`. */
const enum Definition {
  nestmate = 1,
  hidden = 2,
  strong = 4,
  honourVmAnnotations = 8,
}

function requestFor(
  thread: JavaThread,
  loader: Ref,
  name: Ref,
  bytes: Uint8Array,
  domain: Ref,
  source: Ref,
): ClassRequest {
  const { loaders, strings } = thread.vm;
  return {
    loader: loaders.of(loader),
    name: strings.readOrUndefined(name)?.replaceAll('.', '/'),
    bytes: bytes.slice(),
    source: strings.readOrUndefined(source),
    protectionDomain: thread.handle(domain),
  };
}

function bytesOf({ vm }: JavaThread, array: Ref, offset: number, length: number): Uint8Array {
  const available = vm.objects.length(nonNull(array));
  if (length < 0) throw javaLang('ArrayIndexOutOfBoundsException');
  if (offset < 0 || offset + length > available) {
    const message = `Array region ${offset}..${offset + length} out of bounds for length ${available}`;
    throw javaLang('ArrayIndexOutOfBoundsException', message);
  }
  return vm.objects.bytes(array, offset, length);
}

/** `ClassLoader.defineClass1`. */
export function* defineFromArray(
  thread: JavaThread,
  loader: Ref,
  name: Ref,
  array: Ref,
  offset: number,
  length: number,
  domain: Ref,
  source: Ref,
): Routine<Ref> {
  const bytes = bytesOf(thread, array, offset, length);
  const request = requestFor(thread, loader, name, bytes, domain, source);
  return (yield* defineClass(thread, request)).mirror;
}

function* defineFromBuffer(
  thread: JavaThread,
  loader: Ref,
  name: Ref,
  buffer: Ref,
  offset: number,
  length: number,
  domain: Ref,
  source: Ref,
): Routine<Ref> {
  const { vm } = thread;
  const bytes = vm.nativeMemory.read(Number(addressField.get(vm, buffer)) + offset, length);
  const request = requestFor(thread, loader, name, bytes, domain, source);
  return (yield* defineClass(thread, request)).mirror;
}

function* defineForLookup(
  thread: JavaThread,
  loader: Ref,
  lookup: Ref,
  name: Ref,
  array: Ref,
  offset: number,
  length: number,
  domain: Ref,
  initialize: boolean,
  flags: number,
  classData: Ref,
): Routine<Ref> {
  const { vm } = thread;
  const lookupClass = vm.objects.klassOfMirror(lookup);
  const data = thread.handle(classData);
  const request = requestFor(
    thread,
    loader,
    name,
    bytesOf(thread, array, offset, length),
    domain,
    0,
  );
  const nestHost: Klass | undefined =
    flags & Definition.nestmate ? yield* nestHostOf(thread, lookupClass) : undefined;
  const klass = yield* defineClass(thread, {
    ...request,
    source: nestHost?.externalName ?? '__JVM_LookupDefineClass__',
    nestHost,
    isHidden: (flags & Definition.hidden) !== 0,
    isStrong: (flags & Definition.strong) !== 0,
    isPrivileged: (flags & Definition.honourVmAnnotations) !== 0,
  });
  classDataField.set(vm, klass.mirror, data.ref);
  // From 22 on, the library itself defines hidden classes in packages of their own.
  if ((!klass.isHidden || nestHost) && !klass.isInPackageOf(lookupClass)) {
    const message = 'Lookup class and defined class are in different packages';
    throw javaLang('IllegalArgumentException', message);
  }
  yield* (initialize ? initializeClass : linkClass)(thread, klass);
  return klass.mirror;
}

/** The `-ea` and `-da` options, for a loader that is asked to change its assertion settings. */
function* retrieveDirectives(thread: JavaThread): Routine<Ref> {
  const { objects, strings, klasses, dictionary, flags } = thread.vm;
  const klass = dictionary.bootClass('java/lang/AssertionStatusDirectives');
  yield* initializeClass(thread, klass);
  const result = objects.newInstance(klass);
  for (const [names, settings, isPackage] of [
    ['classes', 'classEnabled', false],
    ['packages', 'packageEnabled', true],
  ] as const) {
    const directives = flags.assertionDirectives.filter((each) => each.isPackage === isPackage);
    const enabled = objects.newArray(klasses.primitive(BasicType.boolean), directives.length);
    objects.bytes(enabled).set(directives.map(({ isEnabled }) => +isEnabled));
    klass.findField(names)!.set(result, strings.createArray(directives.map(({ name }) => name)));
    klass.findField(settings)!.set(result, enabled);
  }
  klass.findField('deflt')!.set(result, +flags.userAssertions);
  return result;
}

export const classLoaderNatives = natives('java/lang/ClassLoader', {
  'registerNatives()V': nothingToDo,
  'defineClass0(Ljava/lang/ClassLoader;Ljava/lang/Class;Ljava/lang/String;[BIILjava/security/ProtectionDomain;ZILjava/lang/Object;)Ljava/lang/Class;':
    defineForLookup,
  'defineClass1(Ljava/lang/ClassLoader;Ljava/lang/String;[BIILjava/security/ProtectionDomain;Ljava/lang/String;)Ljava/lang/Class;':
    defineFromArray,
  'defineClass2(Ljava/lang/ClassLoader;Ljava/lang/String;Ljava/nio/ByteBuffer;IILjava/security/ProtectionDomain;Ljava/lang/String;)Ljava/lang/Class;':
    defineFromBuffer,
  'findBootstrapClass(Ljava/lang/String;)Ljava/lang/Class;': ({ vm }, name: Ref) =>
    name && (vm.dictionary.findBootClass(vm.strings.read(name).replaceAll('.', '/'))?.mirror ?? 0),
  'findLoadedClass0(Ljava/lang/String;)Ljava/lang/Class;': ({ vm }, self: Ref, name: Ref) =>
    name && (vm.loaders.of(self).find(vm.strings.read(name).replaceAll('.', '/'))?.mirror ?? 0),
  'retrieveDirectives()Ljava/lang/AssertionStatusDirectives;': retrieveDirectives,
});
