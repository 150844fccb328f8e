import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync } from 'node:fs';

/** A digest of every package's source. What one build has cached, no other build reads. */
export function buildId() {
  const hash = createHash('sha256');
  for (const name of readdirSync('..').sort()) {
    for (const folder of [`../${name}/src`, `../${name}/build`].filter(existsSync)) {
      const files = readdirSync(folder, { recursive: true, encoding: 'utf8' });
      for (const file of files.filter((each) => each.endsWith('.ts')).sort()) {
        hash.update(readFileSync(`${folder}/${file}`));
      }
    }
  }
  return hash.digest('hex').slice(0, 16);
}
