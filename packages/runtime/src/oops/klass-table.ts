import { type Address, type KlassShape, newKlassRecord } from '@zerospot/arena';
import {
  BasicType,
  InitState,
  KlassField,
  KlassFlag,
  MethodField,
  MirrorField,
  ObjectField,
} from '@zerospot/arena/constants';
import { type ClassFile, javaTypeName } from '@zerospot/classfile';
import { Access, Op } from '@zerospot/classfile/constants';
import type { ClassLoaderData } from '../classes/class-loader-data.js';
import { javaLang } from '../java-error.js';
import type { Vm } from '../vm.js';
import { type FieldLayout, layOutFields } from './field.js';
import { javaField } from './java-field.js';
import { Klass, type KlassParts, vtableEndOf } from './klass.js';
import type { Method } from './method.js';
import type { ClassOutline } from './outline.js';

/** The descriptors of the primitive types, by BasicType. */
const PRIMITIVES = '    ZCFDBSIJ  V';
const MAXIMUM_DIMENSIONS = 255;

const REFERENCE_KINDS: Partial<Record<string, KlassFlag>> = {
  'java/lang/ref/SoftReference': KlassFlag.softReference,
  'java/lang/ref/WeakReference': KlassFlag.weakReference,
  'java/lang/ref/FinalReference': KlassFlag.finalReference,
  'java/lang/ref/PhantomReference': KlassFlag.phantomReference,
};

const classLoaderField = javaField('java/lang/Class', 'classLoader');
const moduleField = javaField('java/lang/Class', 'module');
const componentTypeField = javaField('java/lang/Class', 'componentType');

/** A class or interface whose supertypes have been loaded and checked. */
export interface ClassDefinition {
  readonly file: ClassFile;
  readonly loader: ClassLoaderData;
  readonly superclass: Klass | undefined;
  readonly interfaces: readonly Klass[];
  readonly isHidden: boolean;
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
  /** Rebuilds a Klass whose record came from a snapshot. */
  private revive: ((address: Address) => Klass) | undefined;
  private restored: Iterable<Address> = [];
  private mirrorLayout: FieldLayout | undefined;
  private mirrorKlass: Address = 0;

  constructor(private readonly vm: Vm) {}

  at(address: Address): Klass {
    const id = this.vm.arena.i32[address + KlassField.id];
    return (this.byId[id] ??= this.revive!(address));
  }

  /** Every class and interface. It is slow, since it revives all that came from a snapshot. */
  all(): Klass[] {
    for (const address of this.restored) this.at(address);
    return this.byId.filter((klass): klass is Klass => klass?.outline !== undefined);
  }

