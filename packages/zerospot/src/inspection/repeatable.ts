import { deterministicHost } from '@zerospot/compare';
import type { Host, VmFlags } from '@zerospot/runtime';
import type { CommandLine } from '../launcher/index.js';

const SHORTEST_SLICE = 5000;

/** The Host to run on: with `--deterministic`, one whose clock and entropy repeat. */
export function hostFor({ deterministicSeed }: CommandLine, host: Host): Host {
  return deterministicSeed === undefined ? host : deterministicHost(host, deterministicSeed);
}

/** Keeps every thread on the VM thread, and lets a seed choose the hashes and the schedule. */
export function repeatableFlags({ deterministicSeed: seed }: CommandLine): Partial<VmFlags> {
  if (!seed) return { useOSThreads: false };
  const scrambled = Math.imul(seed, 0x9e37_79b1) >>> 0;
  return { useOSThreads: false, seed, sliceTicks: SHORTEST_SLICE + (scrambled % SHORTEST_SLICE) };
}
