import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { defineConfig } from 'tsup';
import { embedding } from '../../tools/config/tsup.embedding.js';

/** A digest of every package's source. What one build has cached, no other build reads. */
function buildId() {
  const hash = createHash('sha256');
  for (const name of readdirSync('..').sort()) {
    const files = readdirSync(`../${name}/src`, { recursive: true, encoding: 'utf8' });
    for (const file of files.filter((each) => each.endsWith('.ts')).sort()) {
      hash.update(readFileSync(`../${name}/src/${file}`));
    }
  }
  return hash.digest('hex').slice(0, 16);
}

// One bundle made from every package's source, so that offsets and opcodes are inlined throughout.
export default defineConfig({
  entry: ['src/main.ts', 'src/index.ts', 'src/os-thread-main.ts'],
  format: 'esm',
  target: 'node20',
  clean: true,
  noExternal: [/^@zerospot\//],
  define: { BUILD_ID: JSON.stringify(buildId()) },
  esbuildPlugins: [embedding],
  esbuildOptions(options) {
    options.conditions = ['source'];
  },
});
