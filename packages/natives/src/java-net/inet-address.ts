import type { Ref } from '@zerospot/arena';
import {
  type Handle,
  type Host,
  JavaCalls,
  JavaError,
  type JavaThread,
  type NativeTable,
  natives,
  nothingToDo,
  type Routine,
} from '@zerospot/runtime';
import { platformString } from '../system/environment.js';
import { readSystemFile } from '../system/files.js';
import { noSockets } from './sockets.js';

const INET_ADDRESS = 'java/net/InetAddress';

export function isIpv4(address: string): boolean {
  return /^\d+(\.\d+){3}$/.test(address);
}

/** An Inet4Address from dotted numbers. */
export function newInet4Address(
  thread: JavaThread,
  address: string,
  name?: string,
): Routine<Handle> {
  const { objects, strings } = thread.vm;
  const values = [
    strings.createOrNull(name),
    objects.newByteArray(Uint8Array.from(address.split('.'), Number)),
  ];
  return JavaCalls.construct(thread, 'java/net/Inet4Address', '(Ljava/lang/String;[B)V', values);
}

export function newAddressArray({ vm }: JavaThread, addresses: readonly Handle[]): Ref {
  return vm.objects.newObjectArray(
    INET_ADDRESS,
    addresses.map(({ ref }) => ref),
  );
}

/** The IPv4 entries of `/etc/hosts`. With no sockets there is no DNS. */
function knownHosts(host: Host): { address: string; names: string[] }[] {
  const lines = readSystemFile(host, '/etc/hosts')?.split('\n') ?? [];
  return lines
    .map((line) => line.replace(/#.*/, '').trim().split(/\s+/))
    .map(([address, ...names]) => ({ address, names }))
    .filter(({ address, names }) => isIpv4(address) && names.length > 0);
}

function unknownHost(message?: string): JavaError {
  return new JavaError('java/net/UnknownHostException', message);
}

export const inetAddressNatives: NativeTable[] = [
  ...[INET_ADDRESS, 'java/net/Inet4Address', 'java/net/Inet6Address'].map((name) =>
    natives(name, { 'init()V': nothingToDo }),
  ),
  natives('java/net/InetAddressImplFactory', { 'isIPv6Supported()Z': () => false }),

  natives('java/net/Inet4AddressImpl', {
    'getLocalHostName()Ljava/lang/String;': ({ vm }) => platformString(vm, vm.host.hostName()),

    *'lookupAllHostAddr(Ljava/lang/String;)[Ljava/net/InetAddress;'(thread, _self: Ref, host: Ref) {
      const name = thread.vm.strings.read(host);
      const entries = knownHosts(thread.vm.host).filter(({ names }) =>
        names.some((known) => known.toLowerCase() === name.toLowerCase()),
      );
      if (entries.length === 0)
        throw unknownHost(`${name}: not in /etc/hosts, and zerospot does not support DNS`);
      const addresses: Handle[] = [];
      for (const address of new Set(entries.map((entry) => entry.address))) {
        addresses.push(yield* newInet4Address(thread, address, name));
      }
      return newAddressArray(thread, addresses);
    },

    'getHostByAddr([B)Ljava/lang/String;': ({ vm }, _self: Ref, bytes: Ref) => {
      const entry = knownHosts(vm.host).find(
        ({ address }) => address === vm.objects.bytes(bytes).join('.'),
      );
      if (entry === undefined) throw unknownHost();
      return platformString(vm, entry.names[0]);
    },

    'isReachable0([BI[BI)Z': noSockets,
  }),
];
