import {
  Access,
  ClassBuilder,
  type ClassOptions,
  type CodeBuilder,
  opcodes,
} from '@zerospot/classfile';

/** Short names that tests may use wherever a class is named. */
const expand = (text) =>
  text.replace(
    /((?<![\w/])|L)(Object|String|Throwable|Error|Number|Integer|Long|Runnable|Cloneable|ClassLoader)\b/g,
    '$1java/lang/$2',
  );

const byName = new Map(Object.entries(opcodes).map(([op, info]) => [info.name, [+op, info]]));

/**
 * Emits instructions written as text, with a comma between them:
 * `iload_0, ifeq done, done:, frame int / String, catch from to handler Error, limits 1 2, raw 255`.
 */
export function emit(code: CodeBuilder, text: string): void {
  const labels = new Map();
  const label = (name) => labels.get(name) ?? labels.set(name, code.label(name)).get(name);
  const item = (word) => (word[0] === '@' ? { uninitialized: label(word.slice(1)) } : word);
  code.maxStack = code.maxLocals = 8;
  for (const statement of expand(text).split(',')) {
    const [word, ...rest] = statement.trim().split(/\s+/);
    const [op, { format } = {}] = byName.get(word) ?? [];
    if (word.endsWith(':')) code.bind(label(word.slice(0, -1)));
    else if (word === 'limits') [code.maxStack, code.maxLocals] = rest.map(Number);
    else if (word === 'raw') code.raw(...rest.map(Number));
    else if (word === 'catch') code.handler(...rest.slice(0, 3).map(label), rest[3]);
    else if (word === 'frame') {
      const slash = rest.includes('/') ? rest.indexOf('/') : rest.length;
      code.frame(rest.slice(0, slash).map(item), rest.slice(slash + 1).map(item));
    } else if (word.startsWith('ldc')) {
      const value = rest[0] === 'class' ? { class: rest[1] } : rest[0] === 'long' ? 7n : rest[0];
      code.ldc(value, op);
    } else if (word.startsWith('invoke')) {
      code.invoke(op, ...rest.slice(0, 3), rest[3] ? { isInterface: rest[3] === 'interface' } : {});
    } else if (/^(get|put)/.test(word)) code.field(op, ...rest);
    else if (word === 'multianewarray') code.multianewarray(rest[0], +rest[1]);
    else if (word === 'tableswitch') code.tableswitch(0, rest.slice(1).map(label), label(rest[0]));
    else if (word === 'iinc') code.iinc(+rest[0], +rest[1]);
    else if (word === 'newarray') code.newarray(+rest[0]);
    else if (format === 'constant') code.type(op, rest[0]);
    else if (format === 'local') code.local(op, +rest[0]);
    else if (/branch/i.test(format)) code.jump(op, label(rest[0]));
    else code.op(op);
  }
}

/** The class `T` with one method, such as `static f(I)V`, and the int field `own`. */
export function classWith(header: string, text: string, options: ClassOptions): ClassBuilder {
  const [, isStatic, name, descriptor] = /^(static )?([^(]+)(.*)$/.exec(expand(header));
  const builder = new ClassBuilder('T', options);
  builder.field(0, 'own', 'I');
  builder.method(isStatic ? Access.static : 0, name, descriptor, (code) => emit(code, text));
  return builder;
}

/** As much of the class library as the tests refer to. */
export function miniatureLibrary(): Map<string, Uint8Array> {
  const classes = new Map();
  const add = (name, options = {}, fill = (_builder) => {}) => {
    const builder = new ClassBuilder(expand(name), options);
    fill(builder);
    classes.set(expand(name), builder.toBytes());
  };
  const under = (name) => ({ superName: expand(name) });
  const anInterface = { accessFlags: Access.interface | Access.abstract };
  add('Object', { superName: null }, (builder) => {
    builder.method(Access.protected | Access.native, 'clone', '()Ljava/lang/Object;');
    builder.method(Access.protected | Access.native, 'finalize', '()V');
  });
  for (const name of ['String', 'Throwable', 'Number', 'java/io/InputStream']) add(name);
  for (const name of ['Runnable', 'Cloneable', 'java/util/List', 'java/util/Collection']) {
    add(name, anInterface);
  }
  add('Error', under('Throwable'));
  add('Integer', under('Number'));
  add('Long', under('Number'));
  add('ClassLoader', {}, (builder) => builder.defaultConstructor(Access.protected));
  add('java/io/FilterInputStream', under('java/io/InputStream'), (builder) =>
    builder.field(Access.protected, 'in', 'Ljava/io/InputStream;'),
  );
  return classes;
}
