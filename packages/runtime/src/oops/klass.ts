import { type Address, quickSubtypeCheck, type Ref, setSelector } from '@zerospot/arena';
import {
  type BasicType,
  InitState,
  KlassField,
  KlassFlag,
  MirrorField,
} from '@zerospot/arena/constants';
import type { ClassFile, ConstantPool } from '@zerospot/classfile';
import { Access } from '@zerospot/classfile/constants';
import { basicTypeOf } from '@zerospot/interpreter';
import type { ClassChecks } from './class-checks.js';
import type { ClassLoaderData } from './class-loader-data.js';
import { ConstantPoolCache } from './constant-pool-cache.js';
import { Field, type FieldLayout } from './field.js';
import { mayConstrain } from './loader-constraints.js';
import type { Metaspace } from './metaspace.js';
import { Method } from './method.js';
import type { ModuleEntry } from './modules.js';
import type { ClassOutline, MemberOutline } from './outline.js';
import type { Universe } from './universe.js';

/** A file of a class path or of the library's image, and the URL of that jar, folder or module. */
export interface ClassOrigin {
  readonly source: string;
  /** Those of a boot class are not kept. */
  readonly bytes?: Uint8Array;
}

/** What a Klass is made from. */
export interface KlassParts {
  /** As in `java/lang/String`, `[I` or `int`. A hidden class's ends in `+0x` and a number. */
  readonly name: string;
  readonly loader: ClassLoaderData;
  /** If it is not its loader's. */
  readonly metaspace?: Metaspace;
  readonly accessFlags: number;
  readonly superclass?: Klass;
  readonly interfaces?: readonly Klass[];
  /** Of a class or interface; or how to get it. */
  readonly file?: ClassFile | ((klass: Klass) => ClassFile);
  readonly methodCount?: number;
  /** How to get the outline, if that is quicker than to parse the file. */
  readonly outline?: () => ClassOutline;
  /** These are worked out when first needed, unless they are given. */
  readonly layout?: FieldLayout;
  readonly initializerIndex?: number;
  readonly declaresDefaults?: boolean;
  /** Whether the VM's annotations count in it. */
  readonly isPrivileged?: boolean;
  /** Of an array class. */
  readonly component?: Klass;
  /** Of a primitive type, or void. */
  readonly primitiveDescriptor?: string;
}

const INITIALIZER: MemberOutline = {
  name: '<clinit>',
  descriptor: '()V',
  accessFlags: Access.static,
  vmAnnotations: [],
};

/** A class, interface, array class or primitive type. Its mutable state lies in its record. */
export class Klass {
  readonly name: string;
  readonly loader: ClassLoaderData;
  readonly metaspace: Metaspace;
  readonly accessFlags: number;
  /** Object for an interface or array; none for Object and the primitives. */
  readonly superclass: Klass | undefined;
  readonly interfaces: readonly Klass[];
  /** Whether it is a class or interface. Only those have a file, an outline and a layout. */
  readonly isInstanceKlass: boolean;
  readonly component: Klass | undefined;
  readonly isPrivileged: boolean;
  /** As a field descriptor. */
  readonly descriptor: string;
  /** A method's vtable entry is its index from here, so linking needs no search for overriders. */
  readonly vtableStart: number;
  /** Set for a hidden nestmate when it is defined, and otherwise on first use (JVMS §5.4.4). */
  nestHost: Klass | undefined = undefined;
  /** Why its claim to a nest failed, for the message of an IllegalAccessError. */
  nestHostError: string | undefined = undefined;
  /** The root of the error that tells why it failed to initialise. */
  initializationError: Address = 0;
  /** Whether it is archived, and its loader has yet to define it. */
  isDormant = false;
  /** Where its bytes were found, unless the program has made them. */
  origin: ClassOrigin | undefined = undefined;
  /** What is remembered of those bytes from run to run, if anything is. */
  checks: ClassChecks | undefined = undefined;
  /** The records of the classes that the verifier asked for as it accepted this one, in order. */
  verifiedWith: readonly Address[] | undefined = undefined;

