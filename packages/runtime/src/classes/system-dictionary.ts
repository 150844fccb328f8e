import type { Ref } from '@zerospot/arena';
import { type ClassFile, parseClassFile } from '@zerospot/classfile';
import { basicTypeOf } from '@zerospot/interpreter';
import { JavaCalls } from '../calls/java-calls.js';
import { javaLang, VmError } from '../java-error.js';
import { type Klass, packageOf } from '../oops/klass.js';
import { type Routine, runAtOnce } from '../routine.js';
import type { JavaThread } from '../threads/java-thread.js';
import { isThrown, materialize } from '../traps/exceptions.js';
import type { Vm } from '../vm.js';
import { defineBootClass } from './class-definition.js';
import type { ClassLoaderData } from './class-loader-data.js';
import { LoaderConstraints } from './loader-constraints.js';
import { describeLoaders } from './modules.js';

const LOAD_CLASS = '(Ljava/lang/String;)Ljava/lang/Class;';

/** Finds classes by name and loader, and has them loaded (JVMS §5.3). */
export class SystemDictionary {
  readonly constraints = new LoaderConstraints();
  /** Where the boot loader found each package that it has loaded a class of. */
  readonly bootPackageSources = new Map<string, string>();

  constructor(private readonly vm: Vm) {}

  /** A class that the JDK must have. The boot loader runs no Java, so this needs no routine. */
  bootClass(name: string): Klass {
    const klass = this.findBootClass(name);
    if (!klass) throw new VmError(`the JDK at ${this.vm.options.javaHome} has no class ${name}`);
    return klass;
  }

  findBootClass(name: string): Klass | undefined {
    const { vm } = this;
    const known = vm.loaders.boot.find(name);
    if (known) return known;
    if (name[0] === '[') return runAtOnce(this.findArray(undefined, vm.loaders.boot, name));
    const found = this.readBootClass(name);
    if (!found) return undefined;
    const klass = defineBootClass(vm, name, found.bytes, found.source);
    this.bootPackageSources.set(klass.packageName, found.source);
    return klass;
  }

  /** A boot class's file, without loading the class. */
  bootClassFile(name: string): ClassFile {
    const found = this.readBootClass(name);
    if (!found) throw new VmError(`the JDK at ${this.vm.options.javaHome} has no class ${name}`);
    return parseClassFile(found.bytes);
  }

  /** A class or array class as `Class.forName` finds it: what the loader throws is let through. */
  *find(thread: JavaThread, loader: ClassLoaderData, name: string): Routine<Klass | undefined> {
    if (loader.isBoot) return this.findBootClass(name);
    if (name[0] === '[') return yield* this.findArray(thread, loader, name);
    const known = loader.find(name);
    if (known) return known;
    if (loader.isReflection) return yield* this.find(thread, loader.parent, name);

    const { vm } = this;
    const lock = loader.isParallelCapable ? undefined : thread.handle(loader.object);
    if (lock) yield* vm.monitors.enter(thread, lock.ref);
    try {
      const meanwhile = loader.find(name);
      if (meanwhile) return meanwhile;
      const dotted = vm.strings.create(name.replaceAll('/', '.'));
      const owner = this.bootClass('java/lang/ClassLoader');
      const call = JavaCalls.callVirtual(thread, owner, 'loadClass', LOAD_CLASS, [
        loader.object,
        dotted,
      ]);
      const mirror: Ref = yield* call;
      const klass = mirror === 0 ? undefined : vm.objects.klassOfMirror(mirror);
      if (klass?.name !== name || !klass.outline) return undefined;
      return loader.find(name) ?? this.record(loader, klass);
    } finally {
      if (lock) vm.monitors.exit(thread, lock.ref);
    }
  }

  /** A class as resolution finds it: one that is missing is a NoClassDefFoundError. */
  *resolve(thread: JavaThread, loader: ClassLoaderData, name: string): Routine<Klass> {
    let klass: Klass | undefined;
    try {
      klass = loader.find(name) ?? (yield* this.find(thread, loader, name));
    } catch (error) {
      if (!isThrown(this.vm, error, 'java/lang/ClassNotFoundException')) throw error;
      throw javaLang('NoClassDefFoundError', name, yield* materialize(thread, error));
    }
    if (!klass) throw javaLang('NoClassDefFoundError', name);
    return klass;
  }

  /** The type that a field descriptor, or `V`, means in `context`. */
  *resolveType(thread: JavaThread, context: Klass, descriptor: string): Routine<Klass> {
    if (descriptor.length === 1) return this.vm.klasses.primitive(basicTypeOf(descriptor));
    const name = descriptor[0] === 'L' ? descriptor.slice(1, -1) : descriptor;
    return yield* this.resolve(thread, context.loader, name);
  }

  /** Enters a class in the table of its defining loader, or of one that initiated its loading. */
  record(loader: ClassLoaderData, klass: Klass): Klass {
    const required = this.vm.klasses.at(this.constraints.admit(klass.name, loader, klass.address));
    if (required !== klass) {
      throw javaLang(
        'LinkageError',
        `loader constraint violation: loader ${loader.nameAndId} wants to load class ` +
          `${klass.externalName}. A different class with the same name was previously loaded ` +
          `by ${required.loader.nameAndId}. ${describeLoaders(required)}`,
      );
    }
    loader.classes.set(klass.name, klass.address);
    return klass;
  }

  private *findArray(
    thread: JavaThread | undefined,
    loader: ClassLoaderData,
    name: string,
  ): Routine<Klass | undefined> {
    const parts = /^(\[{1,255})(?:([ZBCSIJFD])|L([^[].*);)$/s.exec(name);
    if (!parts) return undefined;
    const [, dimensions, primitive, className] = parts;
    const { klasses } = this.vm;
    let klass: Klass | undefined;
    if (primitive) klass = klasses.primitive(basicTypeOf(primitive));
    else
      klass = thread ? yield* this.find(thread, loader, className) : this.findBootClass(className);
    for (let left = dimensions.length; klass && left > 0; left--) klass = klasses.arrayOf(klass);
    return klass;
  }

  /** The boot loader sees java.base, the modules that are defined to it, and -Xbootclasspath/a. */
  private readBootClass(name: string): { bytes: Uint8Array; source: string } | undefined {
    const { loaders, modules, options } = this.vm;
    const path = `${name}.class`;
    const module = modules.isJavaBaseDefined
      ? loaders.boot.packages.get(packageOf(name))?.module.name
      : 'java.base';
    if (module === undefined) return options.bootClassPath?.find(path);
    const patched = options.modulePatches?.get(module)?.find(path);
    if (patched) return patched;
    const bytes = options.image.find(module, path);
    return bytes && { bytes, source: `jrt:/${module}` };
  }
}
