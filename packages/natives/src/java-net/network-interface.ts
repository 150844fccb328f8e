import type { Ref } from '@zerospot/arena';
import {
  type ByteString,
  type Handle,
  type InterfaceAddress,
  type InterfaceStatus,
  JavaCalls,
  JavaError,
  type JavaThread,
  natives,
  nonNull,
  nothingToDo,
  type Routine,
  type Vm,
} from '@zerospot/runtime';
import { platformBytes, platformString } from '../system/environment.js';
import { failureOf, orUndefined } from '../system/errors.js';
import { setFields } from '../system/fields.js';
import { orSocketException } from '../system/sockets.js';
import {
  holder6Field,
  newArrayOf,
  newInetAddress,
  readInetAddress,
  sameAddress,
} from './addresses.js';
import { isIpv6Available } from './ip-stack.js';

const INTERFACE = 'java/net/NetworkInterface';
const BINDING = 'java/net/InterfaceAddress';

/** Linux's `IFF_` flags. */
const enum Flag {
  upAndRunning = 0x41,
  loopback = 0x8,
  pointToPoint = 0x10,
  multicast = 0x1000,
}

/** An interface that has addresses. Those of an alias, such as `eth0:1`, are its parent's too. */
interface Device {
  readonly name: ByteString;
  readonly index: number;
  readonly addresses: InterfaceAddress[];
  readonly aliases: Device[];
}

/** In `java`'s order, which is the reverse of the kernel's. */
function* listDevices(thread: JavaThread): Routine<Device[]> {
  const { network } = thread.vm.host;
  const hasIpv6 = yield* isIpv6Available(thread);
  const add = (siblings: Device[], name: ByteString, address: InterfaceAddress): Device => {
    let device = siblings.find((each) => each.name === name);
    if (!device) {
      const index = orUndefined(() => network.interfaceStatus(name).index) ?? -1;
      siblings.unshift((device = { name, index, addresses: [], aliases: [] }));
    }
    device.addresses.unshift(address);
    return device;
  };
  const devices: Device[] = [];
  for (const entry of orSocketException(() => network.interfaceAddresses())) {
    if (entry.address.length === 16 && !hasIpv6) continue;
    const parent = add(devices, entry.interfaceName.split(':')[0], entry);
    if (parent.name !== entry.interfaceName) add(parent.aliases, entry.interfaceName, entry);
  }
  return devices;
}

function* newInterface(thread: JavaThread, device: Device, parent?: Handle): Routine<Handle> {
  const { vm } = thread;
  const result = yield* JavaCalls.construct(thread, INTERFACE, '()V');
  const [addresses, bindings, aliases]: Handle[][] = [[], [], []];
  for (const { address: ip, broadcast: broadcastIp, prefixLength } of device.addresses) {
    const address = yield* newInetAddress(thread, { ip, scope: device.index });
    const broadcast = broadcastIp && (yield* newInetAddress(thread, { ip: broadcastIp }));
    const binding = yield* JavaCalls.construct(thread, BINDING, '()V');
    if (ip.length === 16)
      setFields(vm, holder6Field.get(vm, address.ref), { scope_ifname: result.ref });
    setFields(vm, binding.ref, {
      address: address.ref,
      broadcast: broadcast?.ref ?? 0,
      maskLength: prefixLength,
    });
    addresses.push(address);
    bindings.push(binding);
  }
  for (const alias of device.aliases) aliases.push(yield* newInterface(thread, alias, result));
  const name = platformString(vm, device.name);
  setFields(vm, result.ref, {
    name,
    displayName: name,
    index: device.index,
    virtual: +device.name.includes(':'),
    parent: parent?.ref ?? 0,
    addrs: newArrayOf(vm, 'java/net/InetAddress', addresses),
    bindings: newArrayOf(vm, BINDING, bindings),
    childs: newArrayOf(vm, INTERFACE, aliases),
  });
  return result;
}

/** Null if there is none. */
function* findInterface(thread: JavaThread, matches: (device: Device) => boolean): Routine<Ref> {
  const devices = yield* listDevices(thread);
  const device = devices.flatMap((each) => [each, ...each.aliases]).find(matches);
  return device ? (yield* newInterface(thread, device)).ref : 0;
}

function hasAddress(vm: Vm, inetAddress: Ref): (device: Device) => boolean {
  const { ip } = readInetAddress(vm, inetAddress);
  return ({ addresses }) => addresses.some(({ address }) => sameAddress(address, ip));
}

/** @param question What `java` says that it was asking, if the interface has gone. */
function statusOf(vm: Vm, name: Ref, question: string): InterfaceStatus {
  try {
    return vm.host.network.interfaceStatus(platformBytes(vm, nonNull(name)));
  } catch (error) {
    throw new JavaError(
      'java/net/SocketException',
      `${failureOf(error).message} (${question} failed)`,
    );
  }
}

function hasFlag(flag: Flag): (thread: JavaThread, name: Ref) => boolean {
  return ({ vm }, name) => (statusOf(vm, name, 'getFlags()').flags & flag) === flag;
}

export const networkInterfaceNatives = natives(INTERFACE, {
  'init()V': nothingToDo,

  *[`getAll()[L${INTERFACE};`](thread) {
    const all: Handle[] = [];
    for (const device of yield* listDevices(thread)) all.push(yield* newInterface(thread, device));
    return all.length && newArrayOf(thread.vm, INTERFACE, all);
  },

  [`getByName0(Ljava/lang/String;)L${INTERFACE};`]: (thread, name: Ref) => {
    const wanted = platformBytes(thread.vm, name);
    return findInterface(thread, (device) => device.name === wanted);
  },
  [`getByIndex0(I)L${INTERFACE};`]: (thread, index: number) =>
    findInterface(thread, (device) => device.index === index),
  [`getByInetAddress0(Ljava/net/InetAddress;)L${INTERFACE};`]: (thread, address: Ref) =>
    findInterface(thread, hasAddress(thread.vm, address)),
  *'boundInetAddress0(Ljava/net/InetAddress;)Z'(thread, address: Ref) {
    const matches = hasAddress(thread.vm, address);
    return (yield* listDevices(thread)).some(matches);
  },

  'isUp0(Ljava/lang/String;I)Z': hasFlag(Flag.upAndRunning),
  'isLoopback0(Ljava/lang/String;I)Z': hasFlag(Flag.loopback),
  'isP2P0(Ljava/lang/String;I)Z': hasFlag(Flag.pointToPoint),
  'supportsMulticast0(Ljava/lang/String;I)Z': hasFlag(Flag.multicast),
  'getMTU0(Ljava/lang/String;I)I': ({ vm }, name: Ref) =>
    statusOf(vm, name, 'ioctl(SIOCGIFMTU)').mtu,

  'getMacAddr0([BLjava/lang/String;I)[B': ({ vm }, _address: Ref, name: Ref) => {
    const { hardwareAddress } = statusOf(vm, name, 'ioctl(SIOCGIFHWADDR)');
    return hardwareAddress.some(Boolean) ? vm.objects.newByteArray(hardwareAddress) : 0;
  },
});
