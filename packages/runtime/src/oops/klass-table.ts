import { type Address, type KlassShape, newKlassRecord } from '@zerospot/arena';
import {
  type BasicType,
  InitState,
  KlassField,
  KlassFlag,
  MethodField,
  MirrorField,
  ObjectField,
} from '@zerospot/arena/constants';
import { type ClassFile, javaTypeName } from '@zerospot/classfile';
import { Access, Op } from '@zerospot/classfile/constants';
import { javaLang } from '../utilities/java-error.js';
import type { ClassLoaderData } from './class-loader-data.js';
import { contendedPadding } from './contended.js';
import { type FieldLayout, layOutFields } from './field.js';
import type { SpecialClass } from './java-classes.js';
import { Klass, type KlassParts, vtableEndOf } from './klass.js';
import type { Metaspace } from './metaspace.js';
import type { Method } from './method.js';
import type { ClassOutline } from './outline.js';
import type { Universe } from './universe.js';

/** The descriptors of the primitive types, by BasicType. */
const PRIMITIVES = '    ZCFDBSIJ  V';
const MAXIMUM_DIMENSIONS = 255;

/** A class or interface whose supertypes have been loaded and checked. */
export interface ClassDefinition {
  readonly file: ClassFile;
  readonly loader: ClassLoaderData;
  readonly superclass: Klass | undefined;
  readonly interfaces: readonly Klass[];
  readonly isHidden: boolean;
  /** If it is not its loader's. */
  readonly metaspace?: Metaspace;
  /** A hidden class may be given another name than its file's. */
  readonly name?: string;
  readonly isPrivileged: boolean;
}

/** Makes Klasses with their records and mirrors, and finds them again by address. */
export class KlassTable {
  /** By `KlassField.id`. One that came from a snapshot is missing until it is asked for. */
  readonly byId: (Klass | undefined)[] = [];
  /** The records of the primitive types, by BasicType. */
  readonly primitives: Address[] = [];
  unloadedCount = 0;
  /** How many of the ids are those of archived classes that have not been loaded. */
  dormantCount = 0;
  /** Told of each class just before it is unloaded. */
  readonly unloadListeners: ((klass: Klass) => void)[] = [];
  private readonly freeIds: number[] = [];
  private lastSuffix = 0;
  /** Rebuilds a Klass whose record came from a snapshot. */
  private revive: ((address: Address) => Klass) | undefined;
  private restored: Iterable<Address> = [];
  private mirrorLayout: FieldLayout | undefined;
  private mirrorKlass: Address = 0;

  constructor(private readonly universe: Universe) {}

  at(address: Address): Klass {
    const id = this.universe.arena.i32[address + KlassField.id];
    return (this.byId[id] ??= this.revive!(address));
  }

  /** Every class and interface. It is slow, since it revives all that came from a snapshot. */
  all(): Klass[] {
    for (const address of this.restored) this.at(address);
    return this.byId.filter(
      (klass): klass is Klass => !!klass?.isInstanceKlass && !klass.isDormant,
    );
  }

  methodAt(address: Address): Method {
    const { i32 } = this.universe.arena;
    return this.at(i32[address + MethodField.holder]).methodAt(i32[address + MethodField.index]);
  }

  primitive(type: BasicType): Klass {
    if (this.primitives[type]) return this.at(this.primitives[type]);
    const klass = this.create(this.primitiveParts(type), { flags: KlassFlag.primitive });
    this.primitives[type] = klass.address;
    klass.state = InitState.initialized;
    return klass;
  }

  primitiveParts(type: BasicType): KlassParts {
    return {
      name: javaTypeName(PRIMITIVES[type]),
      loader: this.universe.loaders.boot,
      accessFlags: Access.public | Access.final | Access.abstract,
      primitiveDescriptor: PRIMITIVES[type],
    };
  }

  /** JVMS §5.3.3. */
  arrayOf(component: Klass): Klass {
    const existing = this.universe.arena.i32[component.address + KlassField.arrayKlass];
    if (existing !== 0) return this.at(existing);
    if (component.descriptor.startsWith('['.repeat(MAXIMUM_DIMENSIONS))) {
      throw javaLang('NoClassDefFoundError', `[${component.descriptor}`);
    }
    const parts = this.arrayParts(component);
    const klass = this.create(parts, {
      element: { type: component.type, klass: component.address },
      vtableLength: vtableEndOf(parts.superclass),
    });
    klass.state = InitState.initialized;
    return klass;
  }

