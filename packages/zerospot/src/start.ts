import { loadBundle } from './bundle-loader.js';

// The command's first module. It is CommonJS, which Node is quicker to load.

const isZero = process.argv.some((word) => /^-(-backend=)?zero$/.test(word));
const { bundle, keepBytecode } = loadBundle(isZero ? 'launcher-zero' : 'launcher');
// Node ends early if a backend's module awaits what never comes, and that is no success.
process.exitCode = 1;
void bundle.main(keepBytecode).then((status) => {
  process.exitCode = status & 0xff;
  // Left to itself, Node would first free V8's heap, page by page.
  if (process.listenerCount('beforeExit') === 0) process.once('beforeExit', () => process.exit());
});
