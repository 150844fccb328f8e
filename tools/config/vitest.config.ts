import { fileURLToPath } from 'node:url';
import { defineConfig, type TestProjectInlineConfiguration } from 'vitest/config';
import StrictReporter from './vitest.reporter.js';
import LongestFirst from './vitest.sequencer.js';

const root = fileURLToPath(new URL('../..', import.meta.url));

const project = (
  name: string,
  files: string,
  isolate: boolean,
): TestProjectInlineConfiguration => ({
  root,
  ssr: { resolve: { conditions: ['source', 'node'] } },
  test: {
    name,
    include: [files],
    isolate,
    setupFiles: ['tools/config/seed.ts'],
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 60_000 } },
    server: { deps: { external: [/\/dist\//] } },
  },
});

// Unit tests import source. Tests that boot the JDK run the built launcher, for its speed.
export default defineConfig({
  root,
  test: {
    projects: [
      // These keep no global state, so a worker loads the sources once for all of its files.
      project('unit', 'packages/*/test/**/*.test.ts', false),
      project('whole', 'tools/test/**/*.test.ts', true),
    ],
    sequence: { sequencer: LongestFirst },
    reporters: ['default', new StrictReporter()],
    // The default leaves one core idle, which on two cores doubles the time.
    maxWorkers: '100%',
  },
});