  arrayParts(component: Klass): KlassParts {
    const { dictionary } = this.universe;
    return {
      name: `[${component.descriptor}`,
      loader: component.loader,
      metaspace: component.metaspace,
      accessFlags: (component.accessFlags & Access.public) | Access.final | Access.abstract,
      superclass: dictionary.bootClass('java/lang/Object'),
      interfaces: ['java/lang/Cloneable', 'java/io/Serializable'].map((name) =>
        dictionary.bootClass(name),
      ),
      component,
    };
  }

  /** Places the fields of a class that has this outline. */
  layOut(
    {
      name,
      loader,
      superclass,
      isPrivileged,
    }: Pick<KlassParts, 'name' | 'loader' | 'superclass' | 'isPrivileged'>,
    outline: ClassOutline,
  ): FieldLayout {
    const isMirror = loader.isBoot && name === 'java/lang/Class';
    const special = this.specialClass(loader, name);
    const inheritedEnd = superclass?.layout!.instanceEnd ?? ObjectField.first;
    const first = isMirror ? MirrorField.end : (special?.injectedEnd ?? inheritedEnd);
    const { library, flags } = this.universe;
    const contended = (isPrivileged || !flags.restrictContended) && library.contendedAnnotation;
    const padding =
      outline.padding ?? (contended ? contendedPadding(outline as ClassFile, contended) : []);
    return layOutFields(outline, first, this.mirrorSize, special?.leadingFields, padding);
  }

  define(definition: ClassDefinition): Klass {
    const { file, loader, metaspace, superclass, interfaces, isHidden, isPrivileged } = definition;
    const { i32, metadata } = this.universe.arena;
    // The metadata's top sets these apart from the names that a snapshot holds.
    if (isHidden) this.lastSuffix = Math.max(this.lastSuffix + 8, metadata.top * 4);
    const suffix = isHidden ? `+0x${this.lastSuffix.toString(16).padStart(16, '0')}` : '';
    const name = (definition.name ?? file.name) + suffix;
    const isInterface = (file.accessFlags & Access.interface) !== 0;
    // Compilers of old did not mark interfaces abstract.
    const accessFlags = file.accessFlags | (isInterface ? Access.abstract : 0);
    const layout = this.layOut({ name, loader, superclass, isPrivileged }, file);
    const parts = {
      name,
      loader,
      metaspace,
      accessFlags,
      superclass,
      interfaces,
      file,
      methodCount: file.methods.length,
      layout,
      isPrivileged,
    };
    // Every call of a final class's own methods is bound statically.
    const ownEntries = file.accessFlags & Access.final ? 0 : file.methods.length;
    const klass = this.create(parts, {
      flags: isInterface ? KlassFlag.interface : 0,
      instanceSize: layout.instanceEnd,
      referenceOffsets: this.referenceOffsets(parts, file),
      vtableLength: isInterface ? 0 : vtableEndOf(superclass) + ownEntries,
    });
    i32[klass.address + KlassField.methods] = klass.metaspace.owning(() =>
      metadata.allocate(file.methods.length),
    );
    if (isHidden) i32[klass.address + KlassField.flags] |= KlassFlag.hidden;
    const { instanceKind = 0 } = this.specialClass(loader, name) ?? {};
    if (!isInterface) i32[klass.address + KlassField.flags] |= instanceFlags(klass, instanceKind);
    if (loader.isBoot && klass.name === 'java/lang/Class') this.adoptEarlyMirrors(klass);
    return klass;
  }

  /** How many classes have been loaded, those that have been unloaded too. */
  get loadedCount(): number {
    return this.byId.length - this.freeIds.length - this.dormantCount + this.unloadedCount;
  }

  /** Forgets classes that are being unloaded. */
  remove(klasses: readonly Klass[]): void {
    const { universe } = this;
    for (const klass of klasses) {
      if (klass.isInstanceKlass) {
        for (const listener of this.unloadListeners) listener(klass);
        if (universe.flags.verboseClass)
          universe.log('class,unload', `unloading class ${klass.externalName}`);
      }
      const id = universe.arena.i32[klass.address + KlassField.id];
      this.byId[id] = undefined;
      this.freeIds.push(id);
    }
    this.unloadedCount += klasses.length;
  }

  /** For a VM that starts from a snapshot with the records of these classes. */
  restore(records: Address[], mirrorKlass: Address, revive: (address: Address) => Klass): void {
    this.restored = records;
    this.mirrorKlass = mirrorKlass;
    this.revive = revive;
  }

  reserveIds(count: number): void {
    const first = this.byId.length;
    this.byId.length += count;
    // V8 would make a dictionary of an array that is mostly holes, when it next grows.
    this.byId.fill(undefined, first);
  }

