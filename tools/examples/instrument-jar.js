// node tools/examples/instrument-jar.js IN.jar OUT.jar
//
// Copies a jar, with a counter at the entry of each method and before each branch. To see the counts,
// run the copy with -Dzerospot.counts=true. docs/class-files.md says what is left as it is, and why.
import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { dirname, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import {
  Access,
  ClassFormatError,
  ConstantTag,
  FrameComputer,
  InstructionList,
  Op,
  opcodes,
  parseClassFile,
  StackMapError,
  writeClassFile,
} from '@zerospot/classfile';
import { ArchiveError, Jar, memorySource, rewriteJar } from '@zerospot/classpath';
import { counterClass } from './counter-class.js';

const counterNames = /^zerospot\/counter\/[0-9a-z]+\/Counter$/;
const signatureFiles = /^META-INF\/([^/]+\.(SF|RSA|DSA|EC)|SIG-[^/]+)$/i;
const branchFlows = ['branch', 'goto', 'switch', 'jsr'];

const warn = (message) => console.error(`instrument-jar: ${message}`);

/** What the library throws for a class that it cannot change. Anything else is a fault of ours. */
const isRefusal = (error) =>
  error instanceof RangeError ||
  error instanceof StackMapError ||
  error instanceof ClassFormatError;

function instrumentMethod(file, method, counter, frames, countsBranches = true) {
  const list = new InstructionList(file, method);
  const count = (name) => (code) => code.invoke(Op.invokestatic, counter, name, '()V');
  list.prepend(count('enter'));
  for (const instruction of countsBranches ? list.instructions : []) {
    if (branchFlows.includes(opcodes[instruction.op].flow)) {
      list.insertBefore(instruction, count('branch'));
    }
  }
  list.save(frames);
}

/** It adds no member, so reflection and the default serialVersionUID stay the same. */
function instrumentClass(file, counter, frames) {
  // If the pool has no room, this is where to find out.
  for (const name of ['enter', 'branch'])
    file.pool.addMemberReference(ConstantTag.methodref, counter, name, '()V');
  for (const method of file.methods.filter((each) => each.rawAttribute('Code'))) {
    for (const countsBranches of [true, false]) {
      try {
        instrumentMethod(file, method, counter, frames, countsBranches);
        break;
      } catch (error) {
        if (!isRefusal(error)) throw error;
        warn(`no ${countsBranches ? 'branch counters' : 'entry counter'}: ${error.message}`);
      }
    }
  }
}

/** A module can load classes only from the packages that it lists, if it lists any. */
function addToModule(file, counter) {
  const packages = file.attribute('ModulePackages');
  if (packages === undefined) return;
  const nameIndex = file.pool.addUtf8(counter.slice(0, counter.lastIndexOf('/')));
  const index = file.pool.add({ tag: ConstantTag.package, nameIndex });
  if (!packages.includes(index)) packages.push(index);
}

function namesCounter({ pool }) {
  return [...pool.entries()].some(
    ([index, { tag }]) => tag === ConstantTag.class && counterNames.test(pool.className(index)),
  );
}

/** The entries to replace, add or remove. */
function changesTo(jar, digest) {
  const entries = [...jar.entries()];
  const classNames = entries.flatMap(({ name }) => /^(.*)\.class$/s.exec(name)?.[1] ?? []);
  // Each jar has a package of its own, since two modules cannot share one.
  const known = classNames.find((name) => counterNames.test(name));
  const counter = known ?? `zerospot/counter/j${digest}/Counter`;
  const frames = new FrameComputer(jar);
  const changes = new Map();

  for (const { name, read } of entries.filter((entry) => entry.name.endsWith('.class'))) {
    const bytes = read();
    try {
      const file = parseClassFile(bytes);
      if (name.replace(/^META-INF\/versions\/\d+\//, '') !== `${file.name}.class`) {
        warn(`${name} is copied as a resource, since it holds the class ${file.name}`);
        continue;
      }
      if (file.name === 'module-info' && file.accessFlags & Access.module)
        addToModule(file, counter);
      else if (namesCounter(file) || !file.methods.some((each) => each.rawAttribute('Code')))
        continue;
      else instrumentClass(file, counter, frames);
      changes.set(name, writeClassFile(file));
    } catch (error) {
      if (!isRefusal(error)) throw error;
      warn(`${name} is copied as it is: ${error.message}`);
    }
  }
  if (known === undefined) changes.set(`${counter}.class`, counterClass(counter));

  const signatures = entries.filter(({ name }) => signatureFiles.test(name));
  if (signatures.some(({ name }) => /\.SF$/i.test(name)) && changes.size > 0) {
    for (const { name } of signatures) changes.set(name, null);
    warn('the signature would no longer hold, and is removed: sign the new jar if it needs one');
  }
  return changes;
}

/** A manifest's Class-Path counts from wherever the jar lies. */
function checkClassPath(jar, input, output) {
  const finds = (path, url) =>
    URL.canParse(url, 'file:') && fs.existsSync(new URL(url, pathToFileURL(path)));
  const urls = jar.manifest?.get('Class-Path')?.split(/\s+/).filter(Boolean) ?? [];
  const lost = urls.filter((url) => finds(input, url) && !finds(output, url));
  if (lost.length > 0) warn(`put these beside ${output}, for its Class-Path: ${lost.join(' ')}`);
}

/** The file appears whole or not at all, so that OUT may be IN. */
function replaceFile(path, bytes, mode) {
  const old = fs.statSync(path, { throwIfNoEntry: false });
  if (old !== undefined && !old.isFile()) throw new ArchiveError(path, 'is not a regular file');
  const target = old === undefined ? resolve(path) : fs.realpathSync(path);
  fs.mkdirSync(dirname(target), { recursive: true });
  const temporary = resolve(dirname(target), `.instrument-jar-${process.pid}`);
  try {
    fs.writeFileSync(temporary, bytes, { mode: old?.mode ?? mode | 0o200, flag: 'wx' });
    fs.renameSync(temporary, target);
  } finally {
    fs.rmSync(temporary, { force: true });
  }
}

function main(input, output) {
  const stat = fs.statSync(input);
  if (!stat.isFile()) throw new ArchiveError(input, 'is not a regular file');
  const bytes = fs.readFileSync(input);
  const jar = new Jar(memorySource(bytes), input);
  const digest = createHash('sha256').update(bytes).digest('hex').slice(0, 12);
  const copy = rewriteJar(bytes, changesTo(jar, digest), input);
  checkClassPath(jar, input, output);
  replaceFile(output, copy, stat.mode);
}

if (process.argv.length !== 4) {
  console.error('Usage: node tools/examples/instrument-jar.js IN.jar OUT.jar');
  process.exit(2);
}
try {
  main(process.argv[2], process.argv[3]);
} catch (error) {
  // An error of the file system has a `code`.
  if (!(error instanceof ArchiveError) && error.code === undefined) throw error;
  warn(error.message);
  process.exitCode = 1;
}
