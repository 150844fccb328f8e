import type { Host, VmFlags } from '@zerospot/runtime';
import { deterministicHost } from './hosts/deterministic-host.js';

const SHORTEST_SLICE = 5000;

/**
 * The options of a VM that can be compared or traced: every thread stays on the VM thread. With a
 * seed the run repeats too, and the seed chooses its entropy, its hashes and its schedule.
 */
export function repeatable(host: Host, seed?: number): { host: Host; flags: Partial<VmFlags> } {
  const flags = { useOSThreads: false, timedSlices: false };
  if (seed === undefined) return { host, flags };
  const scrambled = Math.imul(seed, 0x9e37_79b1) >>> 0;
  const seeded =
    seed === 0 ? {} : { seed, sliceTicks: SHORTEST_SLICE + (scrambled % SHORTEST_SLICE) };
  return { host: deterministicHost(host, seed), flags: { ...flags, ...seeded } };
}
