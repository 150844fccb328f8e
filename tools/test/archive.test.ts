// A second run takes its classes from an archive of the first. Nothing that a program sees may tell.
import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import {
  compileJava,
  jdkRelease,
  jdkTool,
  quickToolOptions,
  repositoryRoot,
} from './support/jdk.js';
import { backends, run, runJava, runZerospot } from './support/launch.js';

/** Enough to be worth an archive. */
const FILLERS = Array.from({ length: 60 }, (_, index) => `F${index}`);

const MAIN = `
import java.nio.file.*;

public class Main {
  static String mode;

  public static void main(String[] args) throws Exception {
    mode = args[0];
    if (mode.equals("manager")) {
      System.setSecurityManager(new SecurityManager());
      attempt(() -> System.out.println(Trespasser.look()));
      return;
    }
    System.out.println(${FILLERS.map((name) => `new ${name}().get()`).join(' + ')});
    String made = new StringBuilder("un").append("heard-of").toString();
    System.out.println((made.intern() == made) + " " + (made == Texts.literal()));
    System.out.println(Trespasser.look() + " " + javax.xml.namespace.QName.valueOf("{a}b").getLocalPart());
    for (int round = 0; round < 2; round++) {
      attempt(() -> System.out.println(User.total(new Part())));
      attempt(() -> System.out.println(Late.next() + Late.next()));
      attempt(() -> System.out.println(Patient.ask()));
      if (mode.equals("appears") && round == 0) {
        Files.move(Path.of("Rare.away"), Path.of("classes/Rare.class"));
        System.out.println(Class.forName("Rare").getName());
      }
    }
    System.out.println((Object) new Part[1][1] instanceof Base[][]);
    var find = ClassLoader.class.getDeclaredMethod("findLoadedClass", String.class);
    find.setAccessible(true);
    if (mode.equals("train")) new Unused();
    System.out.println(find.invoke(Main.class.getClassLoader(), "Unused"));
    System.gc();
    System.out.println(Texts.CONSTANT_FIELD.get(null) + " " + System.getenv("TOKEN").length());
  }

  static void attempt(Runnable action) {
    try {
      action.run();
    } catch (LinkageError | SecurityException e) {
      System.out.println(e.getClass().getSimpleName());
    }
  }
}
interface Getter { int get(); }
${FILLERS.map((name, index) => `class ${name} implements Getter { public int get() { return ${index}; } }`).join('\n')}
class Unused {}
class Trespasser { static Object look() { return sun.misc.Unsafe.class; } }
class Texts {
  static final String CONSTANT = "a-secret-constant";
  static final java.lang.reflect.Field CONSTANT_FIELD = Texts.class.getDeclaredFields()[0];
  static String literal() { return "unheard-of"; }
}
class Late {
  static int count = 7;
  static {
    System.out.println("Late begins");
    if (Main.mode.equals("fail")) throw new IllegalStateException();
  }
  static int next() { return ++count; }
}
class Patient { static int ask() { return Rare.one(); } }
class Rare { static int one() { return 1; } }
class User {
  static Base widen(Part part) { return part; }
  static int total(Part part) { return widen(part).size() + part.own + Helper.bonus + Helper.get(); }
}`;

const LIBRARY = {
  Base: 'class Base { int size = 1; int size() { return size; } }',
  Part: 'class Part extends Base { int own = 20; int size() { return 2 * size; } }',
  Helper: 'class Helper { static int bonus = 100; static int get() { return 10; } }',
};

/** Each differs from the library in one class. */
const CHANGES = {
  'a method': ['Helper', LIBRARY.Helper.replace('10;', '11;'), '133'],
  "a superclass's fields": ['Base', LIBRARY.Base.replace('{', '{ long pad; int more = 5;'), '132'],
  "a field's access": ['Helper', LIBRARY.Helper.replace('{', '{ private'), 'IllegalAccessError'],
  'a method that has gone': ['Helper', LIBRARY.Helper.replace('get', 'got'), 'NoSuchMethodError'],
  'a superclass': ['Part', 'class Part { int own; }', 'VerifyError'],
};

const scratch = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'archive-')));
const [classes, cache] = ['classes', 'cache/zerospot'].map((name) => join(scratch, name));
afterAll(() => fs.rmSync(scratch, { recursive: true, force: true }));

const options = {
  cwd: scratch,
  env: { XDG_CACHE_HOME: join(cache, '..'), TOKEN: 'a-secret-token' },
};
const command = (mode) => [
  ...(jdkRelease < 24 ? ['-Djava.security.manager=allow'] : []),
  ...['--add-opens=java.base/java.lang=ALL-UNNAMED', '-cp', 'front.jar:classes:library.jar'],
  ...['Main', mode, 'a-secret-argument'],
];
const archives = () =>
  fs.readdirSync(cache).flatMap((name) => (name.includes('=') ? join(cache, name) : []));

const compileLibrary = (changes = {}) =>
  compileJava(
    Object.fromEntries(
      Object.entries({ ...LIBRARY, ...changes }).map(([name, text]) => [`${name}.java`, text]),
    ),
  );

/** Jars are stored and get one time, so those of equally long classes have one size. */
function pack(name, folder, classNames = Object.keys(LIBRARY)) {
  const files = classNames.flatMap((each) => ['-C', folder, `${each}.class`]);
  execFileSync(jdkTool('jar'), [...quickToolOptions, 'c0Mf', join(scratch, name), ...files]);
  fs.utimesSync(join(scratch, name), 1e9, 1e9);
}