  /** Whether the static fields with a ConstantValue have been given it. */
  hasConstantValues = false;

  private source: KlassParts['file'];
  private readonly readOutline: KlassParts['outline'];
  private knownOutline: ClassOutline | undefined = undefined;
  private knownLayout: FieldLayout | undefined;
  private initializerIndex: number | undefined;
  private hasDefaults: boolean | undefined;
  private hasConstrainingMethod: boolean | undefined = undefined;
  private readonly methodsByIndex: (Method | undefined)[];
  private methodIndicesByName: Map<string, number[]> | undefined = undefined;
  private knownPackage: string | undefined = undefined;
  private fieldList: readonly Field[] | undefined = undefined;
  private superinterfaces: ReadonlySet<Klass> | undefined = undefined;
  private finalNames: ReadonlySet<string> | undefined = undefined;
  private cache: ConstantPoolCache | undefined = undefined;

  constructor(
    readonly universe: Universe,
    readonly address: Address,
    parts: KlassParts,
  ) {
    this.name = parts.name;
    this.loader = parts.loader;
    this.metaspace = parts.metaspace ?? parts.loader.metaspace;
    this.accessFlags = parts.accessFlags;
    this.superclass = parts.superclass;
    this.interfaces = parts.interfaces ?? [];
    this.isInstanceKlass = parts.file !== undefined;
    this.source = parts.file;
    this.readOutline = parts.outline;
    // Sized now, or V8 would make a dictionary of it.
    this.methodsByIndex = new Array<Method | undefined>(parts.methodCount ?? 0);
    this.knownLayout = parts.layout;
    this.initializerIndex = parts.initializerIndex;
    this.hasDefaults = parts.declaresDefaults;
    this.component = parts.component;
    this.isPrivileged = parts.isPrivileged ?? false;
    this.descriptor = parts.primitiveDescriptor ?? (parts.component ? this.name : `L${this.name};`);
    this.vtableStart = vtableEndOf(parts.superclass);
  }

  get file(): ClassFile | undefined {
    if (typeof this.source === 'function') this.source = this.source(this);
    return this.source;
  }

  get outline(): ClassOutline | undefined {
    return (this.knownOutline ??= this.readOutline?.() ?? this.file);
  }

  get layout(): FieldLayout | undefined {
    return (this.knownLayout ??= this.outline && this.universe.klasses.layOut(this, this.outline));
  }

  get methodCount(): number {
    return this.methodsByIndex.length;
  }

  /** Its `<clinit>`. */
  get initializer(): Method | undefined {
    this.initializerIndex ??= this.findMethod('<clinit>', '()V')?.index ?? -1;
    if (this.initializerIndex < 0) return undefined;
    return this.methodAt(this.initializerIndex, INITIALIZER);
  }

  /** Whether it is an interface that declares an instance method with a body. */
  get declaresDefaults(): boolean {
    return (this.hasDefaults ??=
      this.isInterface &&
      this.outline!.methods.some(
        ({ accessFlags, name }) =>
          !(accessFlags & (Access.abstract | Access.static)) && name[0] !== '<',
      ));
  }

  /** Whether to override one of its own methods could call for a loader constraint (JVMS §5.4.2). */
  get mayConstrain(): boolean {
    return (this.hasConstrainingMethod ??= this.outline!.methods.some(
      ({ accessFlags, descriptor }) =>
        !(accessFlags & (Access.static | Access.private)) && mayConstrain(descriptor),
    ));
  }

  get flags(): number {
    return this.universe.arena.i32[this.address + KlassField.flags];
  }

  get isInterface(): boolean {
    return (this.accessFlags & Access.interface) !== 0;
  }

  get isArray(): boolean {
    return this.component !== undefined;
  }

