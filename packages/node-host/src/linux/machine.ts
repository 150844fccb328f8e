import { type Machine, Readiness } from '@zerospot/runtime';
import type { HostContext } from '../host/descriptors.js';
import { addressOf, koffi, variable } from './libc.js';
import type { Poller } from './poller.js';

/** Undefined on a processor for which the VM generates no code. */
export function linuxMachine({ events }: HostContext, poller: Poller): Machine | undefined {
  if (process.arch !== 'x64') return undefined;
  return {
    addressOf: (view) => Number(addressOf(view)),
    view: (address, bytes) => koffi().view(BigInt(address), bytes),
    symbol: (name) => Number(variable(name)),
    functionAt: (address, result, parameters) =>
      koffi().decode(BigInt(address), koffi().proto(result, [...parameters])),
    whenReadable: (descriptor, onReadable) =>
      poller.once(descriptor, Readiness.read, () => {
        onReadable();
        events.wake();
      }),
  };
}
