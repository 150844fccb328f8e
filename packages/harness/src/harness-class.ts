import { type Address, type Arena, newKlassRecord, type Ref } from '@zerospot/arena';
import {
  BasicType,
  KlassField,
  KlassFlag,
  MethodField,
  MirrorField,
  ObjectField,
} from '@zerospot/arena/constants';
import { type ClassFile, type Member, parseMethodDescriptor } from '@zerospot/classfile';
import { Access } from '@zerospot/classfile/constants';
import { newMethodRecord } from '@zerospot/zero-stack';
import { basicTypeOf, wordsOf } from '@zerospot/interpreter';

/** A field of a class in a Harness. */
export interface HarnessField {
  readonly holder: HarnessClass;
  readonly member: Member;
  readonly type: BasicType;
  /** An instance field's offset, or a static's address. */
  readonly place: number;
}

/** A method of a class in a Harness. */
export interface HarnessMethod {
  readonly holder: HarnessClass;
  readonly member: Member;
  /** As in `java/lang/Math.pow(DD)D`. */
  readonly signature: string;
  /** The Method record. */
  readonly address: Address;
  /** The receiver comes first. */
  readonly parameterTypes: readonly BasicType[];
  readonly parameterWords: number;
  readonly resultType: BasicType;
  readonly vtableOffset: number;
}

/** What a class is made from: a class file, or else the type of an array's elements. */
export interface ClassSource {
  readonly name: string;
  readonly selector: number;
  readonly superclass: HarnessClass | undefined;
  readonly interfaces: readonly HarnessClass[];
  readonly file?: ClassFile;
  readonly element?: HarnessClass;
}

export const has = ({ accessFlags }: { accessFlags: number }, flags: number): boolean =>
  (accessFlags & flags) !== 0;

/** Gives each field, in order, its offset from `start` on. The last number is the end. */
function layOut(fields: readonly Member[], start: number): number[] {
  const offsets: number[] = [];
  let end = start;
  for (const { descriptor } of fields) {
    const units = wordsOf(basicTypeOf(descriptor));
    if (units === 2) end += end & 1;
    offsets.push(end);
    end += units;
  }
  return [...offsets, end];
}

/** A class or array class in a Harness, with its records in the arena. */
export class HarnessClass {
  /** An internal name, or an array's descriptor. */
  readonly name: string;
  readonly file: ClassFile | undefined;
  readonly superclass: HarnessClass | undefined;
  /** The component class of an array of references. */
  readonly element: HarnessClass | undefined;
  /** The Klass record. */
  readonly address: Address;
  /** Its `java.lang.Class`, which holds its statics. */
  readonly mirror: Ref;
  /** Those that it declares. */
  readonly fields: readonly HarnessField[];
  readonly methods: readonly HarnessMethod[];
  /** Itself, then its superclasses, then all its interfaces. */
  readonly supertypes: readonly HarnessClass[];
  private readonly fieldsEnd: number;
  private readonly vtableEnd: number;

  /** @internal */
  constructor(
    arena: Arena,
    { name, selector, superclass, interfaces, file, element }: ClassSource,
  ) {
    this.name = name;
    this.file = file;
    this.superclass = superclass;
    this.element = element;
    const inherited = [superclass ?? [], interfaces].flat().flatMap((each) => each.supertypes);
    this.supertypes = [...new Set([this, ...inherited])];

    const declared = file?.fields ?? [];
    const statics = declared.filter((field) => has(field, Access.static));
    const others = declared.filter((field) => !has(field, Access.static));
    const staticOffsets = layOut(statics, MirrorField.end);
    const offsets = layOut(others, superclass?.fieldsEnd ?? ObjectField.first);
    this.fieldsEnd = offsets[others.length];
    const vtableStart = superclass?.vtableEnd ?? KlassField.vtable;
    this.vtableEnd = vtableStart + (file?.methods.length ?? 0);

    const isCloneable = inherited.some((each) => each.name === 'java/lang/Cloneable');
    this.address = newKlassRecord(arena, {
      selector,
      flags: this.isInterface ? KlassFlag.interface : isCloneable ? KlassFlag.plainClone : 0,
      superKlass: superclass?.address,
      instanceSize: this.fieldsEnd,
      vtableLength: this.vtableEnd - KlassField.vtable,
      element: file ? undefined : { type: basicTypeOf(name[1]), klass: element?.address ?? 0 },
    });
    this.mirror = arena.immortal.allocate(staticOffsets[statics.length]);
    arena.i32[this.mirror + MirrorField.klass] = this.address;
    arena.i32[this.address + KlassField.mirror] = this.mirror;

    this.fields = declared.map((member) => ({
      holder: this,
      member,
      type: basicTypeOf(member.descriptor),
      place: has(member, Access.static)
        ? this.mirror + staticOffsets[statics.indexOf(member)]
        : offsets[others.indexOf(member)],
    }));
    this.methods = (file?.methods ?? []).map((member, index) =>
      this.newMethod(arena, member, vtableStart + index),
    );
  }

  get isInterface(): boolean {
    return this.file !== undefined && has(this.file, Access.interface);
  }

  /** JVMS §6.5 checkcast. */
  isSubtypeOf(other: HarnessClass): boolean {
    if (this.element && other.element) return this.element.isSubtypeOf(other.element);
    return this.supertypes.includes(other);
  }

  /** A field that it declares or inherits. */
  field(name: string, descriptor?: string): HarnessField | undefined {
    const matches = named(name, descriptor);
    return this.supertypes.find(({ fields }) => fields.some(matches))?.fields.find(matches);
  }

  /** A method that it declares or inherits. */
  method(name: string, descriptor?: string): HarnessMethod | undefined {
    return this.methodsNamed(name, descriptor)[0];
  }

  /** All that it or a supertype declares, in the order of `supertypes`. */
  methodsNamed(name: string, descriptor?: string): HarnessMethod[] {
    return this.supertypes.flatMap(({ methods }) => methods.filter(named(name, descriptor)));
  }

  private newMethod(arena: Arena, member: Member, vtableOffset: number): HarnessMethod {
    const { parameters, returns } = parseMethodDescriptor(member.descriptor);
    const isStatic = has(member, Access.static);
    const parameterTypes = [...(isStatic ? [] : ['L']), ...parameters].map(basicTypeOf);
    const parameterWords = parameterTypes.reduce((words, type) => words + wordsOf(type), 0);
    const resultType = basicTypeOf(returns);
    const address = newMethodRecord(arena, { parameterWords });
    arena.i32[address + MethodField.holder] = this.address;
    arena.i32[address + MethodField.resultType] = resultType;
    arena.i32[address + MethodField.staticLock] = isStatic ? this.mirror : 0;
    const signature = `${this.name}.${member.name}${member.descriptor}`;
    const shape = { parameterTypes, parameterWords, resultType };
    return { holder: this, member, signature, address, vtableOffset, ...shape };
  }
}

const named =
  (name: string, descriptor?: string) =>
  ({ member }: { member: Member }): boolean =>
    member.name === name && (descriptor === undefined || member.descriptor === descriptor);
