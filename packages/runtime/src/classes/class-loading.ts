import { MirrorField } from '@zerospot/arena/constants';
import type { ClassFile } from '@zerospot/classfile';
import { basicTypeOf } from '@zerospot/interpreter';
import type { ClassChecks } from '../oops/class-checks.js';
import {
  type ClassRequest,
  deriveClass,
  needsVerification,
  parseClass,
} from '../oops/class-definition.js';
import type { ClassLoaderData } from '../oops/class-loader-data.js';
import type { ClassOrigin, Klass } from '../oops/klass.js';
import type { Metaspace } from '../oops/metaspace.js';
import { ARRAY_NAME } from '../oops/system-dictionary.js';
import type { Universe } from '../oops/universe.js';
import { isThrown, materialize } from '../threads/exceptions.js';
import type { JavaThread } from '../threads/java-thread.js';
import { type Handle, javaLang } from '../utilities/java-error.js';
import type { Routine } from '../utilities/routine.js';

/** The class that a loader has under this name, or is sure to give without a trace if it is asked. */
export function classOf(vm: Universe, loader: ClassLoaderData, name: string): Klass | undefined {
  const known = loader.find(name);
  if (known || !name.startsWith('java/') || !vm.library.delegatesUnseen?.(vm, loader)) return known;
  const klass = vm.loaders.boot.find(name);
  return klass && vm.dictionary.record(loader, klass);
}

/** A class or array class as `Class.forName` finds it: what the loader throws is let through. */
export function* findClass(
  thread: JavaThread,
  loader: ClassLoaderData,
  name: string,
): Routine<Klass | undefined> {
  const { dictionary, monitors, waitQueues } = thread.vm;
  if (loader.isBoot) return dictionary.findBootClass(name);
  if (name[0] === '[') {
    const className = ARRAY_NAME.exec(name)?.[3];
    const element = className ? yield* findClass(thread, loader, className) : undefined;
    return dictionary.findArrayClass(name, () => element);
  }
  const known = classOf(thread.vm, loader, name);
  if (known) return known;
  if (loader.isReflection) return yield* findClass(thread, loader.parent, name);

  if (loader.traits.isParallelCapable) return yield* askLoader(thread, loader, name);

  const lock = thread.handle(loader.object);
  yield* monitors.enter(thread, lock.ref);
  try {
    while (loader.placeholders.has(name) && !loader.classes.has(name)) {
      if (loader.placeholders.get(name) === thread.id)
        throw javaLang('ClassCircularityError', name);
      if (thread.vm.library.dialect?.asksWaitingLoaderAgain) break;
      yield* awaitPlaceholder(thread, loader, lock);
    }
    const meanwhile = loader.find(name);
    if (meanwhile) return meanwhile;
    loader.placeholders.set(name, thread.id);
    try {
      return yield* askLoader(thread, loader, name);
    } finally {
      loader.placeholders.delete(name);
      waitQueues.wakeAll(loader);
    }
  } finally {
    monitors.exit(thread, lock.ref);
  }
}

function* askLoader(
  thread: JavaThread,
  loader: ClassLoaderData,
  name: string,
): Routine<Klass | undefined> {
  const { dictionary, library, objects } = thread.vm;
  const mirror = yield* library.loadClass!(thread, loader, name);
  const klass = mirror === 0 ? undefined : objects.klassOfMirror(mirror);
  if (klass?.name !== name || !klass.isInstanceKlass) return undefined;
  return loader.find(name) ?? dictionary.record(loader, klass);
}

/**
 * Another thread gave up the loader's lock in the middle of a load, by waiting on it. A loader that
 * is not parallel capable must not be asked twice, so that thread is woken and left to finish.
 */
function* awaitPlaceholder(thread: JavaThread, loader: ClassLoaderData, lock: Handle): Routine {
  const { monitors, waitQueues } = thread.vm;
  monitors.notify(thread, lock.ref, Infinity);
  let holds = 0;
  for (; monitors.isOwner(thread, lock.ref); holds++) monitors.exit(thread, lock.ref);
  yield* waitQueues.wait(thread, loader);
  for (; holds > 0; holds--) yield* monitors.enter(thread, lock.ref);
}

/** A class as resolution finds it: one that is missing is a NoClassDefFoundError (JVMS §5.3). */
export function* resolveClass(
  thread: JavaThread,
  loader: ClassLoaderData,
  name: string,
): Routine<Klass> {
  let klass: Klass | undefined;
  try {
    klass = classOf(thread.vm, loader, name) ?? (yield* findClass(thread, loader, name));
  } catch (error) {
    if (!isThrown(thread.vm, error, 'java/lang/ClassNotFoundException')) throw error;
    throw javaLang('NoClassDefFoundError', name, yield* materialize(thread, error));
  }
  if (!klass) throw javaLang('NoClassDefFoundError', name);
  return klass;
}

/** What throws if a security manager keeps the package of `klass` from `user`. Mostly there is nothing to run. */
export function checkPackageAccess(
  thread: JavaThread,
  user: Klass,
  klass: Klass,
  loader: ClassLoaderData = user.loader,
): Routine | [] {
  return thread.vm.library.checkPackageAccess?.(thread, loader, klass, user.protectionDomain) ?? [];
}

