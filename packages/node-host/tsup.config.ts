import { rmSync } from 'node:fs';
import { defineConfig, type Options } from 'tsup';
import { buildId } from '../../tools/config/tsup.build-id.js';
import library from '../../tools/config/tsup.library.js';

const shared: Options = {
  ...library,
  clean: false,
  define: { BUILD_ID: JSON.stringify(buildId()) },
};

rmSync('dist', { recursive: true, force: true });

export default defineConfig([
  shared,
  { ...shared, entry: ['src/os-thread-main.ts'], format: 'cjs', dts: false },
]);
