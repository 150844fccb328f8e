// What the attributes of every structure have in common (JVMS §4.7). Decoding one checks its length.
import type { Attribute, AttributeOwner, AttributeValues } from '@zerospot/classfile';
import { ConstantTag } from '@zerospot/classfile/constants';
import type { FormatContext } from './context.js';

/** How one attribute is checked. */
export interface Rule<Owner> {
  /** The first class file version in which the attribute has a meaning. */
  readonly since?: number;
  readonly mayRepeat?: boolean;
  readonly check?: (context: FormatContext, attribute: Attribute, owner: Owner) => void;
}

/** The attributes that have a meaning in one kind of structure. All others are ignored. */
export type Rules<Owner> = { readonly [Name in keyof AttributeValues]?: Rule<Owner> };

export function checkAttributes<Owner extends AttributeOwner>(
  context: FormatContext,
  owner: Owner,
  rules: Rules<Owner>,
): void {
  const { attributes } = owner;
  const seen: Rule<Owner>[] = [];
  let ignored: Set<string> | undefined;
  for (let at = 0; at < attributes.length; at++) {
    const { name } = attributes[at];
    if (!Object.hasOwn(rules, name)) continue;
    const rule = rules[name as keyof AttributeValues]!;
    if (context.version < (rule.since ?? 0)) {
      (ignored ??= new Set()).add(name);
      continue;
    }
    if (!rule.mayRepeat) {
      if (seen.includes(rule)) context.fail(describeRepeat(owner, name));
      seen.push(rule);
    }
    rule.check?.(context, attributes[at], owner);
  }
  if (ignored && context.options.removeIgnoredAttributes) {
    context.hasChangedFile = true;
    ignored.forEach((name) => owner.removeAttribute(name));
  }
}

/** HotSpot words this one attribute's error apart. */
function describeRepeat({ location }: AttributeOwner, name: string): string {
  if (name !== 'Signature') return `Multiple '${name}' attributes`;
  const where = location === 'field' || location === 'method' ? ` for ${location}` : '';
  return `Multiple Signature attributes${where}`;
}

/** The decoded body of an attribute whose name is known. */
export function valueOf<Name extends keyof AttributeValues>(
  attribute: Attribute,
): AttributeValues[Name] {
  return attribute.value as AttributeValues[Name];
}

/** For an attribute in which only the length can be wrong. */
export function checkLength(_context: FormatContext, attribute: Attribute): void {
  valueOf(attribute);
}

/** For a list of Class indices. */
export function checkClassList(context: FormatContext, attribute: Attribute): void {
  for (const index of valueOf<'Exceptions'>(attribute)) {
    context.expect(index, ConstantTag.class, `An entry of ${attribute.name}`);
  }
}

/** Annotations are not looked into: the class library parses them, and reports their faults. */
export const declarationRules: Rules<AttributeOwner> = {
  Signature: {
    since: 49,
    check(context, attribute) {
      context.expect(valueOf<'Signature'>(attribute).signatureIndex, ConstantTag.utf8, 'Signature');
    },
  },
  RuntimeVisibleAnnotations: { since: 49 },
  RuntimeInvisibleAnnotations: { since: 49 },
  RuntimeVisibleTypeAnnotations: { since: 49 },
  RuntimeInvisibleTypeAnnotations: { since: 49 },
};

/** For classes, fields and methods. */
export const memberRules: Rules<AttributeOwner> = {
  ...declarationRules,
  Synthetic: { mayRepeat: true, check: checkLength },
  Deprecated: { mayRepeat: true, check: checkLength },
};
