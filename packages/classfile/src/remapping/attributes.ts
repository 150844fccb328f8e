// Every place in an attribute that holds the index of a Utf8 or a NameAndType (JVMS §4.7).
import type { Annotation, ElementValue } from '../attributes/annotations.js';
import type { AttributeOwner } from '../attributes/attribute.js';
import type { AttributeName, AttributeValues, LocalVariable } from '../attributes/types.js';
import type { ClassFile } from '../class-file.js';
import type { Names } from './names.js';
import type { PoolEdit } from './pool-edit.js';
import { innerName } from './signatures.js';

type Visitors = { [Name in AttributeName]?: (value: AttributeValues[Name]) => void };

/** Tells `edit` of the names in a class's members and attributes. */
export function renameInAttributes(file: ClassFile, names: Names, edit: PoolEdit): void {
  const { pool } = file;

  function visitOwner(owner: AttributeOwner): void {
    for (const attribute of owner.attributes) {
      edit.text({ index: attribute.nameIndex }, 'index');
      if (!Object.hasOwn(visitors, attribute.name) || attribute.value === undefined) continue;
      visitors[attribute.name as AttributeName]!(attribute.value as never);
    }
  }

  function visitMember(member: AttributeValues['Record'][number]): void {
    edit.text(member, 'nameIndex', (name) => names.member(file.name, name, member.descriptor));
    edit.text(member, 'descriptorIndex', names.descriptor);
    visitOwner(member);
  }

  function visitAnnotation(annotation: Annotation): void {
    const type = pool.utf8(annotation.typeIndex).slice(1, -1);
    edit.text(annotation, 'typeIndex', names.descriptor);
    for (const element of annotation.elements) {
      edit.text(element, 'nameIndex', (name) => {
        const descriptor =
          names.find(type)?.method(name)?.descriptor ?? `()${typeOf(element.value)}`;
        return names.member(type, name, descriptor);
      });
      visitValue(element.value);
    }
  }

  function visitValue(value: ElementValue): void {
    if (value.tag === 's') edit.text(value, 'constValueIndex');
    else if (value.tag === 'c') edit.text(value, 'classInfoIndex', names.descriptor);
    else if (value.tag === '@') visitAnnotation(value.annotation);
    else if (value.tag === '[') value.values.forEach(visitValue);
    else if (value.tag === 'e') {
      edit.text(value, 'typeNameIndex', names.descriptor);
      // The class library finds the constant by `name()`, a string that renaming its field leaves be.
      edit.text(value, 'constNameIndex');
    }
  }

  /** The type of an element whose annotation interface cannot be found. An empty array does not tell. */
  function typeOf(value: ElementValue | undefined): string {
    if (value === undefined) return 'Ljava/lang/Object;';
    if (value.tag === 's') return 'Ljava/lang/String;';
    if (value.tag === 'c') return 'Ljava/lang/Class;';
    if (value.tag === 'e') return pool.utf8(value.typeNameIndex);
    if (value.tag === '@') return pool.utf8(value.annotation.typeIndex);
    return value.tag === '[' ? `[${typeOf(value.values[0])}` : value.tag;
  }

  const annotations = (list: Annotation[]): void => list.forEach(visitAnnotation);
  const variables = (list: LocalVariable[], rename: (type: string) => string): void => {
    for (const variable of list) {
      edit.text(variable, 'nameIndex');
      edit.text(variable, 'descriptorIndex', rename);
    }
  };
  const visitors: Visitors = {
    Code: visitOwner,
    Record: (components) => components.forEach(visitMember),
    Signature: (value) => edit.text(value, 'signatureIndex', names.signature),
    SourceFile: (value) => edit.text(value, 'sourceFileIndex'),
    LocalVariableTable: (list) => variables(list, names.descriptor),
    LocalVariableTypeTable: (list) => variables(list, names.signature),
    MethodParameters: (parameters) => parameters.forEach((each) => edit.text(each, 'nameIndex')),
    AnnotationDefault: visitValue,
    RuntimeVisibleAnnotations: annotations,
    RuntimeInvisibleAnnotations: annotations,
    RuntimeVisibleTypeAnnotations: annotations,
    RuntimeInvisibleTypeAnnotations: annotations,
    RuntimeVisibleParameterAnnotations: (parameters) => parameters.forEach(annotations),
    RuntimeInvisibleParameterAnnotations: (parameters) => parameters.forEach(annotations),
    Module: (module) =>
      [module, ...module.requires].forEach((each) => edit.text(each, 'versionIndex')),
    InnerClasses(rows) {
      for (const row of rows) {
        const name = pool.className(row.innerClassInfoIndex);
        const outer =
          row.outerClassInfoIndex === 0 ? undefined : pool.className(row.outerClassInfoIndex);
        edit.text(row, 'innerNameIndex', (simple) => innerName(simple, name, outer, names.class));
      }
    },
    EnclosingMethod(value) {
      if (value.methodIndex === 0) return;
      const { name, descriptor } = pool.nameAndType(value.methodIndex);
      const renamed = names.member(pool.className(value.classIndex), name, descriptor);
      edit.nameAndType(value, 'methodIndex', renamed, names.descriptor(descriptor));
    },
  };

  visitOwner(file);
  for (const member of [...file.fields, ...file.methods]) visitMember(member);
}
