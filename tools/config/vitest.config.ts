import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';
import StrictReporter from './vitest.reporter.js';

// Unit tests import source. Tests that boot the JDK run the built launcher, for its speed.
export default defineConfig({
  root: fileURLToPath(new URL('../..', import.meta.url)),
  ssr: { resolve: { conditions: ['source', 'node'] } },
  test: {
    include: ['packages/*/test/**/*.test.ts', 'tools/test/**/*.test.ts'],
    reporters: ['default', new StrictReporter()],
    setupFiles: ['tools/config/seed.ts'],
    // The default leaves one core idle, which on two cores doubles the time.
    maxWorkers: '100%',
    testTimeout: 120_000,
    hookTimeout: 120_000,
    server: { deps: { external: [/\/dist\//] } },
  },
});
