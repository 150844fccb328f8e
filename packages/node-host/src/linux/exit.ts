import { cFunction, hasLibc } from './libc.js';

const exit = cFunction<void>('void _exit(int)');

/**
 * Ends the process at once if a name lookup is under way. Nothing cancels one, and even
 * `process.exit` would wait for it, for as long as a name server keeps silent.
 */
export function exitDespiteLookups(status: number): void {
  const resources = process.getActiveResourcesInfo();
  if (resources.some((name) => /^Get(Addr|Name)Info/.test(name)) && hasLibc()) exit(status);
}
