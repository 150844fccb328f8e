import { MirrorField } from '@zerospot/arena/constants';
import { basicTypeOf } from '@zerospot/interpreter';
import { type ClassRequest, deriveClass, parseClass } from '../oops/class-definition.js';
import type { ClassLoaderData } from '../oops/class-loader-data.js';
import type { Klass } from '../oops/klass.js';
import { ARRAY_NAME } from '../oops/system-dictionary.js';
import { isThrown, materialize } from '../threads/exceptions.js';
import type { JavaThread } from '../threads/java-thread.js';
import { javaLang } from '../utilities/java-error.js';
import type { Routine } from '../utilities/routine.js';

/** A class or array class as `Class.forName` finds it: what the loader throws is let through. */
export function* findClass(
  thread: JavaThread,
  loader: ClassLoaderData,
  name: string,
): Routine<Klass | undefined> {
  const { dictionary, library, monitors, objects } = thread.vm;
  if (loader.isBoot) return dictionary.findBootClass(name);
  if (name[0] === '[') {
    const className = ARRAY_NAME.exec(name)?.[3];
    const element = className ? yield* findClass(thread, loader, className) : undefined;
    return dictionary.findArrayClass(name, () => element);
  }
  const known = loader.find(name);
  if (known) return known;
  if (loader.isReflection) return yield* findClass(thread, loader.parent, name);

  const lock = loader.traits.isParallelCapable ? undefined : thread.handle(loader.object);
  if (lock) yield* monitors.enter(thread, lock.ref);
  try {
    const meanwhile = loader.find(name);
    if (meanwhile) return meanwhile;
    const mirror = yield* library.loadClass!(thread, loader, name);
    const klass = mirror === 0 ? undefined : objects.klassOfMirror(mirror);
    if (klass?.name !== name || !klass.outline) return undefined;
    return loader.find(name) ?? dictionary.record(loader, klass);
  } finally {
    if (lock) monitors.exit(thread, lock.ref);
  }
}

/** A class as resolution finds it: one that is missing is a NoClassDefFoundError (JVMS §5.3). */
export function* resolveClass(
  thread: JavaThread,
  loader: ClassLoaderData,
  name: string,
): Routine<Klass> {
  let klass: Klass | undefined;
  try {
    klass = loader.find(name) ?? (yield* findClass(thread, loader, name));
  } catch (error) {
    if (!isThrown(thread.vm, error, 'java/lang/ClassNotFoundException')) throw error;
    throw javaLang('NoClassDefFoundError', name, yield* materialize(thread, error));
  }
  if (!klass) throw javaLang('NoClassDefFoundError', name);
  return klass;
}

/** The type that a field descriptor, or `V`, means in `context`. */
export function* resolveType(
  thread: JavaThread,
  context: Klass,
  descriptor: string,
): Routine<Klass> {
  if (descriptor.length === 1) return thread.vm.klasses.primitive(basicTypeOf(descriptor));
  const name = descriptor[0] === 'L' ? descriptor.slice(1, -1) : descriptor;
  return yield* resolveClass(thread, context.loader, name);
}

/** Defines a class for `ClassLoader.defineClass` and its kin. */
export function* defineClass(thread: JavaThread, request: ClassRequest): Routine<Klass> {
  const { vm } = thread;
  const { loader, isHidden = false } = request;
  const file = parseClass(vm, request);
  const { superName } = file;
  const name = request.name ?? file.name;
  const isOfLibrary = loader.isBoot || loader.isPlatform;
  if (!isOfLibrary && name.startsWith('java/')) {
    const packageName = name.slice(0, name.lastIndexOf('/')).replaceAll('/', '.');
    throw javaLang('SecurityException', `Prohibited package name: ${packageName}`);
  }
  if (superName === undefined) {
    throw javaLang('ClassFormatError', `Invalid superclass index 0 in class file ${name}`);
  }

  const key = `${loader.id} ${name}`;
  const isOwnSupertype = !isHidden && (superName === name || file.interfaceNames.includes(name));
  if (isOwnSupertype || thread.classesBeingDefined.includes(key))
    throw javaLang('ClassCircularityError', name);
  thread.classesBeingDefined.push(key);
  const interfaces: Klass[] = [];
  let superclass: Klass;
  try {
    for (const each of file.interfaceNames) {
      interfaces.push(yield* resolveClass(thread, loader, each));
    }
    superclass = yield* resolveClass(thread, loader, superName);
  } finally {
    thread.classesBeingDefined.pop();
  }

  const isPrivileged = isOfLibrary || (request.isPrivileged ?? false);
  const metaspace =
    isHidden && !request.isStrong ? vm.metaspaces.newCollectible() : loader.metaspace;
  metaspace.keepAlive(loader.metaspace);
  if (request.nestHost) metaspace.keepAlive(request.nestHost.metaspace);
  // Most of what a class costs is its parsed file, on JavaScript's heap.
  metaspace.charge(4096 + 8 * request.bytes.length);
  const definition = {
    file,
    name,
    loader,
    metaspace,
    superclass,
    interfaces,
    isHidden,
    isPrivileged,
  };
  const klass = deriveClass(vm, definition, request.source);
  thread.handle(klass.mirror);
  klass.nestHost = request.nestHost;
  const domain = request.protectionDomain?.ref ?? 0;
  vm.arena.storeReference(klass.mirror + MirrorField.protectionDomain, domain);
  if (!isHidden && !loader.isBoot) yield* vm.library.addClass!(thread, klass);
  return klass;
}
