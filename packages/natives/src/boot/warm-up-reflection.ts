import { BasicType } from '@zerospot/arena/constants';
import { ClassBuilder } from '@zerospot/classfile';
import { Access, Op } from '@zerospot/classfile/constants';
import {
  box,
  defineClass,
  type Handle,
  JavaCalls,
  javaField,
  type JavaThread,
  type Routine,
} from '@zerospot/runtime';
import { methodOf } from '../java-lang-reflect/members.js';

const NAME = 'jdk/internal/misc/Reflected';
const REFLECT = 'java/lang/reflect/';
const OBJECT = 'Ljava/lang/Object;';

/** With `L` for a reference. Each is that of a static method and of an instance's. */
const METHODS = ['()V', '()L', '()I', '()Z', '(L)V', '(L)L', '(I)V', '(LL)V', '(LL)L'];
const CONSTRUCTORS = ['()V', '(L)V', '(LL)V'];
const FIELDS = ['L', 'I', 'J', 'Z'];

const overrideField = javaField(`${REFLECT}AccessibleObject`, 'override');

function reflectedClass(): Uint8Array {
  const builder = new ClassBuilder(NAME, { version: 52 });
  const spelled = (shape: string): string => shape.replaceAll('L', OBJECT);
  for (const shape of CONSTRUCTORS) {
    builder.method(0, '<init>', spelled(shape), (code) =>
      code.load(OBJECT, 0).invoke(Op.invokespecial, 'java/lang/Object', '<init>', '()V').return(),
    );
  }
  for (const access of [0, Access.static]) {
    for (const type of FIELDS) builder.field(access, `field${access}${type}`, spelled(type));
    for (const shape of METHODS) {
      const result = shape.at(-1)!;
      builder.method(access, `method${access}`, spelled(shape), (code) =>
        (result === 'V' ? code : code.push(result === 'L' ? null : 0)).return(spelled(result)),
      );
    }
  }
  return builder.toBytes();
}

/**
 * Uses a method, a constructor and a field of each common shape by reflection. From release 21 on
 * that goes through method handles, whose lambda forms the library keeps.
 */
export function* warmUpReflection(thread: JavaThread): Routine {
  const { vm } = thread;
  const { objects } = vm;
  const request = { loader: vm.loaders.boot, name: NAME, bytes: reflectedClass() };
  const klass = yield* defineClass(thread, { ...request, source: undefined });
  const self = yield* JavaCalls.construct(thread, klass, '()V');

  function* declared(kind: string): Routine<Handle[]> {
    const [name, descriptor] = [`getDeclared${kind}s`, `()[L${REFLECT}${kind};`];
    const array = yield* JavaCalls.callVirtual(thread, 'java/lang/Class', name, descriptor, [
      klass.mirror,
    ]);
    for (const member of objects.elements(array)) overrideField.set(vm, member, 1);
    return objects.elements(array).map((member) => thread.handle(member));
  }
  const argumentsFor = ({ ref }: Handle): number =>
    objects.newObjectArray(
      'java/lang/Object',
      methodOf(vm, ref).signature.parameters.map((type) =>
        type === 'I' ? box(vm, BasicType.int, 0) : 0,
      ),
    );

  for (const member of yield* declared('Constructor')) {
    const values = [member, argumentsFor(member)];
    yield* JavaCalls.callVirtual(
      thread,
      `${REFLECT}Constructor`,
      'newInstance',
      `([${OBJECT})${OBJECT}`,
      values,
    );
  }
  for (const member of yield* declared('Method')) {
    const values = [member, self, argumentsFor(member)];
    yield* JavaCalls.callVirtual(
      thread,
      `${REFLECT}Method`,
      'invoke',
      `(${OBJECT}[${OBJECT})${OBJECT}`,
      values,
    );
  }
  for (const member of yield* declared('Field')) {
    const value = yield* JavaCalls.callVirtual(
      thread,
      `${REFLECT}Field`,
      'get',
      `(${OBJECT})${OBJECT}`,
      [member, self],
    );
    yield* JavaCalls.callVirtual(thread, `${REFLECT}Field`, 'set', `(${OBJECT}${OBJECT})V`, [
      member,
      self,
      value,
    ]);
  }
}