  methodAt(address: Address): Method {
    const { i32 } = this.vm.arena;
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
      loader: this.vm.loaders.boot,
      accessFlags: Access.public | Access.final | Access.abstract,
      primitiveDescriptor: PRIMITIVES[type],
    };
  }

  /** JVMS §5.3.3. */
  arrayOf(component: Klass): Klass {
    const existing = this.vm.arena.i32[component.address + KlassField.arrayKlass];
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
    const { dictionary } = this.vm;
    return {
      name: `[${component.descriptor}`,
      loader: component.loader,
      accessFlags: (component.accessFlags & Access.public) | Access.final | Access.abstract,
      superclass: dictionary.bootClass('java/lang/Object'),
      interfaces: ['java/lang/Cloneable', 'java/io/Serializable'].map((name) =>
        dictionary.bootClass(name),
      ),
      component,
    };
  }

  classParts(
    outline: ClassOutline,
    parts: Pick<
      KlassParts,
      'name' | 'file' | 'loader' | 'superclass' | 'interfaces' | 'isPrivileged'
    >,
  ): KlassParts {
    const { name, file, loader, superclass, interfaces, isPrivileged } = parts;
    const inheritedEnd = superclass?.layout!.instanceEnd ?? ObjectField.first;
    const layout = layOutFields(outline, loader.isBoot, inheritedEnd, this.mirrorSize);
    // Compilers of old did not mark interfaces abstract.
    const accessFlags =
      outline.accessFlags | (outline.accessFlags & Access.interface && Access.abstract);
    return {
      name,
      loader,
      accessFlags,
      superclass,
      interfaces,
      outline,
      file,
      layout,
      isPrivileged,
    };
  }

  define(definition: ClassDefinition): Klass {
    const { file, loader, superclass, isHidden } = definition;
    const { i32, metadata } = this.vm.arena;
    const suffix = isHidden ? `+0x${(metadata.top * 4).toString(16).padStart(16, '0')}` : '';
    const name = (definition.name ?? file.name) + suffix;
    const parts = this.classParts(file, { ...definition, name });
    const isInterface = (file.accessFlags & Access.interface) !== 0;
    // Every call of a final class's own methods is bound statically.
    const ownEntries = file.accessFlags & Access.final ? 0 : file.methods.length;
    const klass = this.create(parts, {
      flags: isInterface ? KlassFlag.interface : 0,
      instanceSize: parts.layout!.instanceEnd,
      referenceOffsets: this.referenceOffsets(parts),
      vtableLength: isInterface ? 0 : vtableEndOf(superclass) + ownEntries,
    });
    i32[klass.address + KlassField.methods] = metadata.allocate(file.methods.length);
    if (isHidden) i32[klass.address + KlassField.flags] |= KlassFlag.hidden;
    if (!isInterface) i32[klass.address + KlassField.flags] |= instanceFlags(klass);
    if (loader.isBoot && klass.name === 'java/lang/Class') this.adoptEarlyMirrors(klass);
    return klass;
  }

  /** Gives every mirror its module. Classes loaded before java.base is defined have none. */
  patchModules(): void {
    for (const klass of this.byId) {
      if (klass) moduleField.set(this.vm, klass.mirror, klass.module.object);
    }
  }

  /** For a VM that starts from a snapshot with these Klass records. */
  restore(
    records: Int32Array,
    mirrorKlass: Address,
    mirrorOutline: ClassOutline,
    revive: (address: Address) => Klass,
  ): void {
    this.restored = records;
    this.byId.length = records.length;
    this.mirrorKlass = mirrorKlass;
    this.mirrorLayout = layOutFields(mirrorOutline, true, 0, 0);
    this.revive = revive;
  }

  /** The fields of `java.lang.Class`, which are needed before that class can be loaded. */
  private get mirrorFields(): FieldLayout {
    const { dictionary } = this.vm;
    return (this.mirrorLayout ??= layOutFields(
      dictionary.bootClassFile('java/lang/Class'),
      true,
      0,
      0,
    ));
  }

  private get mirrorSize(): number {
    return (this.mirrorFields.instanceEnd + 1) & ~1;
  }

  private adoptEarlyMirrors(classKlass: Klass): void {
    this.mirrorKlass = classKlass.address;
    for (const klass of this.byId) {
      this.vm.arena.i32[klass!.mirror + ObjectField.klass] = classKlass.address;
    }
  }

  private referenceOffsets({ name, loader, superclass, outline, layout }: KlassParts): number[] {
    const { i32 } = this.vm.arena;
    const inherited = superclass ? i32[superclass.address + KlassField.referenceOffsets] : 0;
    let own = layout!.instanceReferences;
    if (loader.isBoot && name === 'java/lang/ref/Reference') {
      const special = layout!.offsets.filter((_, index) =>
        ['referent', 'discovered'].includes(outline!.fields[index].name),
      );
      own = own.filter((offset) => !special.includes(offset));
    }
    return [...i32.subarray(inherited + 1, inherited + 1 + i32[inherited]), ...own];
  }

  private create(parts: KlassParts, shape: Omit<KlassShape, 'selector'>): Klass {
    const { vm } = this;
    const { arena, heap } = vm;
    const { i32 } = arena;
    const mirror = arena.immortal.allocate(parts.layout?.staticEnd ?? this.mirrorSize);
    const superKlass = parts.superclass?.address;
    const address = newKlassRecord(arena, { ...shape, superKlass, selector: vm.selectors.next() });
    vm.selectors.nameType(i32[address + KlassField.selector], address);
    const klass = new Klass(vm, address, parts);
    i32[address + KlassField.id] = this.byId.push(klass) - 1;
    i32[address + KlassField.mirror] = mirror;

    i32[mirror + ObjectField.klass] = this.mirrorKlass;
    i32[mirror + MirrorField.klass] = address;
    heap.addImmortalReference(mirror + MirrorField.protectionDomain);
    heap.addImmortalReference(mirror + MirrorField.signers);
    for (const offset of this.mirrorFields.instanceReferences) {
      heap.addImmortalReference(mirror + offset);
    }
    for (const offset of parts.layout?.staticReferences ?? []) {
      heap.addImmortalReference(mirror + offset);
    }
    if (parts.component) componentTypeField.set(vm, mirror, parts.component.mirror);
    if (!parts.loader.isBoot) classLoaderField.set(vm, mirror, parts.loader.object);
    const module = vm.modules.isJavaBaseDefined ? klass.module.object : 0;
    if (module !== 0) moduleField.set(vm, mirror, module);
    return klass;
  }
}

/** The flags that tell how a class's instances are collected and cloned. */
function instanceFlags(klass: Klass): number {
  const inherited = klass.superclass?.flags ?? 0;
  let flags = inherited & (KlassFlag.anyReference | KlassFlag.hasFinalizer);
  if (klass.loader.isBoot && klass.name.startsWith('java/lang/ref/')) {
    flags |= REFERENCE_KINDS[klass.name] ?? 0;
  }
  const finalize = klass.findMethod('finalize', '()V');
  if (finalize && !finalize.isStatic) {
    const isEmpty = finalize.code?.code.length === 1 && finalize.code.code[0] === Op.return;
    flags = isEmpty ? flags & ~KlassFlag.hasFinalizer : flags | KlassFlag.hasFinalizer;
  }
  return flags === 0 && isCloneable(klass) ? KlassFlag.plainClone : flags;
}

export function isCloneable(klass: Klass): boolean {
  for (const { name } of klass.allInterfaces) if (name === 'java/lang/Cloneable') return true;
  return false;
}
