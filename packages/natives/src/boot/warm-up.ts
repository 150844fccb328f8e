import { ClassBuilder, type CodeBuilder, type MethodHandleConstant } from '@zerospot/classfile';
import { Access, Op, ReferenceKind } from '@zerospot/classfile/constants';
import { defineClass, JavaCalls, type JavaThread, type Routine } from '@zerospot/runtime';

const NAME = 'jdk/internal/misc/WarmUp';
const OBJECT = 'Ljava/lang/Object;';
const STRING = 'Ljava/lang/String;';
const METHOD_TYPE = 'Ljava/lang/invoke/MethodType;';

/** What a lambda captures, with `L` for a reference. */
const CAPTURES = ['', 'L', 'I', 'J', 'LL', 'LI', 'IL', 'LLL', 'LLLL'];

/** The operands of a concatenation, with `S` for a String. Each is linked with and without text. */
const CONCATENATIONS = [
  ...['S', 'L', 'I', 'J', 'Z', 'C', 'D'],
  ...['SS', 'SI', 'IS', 'II', 'SL', 'SJ', 'SZ', 'SC', 'SSS', 'SSSS'],
];

function bootstrap(className: string, name: string, further: string): MethodHandleConstant {
  const first = `Ljava/lang/invoke/MethodHandles$Lookup;${STRING}${METHOD_TYPE}`;
  const descriptor = `(${first}${further})Ljava/lang/invoke/CallSite;`;
  return { referenceKind: ReferenceKind.invokeStatic, className, name, descriptor };
}

/** Pushes a value for each letter, and returns their descriptors. */
function pushOperands(code: CodeBuilder, letters: string): string {
  return Array.from(letters, (letter) => {
    const type = { L: OBJECT, S: STRING }[letter] ?? letter;
    code.push(type.length > 1 ? '' : type === 'J' ? 0n : type === 'D' ? { double: 0 } : 0);
    return type;
  }).join('');
}

function lambda(builder: ClassBuilder, code: CodeBuilder, captures: string): void {
  const parameters = pushOperands(code, captures);
  const [name, descriptor] = [`lambda${captures}`, `(${parameters})V`];
  builder.method(Access.private | Access.static, name, descriptor, (body) => body.return());
  const methodHandle = {
    referenceKind: ReferenceKind.invokeStatic,
    className: NAME,
    name,
    descriptor,
  };
  const further = `${METHOD_TYPE}Ljava/lang/invoke/MethodHandle;${METHOD_TYPE}`;
  code.invokedynamic({
    name: 'run',
    descriptor: `(${parameters})Ljava/lang/Runnable;`,
    bootstrap: bootstrap('java/lang/invoke/LambdaMetafactory', 'metafactory', further),
    arguments: [{ methodType: '()V' }, { methodHandle }, { methodType: '()V' }],
  });
  code.invoke(Op.invokeinterface, 'java/lang/Runnable', 'run', '()V');
}

function concatenation(code: CodeBuilder, operands: string, text: string): void {
  const factory = 'java/lang/invoke/StringConcatFactory';
  code.invokedynamic({
    name: 'makeConcatWithConstants',
    descriptor: `(${pushOperands(code, operands)})${STRING}`,
    bootstrap: bootstrap(factory, 'makeConcatWithConstants', `${STRING}[${OBJECT}`),
    arguments: [`${text}\u0001`.repeat(operands.length) + text],
  });
  code.op(Op.pop);
}

/**
 * Links a lambda and a string concatenation of each common shape. The library generates lambda
 * forms for a shape when it first meets it, and keeps them, so a snapshot saves programs that work.
 */
export function* warmUpCallSites(thread: JavaThread): Routine {
  const builder = new ClassBuilder(NAME, { version: 52 });
  builder.method(Access.static, 'run', '()V', (code) => {
    for (const captures of CAPTURES) lambda(builder, code, captures);
    for (const operands of CONCATENATIONS) {
      for (const text of ['', ' ']) concatenation(code, operands, text);
    }
    code.return();
  });
  const request = { loader: thread.vm.loaders.boot, name: NAME, bytes: builder.toBytes() };
  const klass = yield* defineClass(thread, { ...request, source: undefined });
  yield* JavaCalls.callStatic(thread, klass, 'run', '()V');
}
