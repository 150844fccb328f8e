import type { Ref } from '@zerospot/arena';
import {
  type Handle,
  type Host,
  JavaCalls,
  JavaError,
  javaField,
  type JavaThread,
  natives,
  nothingToDo,
  type Routine,
  type Vm,
} from '@zerospot/runtime';
import { orIoException } from '../system/errors.js';
import { setFields } from '../system/fields.js';
import { readSystemFile } from '../system/files.js';
import { isIpv4, newAddressArray, newInet4Address } from './inet-address.js';

const INTERFACE = 'java/net/NetworkInterface';
const BINDING = 'java/net/InterfaceAddress';
const holderField = javaField('java/net/InetAddress', 'holder');
const addressField = javaField('java/net/InetAddress$InetAddressHolder', 'address');

/** Linux's `IFF_` flags. */
const enum Flag {
  up = 0x1,
  broadcast = 0x2,
  loopback = 0x8,
  pointToPoint = 0x10,
  multicast = 0x1000,
}

function addressesOf(host: Host): ReturnType<Host['interfaceAddresses']> {
  return orIoException(() => host.interfaceAddresses()).filter(({ address }) => isIpv4(address));
}

function namesOf(host: Host): string[] {
  return [...new Set(addressesOf(host).map(({ interfaceName }) => interfaceName))];
}

function attribute(host: Host, name: string, file: string): string {
  const text = readSystemFile(host, `/sys/class/net/${name}/${file}`);
  if (text === undefined)
    throw new JavaError('java/net/SocketException', `No such device: ${name}`);
  return text.trim();
}

/** -1 where `/sys` is not mounted. */
function indexOf(host: Host, name: string): number {
  return Number(readSystemFile(host, `/sys/class/net/${name}/ifindex`) ?? -1);
}

function toInt(address: string): number {
  return address.split('.').reduce((bits, part) => (bits << 8) | Number(part), 0);
}

function broadcastAddress(address: string, prefixLength: number): string {
  const bits = toInt(address) | (2 ** (32 - prefixLength) - 1);
  return [24, 16, 8, 0].map((shift) => (bits >>> shift) & 0xff).join('.');
}

function nameWithAddress(vm: Vm, inetAddress: Ref): string | undefined {
  if (vm.objects.klassOf(inetAddress).name !== 'java/net/Inet4Address') return undefined;
  const bits = addressField.get(vm, holderField.get(vm, inetAddress));
  return addressesOf(vm.host).find(({ address }) => toInt(address) === bits)?.interfaceName;
}

/** Null if there is no such interface. */
function* newInterface(thread: JavaThread, name: string | undefined): Routine<Ref> {
  const { vm } = thread;
  const entries = addressesOf(vm.host).filter(({ interfaceName }) => interfaceName === name);
  if (name === undefined || entries.length === 0) return 0;
  const flags = Number(readSystemFile(vm.host, `/sys/class/net/${name}/flags`));
  const addresses: Handle[] = [];
  const bindings: Handle[] = [];
  for (const { address: text, prefixLength } of entries) {
    const address = yield* newInet4Address(thread, text);
    const broadcast =
      flags & Flag.broadcast
        ? yield* newInet4Address(thread, broadcastAddress(text, prefixLength))
        : undefined;
    const binding = yield* JavaCalls.construct(thread, BINDING, '()V');
    setFields(vm, binding.ref, {
      address: address.ref,
      broadcast: broadcast?.ref ?? 0,
      maskLength: prefixLength,
    });
    addresses.push(address);
    bindings.push(binding);
  }
  const result = yield* JavaCalls.construct(thread, INTERFACE, '()V');
  setFields(vm, result.ref, {
    name: vm.strings.create(name),
    displayName: vm.strings.create(name),
    index: indexOf(vm.host, name),
    addrs: newAddressArray(thread, addresses),
    bindings: vm.objects.newObjectArray(
      BINDING,
      bindings.map(({ ref }) => ref),
    ),
    childs: vm.objects.newObjectArray(INTERFACE, []),
  });
  return result.ref;
}

function hasFlag(flag: Flag): (thread: JavaThread, name: Ref) => boolean {
  return ({ vm }, name) =>
    (Number(attribute(vm.host, vm.strings.read(name), 'flags')) & flag) !== 0;
}

/** The interfaces that have IPv4 addresses. Programs ask for them to seed ids and generators. */
export const networkInterfaceNatives = natives(INTERFACE, {
  'init()V': nothingToDo,

  *[`getAll()[L${INTERFACE};`](thread) {
    const all: Handle[] = [];
    // The library's order is the reverse of the kernel's.
    for (const name of namesOf(thread.vm.host))
      all.unshift(thread.handle(yield* newInterface(thread, name)));
    return (
      all.length &&
      thread.vm.objects.newObjectArray(
        INTERFACE,
        all.map(({ ref }) => ref),
      )
    );
  },

  [`getByName0(Ljava/lang/String;)L${INTERFACE};`]: (thread, name: Ref) =>
    newInterface(thread, thread.vm.strings.read(name)),
  [`getByIndex0(I)L${INTERFACE};`]: (thread, index: number) =>
    newInterface(
      thread,
      namesOf(thread.vm.host).find((name) => indexOf(thread.vm.host, name) === index),
    ),
  [`getByInetAddress0(Ljava/net/InetAddress;)L${INTERFACE};`]: (thread, address: Ref) =>
    newInterface(thread, nameWithAddress(thread.vm, address)),
  'boundInetAddress0(Ljava/net/InetAddress;)Z': ({ vm }, address: Ref) =>
    nameWithAddress(vm, address) !== undefined,

  'isUp0(Ljava/lang/String;I)Z': hasFlag(Flag.up),
  'isLoopback0(Ljava/lang/String;I)Z': hasFlag(Flag.loopback),
  'isP2P0(Ljava/lang/String;I)Z': hasFlag(Flag.pointToPoint),
  'supportsMulticast0(Ljava/lang/String;I)Z': hasFlag(Flag.multicast),
  'getMTU0(Ljava/lang/String;I)I': ({ vm }, name: Ref) =>
    Number(attribute(vm.host, vm.strings.read(name), 'mtu')),

  'getMacAddr0([BLjava/lang/String;I)[B': ({ vm }, _address: Ref, name: Ref) => {
    const parts = attribute(vm.host, vm.strings.read(name), 'address').split(':');
    const bytes = Uint8Array.from(parts, (part) => parseInt(part, 16));
    return bytes.some(Boolean) ? vm.objects.newByteArray(bytes) : 0;
  },
});
