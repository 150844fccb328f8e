import { Access, ClassBuilder, type Loadable, printClass } from '@zerospot/classfile';
import fc from 'fast-check';
import { PRIMITIVES, stackTypeOf } from './types.js';

/** A class file that a JVM accepts. */
export interface GeneratedClass {
  readonly name: string;
  readonly bytes: Uint8Array;
  /** Text like `javap -v`'s, which is what fast-check prints of a counterexample. */
  toString(): string;
}

/** Modified UTF-8 treats NUL and surrogates specially, and lone ones are allowed. */
const texts = (): fc.Arbitrary<string> =>
  fc.string({
    unit: fc.oneof(
      fc.constantFrom('a', '\0', 'é', '\ud800'),
      fc.string({ unit: 'binary', minLength: 1, maxLength: 1 }),
    ),
  });

const identifiers = (): fc.Arbitrary<string> =>
  fc.string({ unit: fc.constantFrom(...'abcXYZ_$éж名'), minLength: 1, maxLength: 6 });

const classNames = (): fc.Arbitrary<string> =>
  fc.array(identifiers(), { minLength: 1, maxLength: 3 }).map((parts) => parts.join('/'));

/** Field descriptors: primitives, classes and arrays. */
function types(): fc.Arbitrary<string> {
  const named = fc.oneof(fc.constant('java/lang/String'), classNames()).map((name) => `L${name};`);
  const dimensions = fc.constantFrom('', '', '', '[', '[[[');
  return fc
    .tuple(dimensions, fc.oneof(fc.constantFrom(...PRIMITIVES), named))
    .map((parts) => parts.join(''));
}

/** A constant of each type that can have one. Floats and doubles may be any bits. */
function constants(): fc.Arbitrary<Partial<Record<string, Loadable>>> {
  const long = fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n);
  return fc.record({
    I: fc.integer(),
    J: long,
    F: fc.oneof(fc.record({ float: fc.float() }), fc.record({ floatBits: fc.integer() })),
    D: fc.oneof(fc.record({ double: fc.double() }), fc.record({ doubleBits: long })),
    'Ljava/lang/String;': texts(),
  });
}

function flags(...optional: number[]): fc.Arbitrary<number> {
  const visibility = fc.constantFrom(0, Access.public, Access.private, Access.protected);
  return fc
    .tuple(visibility, fc.subarray(optional))
    .map(([first, rest]) => rest.reduce((all, flag) => all | flag, first));
}

/**
 * Class files of the versions 49 to 61, with names in several scripts, fields with constants of every
 * type, methods with and without code, and common attributes. They pass the format checks and the
 * verifier. For methods that do something, see `programs`.
 */
export function classFiles(): fc.Arbitrary<GeneratedClass> {
  const field = fc.record({
    name: identifiers(),
    type: types(),
    accessFlags: flags(Access.static, Access.final, Access.transient, Access.synthetic),
    values: fc.option(constants(), { freq: 2 }),
  });
  const method = fc.record({
    name: identifiers(),
    parameters: fc.array(types(), { maxLength: 5 }),
    returns: fc.oneof(fc.constant('V'), types()),
    accessFlags: flags(Access.static, Access.final, Access.synchronized, Access.native),
    values: constants(),
    line: fc.option(fc.nat(0xffff)),
    thrown: fc.array(classNames(), { maxLength: 2 }),
  });
  const outline = fc.record({
    name: classNames(),
    version: fc.integer({ min: 49, max: 61 }),
    accessFlags: fc.constantFrom(0, Access.public, Access.public | Access.final, Access.abstract),
    interfaces: fc.subarray(['java/lang/Cloneable', 'java/io/Serializable']),
    sourceFile: fc.option(texts(), { nil: undefined }),
    isDeprecated: fc.boolean(),
    fields: fc.uniqueArray(field, { selector: ({ name }) => name }),
    methods: fc.uniqueArray(method, { selector: ({ name }) => name }),
  });

  return outline.map(({ name, isDeprecated, fields, methods, ...options }) => {
    const builder = new ClassBuilder(name, options);
    builder.defaultConstructor();
    if (isDeprecated) builder.file.setAttribute('Deprecated', {});
    for (const { name, type, accessFlags, values } of fields) {
      builder.field(
        accessFlags,
        name,
        type,
        accessFlags & Access.static ? values?.[stackTypeOf(type)] : undefined,
      );
    }
    for (const { name, parameters, returns, accessFlags, values, line, thrown } of methods) {
      const member = builder.method(accessFlags, name, `(${parameters.join('')})${returns}`);
      if (thrown.length > 0)
        member.setAttribute(
          'Exceptions',
          thrown.map((each) => builder.pool.addClass(each)),
        );
      if (accessFlags & Access.native) continue;
      builder.setCode(member, (code) => {
        if (line !== null) code.line(line);
        if (returns !== 'V') code.push(values[stackTypeOf(returns)] ?? null);
        code.return(returns);
      });
    }
    return { name, bytes: builder.toBytes(), toString: () => `\n${printClass(builder.file)}` };
  });
}
