import { Access, ClassBuilder, type CodeBuilder, Op } from '@zerospot/classfile';
import {
  arrayTypeOf,
  BOX,
  classNameOf,
  ELEMENTS,
  isReference,
  OBJECT,
  PRIMITIVES,
} from './types.js';

/** One field of the class Box. */
export interface BoxField {
  readonly name: string;
  readonly type: string;
  readonly isStatic: boolean;
  readonly isVolatile: boolean;
}

/** Box has a field of every type, in every form: `plainI`, `volatileJ`, `staticVolatileL` and so on. */
export const boxFields = (): BoxField[] =>
  ['plain', 'volatile', 'static', 'staticVolatile'].flatMap((form) =>
    [...PRIMITIVES, BOX].map((type) => ({
      name: form + type[0],
      type,
      isStatic: form.startsWith('static'),
      isVolatile: form.endsWith('olatile'),
    })),
  );

/** And one of every array type, in the instance and in the class: `plainAI`, `staticAAD` and so on. */
export const arrayFields = (): BoxField[] =>
  ['plain', 'static'].flatMap((form) =>
    ELEMENTS.map((element) => ({
      name: `${form}A${element.replace('[', 'A').replace(BOX, 'L')}`,
      type: `[${element}`,
      isStatic: form === 'static',
      isVolatile: false,
    })),
  );

export function getField(code: CodeBuilder, { name, type, isStatic }: BoxField): CodeBuilder {
  return code.field(isStatic ? Op.getstatic : Op.getfield, 'Box', name, type);
}

export function putField(code: CodeBuilder, { name, type, isStatic }: BoxField): CodeBuilder {
  return code.field(isStatic ? Op.putstatic : Op.putfield, 'Box', name, type);
}

/** Turns a length into a new array. */
export function newArrayOf(code: CodeBuilder, element: string): CodeBuilder {
  return isReference(element)
    ? code.type(Op.anewarray, classNameOf(element))
    : code.newarray(arrayTypeOf(element));
}

/** Leaves a new object, made by its constructor with no parameters. */
export function construct(code: CodeBuilder, className: string): CodeBuilder {
  return code
    .type(Op.new, className)
    .op(Op.dup)
    .invoke(Op.invokespecial, className, '<init>', '()V');
}

/** A superclass that only takes up room, in its subclasses' objects and vtables. */
function paddingClass(members: number): ClassBuilder {
  const padding = new ClassBuilder('Padding');
  padding.defaultConstructor();
  for (let index = 0; index < members; index++) {
    padding.field(0, `pad${index}`, 'I');
    padding.method(Access.public | Access.native, `pad${index}`, '()V');
  }
  return padding;
}

/**
 * The classes that assembled code works on:
 *
 *     interface Shape { int area(int x); }
 *     class Box implements Shape, Cloneable { area: x + 1; a getter for each plain field; ... }
 *     class SubBox extends Box { area: 2 * super.area(x) }
 *
 * @param padding How many fields, and how many virtual methods, Box inherits.
 */
export function boxClasses(padding: number = 0): Uint8Array[] {
  const shape = new ClassBuilder('Shape', {
    accessFlags: Access.public | Access.interface | Access.abstract,
  });
  shape.method(Access.public | Access.abstract, 'area', '(I)I');

  const box = new ClassBuilder('Box', {
    superName: padding > 0 ? 'Padding' : 'java/lang/Object',
    interfaces: ['Shape', 'java/lang/Cloneable'],
  });
  box.defaultConstructor();
  for (const field of [...boxFields(), ...arrayFields()]) {
    const { name, type, isStatic, isVolatile } = field;
    box.field((isStatic ? Access.static : 0) | (isVolatile ? Access.volatile : 0), name, type);
    if (isStatic || isVolatile || type[0] === '[') continue;
    box.method(Access.public, `get${type[0]}`, `()${type}`, (code) =>
      getField(code.load('A', 0), field).return(type),
    );
  }
  box.method(Access.public, 'area', '(I)I', (code) =>
    code.load('I', 1).push(1).op(Op.iadd).return('I'),
  );
  box.method(Access.public, 'nothing', '(JI)V', (code) => code.return());
  box.method(Access.public | Access.final | Access.synchronized, 'locked', '(JI)J', (code) =>
    code.load('J', 1).load('I', 3).op(Op.i2l, Op.ldiv).return('J'),
  );
  box.method(Access.public | Access.final, 'self', `()${BOX}`, (code) =>
    code.load('A', 0).return('A'),
  );
  box.method(Access.public | Access.final, 'mix', '(II)I', (code) =>
    code.load('I', 1).load('I', 2).op(Op.ishl).return('I'),
  );
  box.method(Access.static, 'negate', '(I)I', (code) => code.load('I', 0).op(Op.ineg).return('I'));
  box.method(Access.static, 'scale', '(FD)D', (code) =>
    code.load('F', 0).op(Op.f2d).load('D', 1).op(Op.dmul).return('D'),
  );
  box.method(Access.static, 'same', `(${OBJECT})${OBJECT}`, (code) =>
    code.load('A', 0).return('A'),
  );

  const subBox = new ClassBuilder('SubBox', { superName: 'Box' });
  subBox.defaultConstructor();
  subBox.method(Access.public, 'area', '(I)I', (code) => {
    code.load('A', 0).load('I', 1).invoke(Op.invokespecial, 'Box', 'area', '(I)I');
    code.push(2).op(Op.imul).return('I');
  });
  return [shape, box, subBox, ...(padding > 0 ? [paddingClass(padding)] : [])].map((each) =>
    each.toBytes(),
  );
}
