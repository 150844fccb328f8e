// Fields and methods (JVMS §4.5, §4.6).
import { type Attribute, type Member, parameterSlots } from '@zerospot/classfile';
import { Access, ConstantTag } from '@zerospot/classfile/constants';
import { isStatic } from '../dataflow.js';
import {
  checkAttributes,
  checkClassList,
  checkLength,
  memberRules,
  type Rules,
  valueOf,
} from './attributes.js';
import { checkCode } from './code.js';
import type { FormatContext } from './context.js';
import { checkFieldFlags, checkMethodFlags } from './flags.js';

const maxArgumentSlots = 255;

const staticFieldRules: Rules<Member> = {
  ...memberRules,
  ConstantValue: { check: checkConstantValue },
};

const instanceFieldRules: Rules<Member> = { ...memberRules, ConstantValue: { since: Infinity } };

const methodRules: Rules<Member> = {
  ...memberRules,
  Code: {},
  Exceptions: { mayRepeat: true, check: checkClassList },
  // Reflection reports bad names and flags, as MalformedParametersException.
  MethodParameters: { check: checkLength },
  AnnotationDefault: { since: 49 },
  RuntimeVisibleParameterAnnotations: { since: 49 },
  RuntimeInvisibleParameterAnnotations: { since: 49 },
};

export function checkFields(context: FormatContext): void {
  for (const field of context.file.fields) {
    checkFieldFlags(context, field.accessFlags);
    context.checkField(field.name, field.descriptor);
    const rules = field.accessFlags & Access.static ? staticFieldRules : instanceFieldRules;
    checkAttributes(context, field, rules);
  }
  checkDistinct(context, context.file.fields, 'field');
}

export function checkMethods(context: FormatContext): void {
  for (const method of context.file.methods) {
    const { name, descriptor, accessFlags } = method;
    context.checkMethod(name, descriptor);
    checkMethodFlags(context, name, accessFlags);
    const argumentSlots = parameterSlots(descriptor) + (isStatic(method) ? 0 : 1);
    if (argumentSlots > maxArgumentSlots) context.fail('Too many arguments in method signature');
    checkAttributes(context, method, methodRules);

    const body = method.attribute('Code');
    if (accessFlags & (Access.native | Access.abstract) && name !== '<clinit>') {
      if (body !== undefined) context.fail('Code attribute in native or abstract methods');
    } else if (body === undefined) {
      context.fail('Absent Code attribute in method that is not native or abstract');
    } else {
      checkCode(context, body, argumentSlots);
    }
  }
  checkDistinct(context, context.file.methods, 'method');
}

function checkDistinct(context: FormatContext, members: Member[], kind: string): void {
  const descriptorsByName = new Map<string, Set<string>>();
  for (const { name, descriptor } of members) {
    const descriptors = descriptorsByName.get(name) ?? new Set();
    if (descriptors.has(descriptor)) {
      context.fail(`Duplicate ${kind} name "${name}" with signature "${descriptor}"`);
    }
    descriptorsByName.set(name, descriptors.add(descriptor));
  }
}

function checkConstantValue(context: FormatContext, attribute: Attribute, field: Member): void {
  const { constantValueIndex } = valueOf<'ConstantValue'>(attribute);
  if (context.pool.tag(constantValueIndex) !== constantTagFor(field.descriptor)) {
    context.fail('Inconsistent constant value type');
  }
}

function constantTagFor(descriptor: string): ConstantTag | undefined {
  switch (descriptor) {
    case 'J':
      return ConstantTag.long;
    case 'F':
      return ConstantTag.float;
    case 'D':
      return ConstantTag.double;
    case 'Ljava/lang/String;':
      return ConstantTag.string;
    default:
      return descriptor.length === 1 ? ConstantTag.integer : undefined;
  }
}
