import { type ClassFile, parseClassFile } from '@zerospot/classfile';
import { basicTypeOf } from '@zerospot/interpreter';
import { type Klass, packageOf } from '../oops/klass.js';
import { javaLang, VmError } from '../utilities/java-error.js';
import { deriveClass, parseClass } from './class-definition.js';
import type { ClassLoaderData } from './class-loader-data.js';
import { LoaderConstraints } from './loader-constraints.js';
import { describeLoaders } from './modules.js';
import type { Universe } from './universe.js';

/** A file of a class path, and where it was found. */
interface FoundFile {
  readonly bytes: Uint8Array;
  readonly source: string;
}

/** Where the boot loader reads its classes. */
export interface BootSources {
  /** The class library's modules, as in a JDK's `lib/modules`. */
  readonly image: { find(module: string, path: string): Uint8Array | undefined };
  /** `-Xbootclasspath/a`, and `--patch-module` by module name. */
  readonly bootClassPath?: { find(path: string): FoundFile | undefined };
  readonly modulePatches?: ReadonlyMap<string, { find(path: string): FoundFile | undefined }>;
}

/** The parts of an array class's name: its brackets, and its primitive type or else its class. */
export const ARRAY_NAME = /^(\[{1,255})(?:([ZBCSIJFD])|L([^[].*);)$/s;

/** The boot loader (JVMS §5.3.1), and the record of which loader has loaded what. */
export class SystemDictionary {
  readonly constraints = new LoaderConstraints();
  /** Where the boot loader found each package that it has loaded a class of. */
  readonly bootPackageSources = new Map<string, string>();

  private readonly loading = new Set<string>();

  constructor(
    private readonly universe: Universe,
    readonly sources: BootSources,
  ) {}

  /** A class that the library must have. The boot loader runs no Java, so this needs no routine. */
  bootClass(name: string): Klass {
    const klass = this.findBootClass(name);
    if (!klass) throw new VmError(`the class library has no class ${name}`);
    return klass;
  }

  findBootClass(name: string): Klass | undefined {
    const { universe } = this;
    const known = universe.loaders.boot.find(name);
    if (known) return known;
    if (name[0] === '[') return this.findArrayClass(name, (each) => this.findBootClass(each));
    const archived = this.adoptBootClass(name);
    if (archived) return archived;
    const found = this.readBootClass(name);
    if (!found) return undefined;
    if (this.loading.has(name)) throw javaLang('ClassCircularityError', name);
    this.loading.add(name);
    try {
      return this.defineBootClass(name, found);
    } finally {
      this.loading.delete(name);
    }
  }

  /** The array class of this name, given a way to find the class of its innermost elements. */
  findArrayClass(name: string, find: (name: string) => Klass | undefined): Klass | undefined {
    const [, dimensions, primitive, className] = ARRAY_NAME.exec(name) ?? [];
    if (!dimensions) return undefined;
    const { klasses } = this.universe;
    let klass = primitive ? klasses.primitive(basicTypeOf(primitive)) : find(className);
    for (let left = dimensions.length; klass && left > 0; left--) klass = klasses.arrayOf(klass);
    return klass;
  }

  /** A boot class's file, without loading the class. */
  bootClassFile(name: string): ClassFile {
    const found = this.readBootClass(name);
    if (!found) throw new VmError(`the class library has no class ${name}`);
    return parseClassFile(found.bytes);
  }

  /** Enters a class in the table of its defining loader, or of one that initiated its loading. */
  record(loader: ClassLoaderData, klass: Klass): Klass {
    const required = this.universe.klasses.at(
      this.constraints.admit(klass.name, loader, klass.address),
    );
    if (required !== klass) {
      throw javaLang(
        'LinkageError',
        `loader constraint violation: loader ${loader.nameAndId} wants to load ${klass.externalKind} ` +
          `${klass.externalName}. A different ${required.externalKind} with the same name was previously loaded ` +
          `by ${required.loader.nameAndId}. ${describeLoaders(required)}`,
      );
    }
    loader.classes.set(klass.name, klass.address);
    loader.metaspace.keepAlive(klass.metaspace);
    return klass;
  }

  private adoptBootClass(name: string): Klass | undefined {
    const { archive, loaders } = this.universe;
    const klass = archive?.find(loaders.boot, name);
    const load = (each: Klass): Klass => this.bootClass(each.name);
    if (!klass || !archive!.adopt(klass, klass.supertypes.map(load))) return undefined;
    this.bootPackageSources.set(klass.packageName, klass.origin!.source);
    return klass;
  }

  private defineBootClass(name: string, { bytes, source }: FoundFile): Klass {
    const { universe } = this;
    const loader = universe.loaders.boot;
    const file = parseClass(universe, { loader, name, bytes, source });
    const supertype = (superName: string): Klass => {
      const klass = this.findBootClass(superName);
      if (!klass) throw javaLang('NoClassDefFoundError', superName);
      return klass;
    };
    const superclass = file.superName === undefined ? undefined : supertype(file.superName);
    const interfaces = file.interfaceNames.map(supertype);
    const definition = {
      file,
      loader,
      superclass,
      interfaces,
      isHidden: false,
      isPrivileged: true,
    };
    const klass = deriveClass(universe, definition, source);
    klass.origin = { source };
    this.bootPackageSources.set(klass.packageName, source);
    return klass;
  }

  /** The boot loader sees java.base, the modules that are defined to it, and -Xbootclasspath/a. */
  private readBootClass(name: string): FoundFile | undefined {
    const { loaders, modules } = this.universe;
    const path = `${name}.class`;
    const module = modules.isJavaBaseDefined
      ? loaders.boot.packages.get(packageOf(name))?.module.name
      : 'java.base';
    if (module === undefined) return this.sources.bootClassPath?.find(path);
    const patched = this.sources.modulePatches?.get(module)?.find(path);
    if (patched) return patched;
    const bytes = this.sources.image.find(module, path);
    return bytes && { bytes, source: `jrt:/${module}` };
  }
}
