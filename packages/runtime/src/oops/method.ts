import type { Address } from '@zerospot/arena';
import { BasicType, KlassField, MethodField } from '@zerospot/arena/constants';
import {
  type Code,
  type ExceptionHandler,
  javaTypeName,
  type Member,
  type MethodDescriptor,
  parameterSlots,
  parseMethodDescriptor,
} from '@zerospot/classfile';
import { Access } from '@zerospot/classfile/constants';
import { basicTypeOf, bciOf, methodKindTraits } from '@zerospot/interpreter';
import { MethodKind } from '@zerospot/interpreter/constants';
import { newMethodRecord } from '@zerospot/zero-stack';
import type { FrameLayouts } from './frame-layouts.js';
import type { Klass } from './klass.js';
import type { Intrinsic, NativeFunction } from './native-lookup.js';
import type { MemberOutline } from './outline.js';

/** A method of a loaded class. Its record in the arena is made when first needed. */
export class Method {
  /** What `Trap.native` calls, once it is bound. */
  native: NativeFunction | undefined = undefined;
  /** Whether `native` takes its arguments from its frame, and is to be passed none. */
  readsOwnArguments = false;
  /** The collector's cache. */
  frameLayouts: FrameLayouts | undefined = undefined;
  private record: Address = 0;
  private found: NativeFunction | Intrinsic | null | undefined = undefined;
  private body: Code | undefined = undefined;
  private words: number | undefined = undefined;
  private types: readonly BasicType[] | undefined = undefined;
  private exceptionTable: readonly ExceptionHandler[] | undefined = undefined;
  private parsed: MethodDescriptor | undefined = undefined;
  private annotations: readonly string[] | undefined = undefined;

  constructor(
    readonly holder: Klass,
    /** Its place in the class file, and so `Method.slot`. Method handle linkers come after those. */
    readonly index: number,
    readonly name: string,
    readonly descriptor: string,
    readonly accessFlags: number,
    /** A method handle linker has none. */
    private readonly outline: MemberOutline | undefined,
  ) {}

  get member(): Member | undefined {
    return this.outline && this.holder.file!.methods[this.index];
  }

  /** What the class library has for it: a native, an intrinsic or null. */
  get binding(): NativeFunction | Intrinsic | null {
    if (this.found === undefined) this.found = this.holder.universe.natives.find(this) ?? null;
    return this.found;
  }

  get isStatic(): boolean {
    return (this.accessFlags & Access.static) !== 0;
  }

  get isPrivate(): boolean {
    return (this.accessFlags & Access.private) !== 0;
  }

  get isAbstract(): boolean {
    return (this.accessFlags & Access.abstract) !== 0;
  }

  get isNative(): boolean {
    return (this.accessFlags & Access.native) !== 0;
  }

  get isSynchronized(): boolean {
    return (this.accessFlags & Access.synchronized) !== 0;
  }

  /** Whether no other method can be selected in its place. */
  get isStaticallyBound(): boolean {
    return (
      (this.accessFlags & (Access.static | Access.private | Access.final)) !== 0 ||
      (this.holder.accessFlags & Access.final) !== 0 ||
      this.name === '<init>'
    );
  }

  /** The offset of its entry in the Klass record of its holder, a class, and of every subclass. */
  get vtableOffset(): number {
    return KlassField.vtable + this.holder.vtableStart + this.index;
  }

  get code(): Code | undefined {
    if (this.body === undefined && !(this.accessFlags & (Access.native | Access.abstract))) {
      this.body = this.member?.attribute('Code');
    }
    return this.body;
  }

  get handlers(): readonly ExceptionHandler[] {
    return (this.exceptionTable ??= this.code?.exceptionTable ?? []);
  }

  get signature(): MethodDescriptor {
    return (this.parsed ??= parseMethodDescriptor(this.descriptor));
  }

  /** The types of the arguments, the receiver first. */
  get parameterTypes(): readonly BasicType[] {
    if (this.types === undefined) {
      const types = this.isStatic ? [] : [BasicType.object];
      for (const parameter of this.signature.parameters) types.push(basicTypeOf(parameter));
      this.types = types;
    }
    return this.types;
  }

