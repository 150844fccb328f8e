// Two opinions on a class file: that of a JVM process, and that of @zerospot/verifier.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Access, ClassFormatError, encodeModifiedUtf8, parseClassFile } from '@zerospot/classfile';
import { checkFormat, VerificationError, verifyClass } from '@zerospot/verifier';

/** The verdicts that are the verifier's to give. Other LinkageErrors come from class loading. */
export const refusals = ['VerifyError', 'ClassFormatError', 'UnsupportedClassVersionError'];

/**
 * Has one JVM process link every candidate, and returns `{ verdict, loads, message }` for each.
 * @param command The launcher and its options, as in `['java']`.
 * @param driver The directory that holds LinkClasses.class.
 * @param library A Map of the class files that candidates may refer to, by name.
 */
export function askJvm([launcher, ...options], driver, library, candidates) {
  const integer = (value, size) => {
    const bytes = Buffer.alloc(size);
    bytes.writeUIntBE(value, 0, size);
    return bytes;
  };
  const counted = (bytes, size = 4) => [integer(bytes.length, size), bytes];
  const input = [
    integer(library.size, 4),
    [...library].map(([name, bytes]) => [counted(encodeModifiedUtf8(name), 2), counted(bytes)]),
    integer(candidates.length, 4),
    candidates.map((bytes) => counted(bytes)),
  ];
  const scratch = mkdtempSync(join(tmpdir(), 'zerospot-link-'));
  try {
    const path = join(scratch, 'candidates');
    writeFileSync(path, Buffer.concat(input.flat(3)));
    const output = execFileSync(launcher, [...options, '-cp', driver, 'LinkClasses', path], {
      cwd: scratch,
      encoding: 'utf8',
      maxBuffer: 1 << 28,
      timeout: 60_000 + 100 * candidates.length,
    });
    return output.split('\n', candidates.length).map((line) => {
      const [verdict, loads, message] = line.split('\t');
      return { verdict, loads: loads ? loads.split(' ') : [], message };
    });
  } finally {
    rmSync(scratch, { recursive: true });
  }
}

/** Gives the same kind of answer as {@link askJvm}, with a loader like that of LinkClasses. */
export function askVerifier(image, library, bytes) {
  const classes = new Map();
  const load = (name) => {
    if (classes.get(name) === null) {
      throw new VerificationError('java/lang/ClassCircularityError', name);
    }
    if (classes.has(name)) return classes.get(name);
    const module = image.moduleOfPackage(packageOf(name));
    const found = (module && image.find(module, `${name}.class`)) || library.get(name);
    if (!found) throw new VerificationError('java/lang/NoClassDefFoundError', name);
    return define(parseClassFile(found));
  };
  const define = (file) => {
    classes.set(file.name, null);
    const info = {
      name: file.name,
      isInterface: (file.accessFlags & Access.interface) !== 0,
      superclass: file.superName === undefined ? null : load(file.superName),
      memberFlags: (name, type) => (file.method(name, type) ?? file.field(name, type))?.accessFlags,
    };
    classes.set(file.name, info);
    return info;
  };

  const loads = [];
  try {
    const file = parseClassFile(bytes);
    checkFormat(file, { maxMajorVersion: image.find('java.base', 'java/lang/Void.class')[7] });
    const hierarchy = {
      current: define(file),
      *lookup(name) {
        yield name;
        return load(name);
      },
      isSamePackage: (other) => packageOf(other.name) === packageOf(file.name),
    };
    for (const name of verifyClass(file, hierarchy)) {
      loads.push(name.replaceAll('/', '.').replace(/[^!-~]/g, '?'));
    }
    return { verdict: 'ok', loads, message: '' };
  } catch (error) {
    if (!(error instanceof VerificationError || error instanceof ClassFormatError)) throw error;
    const verdict = error.javaClass?.replace('java/lang/', '') ?? 'ClassFormatError';
    return { verdict, loads, message: error.message };
  }
}

function packageOf(name) {
  return name.slice(0, Math.max(0, name.lastIndexOf('/')));
}