/** The type that a field descriptor, or `V`, means in `context`. */
export function* resolveType(
  thread: JavaThread,
  context: Klass,
  descriptor: string,
): Routine<Klass> {
  if (descriptor.length === 1) return thread.vm.klasses.primitive(basicTypeOf(descriptor));
  const name = descriptor[0] === 'L' ? descriptor.slice(1, -1) : descriptor;
  const { loader } = context;
  const klass = loader.find(name) ?? (yield* resolveClass(thread, loader, name));
  yield* checkPackageAccess(thread, context, klass);
  return klass;
}

/** Defines a class for `ClassLoader.defineClass` and its kin. */
export function* defineClass(thread: JavaThread, request: ClassRequest): Routine<Klass> {
  const { loader, isHidden } = request;
  if (isHidden || loader.traits.isParallelCapable) return yield* loadFromBytes(thread, request);
  const lock = thread.handle(loader.object);
  yield* thread.vm.monitors.enter(thread, lock.ref);
  try {
    return yield* loadFromBytes(thread, request);
  } finally {
    thread.vm.monitors.exit(thread, lock.ref);
  }
}

function parseChecked(
  vm: Universe,
  request: ClassRequest,
  origin: ClassOrigin | undefined,
): { readonly file: ClassFile; readonly checks: ClassChecks | undefined } {
  const checks =
    origin &&
    (vm.checkedClasses?.find(origin.source, request.bytes) ?? {
      isWellFormed: false,
      transcript: '',
    });
  return { file: parseClass(vm, request, checks), checks };
}

function metaspaceFor(vm: Universe, request: ClassRequest): Metaspace {
  const { loader, isHidden, isStrong, nestHost, bytes } = request;
  const metaspace = isHidden && !isStrong ? vm.metaspaces.newCollectible() : loader.metaspace;
  metaspace.keepAlive(loader.metaspace);
  if (nestHost) metaspace.keepAlive(nestHost.metaspace);
  // Most of what a class costs is its parsed file, on JavaScript's heap.
  metaspace.charge(4096 + 8 * bytes.length);
  return metaspace;
}

function* loadFromBytes(thread: JavaThread, request: ClassRequest): Routine<Klass> {
  const { vm } = thread;
  const { loader, source, bytes, isHidden = false } = request;
  // What a program generates has no URL, and may be made from its data.
  const isFromFile = source?.includes(':') && !isHidden && needsVerification(vm, loader);
  const origin = isFromFile ? { source: source!, bytes } : undefined;
  const dormant = origin && vm.archive?.find(loader, request.name ?? '', origin);
  let parsed = dormant ? undefined : parseChecked(vm, request, origin);
  const superName = dormant ? dormant.superclass!.name : parsed!.file.superName;
  const interfaceNames = dormant?.interfaces.map(({ name }) => name) ?? parsed!.file.interfaceNames;
  const name = request.name ?? parsed!.file.name;
  const isOfLibrary = loader.isBoot || loader.isPlatform;
  if (!isOfLibrary && name.startsWith('java/')) {
    const packageName = name.slice(0, name.lastIndexOf('/')).replaceAll('/', '.');
    const message = `Class loader (instance of): ${loader.nameAndId} tried to load prohibited package name: ${packageName}`;
    throw javaLang('SecurityException', message);
  }
  if (superName === undefined) {
    throw javaLang('ClassFormatError', `Invalid superclass index 0 in class file ${name}`);
  }

  const key = `${loader.id} ${name}`;
  const isOwnSupertype = !isHidden && (superName === name || interfaceNames.includes(name));
  if (isOwnSupertype || thread.classesBeingDefined.includes(key))
    throw javaLang('ClassCircularityError', name);
  thread.classesBeingDefined.push(key);
  const interfaces: Klass[] = [];
  let superclass: Klass;
  try {
    for (const each of interfaceNames) {
      interfaces.push(classOf(vm, loader, each) ?? (yield* resolveClass(thread, loader, each)));
    }
    superclass = classOf(vm, loader, superName) ?? (yield* resolveClass(thread, loader, superName));
  } finally {
    thread.classesBeingDefined.pop();
  }

  const domain = request.protectionDomain;
  const supertypes = [...interfaces, superclass];
  for (const each of supertypes) {
    const check = vm.library.checkPackageAccess?.(thread, loader, each, domain?.ref ?? 0);
    if (check) yield* check;
  }

  let klass = dormant;
  if (!klass || !vm.archive!.adopt(klass, supertypes, origin)) {
    parsed ??= parseChecked(vm, request, origin);
    const isPrivileged = isOfLibrary || (request.isPrivileged ?? false);
    const metaspace = metaspaceFor(vm, request);
    const { file, checks } = parsed;
    klass = deriveClass(
      vm,
      { file, name, loader, metaspace, superclass, interfaces, isHidden, isPrivileged },
      source,
    );
    klass.nestHost = request.nestHost;
    klass.origin = origin;
    klass.checks = checks;
  }
  thread.handle(klass.mirror);
  vm.arena.storeReference(klass.mirror + MirrorField.protectionDomain, domain?.ref ?? 0);
  vm.library.protectionDomain?.set(vm, klass.mirror, domain?.ref ?? 0);
  if (!isHidden && !loader.isBoot) yield* vm.library.addClass!(thread, klass);
  return klass;
}
