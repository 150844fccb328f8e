import { type Machine, Readiness } from '@zerospot/runtime';
import type { HostContext } from '../host/descriptors.js';
import type { LinuxFiles } from './files.js';
import { addressOf, koffi, variable } from './libc.js';

/** Undefined on a processor for which the VM generates no code. */
export function linuxMachine({ events }: HostContext, files: LinuxFiles): Machine | undefined {
  if (process.arch !== 'x64') return undefined;
  return {
    addressOf: (view) => Number(addressOf(view)),
    view: (address, bytes) => koffi().view(BigInt(address), bytes),
    symbol: (name) => Number(variable(name)),
    functionAt: (address, result, parameters) =>
      koffi().decode(BigInt(address), koffi().proto(result, [...parameters])),
    trustDescriptors: () => void (files.closesAny = true),
    whenReadable: (descriptor, onReadable) =>
      files.poller.once(descriptor, Readiness.read, () => {
        onReadable();
        events.wake();
      }),
  };
}
