// Random signatures, held against compiled C: each function prints the bits that it was given, and
// returns others. One library and one class hold all the cases, so a failure shows its own line.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { compileJava } from './support/jdk.js';
import { runZerospot } from './support/launch.js';
import { compileC, runsC } from './support/native.js';

const signed = (bits) => (value) => BigInt.asIntN(bits, value);

/** For each type: its bits from any 64, and how Java and C turn those into a value and back. */
const TYPES = {
  boolean: [(value) => value & 1n, '# != 0', '# ? 1 : 0'],
  byte: [signed(8), '(byte) #'],
  char: [(value) => BigInt.asUintN(16, value), '(char) #'],
  short: [signed(16), '(short) #'],
  int: [signed(32), '(int) #'],
  long: [signed(64), '#'],
  float: [signed(32), 'Float.intBitsToFloat((int) #)', 'Float.floatToRawIntBits(#)'],
  double: [signed(64), 'Double.longBitsToDouble(#)', 'Double.doubleToRawLongBits(#)'],
  // An array's length stands for it, and 0 for null.
  object: [(value) => value & 3n, 'array(#)', 'length(#)', 'length(env, #)', 'array(env, #)'],
};
TYPES.float.push('((Bits){.f = #}).i', '((Bits){.i = #}).f');
TYPES.double.push('((Bits){.d = #}).j', '((Bits){.j = #}).d');

const form = (type, index, operand) => (TYPES[type][index] ?? '#').replace('#', operand);
const javaName = (type) => (type === 'object' ? 'int[]' : type);

const value = fc
  .tuple(fc.constantFrom(...Object.keys(TYPES)), fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n))
  .map(([type, bits]) => ({ type, bits: TYPES[type][0](bits) }));
const floating = value.filter(({ type }) => type === 'float' || type === 'double');
const signature = fc.record({
  isStatic: fc.boolean(),
  result: fc.option(value, { freq: 10 }),
  parameters: fc.oneof(
    fc.array(value, { maxLength: 14, size: 'max' }),
    fc.array(fc.oneof(value, floating, floating), { minLength: 10, maxLength: 18 }),
    fc.array(value, { minLength: 15, maxLength: 120, size: 'max' }),
  ),
});
const cases = fc.sample(signature, 90);

function cFunction({ isStatic, result, parameters }, index) {
  const declared = parameters.map(({ type }, at) => `, j${type} p${at}`).join('');
  const printed = parameters.map(({ type }, at) => `note(${form(type, 3, `p${at}`)});`);
  return `j${result?.type ?? 'void'} Java_Shapes_f${index}(JNIEnv *env, jobject self${declared}) {
    note((*env)->IsSameObject(env, self, (*env)->FindClass(env, "Shapes")) == ${+isStatic});
    note((long)__builtin_frame_address(0) % 16);
    ${printed.join(' ')}
    ${result ? `return ${form(result.type, 4, `(long)${BigInt.asUintN(64, result.bits)}UL`)};` : ''}
  }`;
}

const cSource = () => `#include <jni.h>
  #include <stdio.h>
  typedef void jvoid;
  typedef union { jint i; jlong j; jfloat f; jdouble d; } Bits;
  static __attribute__((noinline)) void note(long bits) { dprintf(1, "%ld ", bits); }
  static long length(JNIEnv *env, jobject array) { return array ? (*env)->GetArrayLength(env, array) : 0; }
  static jobject array(JNIEnv *env, long length) { return length ? (*env)->NewIntArray(env, length) : NULL; }
  ${cases.map(cFunction).join('\n')}`;

function javaMethods({ isStatic, result, parameters }, index) {
  const declared = parameters.map(({ type }, at) => `${javaName(type)} p${at}`);
  const given = parameters.map(({ type, bits }) => form(type, 1, `${bits}L`));
  const call = `f${index}(${given})`;
  return `${isStatic ? 'static' : ''} native ${javaName(result?.type ?? 'void')} f${index}(${declared});
    void try${index}() { ${result ? `say(${form(result.type, 2, call)})` : `${call}; say(0)`}; }`;
}

const javaSource = () => `class Shapes {
  static void say(long bits) { System.out.println(bits); }
  static int[] array(long length) { return length == 0 ? null : new int[(int) length]; }
  static int length(int[] array) { return array == null ? 0 : array.length; }
  ${cases.map(javaMethods).join('\n')}
  void tryAll() { ${cases.map((_, index) => `try${index}();`).join(' ')} }
  public static void main(String[] args) { System.loadLibrary("shapes"); new Shapes().tryAll(); }
}`;

function runShapes(...flags) {
  const classes = compileJava({ 'Shapes.java': javaSource() });
  const path = `-Djava.library.path=${compileC('shapes', cSource())}`;
  return runZerospot([...flags, path, '-cp', classes, 'Shapes']);
}

const expected = cases.map(({ result, parameters }) =>
  [1, 0, ...parameters.map(({ bits }) => bits), result?.bits ?? 0].join(' '),
);
const isListing = (line) => /^( {2}\+|[a-z])/.test(line);

describe.runIf(runsC)('signature handlers', { timeout: 120_000 }, () => {
  test('one for each fingerprint passes every argument and result', async () => {
    const { stdout, stderr } = await runShapes('-XX:+PrintSignatureHandlers');
    const lines = stdout.trimEnd().split('\n');
    expect(
      lines.filter((line) => !isListing(line)),
      stderr,
    ).toEqual(expected);

    const short = cases.filter(({ parameters }) => parameters.length <= 14);
    const fingerprints = new Set(
      short.map(({ parameters }) => `${parameters.map(({ type }) => type)}`),
    );
    const count = (start) => lines.filter((line) => line.startsWith(start)).length;
    expect(count('signature handler (')).toBe(fingerprints.size);
    expect(count('slow signature handler')).toBe(1);
    expect(count('result handler')).toBe(new Set(cases.map(({ result }) => result?.type)).size);
    expect(stdout).toMatch(/^ {2}\+\w+ {2}rsi = word 0, object +8b b3/m);
  });

  test('the slow one does the same, on the other interpreter', async () => {
    const { stdout, stderr } = await runShapes('-zero', '-XX:-UseFastSignatureHandlers');
    expect(stdout.trimEnd().split('\n'), stderr).toEqual(expected);
  });
});
