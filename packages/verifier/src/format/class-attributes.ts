// The attributes of the class itself (JVMS §4.7).
import type { Attribute, ClassFile } from '@zerospot/classfile';
import { Access, ConstantTag } from '@zerospot/classfile/constants';
import { u2 } from '../dataflow.js';
import {
  checkAttributes,
  checkClassList,
  declarationRules,
  memberRules,
  type Rules,
  valueOf,
} from './attributes.js';
import type { FormatContext } from './context.js';
import { checkClassFlags } from './flags.js';
import { isLoadable } from './pool.js';

/** The flags that have a meaning in InnerClasses (JVMS table 4.7.6-A), and ACC_SUPER. */
const innerClassFlags = 0x763f;
const innerClassSize = 8;

const classRules: Rules<ClassFile> = {
  ...memberRules,
  SourceFile: {
    check(context, attribute) {
      const { sourceFileIndex } = valueOf<'SourceFile'>(attribute);
      context.expect(sourceFileIndex, ConstantTag.utf8, 'SourceFile');
    },
  },
  SourceDebugExtension: {},
  InnerClasses: { check: checkInnerClasses },
  EnclosingMethod: {
    since: 49,
    check(context, attribute) {
      const { classIndex, methodIndex } = valueOf<'EnclosingMethod'>(attribute);
      context.expect(classIndex, ConstantTag.class, 'EnclosingMethod');
      if (methodIndex !== 0)
        context.expect(methodIndex, ConstantTag.nameAndType, 'EnclosingMethod');
    },
  },
  BootstrapMethods: { since: 51, check: checkBootstrapMethods },
  NestHost: {
    since: 55,
    check(context, attribute, file) {
      context.expect(valueOf<'NestHost'>(attribute).hostClassIndex, ConstantTag.class, 'NestHost');
      if (file.rawAttribute('NestMembers')) {
        context.fail('Conflicting NestHost and NestMembers attributes');
      }
    },
  },
  NestMembers: { since: 55, check: checkClassList },
  Record: {
    since: 60,
    check(context, attribute) {
      for (const component of valueOf<'Record'>(attribute)) {
        context.checkField(component.name, component.descriptor);
        checkAttributes(context, component, declarationRules);
      }
    },
  },
  PermittedSubclasses: {
    since: 61,
    check(context, attribute, file) {
      if (file.accessFlags & Access.final) {
        context.fail('PermittedSubclasses attribute in final class');
      }
      checkClassList(context, attribute);
    },
  },
};

export function checkClassAttributes(context: FormatContext, bootstrapMethodsUsed: number): void {
  checkAttributes(context, context.file, classRules);
  if (bootstrapMethodsUsed === 0) return;
  const methods = context.file.attribute('BootstrapMethods');
  if (methods === undefined) context.fail('Missing BootstrapMethods attribute');
  if (methods.length < bootstrapMethodsUsed) context.fail('Short length on BootstrapMethods');
}

function checkInnerClasses(context: FormatContext, attribute: Attribute, file: ClassFile): void {
  const { bytes } = attribute;
  const end = 2 + innerClassSize * u2(bytes, 0);
  // Some old compilers left bytes after the table.
  if (context.version < 49 ? bytes.length < end : bytes.length !== end) {
    context.fail('InnerClasses attribute has wrong length');
  }
  if (bytes.length > end && context.options.removeIgnoredAttributes) {
    context.hasChangedFile = true;
    file.setAttribute('InnerClasses', bytes.subarray(0, end));
  }

  const seen = new Set<string>();
  for (let at = 2; at < end; at += innerClassSize) {
    const inner = u2(bytes, at);
    const outer = u2(bytes, at + 2);
    const name = u2(bytes, at + 4);
    const flags = u2(bytes, at + 6);
    context.expect(inner, ConstantTag.class, 'inner_class_info_index');
    if (outer !== 0) {
      context.expect(outer, ConstantTag.class, 'outer_class_info_index');
      if (context.pool.className(outer)[0] === '[') {
        context.fail('Outer class is an array class in InnerClasses attribute');
      }
    }
    if (name !== 0) context.expect(name, ConstantTag.utf8, 'inner_name_index');
    if (inner === outer) context.fail('Class is both outer and inner class');
    checkClassFlags(context, flags);

    const key = String.fromCharCode(inner, outer, name, flags & innerClassFlags);
    if (seen.has(key) && context.version >= 49) {
      context.fail('Duplicate entry in InnerClasses attribute');
    }
    seen.add(key);
  }
}

function checkBootstrapMethods(context: FormatContext, attribute: Attribute): void {
  for (const method of valueOf<'BootstrapMethods'>(attribute)) {
    context.expect(method.bootstrapMethodRef, ConstantTag.methodHandle, 'A bootstrap method');
    for (const index of method.bootstrapArguments) {
      if (!isLoadable(context.pool.tag(index))) {
        context.fail(`A bootstrap argument has bad constant pool index ${index}`);
      }
    }
  }
}
