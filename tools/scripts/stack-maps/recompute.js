// Dropping and recomputing the stack maps of java.base, and holding the result against two verifiers.
import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { FrameComputer, parseClassFile, writeClassFile } from '@zerospot/classfile';
import { JImage } from '@zerospot/classpath';
import { Verifier } from '@zerospot/verifier';

/** The class files of a JDK's java.base, by name, each with no StackMapTable and a `max_stack` of 0. */
export function strippedBase(home, keeps = () => true) {
  const image = JImage.open(join(home, 'lib/modules'));
  const classes = new Map();
  for (const { module, path, read } of image.resources()) {
    if (module !== 'java.base' || !path.endsWith('.class') || path === 'module-info.class')
      continue;
    if (!keeps(path)) continue;
    const file = parseClassFile(read());
    for (const code of file.methods.flatMap((method) => method.attribute('Code') ?? [])) {
      code.removeAttribute('StackMapTable');
      code.maxStack = 0;
    }
    classes.set(file.name, writeClassFile(file));
  }
  image.close();
  return classes;
}

/** From bytes to bytes. This is what the benchmark times. */
export function recompute(classes, ...others) {
  const frames = new FrameComputer((name) => classes.get(name), ...others);
  const results = new Map();
  for (const [name, bytes] of classes) {
    const file = parseClassFile(bytes);
    frames.compute(file);
    results.set(name, writeClassFile(file));
  }
  return results;
}

export function writeClasses(directory, classes) {
  for (const [name, bytes] of classes) {
    fs.mkdirSync(dirname(join(directory, name)), { recursive: true });
    fs.writeFileSync(join(directory, `${name}.class`), bytes);
  }
  return directory;
}

export function refusalsHere(classes, others = () => undefined) {
  const verifier = new Verifier((name) => classes.get(name) ?? others(name));
  return [...classes].flatMap(([name, bytes]) => {
    try {
      verifier.verify(bytes);
      return [];
    } catch (error) {
      return `${name}: ${error.message}`;
    }
  });
}

/** Boots `java -Xverify:all` on the classes in `directory`. `drivers` holds LinkAll.class. */
export function verifyOnJava(java, drivers, directory) {
  const options = [
    '-Xverify:all',
    '-Xshare:off',
    '-XX:TieredStopAtLevel=1',
    `--patch-module=java.base=${directory}`,
  ];
  const refusals = execFileSync(java, [...options, '-cp', drivers, 'LinkAll', directory], {
    encoding: 'utf8',
    maxBuffer: Infinity,
  })
    .trimEnd()
    .split('\n');
  return { linked: Number(refusals.pop()), refusals };
}
