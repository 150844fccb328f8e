import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import {
  ArchiveError,
  Jar,
  Manifest,
  MAX_ENTRY_SIZE,
  memorySource,
  rewriteJar,
} from '../src/index.js';
import { text, zip } from './support/archives.js';

const open = (bytes) => new Jar(memorySource(bytes), 'app.jar');
const MANIFEST = 'META-INF/MANIFEST.MF';

describe('Jar', () => {
  test('reads back any files, however the zip is laid out', () => {
    const name = fc.string({ unit: 'grapheme', minLength: 1 }).filter((it) => !it.endsWith('/'));
    const files = fc.uniqueArray(fc.tuple(name, fc.uint8Array()), { selector: ([it]) => it });
    const layout = fc.record({ stored: fc.boolean(), zip64: fc.boolean(), comment: fc.string() });
    const prefix = fc.constantFrom('', '#!/bin/sh\nexec java -jar "$0" "$@"\n');
    fc.assert(
      fc.property(files, layout, prefix, (files, layout, prefix) => {
        const jar = open(Buffer.concat([Buffer.from(prefix), zip(files, layout)]));
        expect([...jar.entries()].map((entry) => [entry.name, entry.read()])).toEqual(files);
        for (const [name, bytes] of files) expect(jar.find(name)).toEqual(bytes);
      }),
    );
  });

  test('is rewritten with its order, prefix and comment, however it is laid out', () => {
    const layout = fc.record({ stored: fc.boolean(), zip64: fc.boolean() });
    const changes = new Map([
      ['new', Buffer.from('N')],
      ['gone', null],
      ['b', Buffer.from('changed')],
    ]);
    fc.assert(
      fc.property(layout, fc.constantFrom('', '#!/bin/sh\n'), (layout, prefix) => {
        const old = zip(
          { gone: 'G', b: 'B', 'folder/': '', a: 'A' },
          { ...layout, comment: 'the end' },
        );
        const copy = Buffer.from(rewriteJar(Buffer.concat([Buffer.from(prefix), old]), changes));
        const entries = [...open(copy).entries()].map(
          ({ name, read }) => `${name}=${text(read())}`,
        );
        expect(entries).toEqual(['b=changed', 'a=A', 'new=N']);
        expect(copy.toString('latin1')).toMatch(new RegExp(`^${prefix}PK.*folder/.*the end$`, 's'));
      }),
      { numRuns: 20 },
    );
  });

  test('leaves directories out, and takes the later of two entries with one name', () => {
    const jar = open(
      zip([
        ['a/', ''],
        ['a/b', 'first'],
        ['a/b', 'second'],
      ]),
    );
    expect([...jar.entries()].map(({ name, size }) => [name, size])).toEqual([['a/b', 6]]);
    expect(text(jar.find('a/b'))).toBe('second');
    expect(jar.find('missing')).toBeUndefined();
    expect(jar.manifest).toBeUndefined();
  });

  test('is not misled by an end signature in the comment, or by padding', () => {
    const bytes = zip({ a: 'A' }, { comment: `PK\x05\x06${'\0'.repeat(30)}` });
    expect(text(open(Buffer.concat([bytes, Buffer.alloc(100)])).find('a'))).toBe('A');
  });

  test('takes the newest version that the release allows, in a multi-release jar only', () => {
    const versions = [7, 9, 11, 21].map((it) => [`META-INF/versions/${it}/a`, `${it}`]);
    const files = [['a', 'base'], ...versions];
    const jar = open(zip([['meta-inf/manifest.mf', 'Multi-Release: TRUE\n'], ...files]));
    const found = [undefined, 8, 9, 17, 21].map((release) => text(jar.find('a', release)));
    expect(found).toEqual(['base', 'base', '9', '11', '21']);
    expect(text(open(zip(files)).find('a', 17))).toBe('base');
  });

  test.each([
    [{ flags: 1 }, 'app.jar: a is encrypted'],
    [{ method: 12 }, 'app.jar: a uses compression method 12'],
    [{ size: 5 }, 'more than the declared 5 bytes'],
    [{ size: 2000 }, 'app.jar: a inflates to 1000 bytes, not 2000'],
    [{ size: MAX_ENTRY_SIZE + 1 }, 'the limit is 256 MiB'],
  ])('refuses an entry that claims %o', (claims, message) => {
    expect(() => open(zip({ a: 'x'.repeat(1000) }, { claims })).find('a')).toThrow(message);
  });

  test('refuses a huge manifest without reading it', () => {
    const jar = open(zip({ [MANIFEST]: '' }, { claims: { size: 16_000_001 } }));
    expect(() => jar.manifest).toThrow('the limit is 16 MB');
  });

  test('refuses every truncation of a jar', () => {
    const bytes = zip({ a: 'A', b: 'B' });
    for (let length = 0; length < bytes.length; length++) {
      expect(() => open(bytes.subarray(0, length))).toThrow(ArchiveError);
    }
  });
});

describe('Manifest', () => {
  const lines = ['Main-Class: app.Ma', ' in', 'Empty: ', '', '', 'Name: app/', 'Sealed: true'];

  test.each([
    ['LF', `${lines.join('\n')}\n`],
    ['CRLF', `${lines.join('\r\n')}\r\n\r\n`],
    ['CR', `${lines.join('\r')}\r`],
    ['no last line end', lines.join('\n')],
    ['a byte order mark', `\ufeff${lines.join('\n')}\n`],
  ])('reads a file with %s', (_, content) => {
    const manifest = new Manifest(Buffer.from(content));
    expect(manifest.get('MAIN-class')).toBe('app.Main');
    expect(manifest.get('Empty')).toBe('');
    expect(manifest.get('Sealed')).toBeUndefined();
    expect(manifest.get('Sealed', 'app/')).toBe('true');
  });

  test('joins a line that is broken at any byte, even inside a character', () => {
    const bytes = Buffer.from('Title: añ漢😀');
    for (let at = 1; at <= bytes.length; at++) {
      const broken = [bytes.subarray(0, at), Buffer.from('\r\n '), bytes.subarray(at)];
      expect(new Manifest(Buffer.concat(broken)).get('Title')).toBe('añ漢😀');
    }
  });

  test.each([
    ['A: 1\n more\nB:2\n', 'manifest: line 3 is not of the form "Name: value"'],
    ['A: 1\n\nB: 2\n', 'manifest: line 3 follows a blank line'],
  ])('names the bad line of %j', (content, message) => {
    expect(() => new Manifest(Buffer.from(content))).toThrow(message);
  });
});
