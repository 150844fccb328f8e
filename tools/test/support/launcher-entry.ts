import { main } from '../../../packages/zerospot/src/main.js';

// The entry of the bundle that `withFaultyLauncher` makes.

process.exitCode = (await main(() => {})) & 0xff;
