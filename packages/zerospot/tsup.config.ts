import { defineConfig } from 'tsup';

// One bundle made from every package's source, so that offsets and opcodes are inlined throughout.
export default defineConfig({
  entry: ['src/main.ts', 'src/index.ts'],
  format: 'esm',
  target: 'node20',
  clean: true,
  noExternal: [/^@zerospot\//],
  esbuildOptions(options) {
    options.conditions = ['source'];
  },
});