  get parameterWords(): number {
    return (this.words ??= parameterSlots(this.descriptor) + (this.isStatic ? 0 : 1));
  }

  get resultType(): BasicType {
    const { descriptor } = this;
    const last = descriptor.length - 1;
    // Read from the end, since a class's name may hold a parenthesis.
    return descriptor[last - 1] === ')' && descriptor[last] !== ';'
      ? basicTypeOf(descriptor[last])
      : BasicType.object;
  }

  /** The Method record. */
  get address(): Address {
    if (this.record !== 0) return this.record;
    const { holder } = this;
    const { arena } = holder.universe;
    const { i32 } = arena;
    const entry = this.outline && i32[holder.address + KlassField.methods] + this.index;
    if (entry && i32[entry] !== 0) return (this.record = i32[entry]);
    const record = holder.metaspace.owning(() => newMethodRecord(arena, this));
    i32[record + MethodField.holder] = holder.address;
    i32[record + MethodField.index] = this.index;
    i32[record + MethodField.resultType] = this.resultType;
    if (this.isStatic) i32[record + MethodField.staticLock] = holder.mirror;
    if (entry) i32[entry] = record;
    return (this.record = record);
  }

  /** Adopts a record that a snapshot holds. */
  set address(record: Address) {
    this.record = record;
  }

  /** Gives it a kind, or what stands in for that if the kind has been declined. */
  setKind(kind: MethodKind): void {
    const { rewriter, declinedKinds } = this.holder.universe;
    if (declinedKinds.has(kind)) {
      kind = this.isNative ? MethodKind.native : methodKindTraits[kind].fallback!;
    }
    rewriter.setKind(this.address, kind);
  }

  /** The bci of a frame's bcp; -1 in a native method. */
  bciAt(bcp: Address): number {
    return this.isNative ? -1 : bciOf(this.holder.universe.arena, this.address, bcp);
  }

  /** The source line of a bci: -1 if unknown, and -2 in a native method. */
  lineAt(bci: number): number {
    if (this.isNative) return -2;
    let line = -1;
    let best = -1;
    for (const attribute of this.code?.attributes ?? []) {
      if (attribute.name !== 'LineNumberTable') continue;
      for (const entry of attribute.value as { startPc: number; lineNumber: number }[]) {
        if (entry.startPc === bci) return entry.lineNumber;
        if (entry.startPc < bci && entry.startPc >= best) {
          best = entry.startPc;
          line = entry.lineNumber;
        }
      }
    }
    return line;
  }

  /** Those of the library's `vmAnnotations` that it has. They count only in a privileged class. */
  get vmAnnotations(): readonly string[] {
    this.annotations ??= this.outline?.vmAnnotations;
    if (this.annotations === undefined) {
      const { holder } = this;
      const found = holder.isPrivileged && this.member?.attribute('RuntimeVisibleAnnotations');
      const types = (found || []).map(({ typeIndex }) => holder.pool.utf8(typeIndex));
      this.annotations = (holder.universe.library.vmAnnotations ?? []).filter((each) =>
        types.includes(each),
      );
    }
    return this.annotations;
  }

  hasVmAnnotation(descriptor: string): boolean {
    return this.vmAnnotations.includes(descriptor);
  }

  /** As in HotSpot's messages: `int java.lang.String.indexOf(int, int)`. */
  get externalName(): string {
    return externalMethodName(this.holder.externalName, this.name, this.descriptor);
  }

  /** As in traces and reports: `java.lang.String.indexOf(II)I`. */
  toString(): string {
    return `${this.holder.externalName}.${this.name}${this.descriptor}`;
  }
}

/** An empty class name is left out. */
export function externalMethodName(className: string, name: string, descriptor: string): string {
  const { parameters, returns } = parseMethodDescriptor(descriptor);
  const qualified = className === '' ? name : `${className}.${name}`;
  return `${javaTypeName(returns)} ${qualified}(${parameters.map(javaTypeName).join(', ')})`;
}
