import { createHash } from 'node:crypto';
import {
  type Files,
  type Host,
  type HostEvent,
  type HostMethod,
  interpose,
} from '@zerospot/runtime';

/** The day on which JDK 17 came out. */
const EPOCH_NANOS = BigInt(Date.UTC(2021, 8, 14)) * 1_000_000n;
const NANOS_PER_READING = 1000;
const NANOS_PER_SLICE = 50_000;
/** How often a VM that is never idle hears of events. */
const SLICES_PER_DELIVERY = 256;
const NO_EVENTS: readonly HostEvent[] = [];
const ENTROPY_SOURCES = ['/dev/random', '/dev/urandom'];

/**
 * A Host like `host`, but for its clock, which moves only with what the VM does, and its entropy,
 * which comes from `seed`. So `SecureRandom` is predictable on it.
 */
export function deterministicHost(host: Host, seed: number): Host {
  let nanos = 0;
  const heldEvents: HostEvent[] = [];
  let slicesToDelivery = SLICES_PER_DELIVERY;
  let entropyReads = 0;
  const entropyDescriptors = new Set<number>();

  const overrides: Partial<Host> = {
    monotonicNanos: () => BigInt((nanos += NANOS_PER_READING)),
    epochNanos: () => EPOCH_NANOS + overrides.monotonicNanos!(),

    // Events wait until the VM is idle, so that it does not matter just when they arrive.
    takeEvents() {
      nanos += NANOS_PER_SLICE;
      heldEvents.push(...host.takeEvents());
      if (--slicesToDelivery > 0) return NO_EVENTS;
      slicesToDelivery = SLICES_PER_DELIVERY;
      return heldEvents.splice(0);
    },

    // It really waits, or a timeout would always beat the child process that it guards.
    async wait(millis) {
      await host.wait(heldEvents.length > 0 ? 0 : millis);
      if (millis === 0) return;
      slicesToDelivery = 0;
      heldEvents.push(...host.takeEvents());
      if (heldEvents.length === 0 && millis !== Infinity) nanos += Math.ceil(millis * 1e6);
    },
  };

  const files: Partial<Files> = {
    open(path, options) {
      const descriptor = host.files.open(path, options);
      if (ENTROPY_SOURCES.includes(path)) entropyDescriptors.add(descriptor as number);
      return descriptor;
    },

    close(descriptor) {
      entropyDescriptors.delete(descriptor);
      host.files.close(descriptor);
    },

    read(descriptor, into, position) {
      if (!entropyDescriptors.has(descriptor)) return host.files.read(descriptor, into, position);
      const hash = createHash('shake256', { outputLength: into.length });
      return hash.update(`${seed} ${entropyReads++}`).digest().copy(into);
    },
  };

  return interpose(host, (name, method) => {
    const override = name.startsWith('files.')
      ? files[name.slice('files.'.length) as keyof Files]
      : overrides[name as keyof Host];
    return (override as HostMethod | undefined) ?? method;
  });
}