  /** The fields of `java.lang.Class`, which are needed before that class can be loaded. */
  private get mirrorFields(): FieldLayout {
    return (this.mirrorLayout ??= layOutFields(
      this.mirrorKlass === 0
        ? this.universe.dictionary.bootClassFile('java/lang/Class')
        : this.at(this.mirrorKlass).outline!,
      MirrorField.end,
      0,
    ));
  }

  private get mirrorSize(): number {
    return (this.mirrorFields.instanceEnd + 1) & ~1;
  }

  private adoptEarlyMirrors(classKlass: Klass): void {
    this.mirrorKlass = classKlass.address;
    for (const klass of this.byId) {
      this.universe.arena.i32[klass!.mirror + ObjectField.klass] = classKlass.address;
    }
  }

  private specialClass(loader: ClassLoaderData, name: string): SpecialClass | undefined {
    return loader.isBoot ? this.universe.library.specialClasses.get(name) : undefined;
  }

  private referenceOffsets(
    { name, loader, superclass, layout }: KlassParts,
    file: ClassFile,
  ): number[] {
    const { i32 } = this.universe.arena;
    const inherited = superclass ? i32[superclass.address + KlassField.referenceOffsets] : 0;
    const { untracedFields, injectedReferences = [] } = this.specialClass(loader, name) ?? {};
    const untraced = untracedFields?.map(
      (field) => layout!.offsets[file.fields.findIndex((each) => each.name === field)],
    );
    const own = layout!.instanceReferences.filter((offset) => !untraced?.includes(offset));
    return [
      ...i32.subarray(inherited + 1, inherited + 1 + i32[inherited]),
      ...injectedReferences,
      ...own,
    ];
  }

  private create(parts: KlassParts, shape: Omit<KlassShape, 'selector'>): Klass {
    const { universe } = this;
    const { arena } = universe;
    const { i32 } = arena;
    const metaspace = parts.metaspace ?? parts.loader.metaspace;
    const mirrorUnits = parts.layout?.staticEnd ?? this.mirrorSize;
    const mirror = arena.immortal.allocate(mirrorUnits);
    const superKlass = parts.superclass?.address;
    const selector = universe.selectors.next(metaspace);
    const address = metaspace.owning(() =>
      newKlassRecord(arena, { ...shape, superKlass, selector }),
    );
    universe.selectors.nameType(selector, address);
    const klass = new Klass(universe, address, parts);
    const id = this.freeIds.pop() ?? this.byId.length;
    this.byId[(i32[address + KlassField.id] = id)] = klass;
    if (metaspace.isCollectible) {
      i32[address + KlassField.flags] |= KlassFlag.collectible;
      metaspace.klasses.push(klass);
      metaspace.mirrors.push({ start: mirror, end: mirror + mirrorUnits + (mirrorUnits & 1) });
    }
    i32[address + KlassField.mirror] = mirror;

    i32[mirror + ObjectField.klass] = this.mirrorKlass;
    i32[mirror + MirrorField.klass] = address;
    metaspace.addReference(mirror + MirrorField.protectionDomain);
    metaspace.addReference(mirror + MirrorField.signers);
    for (const offset of this.mirrorFields.instanceReferences) {
      metaspace.addReference(mirror + offset);
    }
    for (const offset of parts.layout?.staticReferences ?? []) {
      metaspace.addReference(mirror + offset);
    }
    if (this.mirrorKlass !== 0) universe.library.fillMirror?.(klass);
    return klass;
  }
}

/** The flags that tell how a class's instances are collected and cloned. */
function instanceFlags(klass: Klass, instanceKind: number): number {
  const inherited = klass.superclass?.flags ?? 0;
  const inheritable = KlassFlag.anyReference | KlassFlag.hasFinalizer | KlassFlag.classLoader;
  let flags = instanceKind | (inherited & inheritable);
  const finalize = klass.file!.method('finalize', '()V');
  if (finalize && !(finalize.accessFlags & Access.static) && klass.universe.flags.finalization) {
    const code = finalize.attribute('Code')?.code;
    const isEmpty = code?.length === 1 && code[0] === Op.return;
    flags = isEmpty ? flags & ~KlassFlag.hasFinalizer : flags | KlassFlag.hasFinalizer;
  }
  return flags === 0 && isCloneable(klass) ? KlassFlag.plainClone : flags;
}

export function isCloneable(klass: Klass): boolean {
  for (const { name } of klass.allInterfaces) if (name === 'java/lang/Cloneable') return true;
  return false;
}
