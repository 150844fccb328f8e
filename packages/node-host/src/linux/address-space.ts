import { cFunction, cString, hasLibc } from './libc.js';
import { stringArray } from './processes.js';
import { ignoreAsInherited } from './signals.js';

const getLimit = cFunction('int getrlimit(int, void *)');
const fcntl = cFunction('int fcntl(int, int, int)');
const execute = cFunction('int execv(void *, void *)');

const RLIMIT_AS = 9;
const RLIM_INFINITY = -1n;
const F_SETFD = 2;
/** A shell numbers those of its process substitutions down from 63. */
const INHERITED_DESCRIPTORS = 64;
const OPTION = '--disable-wasm-trap-handler';
/** Each of V8's threads reserves address space too, and the command has one for each core. */
const FEW_THREADS = '--v8-pool-size=1';

/**
 * Under `ulimit -v`, starts Node again in this process with an option that saves address space.
 * Without it V8 reserves 10 GiB for an arena of 2, so that WebAssembly need check no address.
 */
export function restartIfAddressSpaceIsLimited(): void {
  if (!hasLibc() || process.execArgv.includes(OPTION)) return;
  const limits = new BigInt64Array(2);
  getLimit(RLIMIT_AS, limits);
  if (limits[0] === RLIM_INFINITY) return;
  // Node has marked them to be closed, even the standard ones.
  for (let descriptor = 0; descriptor < INHERITED_DESCRIPTORS; descriptor++)
    fcntl(descriptor, F_SETFD, 0);
  ignoreAsInherited();
  const [node, ...script] = process.argv;
  const options = process.execArgv.filter((word) => word !== '--');
  const words = [node, ...options, OPTION, FEW_THREADS, '--', ...script].map((word) =>
    Buffer.from(word).toString('latin1'),
  );
  execute(cString(words[0]), stringArray(words));
}
