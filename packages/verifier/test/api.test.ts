import { Access, ClassBuilder, ConstantTag, parseClassFile } from '@zerospot/classfile';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { checkFormat, FrameMaps, VerificationError, Verifier, verifyClass } from '../src/index.js';
import { classWith, miniatureLibrary } from './support/assemble.js';
import { codeCases } from './support/code-cases.js';

const library = miniatureLibrary();
const verify = (bytes) => new Verifier((name) => library.get(name)).verify(bytes);
const info = (name, superclass) => ({ name, isInterface: false, superclass, memberFlags() {} });
const object = info('java/lang/Object', null);

/** A hierarchy that yields each name, and in which every class extends Object. */
const flatHierarchy = (name = 'T') => ({
  current: info(name, object),
  *lookup(other) {
    yield other;
    return info(other, object);
  },
  isSamePackage: () => true,
});

describe('verifyClass', () => {
  test('names the class, the method and the bci', () => {
    const builder = classWith('static f(F)I', 'nop, fload_0, ireturn', { version: 61 });
    expect(() => verify(builder.toBytes())).toThrow(
      'Bad type on operand stack: float is not assignable to int in T.f(F)I @2',
    );
  });

  test.each([49, 50, 61])('lets an error of a lookup through, in version %i', (version) => {
    const { file } = classWith('static f(LA;)LB;', 'aload_0, areturn', { version });
    const steps = verifyClass(file, flatHierarchy());
    expect(steps.next().value).toBe('B');
    expect(() => steps.throw(new Error('no B'))).toThrow('no B');
  });

  test('loads what was needed before a fault, and nothing after it', () => {
    const text = 'aload_0, putstatic T x LB;, pop, aload_0, putstatic T x LC;, return';
    const { file } = classWith('static f(LA;)V', text, { version: 61 });
    const steps = verifyClass(file, flatHierarchy());
    expect([steps.next().value, steps.next().value]).toEqual(['B', 'A']);
    expect(() => steps.next()).toThrow("'A' is not assignable to 'B'");
  });

  test('does not take a hidden class for the one that its file names', () => {
    const { file } = classWith('f()LT;', 'aload_0, areturn', { version: 61 });
    expect([...verifyClass(file, flatHierarchy())]).toEqual([]);
    expect(() => [...verifyClass(file, flatHierarchy('T/0x01'))]).toThrow('Bad return type');
  });
});

describe('options', () => {
  test('allow previews and newer versions', () => {
    const { file } = new ClassBuilder('T', { version: 65, minorVersion: 65535 });
    expect(() => checkFormat(file, { maxMajorVersion: 65 })).toThrow('--enable-preview');
    expect(() => checkFormat(file, { maxMajorVersion: 65, enablePreview: true })).not.toThrow();
  });

  test('relax names but not descriptors', () => {
    const builder = new ClassBuilder('T');
    builder.field(0, 'a.b', 'I');
    expect(() => checkFormat(builder.file, { relaxNames: true })).not.toThrow();
    builder.pool.addClass('[Q');
    expect(() => checkFormat(builder.file, { relaxNames: true })).toThrow('Illegal class name');
  });

  test('make an old InnerClasses with spare bytes readable', () => {
    const { file } = new ClassBuilder('T', { version: 48 });
    file.addAttribute('InnerClasses', new Uint8Array(5));
    checkFormat(file, { removeIgnoredAttributes: true });
    expect(file.attribute('InnerClasses')).toEqual([]);
  });

  test('remove what a VM must ignore', () => {
    const builder = new ClassBuilder('T', { version: 54, sourceFile: 'T.java' });
    const [instance, shared] = [
      builder.field(0, 'x', 'I', 1),
      builder.field(Access.static, 'y', 'I', 1),
    ];
    builder.file.addAttribute('NestHost', new Uint8Array(1));
    checkFormat(builder.file, { removeIgnoredAttributes: true });
    expect(builder.file.attributes.map(({ name }) => name)).toEqual(['SourceFile']);
    expect([instance.attributes.length, shared.attributes.length]).toEqual([0, 1]);
  });
});

