import { decodeInstructions, opcodes, parseClassFile, writeClassFile } from '@zerospot/classfile';
import { Harness } from '@zerospot/harness';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { classFiles, programs } from '../src/index.js';

// A Harness verifies what it is given, and needs no working backend for that.
const verifying = new Harness(() => ({ declines: () => false, dispose() {} }));

test('class files verify, print, and are written back byte for byte', () => {
  fc.assert(
    fc.property(classFiles(), (generated) => {
      verifying.reset([generated.bytes]);
      const file = parseClassFile(generated.bytes);
      expect([file.name, writeClassFile(file)]).toEqual([generated.name, generated.bytes]);
      expect(String(generated)).toContain(`version: ${file.majorVersion}.0`);
    }),
    { numRuns: 50 },
  );
});

describe('programs', () => {
  test('use every opcode that needs no JDK', () => {
    const unused = new Set(Object.values(opcodes).map(({ name }) => name));
    for (const { classes } of fc.sample(programs(), 150)) {
      for (const method of parseClassFile(classes[0]).methods) {
        for (const { op, wide } of decodeInstructions(method.attribute('Code').code)) {
          unused.delete(opcodes[op].name);
          if (wide) unused.delete('wide');
        }
      }
    }
    expect([...unused]).toEqual(['invokedynamic']);
  });

  test('verify at the largest size', () => {
    const sample = fc.sample(programs({ maxMethods: 8, maxSteps: 60, maxDepth: 4 }), 3);
    for (const { classes } of sample) expect(() => verifying.reset(classes)).not.toThrow();
  });

  test('shrink to a few lines of assembly', () => {
    const { counterexample } = fc.check(
      fc.property(programs(), (program) => !/ lmul/.test(String(program))),
    );
    const [method] = parseClassFile(counterexample[0].classes[0]).methods;
    expect(counterexample[0].methodCount).toBe(1);
    expect(decodeInstructions(method.attribute('Code').code).length).toBeLessThan(20);
    expect(fc.stringify(counterexample[0])).toMatch(/\d+: lmul\n/);
  });

  test('refuse sizes past their limits', () => {
    expect(() => programs({ maxSteps: 61 })).toThrow(
      'maxSteps must be an integer from 0 to 60, not 61',
    );
    expect(() => programs({ maxMethods: 0 })).toThrow('maxMethods');
  });
});
