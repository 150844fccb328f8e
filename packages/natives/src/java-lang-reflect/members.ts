import type { Ref } from '@zerospot/arena';
import type { AttributeOwner } from '@zerospot/classfile';
import { Access } from '@zerospot/classfile/constants';
import {
  type Field,
  type Handle,
  initializeClass,
  javaField,
  type JavaThread,
  type Klass,
  type Method,
  resolveClass,
  resolveType,
  type Routine,
  type Vm,
} from '@zerospot/runtime';

// Converts between the runtime's fields and methods and their objects of java.lang.reflect.

const FIELD = 'java/lang/reflect/Field';
const METHOD = 'java/lang/reflect/Method';
const CONSTRUCTOR = 'java/lang/reflect/Constructor';

/** The flags that JVMS §4.5 and §4.6 define. The others are ignored. */
const FIELD_FLAGS = 0x50df;
const METHOD_FLAGS = 0x1dff;

const identityFields = (className: string) => ({
  clazz: javaField(className, 'clazz'),
  slot: javaField(className, 'slot'),
});
const ofField = identityFields(FIELD);
const ofMethod = identityFields(METHOD);
const ofConstructor = identityFields(CONSTRUCTOR);

export function fieldModifiers(field: Field): number {
  return field.accessFlags & FIELD_FLAGS;
}

export function methodModifiers(method: Method): number {
  return method.accessFlags & METHOD_FLAGS;
}

export function isRecord({ accessFlags, superclass, file }: Klass): boolean {
  return (
    (accessFlags & Access.final) !== 0 &&
    superclass?.name === 'java/lang/Record' &&
    file!.majorVersion >= 60 &&
    file!.rawAttribute('Record') !== undefined
  );
}

/** Whether even `setAccessible` does not let a field be written. */
export function isTrustedFinal({ accessFlags, isStatic, holder }: Field): boolean {
  return (accessFlags & Access.final) !== 0 && (isStatic || holder.isHidden || isRecord(holder));
}

/** The body of an attribute as a `byte[]`, or null. The library parses annotations itself. */
export function attributeBytes(vm: Vm, owner: AttributeOwner | undefined, name: string): Ref {
  const attribute = owner?.rawAttribute(name);
  return attribute ? vm.objects.newByteArray(attribute.bytes) : 0;
}

/** The generic signature as a String, or null. */
export function genericSignature(vm: Vm, owner: AttributeOwner | undefined): Ref {
  const attribute = owner?.attribute('Signature');
  return vm.strings.createOrNull(attribute && owner!.pool.utf8(attribute.signatureIndex));
}

export function classArray(vm: Vm, klasses: readonly Klass[]): Ref {
  return vm.objects.newObjectArray(
    'java/lang/Class',
    klasses.map(({ mirror }) => mirror),
  );
}

/** The fields of the boot classes that natives fill, by name. */
class FieldTables {
  private readonly tables = new Map<Klass, ReadonlyMap<string, Field>>();

  of(klass: Klass): ReadonlyMap<string, Field> {
    let table = this.tables.get(klass);
    if (!table)
      this.tables.set(klass, (table = new Map(klass.fields.map((each) => [each.name, each]))));
    return table;
  }
}

function fill(vm: Vm, object: Ref, values: Readonly<Record<string, number>>): void {
  const fields = vm.attachment(FieldTables).of(vm.objects.klassOf(object));
  for (const name in values) {
    // The object is new, and so full of zeros.
    if (values[name] !== 0) fields.get(name)!.set(object, values[name]);
  }
}

/**
 * An instance of a boot class with the named fields set, and no constructor run.
 * @param values Called once nothing can yield any more, so it may return raw references.
 */
export function* newFilledInstance(
  thread: JavaThread,
  className: string,
  values: () => Readonly<Record<string, number>>,
): Routine<Handle> {
  const { vm } = thread;
  const klass = vm.dictionary.bootClass(className);
  if (!klass.isInitialized) yield* initializeClass(thread, klass);
  const object = vm.objects.newInstance(klass);
  fill(vm, object, values());
  return thread.handle(object);
}

/** An array of the objects that a routine makes of each item. */
export function* reflectAll<Item>(
  thread: JavaThread,
  className: string,
  items: readonly Item[],
  reflect: (thread: JavaThread, item: Item, index: number) => Routine<Handle>,
): Routine<Ref> {
  const handles: Handle[] = [];
  for (const item of items) handles.push(yield* reflect(thread, item, handles.length));
  return thread.vm.objects.newObjectArray(
    className,
    handles.map(({ ref }) => ref),
  );
}

/** A `java.lang.reflect.Field`. */
export function* reflectField(thread: JavaThread, field: Field): Routine<Handle> {
  const { vm } = thread;
  const { holder, member } = field;
  const type = yield* resolveType(thread, holder, field.descriptor);
  return yield* newFilledInstance(thread, FIELD, () => ({
    clazz: holder.mirror,
    slot: field.index,
    name: vm.strings.intern(field.name),
    type: type.mirror,
    modifiers: fieldModifiers(field),
    trustedFinal: +isTrustedFinal(field),
    signature: genericSignature(vm, member),
    annotations: attributeBytes(vm, member, 'RuntimeVisibleAnnotations'),
  }));
}

/** A `java.lang.reflect.Method` or `Constructor`. */
export function* reflectMethod(thread: JavaThread, method: Method): Routine<Handle> {
  const { vm } = thread;
  const { holder, member, signature } = method;
  const parameters: Klass[] = [];
  for (const each of signature.parameters) {
    parameters.push(yield* resolveType(thread, holder, each));
  }
  const returns = yield* resolveType(thread, holder, signature.returns);
  const exceptions: Klass[] = [];
  for (const index of member?.attribute('Exceptions') ?? []) {
    exceptions.push(yield* resolveClass(thread, holder.loader, holder.pool.className(index)));
  }
  const isConstructor = method.name === '<init>';
  const executable = yield* newFilledInstance(thread, isConstructor ? CONSTRUCTOR : METHOD, () => ({
    clazz: holder.mirror,
    slot: method.index,
    parameterTypes: classArray(vm, parameters),
    exceptionTypes: classArray(vm, exceptions),
    modifiers: methodModifiers(method),
    signature: genericSignature(vm, member),
    annotations: attributeBytes(vm, member, 'RuntimeVisibleAnnotations'),
    parameterAnnotations: attributeBytes(vm, member, 'RuntimeVisibleParameterAnnotations'),
  }));
  if (isConstructor) return executable;
  fill(vm, executable.ref, {
    name: vm.strings.intern(method.name),
    returnType: returns.mirror,
    annotationDefault: attributeBytes(vm, member, 'AnnotationDefault'),
  });
  return executable;
}

export function isReflectedField(vm: Vm, object: Ref): boolean {
  return vm.objects.klassOf(object).name === FIELD;
}

/** What a `java.lang.reflect.Field` stands for. */
export function fieldOf(vm: Vm, object: Ref): Field {
  return vm.objects.klassOfMirror(ofField.clazz.get(vm, object)).fields[
    ofField.slot.get(vm, object)
  ];
}

/** What a `java.lang.reflect.Method` or `Constructor` stands for. */
export function methodOf(vm: Vm, object: Ref): Method {
  const { clazz, slot } = vm.objects.klassOf(object).name === METHOD ? ofMethod : ofConstructor;
  return vm.objects.klassOfMirror(clazz.get(vm, object)).methodAt(slot.get(vm, object));
}