describe('Verifier', () => {
  test('reports missing, misnamed and circular superclasses', () => {
    const under = (name, superName) => new ClassBuilder(name, { superName }).toBytes();
    const run = (found) => () => new Verifier(() => found).verify(under('T', 'A'));
    const error = (name) => expect.objectContaining({ javaClass: `java/lang/${name}` });
    expect(run(undefined)).toThrow(error('NoClassDefFoundError'));
    expect(run(under('B', null))).toThrow('wrong name: B');
    expect(run(under('A', 'A'))).toThrow(error('ClassCircularityError'));
    expect(run(new Uint8Array(3))).toThrow(error('ClassFormatError'));
  });

  test('either refuses a damaged class, or can map its frames', () => {
    const sound = codeCases.filter(({ outcome }) => outcome === 'ok');
    const damage = fc.array(fc.tuple(fc.nat(60), fc.nat(255)), { minLength: 1, maxLength: 3 });
    let accepted = 0;
    const property = fc.property(fc.constantFrom(...sound), damage, ({ bytes }, changes) => {
      const damaged = bytes.slice();
      for (const [fromEnd, value] of changes) damaged[damaged.length - 1 - fromEnd] = value;
      try {
        verify(damaged);
      } catch (error) {
        return error instanceof VerificationError;
      }
      accepted++;
      const file = parseClassFile(damaged);
      return file.methods.every((method) => new FrameMaps(file, method).at(0).stack.length === 0);
    });
    fc.assert(property, { numRuns: 5000 });
    expect(accepted).toBeGreaterThan(100);
  });
});

describe('limits', () => {
  const times = (count, make) => Array.from({ length: count }, (_, at) => make(at)).join(', ');
  const run = (version, text) => () =>
    verify(classWith('static f()V', text, { version }).toBytes());

  test.each([49, 61])('a long method with many locals verifies in version %i', (version) => {
    const stores = times(300, (at) => `aconst_null, astore ${at}`);
    const branches = times(3000, (at) => `iconst_0, ifeq a${at}, a${at}:, frame`);
    expect(run(version, `limits 1 65535, ${stores}, ${branches}, return`)).not.toThrow();
  });

  test.each([49, 61])('vast frames in many blocks are refused in version %i', (version) => {
    const blocks = times(2000, (at) => `iconst_0, istore 65000, goto a${at}, a${at}:, frame`);
    expect(run(version, `limits 1 65535, ${blocks}, return`)).toThrow('too complex');
  });

  test('subroutines with exponentially many contexts are refused', () => {
    const level = (at) => `s${at}:, astore ${at}, jsr s${at + 1}, jsr s${at + 1}, ret ${at}`;
    const nest = (depth) =>
      `limits 1 50, jsr s0, return, ${times(depth, level)}, s${depth}:, astore 49, ret 49`;
    expect(run(49, nest(5))).not.toThrow();
    expect(run(49, nest(40))).toThrow('too complex');
  });
});

describe('by default, Verifier', () => {
  test.each([
    [45, 3],
    [62, 0],
    [65, 65535],
    [69, 0],
    [70, 0],
  ])('accepts version %i.%i', (version, minorVersion) => {
    const bytes = classWith('static f()V', 'return', { version, minorVersion }).toBytes();
    expect(() => verify(bytes)).not.toThrow();
  });

  function moduleInfo(change = (_declaration, _builder) => {}) {
    const options = { version: 69, accessFlags: Access.module, superName: null };
    const builder = new ClassBuilder('module-info', options);
    const named = (tag, name) => builder.pool.add({ tag, nameIndex: builder.pool.addUtf8(name) });
    const base = named(ConstantTag.module, 'java.base');
    const declaration = {
      ...{ nameIndex: named(ConstantTag.module, 'a.b'), flags: 0, versionIndex: 0 },
      requires: [{ moduleIndex: base, flags: Access.mandated, versionIndex: 0 }],
      exports: [{ packageIndex: named(ConstantTag.package, 'a/b'), flags: 0, to: [base] }],
      ...{ opens: [], uses: [builder.pool.addClass('a/b/S')], provides: [] },
    };
    builder.file.addAttribute('Module', declaration);
    change(declaration, builder);
    return builder.toBytes();
  }

  test('accepts a module, which checkFormat does not take for a class', () => {
    expect(() => verify(moduleInfo())).not.toThrow();
    expect(() => checkFormat(parseClassFile(moduleInfo()), { maxMajorVersion: 69 })).toThrow(
      'ACC_MODULE',
    );
  });

  test.each([
    ['requires java.base', (module) => module.requires.pop()],
    ['Duplicate exports', (module) => module.exports.push(module.exports[0])],
    ['Invalid constant pool index', (module) => (module.nameIndex = module.uses[0])],
    [
      'provided with nothing',
      (module) => module.provides.push({ serviceIndex: module.uses[0], with: [] }),
    ],
    [
      'An open module',
      (module) => Object.assign(module, { flags: Access.open, opens: module.exports }),
    ],
    ['a member', (_, builder) => builder.field(0, 'x', 'I')],
    ['Missing Module', (_, { file }) => file.removeAttribute('Module')],
    ['has a Synthetic', (_, { file }) => file.addAttribute('Synthetic', {})],
  ])('refuses a module: %s', (reason, change) => {
    expect(() => verify(moduleInfo(change))).toThrow(reason);
  });
});
