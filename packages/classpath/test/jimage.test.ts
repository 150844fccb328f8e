import { expect, test } from 'vitest';
import { JImage, memorySource } from '../src/index.js';
import { image, text } from './support/archives.js';

const resources = {
  '/java.base/java/lang/Object.class': 'object',
  '/java.base/module-info.class': 'module',
  '/app/données/LISEZMOI': 'bonjour',
};
const open = (bytes) => new JImage(memorySource(bytes), 'modules');

test.each([undefined, 'zip'])('finds and lists resources, with compressor %s', (compressor) => {
  const modules = open(image(resources, compressor));
  expect(text(modules.find('java.base', 'java/lang/Object.class'))).toBe('object');
  expect(text(modules.find('app', 'données/LISEZMOI'))).toBe('bonjour');
  expect(modules.find('app', 'java/lang/Object.class')).toBeUndefined();
  const listed = [...modules.resources()].map((it) => [
    `/${it.module}/${it.path}`,
    text(it.read()),
  ]);
  expect(Object.fromEntries(listed)).toEqual(resources);
});

test('says how to link an image whose compressor is not supported', () => {
  const modules = open(image(resources, 'compact-cp'));
  expect(() => modules.find('java.base', 'module-info.class')).toThrow('--compress=2');
});

test('names what is wrong with a header or an index', () => {
  const bytes = image(resources);
  expect(() => open(Buffer.alloc(100))).toThrow('modules: not a JDK image');
  expect(() => open(Buffer.from(bytes.subarray(0, 28)).swap32())).toThrow('big-endian');
  expect(() => open(Buffer.from(bytes).fill(2, 6, 7))).toThrow('image version 2.0');
  expect(() => open(bytes.subarray(0, 40))).toThrow('the index lies outside the file');
});
