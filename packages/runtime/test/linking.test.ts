import { Access, ClassBuilder, Op } from '@zerospot/classfile';
import { describe, expect, test } from 'vitest';
import { call, classWith, construct, load, PUBLIC_STATIC, thrown } from './support.js';

const returns = (value) => (code) => code.push(value).return('I');

describe('access (JVMS §5.4.4)', () => {
  test.each([
    ['public', Access.public, 'b/Caller', true],
    ['package-private', 0, 'a/Caller', true],
    ['package-private', 0, 'b/Caller', false],
    ['protected', Access.protected, 'b/Caller', false],
    ['private', Access.private, 'a/Caller', false],
  ])('a %s method of a/Owner (flags %i) from %s: %s', (_, flags, caller, isAllowed) => {
    const owner = classWith('a/Owner');
    owner.method(Access.static | flags, 'secret', '()I', returns(7));
    const user = classWith(caller, {
      'f()I': (code) => call(code, 'a/Owner.secret()I').return('I'),
    });
    expect(load([owner, user]).call(`${caller}.f`)).toEqual(
      isAllowed ? { value: 7 } : thrown('IllegalAccessError', 'a.Owner.secret()'),
    );
  });

  test('a class that is not public is hidden from other packages', () => {
    const hidden = classWith('a/Hidden', {}, { accessFlags: 0 });
    const user = classWith('b/User', { 'f()V': (code) => construct(code, 'a/Hidden').return() });
    expect(load([hidden, user]).call('b/User.f')).toEqual(thrown('IllegalAccessError', 'a.Hidden'));
  });

  test('a final field is written only by its own class', () => {
    const owner = classWith('Owner');
    owner.field(PUBLIC_STATIC | Access.final, 'x', 'I');
    const user = classWith('User', {
      'f()V': (code) => code.push(1).field(Op.putstatic, 'Owner', 'x', 'I').return(),
    });
    expect(load([owner, user]).call('User.f')).toEqual(thrown('IllegalAccessError', 'final field'));
  });
});

describe('selection (JVMS §5.4.6)', () => {
  test.each([
    ['a/Child', 2],
    ['b/Child', 1],
  ])('a package-private method of a/Parent, called on %s, gives %i', (name, value) => {
    const parent = classWith('a/Parent', {
      'f()I': (code) =>
        construct(code, name).invoke(Op.invokevirtual, 'a/Parent', 'm', '()I').return('I'),
    });
    const child = classWith(name, {}, { superName: 'a/Parent' });
    parent.method(0, 'm', '()I', returns(1));
    child.method(0, 'm', '()I', returns(2));
    expect(load([parent, child]).call('a/Parent.f')).toEqual({ value });
  });

  test('two default methods conflict', () => {
    const interfaces = ['Left', 'Right'].map((name) => {
      const accessFlags = Access.public | Access.interface | Access.abstract;
      const builder = new ClassBuilder(name, { accessFlags });
      builder.file.majorVersion = 52;
      builder.method(Access.public, 'm', '()I', returns(1));
      return builder;
    });
    const both = classWith(
      'Both',
      {
        'f()I': (code) =>
          construct(code, 'Both').invoke(Op.invokevirtual, 'Both', 'm', '()I').return('I'),
      },
      { interfaces: ['Left', 'Right'] },
    );
    expect(load([...interfaces, both]).call('Both.f')).toEqual(
      thrown('IncompatibleClassChangeError', 'Conflicting default methods'),
    );
  });
});

describe('loading and initialisation (JVMS §5.3, §5.5)', () => {
  test('a class cannot be its own ancestor', () => {
    const classes = [
      classWith('A', { 'f()I': returns(1) }, { superName: 'B' }),
      classWith('B', {}, { superName: 'A' }),
    ];
    expect(load(classes, { verify: false }).call('A.f')).toEqual(
      thrown('ClassCircularityError', 'A'),
    );
  });

  test('a superclass is initialised first, and each class once', () => {
    const order = [];
    const noting = (digit) => (code) => call(code.push(digit), 'Log.note(I)V').return();
    const harness = load(
      [
        classWith('Log', { 'note(I)V': undefined }),
        classWith('Parent', { '<clinit>()V': noting(1) }),
        classWith(
          'Child',
          { '<clinit>()V': noting(2), 'f()V': noting(3) },
          { superName: 'Parent' },
        ),
      ],
      { natives: { 'Log.note(I)V': (digit) => order.push(digit) } },
    );
    harness.call('Child.f');
    harness.call('Child.f');
    expect(order).toEqual([1, 2, 3, 3]);
  });

  test('a failed initialiser is not run again', () => {
    const harness = load([
      classWith('Broken', {
        '<clinit>()V': (code) => code.push(null).op(Op.athrow),
        'f()I': returns(1),
      }),
    ]);
    expect(harness.call('Broken.f')).toEqual(thrown('ExceptionInInitializerError'));
    expect(harness.call('Broken.f')).toEqual(
      thrown('NoClassDefFoundError', 'Could not initialize'),
    );
  });
});

describe("the verifier's transcript", () => {
  /** Calls `User.f`, of a class that is said to have passed with this transcript. */
  function linkWith(transcript, resultOp, partSuper) {
    const classes = ['Base', 'Other'].map((name) => classWith(name));
    const user = classWith('User', {
      'f()I': returns(1),
      'widen(LPart;)LBase;': (code) => code.op(Op.aload_0).op(resultOp),
    });
    classes.push(classWith('Part', {}, { superName: partSuper }), user);
    classes.push(classWith('java/lang/VerifyError', {}, { superName: 'java/lang/LinkageError' }));
    // The runtime is to verify them as it links, and not the Harness beforehand.
    const harness = load(classes, { verify: false });
    harness.vm.flags.verify = 'all';
    const checks = { isWellFormed: true, transcript };
    harness.vm.dictionary.bootClass('User').checks = checks;
    return { outcome: harness.call('User.f'), transcript: checks.transcript };
  }

  test('stands in for the verifier while its answers hold, and no longer', () => {
    const { transcript } = linkWith('', Op.areturn, 'Base');
    expect(linkWith('', Op.ireturn, 'Base').outcome).toEqual(thrown('VerifyError', 'Bad'));
    expect(linkWith(transcript, Op.ireturn, 'Base').outcome).toEqual({ value: 1 });
    expect(linkWith(transcript, Op.areturn, 'Other').outcome).toEqual(thrown('VerifyError', 'Bad'));
  });
});
