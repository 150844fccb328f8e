import { defineConfig } from 'vitest/config';

// The tests of the built folder in Chromium, which `npm test` has no time for.
export default defineConfig({
  test: {
    include: ['test/*.browser.ts'],
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 60_000 } },
  },
});
