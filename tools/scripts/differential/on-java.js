import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseClassFile } from '@zerospot/classfile';

const driver = fileURLToPath(new URL('DigestPrograms.java', import.meta.url));

function bigEndian(value, size) {
  const bytes = Buffer.alloc(size);
  bytes.writeUIntBE(value, 0, size);
  return bytes;
}

const text = (ascii) => [bigEndian(ascii.length, 2), Buffer.from(ascii)];
const list = (items, encode) => [bigEndian(items.length, 4), ...items.flatMap(encode)];
const callsOf = ({ calls, digest }) => [...calls, digest];

/** What `java -Xint` makes of each generated program: a line of its calls' results. */
export function resultsOnJava(java, programs) {
  const directory = mkdtempSync(join(tmpdir(), 'zerospot-programs-'));
  try {
    const parts = programs.flatMap((program) => [
      ...list(program.classes, (bytes) => [
        ...text(parseClassFile(bytes).name),
        bigEndian(bytes.length, 4),
        bytes,
      ]),
      ...list(callsOf(program), ([signature]) => text(signature)),
    ]);
    const file = join(directory, 'programs');
    writeFileSync(file, Buffer.concat(parts));
    execFileSync(`${java}c`, ['-J-XX:TieredStopAtLevel=1', '-d', directory, driver]);
    const output = execFileSync(java, ['-Xint', '-cp', directory, 'DigestPrograms', file], {
      encoding: 'utf8',
      maxBuffer: 2 ** 30,
    });
    return output.trimEnd().split('\n');
  } finally {
    rmSync(directory, { recursive: true });
  }
}

/** The same line, from a Harness. */
export function resultsOnHarness(harness, program) {
  harness.reset(program.classes);
  return callsOf(program)
    .map((call) => harness.call(...call))
    .map(({ value, thrown }) => thrown ?? value)
    .join(' ');
}
