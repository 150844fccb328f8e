import { deflateRawSync, deflateSync } from 'node:zlib';
import { portableInflaters } from '@zerospot/natives';
import { Errno, type Inflaters } from '@zerospot/runtime';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { NodeHost } from '../src/index.js';

const host = new NodeHost();
afterAll(() => host.dispose());

const STREAM_END = 1;
const NEED_DICTIONARY = 2;
const DATA_ERROR = -3;
const UNTOUCHED = 0xee;

/** All that a caller can see of a stream that is fed and drained in pieces. */
function inflate(zlib: Inflaters, { isRaw, packed, dictionary, inputSize, outputSize }) {
  const stream = zlib.open(isRaw ? -15 : 15);
  if (isRaw && dictionary) zlib.setDictionary(stream, dictionary);
  const steps: unknown[] = [];
  const pieces: Buffer[] = [];
  for (let at = 0; ;) {
    const into = Buffer.alloc(outputSize, UNTOUCHED);
    const step = zlib.read(stream, into, packed.subarray(at, at + inputSize));
    expect(into.subarray(step.count).every((byte) => byte === UNTOUCHED)).toBe(true);
    pieces.push(into.subarray(0, step.count));
    steps.push({ ...step, adler: isRaw || zlib.adler(stream) });
    at += step.used;
    if (step.status === NEED_DICTIONARY && dictionary && zlib.setDictionary(stream, dictionary))
      continue;
    if (step.status === STREAM_END || step.status === DATA_ERROR || step.used + step.count === 0)
      break;
  }
  zlib.close(stream);
  return { steps, text: Buffer.concat(pieces).toString() };
}

test("Node's zlib and the portable one agree at every step, on good data and bad", () => {
  const cases = fc.record({
    words: fc.array(fc.string({ minLength: 1 }), { minLength: 1 }),
    repeats: fc.constantFrom(1, 30, 3000),
    level: fc.constantFrom(0, 1, 9),
    isRaw: fc.boolean(),
    hasDictionary: fc.boolean(),
    inputSize: fc.constantFrom(100, 512, 1 << 20),
    outputSize: fc.constantFrom(1000, 65_536, 70_000),
    damage: fc.option(fc.nat(), { freq: 2 }),
  });
  const property = fc.property(cases, ({ words, repeats, level, damage, ...rest }) => {
    const text = words.join(' ').repeat(rest.inputSize > 512 ? repeats : Math.min(repeats, 30));
    const dictionary = rest.hasDictionary ? Buffer.from(words.join()) : undefined;
    const packed = (rest.isRaw ? deflateRawSync : deflateSync)(text, { level, dictionary });
    if (damage !== null) packed[damage % packed.length] ^= 0x14;
    const given = { ...rest, packed, dictionary };
    const result = inflate(host.inflaters, given);
    expect(result).toEqual(inflate(portableInflaters(), given));
    if (damage === null) expect(result.text).toBe(text);
  });
  fc.assert(property, { numRuns: 60 });
});

test('a stream that is closed is refused', () => {
  const stream = host.inflaters.open(15);
  host.inflaters.close(stream);
  expect(() => host.inflaters.reset(stream)).toThrow(
    expect.objectContaining({ errno: Errno.EBADF }),
  );
});
