import { Access, ClassBuilder, type CodeBuilder, Op } from '@zerospot/classfile';
import { arrayFields, boxFields, construct, getField, newArrayOf, putField } from '../box.js';
import { ARRAYS, descriptorOf } from '../operations.js';
import {
  arrayLoadOf,
  arrayStoreOf,
  BOX,
  isReference,
  loadableOf,
  OBJECT,
  stackTypeOf,
} from '../types.js';

/** The exceptions that generated code can raise. */
export const EXCEPTIONS: readonly string[] = [
  'ArithmeticException',
  'NullPointerException',
  'ArrayIndexOutOfBoundsException',
  'NegativeArraySizeException',
  'ClassCastException',
  'ArrayStoreException',
  'IllegalStateException',
].map((name) => `java/lang/${name}`);

const ARRAY_LENGTH = 4;

const support = (code: CodeBuilder, name: string, descriptor: string): CodeBuilder =>
  code.invoke(Op.invokestatic, 'Support', name, descriptor);

/** Pops a value and mixes it into the hash. Of an object, only its class counts. */
export function keep(code: CodeBuilder, type: string): CodeBuilder {
  return support(
    code,
    'keep',
    `(${isReference(type) ? OBJECT : descriptorOf(stackTypeOf(type))})V`,
  );
}

/** Pushes one of the objects or arrays that exist from the start. */
export function pushShared(code: CodeBuilder, type: string, isSecond: boolean): CodeBuilder {
  const field = arrayFields().find((each) => each.isStatic && each.type === type);
  return field
    ? getField(code, field)
    : code.field(Op.getstatic, 'Support', isSecond ? 'subBox' : 'box', BOX);
}

function defineKeeping(
  define: (name: string, descriptor: string, body: (code: CodeBuilder) => unknown) => void,
): void {
  define('keep', '(J)V', (code) => {
    code.field(Op.getstatic, 'Support', 'hash', 'J').push(1_000_003n).op(Op.lmul);
    code.load('J', 0).op(Op.ladd).field(Op.putstatic, 'Support', 'hash', 'J');
  });
  define('keep', '(I)V', (code) => keep(code.load('I', 0).op(Op.i2l), 'J'));
  define('keep', '(F)V', (code) => keep(code.load('F', 0).op(Op.f2d), 'D'));
  define('keep', '(D)V', (code) => {
    // The payload of a NaN is not specified.
    const isNumber = code.label();
    code.load('D', 0).load('D', 0).op(Op.dcmpl).jump(Op.ifeq, isNumber);
    keep(code.push(-1), 'I').return().bind(isNumber).load('D', 0);
    keep(code.invoke(Op.invokestatic, 'java/lang/Double', 'doubleToRawLongBits', '(D)J'), 'J');
  });
  define('keep', `(${OBJECT})V`, (code) => {
    code.push(0);
    for (const name of ['java/lang/Object', 'Box', 'SubBox', '[I', `[${OBJECT}`]) {
      code.op(Op.dup, Op.iadd).load('A', 0).type(Op.instanceof, name).op(Op.ior);
    }
    keep(code, 'I');
  });
  define('caught', `(${OBJECT})V`, (code) => {
    code.push(0);
    for (const name of EXCEPTIONS)
      code.op(Op.dup, Op.iadd).load('A', 0).type(Op.instanceof, name).op(Op.ior);
    keep(code, 'I');
  });

  for (const type of ARRAYS) {
    define('keepAll', `(${type})V`, (code) => {
      const done = code.label();
      code.load('A', 0).jump(Op.ifnull, done).push(0).store('I', 1);
      const loop = code.here();
      code.load('I', 1).load('A', 0).op(Op.arraylength).jump(Op.if_icmpge, done);
      keep(
        code
          .load('A', 0)
          .load('I', 1)
          .op(arrayLoadOf(type.slice(1))),
        type.slice(1),
      );
      code.iinc(1, 1).jump(Op.goto, loop).bind(done);
    });
  }
  define('keepAll', `(${BOX})V`, (code) => {
    for (const field of [...boxFields(), ...arrayFields()]) {
      getField(field.isStatic ? code : code.load('A', 0), field);
      if (field.type[0] === '[') support(code, 'keepAll', `(${field.type})V`);
      else keep(code, field.type);
    }
  });
}

/**
 * What generated methods start from, and what sums up their effects:
 *
 *     class Support { static long hash; static Box box, subBox; static void keep(...); static long digest(); }
 */
export function supportClass(): Uint8Array {
  const builder = new ClassBuilder('Support');
  builder.field(Access.static, 'hash', 'J');
  for (const name of ['box', 'subBox']) builder.field(Access.static, name, BOX);
  const define = (name: string, descriptor: string, body: (code: CodeBuilder) => unknown): void => {
    builder.method(Access.public | Access.static, name, descriptor, (code) => {
      body(code);
      code.return(descriptor.split(')')[1]);
    });
  };
  defineKeeping(define);

  define('<clinit>', '()V', (code) => {
    construct(code, 'Box').op(Op.dup).field(Op.putstatic, 'Support', 'box', BOX).store('A', 0);
    construct(code, 'SubBox')
      .op(Op.dup)
      .field(Op.putstatic, 'Support', 'subBox', BOX)
      .store('A', 1);
    for (const field of boxFields().filter(({ type }) => type === BOX)) {
      if (field.isStatic) putField(code.load('A', Number(field.isVolatile)), field);
      else for (const box of [0, 1]) putField(code.load('A', box).load('A', 1 - box), field);
    }
    const fields = arrayFields();
    for (const field of fields.filter(({ isStatic }) => !isStatic)) {
      const element = field.type.slice(1);
      // A SubBox[] makes a store of a Box fail.
      newArrayOf(code.push(ARRAY_LENGTH), element === BOX ? 'LSubBox;' : element).store('A', 2);
      for (const index of isReference(element) ? [0, 1, 2] : [1]) {
        code.load('A', 2).push(index);
        if (isReference(element)) pushShared(code, element, true);
        else code.push(loadableOf(element, element === 'J' ? -77n : -77));
        code.op(arrayStoreOf(element));
      }
      for (const box of [0, 1]) putField(code.load('A', box).load('A', 2), field);
      putField(
        code.load('A', 2),
        fields.find((each) => each.isStatic && each.type === field.type)!,
      );
    }
  });

  define('digest', '()J', (code) => {
    for (const isSecond of [false, true])
      support(pushShared(code, BOX, isSecond), 'keepAll', `(${BOX})V`);
    code.field(Op.getstatic, 'Support', 'hash', 'J');
  });
  return builder.toBytes();
}
