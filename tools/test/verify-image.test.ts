import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { jdkModules } from './support/jdk.js';
import { bundleClassFiles } from './support/planted-faults.js';

const {
  Access,
  FrameMaps,
  instructionLength,
  JImage,
  parseClassFile,
  parseMethodDescriptor,
  SlotKind,
  VerificationTag,
  Verifier,
} = await bundleClassFiles();

const image = JImage.open(jdkModules);
const classes = [...image.resources()].filter(
  ({ path }) => path.endsWith('.class') && path !== 'module-info.class',
);
afterAll(() => image.close());

test('every class and module of the JDK passes the format checks and verifies', () => {
  const verifier = new Verifier(image);
  const refusals = [];
  const modules = [...image.resources()].filter(({ path }) => path === 'module-info.class');
  for (const resource of [...classes, ...modules]) {
    try {
      verifier.verify(resource.read());
    } catch (error) {
      refusals.push(`${resource.path}: ${error.message}`);
    }
  }
  expect(refusals).toEqual([]);
  expect(classes.length).toBeGreaterThan(20_000);
});

const kindsByTag = {
  [VerificationTag.top]: [SlotKind.dead],
  [VerificationTag.integer]: [SlotKind.int],
  [VerificationTag.float]: [SlotKind.float],
  [VerificationTag.long]: [SlotKind.long, SlotKind.secondHalf],
  [VerificationTag.double]: [SlotKind.double, SlotKind.secondHalf],
};
const tagsByLetter = { F: 'float', J: 'long', D: 'double', L: 'object', '[': 'object' };
const kindsOf = (types) => types.flatMap(({ tag }) => kindsByTag[tag] ?? [SlotKind.reference]);

/** The frames of a method's StackMapTable, in slot kinds. */
function* declaredFrames(method) {
  let locals = parseMethodDescriptor(method.descriptor).parameters.map((type) => ({
    tag: VerificationTag[tagsByLetter[type[0]] ?? 'integer'],
  }));
  if (!(method.accessFlags & Access.static)) locals.unshift({ tag: VerificationTag.object });
  let bci = -1;
  for (const frame of method.attribute('Code').attribute('StackMapTable') ?? []) {
    bci += frame.offsetDelta + 1;
    if (frame.kind === 'chop') locals = locals.slice(0, -frame.count);
    if (frame.kind === 'append') locals = [...locals, ...frame.locals];
    if (frame.kind === 'full') locals = frame.locals;
    yield { bci, locals: kindsOf(locals), stack: kindsOf(frame.stack ?? []) };
  }
}

test('reference maps agree with the stack maps of a sample of the JDK', () => {
  const disagreements = [];
  let frames = 0;
  for (const resource of fc.sample(fc.noBias(fc.constantFrom(...classes)), 1500)) {
    const file = parseClassFile(resource.read());
    for (const method of file.methods.filter((member) => member.attribute('Code'))) {
      const maps = new FrameMaps(file, method);
      const { code, maxLocals, maxStack } = method.attribute('Code');
      const place = `${file.name}.${method.name}${method.descriptor}`;
      for (const { bci, locals, stack } of declaredFrames(method)) {
        const found = maps.at(bci);
        // javac declares a local dead once it is out of scope, though it still holds its value.
        const agrees =
          found.locals.length === maxLocals &&
          found.stack.join() === stack.join() &&
          locals.every((kind, at) => kind === SlotKind.dead || kind === found.locals[at]);
        if (!agrees) disagreements.push(`${place} @${bci}`);
        frames++;
      }
      for (let bci = 0; bci < Math.min(code.length, 60); bci += instructionLength(code, bci)) {
        if (maps.at(bci).stack.length > maxStack) disagreements.push(`${place} @${bci}`);
      }
    }
  }
  expect(disagreements).toEqual([]);
  expect(frames).toBeGreaterThan(10_000);
});
