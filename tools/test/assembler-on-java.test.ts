import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import {
  Access,
  ClassBuilder,
  decodeInstructions,
  Op,
  opcodes,
  parseClassFile,
  ReferenceKind,
} from '@zerospot/classfile';
import { afterAll, expect, test } from 'vitest';
import { javaPath, jdkTool, quickToolOptions } from './support/jdk.js';

const directory = mkdtempSync(join(tmpdir(), 'assembled-'));
afterAll(() => rmSync(directory, { recursive: true }));

function save(name, version, body) {
  const builder = new ClassBuilder(name, { version, sourceFile: `${name}.java` });
  builder.defaultConstructor();
  builder.method(Access.public | Access.static, 'main', '([Ljava/lang/String;)V', body);
  writeFileSync(join(directory, `${name}.class`), builder.toBytes());
  return builder.toBytes();
}

function run(name, version, body) {
  save(name, version, body);
  return execFileSync(javaPath, ['-Xint', '-cp', directory, name], { encoding: 'utf8' })
    .split('\n')
    .slice(0, -1);
}

/** Prints the value on top of the stack. */
function print(code, type = 'Ljava/lang/Object;') {
  code.store(type, 1).field(Op.getstatic, 'java/lang/System', 'out', 'Ljava/io/PrintStream;');
  return code
    .load(type, 1)
    .invoke(Op.invokevirtual, 'java/io/PrintStream', 'println', `(${type})V`);
}

test('java verifies and runs subroutines, wide forms, switches and handlers', () => {
  const output = run('Old', 49, (code) => {
    const [subroutine, far, two, wrong, caught] = Array.from({ length: 5 }, () => code.label());
    code.jump(Op.jsr_w, subroutine).push(1).store('I', 300).iinc(300, 1000);
    code
      .load('I', 300)
      .farJump(Op.ifne, far)
      .raw(...new Uint8Array(33000))
      .return()
      .bind(far);
    print(code.load('I', 300), 'I').push(2).tableswitch(1, [wrong, two], wrong);
    code.bind(wrong).return().bind(two);
    code.line(42).push(null).op(Op.athrow).bind(caught);
    code.handler(two, caught, caught, 'java/lang/NullPointerException');
    code.invoke(
      Op.invokevirtual,
      'java/lang/Throwable',
      'getStackTrace',
      '()[Ljava/lang/StackTraceElement;',
    );
    print(code.push(0).op(Op.aaload));
    code.return().bind(subroutine).store('A', 299);
    print(code.push(-(2n ** 63n)), 'J').local(Op.ret, 299);
  });
  expect(output).toEqual(['-9223372036854775808', '1001', 'Old.main(Old.java:42)']);
});

test('java accepts frames, invokedynamic and dynamic constants', () => {
  const lookup = 'Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;';
  const bootstrap = (owner, name, rest) => ({
    referenceKind: ReferenceKind.invokeStatic,
    className: `java/lang/invoke/${owner}`,
    name,
    descriptor: `(${lookup}${rest}`,
  });
  const output = run('New', 61, (code) => {
    code.push(2).store('I', 3);
    const loop = code.here();
    code
      .frame(['[Ljava/lang/String;', 'top', 'top', 'int'])
      .load('I', 3)
      .invokedynamic({
        name: 'concat',
        descriptor: '(I)Ljava/lang/String;',
        bootstrap: bootstrap(
          'StringConcatFactory',
          'makeConcatWithConstants',
          'Ljava/lang/invoke/MethodType;Ljava/lang/String;[Ljava/lang/Object;)Ljava/lang/invoke/CallSite;',
        ),
        arguments: ['n=\x01'],
      });
    print(code).iinc(3, -1).load('I', 3).jump(Op.ifgt, loop);
    code.push({
      dynamic: {
        name: 'MAX_VALUE',
        descriptor: 'J',
        bootstrap: bootstrap(
          'ConstantBootstraps',
          'getStaticFinal',
          'Ljava/lang/Class;)Ljava/lang/Object;',
        ),
      },
    });
    print(code, 'J').return();
  });
  expect(output).toEqual(['n=2', 'n=1', '9223372036854775807']);
});

test('javap agrees on the name and length of every opcode', () => {
  const bytes = save('All', 49, (code) => {
    Object.assign(code, { maxStack: 0, maxLocals: 0 });
    for (const [op, { format, length }] of Object.entries(opcodes)) {
      if (format === 'tableswitch') code.tableswitch(0, [code.here()], code.here());
      else if (format === 'lookupswitch') code.lookupswitch([[0, code.here()]], code.here());
      else if (format === 'wide') code.local(Op.iload, 300).iinc(300, 1);
      else code.raw(Number(op), ...(length === 2 ? [4] : [0, 4, 0, 0].slice(0, length - 1)));
    }
  });
  const text = execFileSync(
    jdkTool('javap'),
    [...quickToolOptions, '-c', join(directory, 'All.class')],
    { encoding: 'utf8' },
  );
  const theirs = text.slice(text.indexOf(' main(')).match(/\d+: [a-z]\w+/g);
  const { code } = parseClassFile(bytes).method('main').attribute('Code');
  const ours = decodeInstructions(code).map(
    ({ bci, op, wide }) => `${bci}: ${opcodes[op].name}${wide ? '_w' : ''}`,
  );
  expect(ours).toHaveLength(203);
  expect(ours).toEqual(theirs);
});