async function expectAsJava(mode, flags = [], prepare = () => {}) {
  prepare();
  const theirs = await runJava(command(mode), options);
  prepare();
  const ours = await runZerospot([...flags, ...command(mode)], options);
  expect([ours.status, ours.stdout]).toEqual([0, theirs.stdout]);
  return ours.stdout.split('\n');
}

let archive, archived;
beforeAll(async () => {
  const compiled = compileJava({ 'Main.java': `${MAIN}\n${Object.values(LIBRARY).join('\n')}` });
  fs.cpSync(compiled, classes, { recursive: true });
  for (const name of Object.keys(LIBRARY)) fs.rmSync(join(classes, `${name}.class`));
  pack('original.jar', compileLibrary());
  fs.copyFileSync(join(scratch, 'original.jar'), join(scratch, 'library.jar'));
  await expectAsJava('train');
  [archive] = archives();
  archived = fs.readFileSync(archive);
});
beforeEach(() => {
  fs.rmSync(join(scratch, 'front.jar'), { force: true });
  fs.copyFileSync(join(scratch, 'original.jar'), join(scratch, 'library.jar'));
  fs.utimesSync(join(scratch, 'library.jar'), 1e9, 1e9);
  fs.writeFileSync(archive, archived, { mode: 0o600 });
});

test.each(backends)(
  'a second run on %s loads, initialises and interns as java does',
  async (backend) => {
    const { ino } = fs.statSync(archive);
    const lines = await expectAsJava('plain', [backend]);
    expect(lines).toEqual(expect.arrayContaining(['true true', '132', 'null']));
    expect(fs.statSync(archive).ino).toBe(ino);
  },
);

test('an initialiser may fail that did not before', async () => {
  const lines = await expectAsJava('fail');
  expect(lines).toEqual(
    expect.arrayContaining(['ExceptionInInitializerError', 'NoClassDefFoundError']),
  );
});

test('a reference that has failed goes on failing, though its class appears', async () => {
  const hide = () => fs.renameSync(join(classes, 'Rare.class'), join(scratch, 'Rare.away'));
  const lines = await expectAsJava('appears', [], hide);
  expect(lines.filter((line) => line === 'NoClassDefFoundError')).toHaveLength(2);
});

// Later releases have no security manager.
if (jdkRelease < 24) {
  test('a security manager is asked about a package', async () => {
    expect(await expectAsJava('manager')).toContain('AccessControlException');
  });
}

describe('a change is noticed', () => {
  test.each(Object.entries(CHANGES))('%s', async (what, [name, text, expected]) => {
    const { size } = fs.statSync(join(scratch, 'library.jar'));
    pack('library.jar', compileLibrary({ [name]: text }));
    if (what === 'a method') expect(fs.statSync(join(scratch, 'library.jar')).size).toBe(size);
    expect(await expectAsJava('plain')).toContain(expected);
  });

  test('a jar that now comes first on the path', async () => {
    pack('front.jar', compileLibrary({ Helper: CHANGES['a method'][1] }), ['Helper']);
    expect(await expectAsJava('plain')).toContain('133');
  });
});

test("it holds names of classes, but no text and nothing of the program's", () => {
  const text = archived.toString('latin1');
  expect(text).toContain('Trespasser');
  expect(text).not.toContain('secret');
  expect(text).not.toContain(Buffer.from('secret', 'utf16le').toString('latin1'));
});

test('one that is damaged is passed over, and runs that mend it at once leave it whole', async () => {
  fs.writeFileSync(archive, archived.subarray(0, archived.length >> 1));
  await Promise.all([expectAsJava('train'), expectAsJava('train')]);
  expect(fs.statSync(archive).size).toBe(archived.length);
  const { ino } = fs.statSync(archive);
  await expectAsJava('plain');
  expect(fs.statSync(archive).ino).toBe(ino);
});

test('the oldest go when there are too many, and so does what a killed run has left', async () => {
  const stale = Array.from({ length: 130 }, (_, index) =>
    archive.replace(/=.*/, `=temporary-${index}`),
  );
  for (const path of stale) {
    fs.writeFileSync(path, 'half of an archive');
    fs.utimesSync(path, 1e9, 1e9);
  }
  fs.rmSync(archive);
  await expectAsJava('train');
  expect(archives()).toHaveLength(128);
  expect(archives()).toContain(archive);
  for (const path of stale) fs.rmSync(path, { force: true });
});

test('createVm saves one though it is never disposed of', async () => {
  const script = `
    import { createVm } from ${JSON.stringify(join(repositoryRoot, 'packages/zerospot/dist/index.js'))};
    const vm = await createVm({ classPath: 'classes', javaOptions: [${JSON.stringify(command('').find((word) => word.startsWith('--add')))}] });
    for (const name of ${JSON.stringify(FILLERS)}) await vm.class('java.lang.Class').forName(name);`;
  const before = archives();
  const outcome = await run(process.execPath, ['--input-type=module', '-e', script], options);
  expect(outcome).toEqual({ status: 0, stdout: '', stderr: '' });
  const made = archives().filter((path) => !before.includes(path));
  expect(made.map((path) => fs.readFileSync(path, 'latin1').includes('F59'))).toEqual([true]);
});
