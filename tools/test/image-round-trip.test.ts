import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { compileJava, jdkModules } from './support/jdk.js';
import { bundleClassFiles } from './support/planted-faults.js';

const {
  Access,
  ClassBuilder,
  decodeInstructions,
  JImage,
  parseClassFile,
  printClass,
  writeClassFile,
} = await bundleClassFiles();

const image = JImage.open(jdkModules);
const classes = [...image.resources()].filter(({ path }) => path.endsWith('.class'));
afterAll(() => image.close());

/** The JDK's own attributes, which the JVMS does not define. */
const notInSpecification = /^Module(Target|Hashes|Resolution)$/;

/** Decodes each attribute, so that writing has to encode it again. */
function decodeAttributes(owner) {
  for (const { name, value } of owner.attributes) {
    if (value === undefined) expect(name).toMatch(notInSpecification);
    if (name === 'Code') decodeAttributes(value);
    if (name === 'Record') value.forEach(decodeAttributes);
  }
}

test('every class of the JDK is written back byte for byte, decoded or not', () => {
  expect(classes.length).toBeGreaterThan(5000);
  const changed = classes.filter((resource) => {
    const bytes = resource.read();
    const file = parseClassFile(bytes);
    const untouched = writeClassFile(file);
    [file, ...file.fields, ...file.methods].forEach(decodeAttributes);
    for (const [index, constant] of file.pool.entries()) file.pool.set(index, constant);
    return (
      Buffer.compare(untouched, bytes) !== 0 || Buffer.compare(writeClassFile(file), bytes) !== 0
    );
  });
  expect(changed.map(({ path }) => path)).toEqual([]);
}, 600_000);

test("javac's type annotations, which the JDK hardly has, are decoded for every target", () => {
  const source = `
    import java.lang.annotation.*;
    import java.util.function.*;
    @Target(ElementType.TYPE_USE) @interface A {}
    class Typed<@A T extends @A Number> extends @A Object {
      @A int @A [] field;
      <U> Typed() {}
      static <U> void generic() {}
      <@A U extends @A Number> @A int method(@A Typed<T> this, @A Object o) throws @A Exception {
        try (@A AutoCloseable resource = null) {
          @A Object local = o instanceof @A String ? (@A String) o : new <@A U>@A Typed<T>();
          Typed.<@A U>generic();
          Supplier<Object> constructor = @A Typed<T>::<@A U>new;
          Runnable reference = @A Typed::<@A U>generic;
        } catch (@A Error error) {}
        return 0;
      }
    }`;
  const bytes = readFileSync(join(compileJava({ 'Typed.java': source }), 'Typed.class'));
  const file = parseClassFile(bytes);
  const targets = new Set(printClass(file).match(/(?<= on )0x\w+/g));
  expect(targets.size).toBe(22);
  expect(Buffer.compare(writeClassFile(file), bytes)).toBe(0);
});

const sample = classes.filter(({ path }, at) => at % 50 === 0 || path === 'module-info.class');

test('a sample of them prints', () => {
  for (const resource of sample) {
    const file = parseClassFile(resource.read());
    expect(printClass(file)).toContain(file.name.replaceAll('/', '.'));
  }
});

test('the assembler finds the sizes that javac found', () => {
  let [methods, sameStack] = [0, 0];
  for (const resource of sample) {
    const builder = new ClassBuilder(parseClassFile(resource.read()));
    for (const method of builder.file.methods) {
      if (method.accessFlags & (Access.abstract | Access.native)) continue;
      const original = method.attribute('Code');
      builder.setCode(method, (code) => {
        const labels = new Map();
        for (const { bci, length } of decodeInstructions(original.code)) {
          labels.set(bci, code.here());
          code.raw(...original.code.subarray(bci, bci + length));
        }
        labels.set(code.bci, code.here());
        for (const { startPc, endPc, handlerPc } of original.exceptionTable) {
          code.handler(labels.get(startPc), labels.get(endPc), labels.get(handlerPc));
        }
      });
      // javac may reserve more than is used, such as a slot for a variable that is never set.
      const { maxStack, maxLocals } = method.attribute('Code');
      expect(maxStack).toBeLessThanOrEqual(original.maxStack);
      expect(maxLocals).toBeLessThanOrEqual(original.maxLocals);
      methods++;
      if (maxStack === original.maxStack) sameStack++;
    }
  }
  expect(sameStack / methods).toBeGreaterThan(0.99);
});
