// Earlier runs spare a class its format checks and verification. Nothing that a program sees may tell.
import * as fs from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { Access, ClassBuilder, Op } from './support/class-files.js';
import { compileJava } from './support/jdk.js';
import { runJava, runZerospot } from './support/launch.js';

/** Prints each class that its loader is asked for, and how initialising `User` ends. */
const DRIVER = `
import java.net.*;

public class Driver {
  public static void main(String[] args) throws Exception {
    URL[] urls = new URL[args.length];
    for (int i = 0; i < urls.length; i++) urls[i] = new java.io.File(args[i]).toURI().toURL();
    ClassLoader loader = new URLClassLoader(urls) {
      protected Class<?> findClass(String name) throws ClassNotFoundException {
        System.out.println("find " + name);
        return super.findClass(name);
      }
    };
    try {
      Class.forName("Large", true, loader);
      Class.forName("User", true, loader);
      System.out.println("linked");
    } catch (LinkageError e) {
      System.out.println(e.getClass().getSimpleName());
    }
  }
}`;

const scratch = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'checked-')));
afterAll(() => fs.rmSync(scratch, { recursive: true, force: true }));

const STATIC = Access.public | Access.static;
const plain = (name, options = {}) => new ClassBuilder(name, options);

/** It takes a Part for a Base, and reads a field of its superclass through another's object. */
function user(returnOp = Op.areturn, descriptor = '(LPart;)Lp/Base;') {
  const builder = plain('User', { superName: 'p/Base' });
  builder.method(STATIC, 'widen', descriptor, (code) => code.op(Op.aload_0).op(returnOp));
  builder.method(STATIC, 'read', '(Lp/Base;)I', (code) =>
    code.op(Op.aload_0).field(Op.getfield, 'p/Base', 'x', 'I').return('I'),
  );
  return builder;
}

function base(fieldAccess = Access.public) {
  const builder = plain('p/Base');
  builder.field(fieldAccess, 'x', 'I');
  return builder;
}

/** The cache is not opened for a program that is smaller than this class. */
const large = plain('Large');
large.file.pool.addUtf8('a-secret-constant '.repeat(1000));

/** Files get one time, and the variants of a class have one size. */
function write(folder, ...builders) {
  for (const builder of builders) {
    const path = join(scratch, folder, `${builder.file.name}.class`);
    fs.mkdirSync(join(path, '..'), { recursive: true });
    fs.writeFileSync(path, builder.toBytes());
    fs.utimesSync(path, 1e9, 1e9);
  }
}
const restore = () => write('main', large, user(), base(), plain('Part', { superName: 'p/Base' }));

const cacheFolder = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'zerospot');
const cacheFile = () => {
  const key = `+${crc32(`file:${scratch}/main/`).toString(16)}`;
  return join(
    cacheFolder,
    fs.readdirSync(cacheFolder).find((name) => name.endsWith(key)),
  );
};

let driver;
const command = (folders = ['main']) => [
  '-cp',
  driver,
  'Driver',
  ...folders.map((each) => join(scratch, each)),
];

async function expectAsJava(ending, folders?) {
  const [ours, theirs] = await Promise.all([
    runZerospot(command(folders)),
    runJava(command(folders)),
  ]);
  expect(ours).toEqual(theirs);
  expect(ours.stdout.trim().split('\n').at(-1)).toBe(ending);
}

beforeAll(async () => {
  driver = compileJava({ 'Driver.java': DRIVER });
  restore();
  await expectAsJava('linked');
});

test('a second run asks its loader for the same classes, and has nothing new to save', async () => {
  const before = fs.statSync(cacheFile());
  await expectAsJava('linked');
  expect(fs.statSync(cacheFile()).ino).toBe(before.ino);
});

test('the cache holds names of classes, and no constant', () => {
  const text = fs.readFileSync(cacheFile(), 'latin1');
  expect(text).toContain('p/Base');
  expect(text).not.toContain('secret');
});

describe('a change is noticed, though sizes and times stay', () => {
  test.each([
    ["the class's code", () => user(Op.ireturn), 'VerifyError'],
    ["the class's format", () => user(Op.areturn, '(LPart;)Lp.Base;'), 'ClassFormatError'],
    ["another class's superclass", () => plain('Part', { superName: 'Large' }), 'VerifyError'],
    ["a field's access", () => base(Access.protected), 'VerifyError'],
  ])('%s', async (_, changed, ending) => {
    restore();
    write('main', changed());
    await expectAsJava(ending);
  });

  test('a class that now comes first on the path', async () => {
    restore();
    write('front', plain('Part'));
    await expectAsJava('VerifyError', ['front', 'main']);
  });

  test('a class that has gone', async () => {
    restore();
    fs.rmSync(join(scratch, 'main/Part.class'));
    await expectAsJava('NoClassDefFoundError');
  });
});

test('a file that is cut short is passed over, and runs that mend it at once leave it whole', async () => {
  restore();
  fs.truncateSync(cacheFile(), 40);
  await Promise.all([expectAsJava('linked'), expectAsJava('linked')]);
  expect(JSON.parse(fs.readFileSync(cacheFile()).subarray(0, -4).toString()).length).toBe(4);
});
