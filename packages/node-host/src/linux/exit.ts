import { cFunction, hasLibc } from './libc.js';

const exit = cFunction<void>('void _exit(int)');

/** Ends the process with none of libc's tidying up, which may need a lock that crashed C code holds. */
export function exitAtOnce(status: number): void {
  if (hasLibc()) exit(status);
}

/**
 * Ends the process at once if a name lookup is under way. Nothing cancels one, and even
 * `process.exit` would wait for it, for as long as a name server keeps silent.
 */
export function exitDespiteLookups(status: number): void {
  const resources = process.getActiveResourcesInfo();
  if (resources.some((name) => /^Get(Addr|Name)Info/.test(name))) exitAtOnce(status);
}