  get isPrimitive(): boolean {
    return (this.flags & KlassFlag.primitive) !== 0;
  }

  get isHidden(): boolean {
    return (this.flags & KlassFlag.hidden) !== 0;
  }

  /** The type of its values: `BasicType.object` unless it is primitive. */
  get type(): BasicType {
    return basicTypeOf(this.descriptor);
  }

  /** The class itself, or for an array what is left when all its dimensions are taken off. */
  get bottom(): Klass {
    return this.component?.bottom ?? this;
  }

  /** Its `java.lang.Class`, which never moves. A Handle on it keeps the class from being unloaded. */
  get mirror(): Ref {
    return this.universe.arena.i32[this.address + KlassField.mirror];
  }

  /** Null for the boot loader's classes and for arrays. */
  get protectionDomain(): Ref {
    return this.universe.arena.i32[this.mirror + MirrorField.protectionDomain];
  }

  /** Where `ldc` can read the mirror. */
  get mirrorRoot(): Address {
    return this.address + KlassField.mirror;
  }

  get state(): InitState {
    return this.universe.arena.i32[this.address + KlassField.initState];
  }

  set state(state: InitState) {
    this.universe.arena.i32[this.address + KlassField.initState] = state;
  }

  get isInitialized(): boolean {
    return this.state === InitState.initialized;
  }

  /** As `Class.getName` gives it. */
  get externalName(): string {
    const name = this.name.replaceAll('/', '.');
    return this.bottom.isHidden ? name.replace(/\+(?=0x[\da-f]+;?$)/, '/') : name;
  }

  /** What messages call it. */
  get externalKind(): string {
    if (this.isInterface) return 'interface';
    return this.accessFlags & Access.abstract ? 'abstract class' : 'class';
  }

  /** With slashes; empty for the unnamed package. */
  get packageName(): string {
    return (this.knownPackage ??= this.bottom.isInstanceKlass
      ? packageOf(this.bottom.name)
      : 'java/lang');
  }

  get module(): ModuleEntry {
    return this.loader.packages.get(this.packageName)?.module ?? this.loader.unnamedModule;
  }

  get pool(): ConstantPool {
    return this.file!.pool;
  }

  /** What its constants have resolved to. */
  get constants(): ConstantPoolCache {
    return (this.cache ??= new ConstantPoolCache());
  }

  get sourceFile(): string | undefined {
    const attribute = this.file?.attribute('SourceFile');
    return attribute && this.pool.utf8(attribute.sourceFileIndex);
  }

  /** The declared fields. */
  get fields(): readonly Field[] {
    return (this.fieldList ??= (this.outline?.fields ?? []).map(
      (member, index) => new Field(this, index, member, this.layout!.offsets[index]),
    ));
  }

  /** Takes over what has been read of the same class in another VM. */
  shareReading(other: Klass): void {
    if (typeof other.source !== 'function') this.source = other.source;
    this.knownOutline ??= other.knownOutline;
    this.methodIndicesByName ??= other.methodIndicesByName;
    this.finalNames ??= other.finalNames;
  }

  /** A declared field. */
  findField(name: string, descriptor?: string): Field | undefined {
    for (const field of this.fields) {
      if (field.name === name && (descriptor ?? field.descriptor) === field.descriptor)
        return field;
    }
    return undefined;
  }

  /** The declared methods. */
  get methods(): Method[] {
    return (this.outline?.methods ?? []).map((_, index) => this.methodAt(index));
  }

  /** @param known Spares the reading of the outline. */
  methodAt(index: number, known?: MemberOutline): Method {
    let method = this.methodsByIndex[index];
    if (method === undefined) {
      const member = known ?? this.outline!.methods[index];
      if (member === undefined) return this.universe.methodHandles.linkerAt(index);
      // Old class files need not mark an initialiser static, and its other flags mean nothing (§4.6).
      const flags = member.name === '<clinit>' ? Access.static : member.accessFlags;
      method = new Method(this, index, member.name, member.descriptor, flags, member);
      this.methodsByIndex[index] = method;
    }
    return method;
  }

