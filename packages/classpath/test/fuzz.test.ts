import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ArchiveError, Jar, JImage, Manifest, memorySource } from '../src/index.js';
import { image, zip } from './support/archives.js';

const manifest = 'Multi-Release: true\r\nClass-Path: a.j\r\n ar\r\n\r\nName: é\r\nSealed: true\r\n';
const files = {
  'META-INF/MANIFEST.MF': manifest,
  'META-INF/versions/9/a': 'new',
  a: 'ab'.repeat(50),
};
const resources = { '/m/a/B.class': 'ab'.repeat(50), '/m/é': 'e', '/packages/a': '\0'.repeat(8) };

function readJar(bytes) {
  const jar = new Jar(memorySource(bytes));
  jar.find('a', 17);
  for (const entry of jar.entries()) expect(entry.read().length).toBe(entry.size);
}

function readImage(bytes) {
  const modules = new JImage(memorySource(bytes));
  modules.find('m', 'a/B.class');
  modules.moduleOfPackage('a');
  for (const resource of modules.resources()) resource.read();
}

/** Copies with a few runs of bytes overwritten, put in or taken out. */
function mutantsOf(original) {
  const byte = fc.oneof(fc.constantFrom(0, 0x7f, 0x80, 0xff), fc.nat(255));
  const run = fc.array(byte, { maxLength: 4 });
  const removed = fc.option(fc.nat(4), { freq: 2 });
  const edit = fc.tuple(fc.noBias(fc.nat(original.length)), run, removed);
  return fc.array(edit, { minLength: 1, maxLength: 3 }).map((edits) => {
    const bytes = [...original];
    for (const [at, run, removed] of edits) bytes.splice(at, removed ?? run.length, ...run);
    return Uint8Array.from(bytes);
  });
}

test.each([
  ['jar', zip(files), readJar],
  ['stored zip64 jar', zip(files, { stored: true, zip64: true }), readJar],
  ['manifest', Buffer.from(manifest), (bytes) => new Manifest(bytes)],
  ['JDK image', image(resources), readImage],
  ['compressed JDK image', image(resources, 'zip'), readImage],
])('a damaged %s is read, or refused with an ArchiveError', (_, original, read) => {
  read(original);
  const outcomes = new Set();
  const property = fc.property(mutantsOf(original), (mutant) => {
    try {
      read(mutant);
      outcomes.add('read');
    } catch (error) {
      if (!(error instanceof ArchiveError)) throw error;
      outcomes.add('refused');
    }
  });
  fc.assert(property, { numRuns: 2000 });
  expect(outcomes).toEqual(new Set(['read', 'refused']));
});