  /** A declared method. With no descriptor, the first of that name. */
  findMethod(name: string, descriptor?: string): Method | undefined {
    const members = this.outline?.methods;
    if (members === undefined) return undefined;
    const indices = (this.methodIndicesByName ??= indexByName(members)).get(name);
    if (indices === undefined) return undefined;
    for (const index of indices) {
      if (descriptor === undefined || members[index].descriptor === descriptor) {
        return this.methodAt(index);
      }
    }
    return undefined;
  }

  /** A method of this class or its nearest superclass that declares it. */
  findInheritedMethod(name: string, descriptor: string): Method | undefined {
    let method = this.findMethod(name, descriptor);
    for (let klass = this.superclass; !method && klass; klass = klass.superclass) {
      method = klass.findMethod(name, descriptor);
    }
    return method;
  }

  /** The names of the final methods that it declares or inherits. */
  get finalMethodNames(): ReadonlySet<string> {
    if (this.finalNames === undefined) {
      const inherited = this.superclass?.finalMethodNames ?? new Set<string>();
      const own = this.outline!.methods.filter(({ accessFlags }) => accessFlags & Access.final);
      const names = own.map(({ name }) => name);
      this.finalNames = own.length > 0 ? new Set([...inherited, ...names]) : inherited;
    }
    return this.finalNames;
  }

  /** Its direct superinterfaces and then its superclass, which is the order in which they are loaded. */
  get supertypes(): Klass[] {
    return this.superclass ? [...this.interfaces, this.superclass] : [];
  }

  /** Every interface that it implements or extends, directly or not. */
  get allInterfaces(): ReadonlySet<Klass> {
    if (this.superinterfaces === undefined) {
      const all = new Set(this.superclass?.allInterfaces);
      for (const direct of this.interfaces) {
        all.add(direct);
        for (const inherited of direct.allInterfaces) all.add(inherited);
      }
      this.superinterfaces = all;
    }
    return this.superinterfaces;
  }

  /** JVMS §6.5 checkcast. The answer is kept where the interpreters will find it. */
  isSubtypeOf(target: Klass): boolean {
    const { arena } = this.universe;
    const known = quickSubtypeCheck(arena.i32, this.address, target.address);
    if (known >= 0) return known === 1;
    let answer: boolean;
    if (target.component) answer = this.component?.isSubtypeOf(target.component) ?? false;
    else if (target.isInterface) answer = this.allInterfaces.has(target);
    else answer = this.superclass?.isSubtypeOf(target) ?? false;
    if (!answer && target.metaspace.isCollectible) this.universe.metaspaces.askers.add(this);
    this.setSelector(arena.i32[target.address + KlassField.selector], +answer);
    return answer;
  }

  setSelector(selector: number, value: number): void {
    this.metaspace.owning(() => setSelector(this.universe.arena, this.address, selector, value));
  }

  /** Whether both are in one run-time package (JVMS §5.3). */
  isInPackageOf(other: Klass): boolean {
    return this.loader === other.loader && this.packageName === other.packageName;
  }
}

/** How many vtable entries a class's subclasses inherit. */
export function vtableEndOf(klass: Klass | undefined): number {
  return klass ? klass.vtableStart + klass.methodCount : 0;
}

/** The package of a class, by its internal name: `java/lang`, or empty for the unnamed one. */
export function packageOf(className: string): string {
  return className.slice(0, Math.max(0, className.lastIndexOf('/')));
}

function indexByName(members: readonly { readonly name: string }[]): Map<string, number[]> {
  const indices = new Map<string, number[]>();
  for (let index = 0; index < members.length; index++) {
    const { name } = members[index];
    const others = indices.get(name);
    if (others) others.push(index);
    else indices.set(name, [index]);
  }
  return indices;
}
