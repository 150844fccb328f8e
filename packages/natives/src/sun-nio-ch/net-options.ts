import type { Ref } from '@zerospot/arena';
import { natives, type SocketOption, type Vm } from '@zerospot/runtime';
import { descriptorOf } from '../java-io/file-descriptor.js';
import { encodeEndpoint, ipv4Of } from '../java-net/addresses.js';
import { intOption, ints, Level, Option } from '../system/socket-options.js';
import { orSocketException, Sockets } from '../system/sockets.js';

const FILE = 'Ljava/io/FileDescriptor;';

/** The options that join and block, by multicast's version. The next number undoes each, but for `block4`. */
const enum Membership {
  join4 = 35,
  unblock4 = 37,
  block4 = 38,
  joinSource4 = 39,
  join6 = 20,
  block6 = 43,
  joinSource6 = 46,
}
/** Of `struct sockaddr_storage`. */
const STORAGE_BYTES = 128;

const is = (option: SocketOption, level: number, name: number): boolean =>
  option[0] === level && option[1] === name;

function set(vm: Vm, file: Ref, option: SocketOption, value: Uint8Array): void {
  orSocketException(() => vm.host.network.setOption(descriptorOf(vm, file), option, value));
}

function get(vm: Vm, file: Ref, option: SocketOption): number {
  return orSocketException(() => intOption(vm, descriptorOf(vm, file), option));
}

/** `struct ip_mreq` and `struct ip_mreq_source` are just addresses: the group, the interface's and the source. */
function change4(vm: Vm, file: Ref, name: number, ...addresses: number[]): number {
  set(
    vm,
    file,
    [Level.ipv4, name],
    Uint8Array.from(addresses.flatMap((bits) => [...ipv4Of(bits)])),
  );
  return 0;
}

/** With `struct ipv6_mreq`, or with a source `struct group_source_req`. */
function change6(vm: Vm, file: Ref, name: number, group: Ref, index: number, source: Ref): number {
  let request = Uint8Array.of(...vm.objects.bytes(group), ...ints(index));
  if (source !== 0) {
    request = new Uint8Array(8 + 2 * STORAGE_BYTES);
    request.set(ints(index));
    request.set(encodeEndpoint({ ip: vm.objects.bytes(group), port: 0 }), 8);
    request.set(encodeEndpoint({ ip: vm.objects.bytes(source), port: 0 }), 8 + STORAGE_BYTES);
  }
  set(vm, file, [Level.ipv6, name], request);
  return 0;
}

/** The standard options of sockets, and membership of multicast groups. */
export const netOptionNatives = natives('sun/nio/ch/Net', {
  // What Linux's IPv6 sockets can do with IPv4.
  'shouldSetBothIPv4AndIPv6Options0()Z': () => true,
  'canIPv6SocketJoinIPv4Group0()Z': () => true,
  'canJoin6WithIPv4Group0()Z': () => false,
  'canUseIPv6OptionsWithIPv4LocalAddress0()Z': () => true,

  [`getIntOption0(${FILE}ZII)I`]: (
    { vm },
    file: Ref,
    _converts: boolean,
    level: number,
    name: number,
  ) => {
    const value = get(vm, file, [level, name]);
    // Its first int tells whether it is on, which for the kernel it is only with a time of 0.
    if (is(Option.linger, level, name))
      return vm.attachment(Sockets).lingerOf(descriptorOf(vm, file)) || value - 1;
    // The kernel doubles the size that it is given, to have room for its own records.
    const isSize = is(Option.sendBuffer, level, name) || is(Option.receiveBuffer, level, name);
    return isSize ? value >> 1 : value;
  },

  [`setIntOption0(${FILE}ZIIIZ)V`]: (
    { vm },
    file: Ref,
    _converts: boolean,
    level: number,
    name: number,
    value: number,
  ) => {
    if (!is(Option.linger, level, name)) return set(vm, file, [level, name], ints(value));
    set(vm, file, Option.linger, ints(+(value === 0), 0));
    vm.attachment(Sockets).setLinger(descriptorOf(vm, file), Math.max(value, 0));
  },

  [`joinOrDrop4(Z${FILE}III)I`]: (
    { vm },
    joins: boolean,
    file: Ref,
    group: number,
    device: number,
    source: number,
  ) =>
    source === 0
      ? change4(vm, file, Membership.join4 + +!joins, group, device)
      : change4(vm, file, Membership.joinSource4 + +!joins, group, device, source),
  [`blockOrUnblock4(Z${FILE}III)I`]: (
    { vm },
    blocks: boolean,
    file: Ref,
    group: number,
    device: number,
    source: number,
  ) => change4(vm, file, blocks ? Membership.block4 : Membership.unblock4, group, device, source),
  [`joinOrDrop6(Z${FILE}[BI[B)I`]: (
    { vm },
    joins: boolean,
    file: Ref,
    group: Ref,
    index: number,
    source: Ref,
  ) =>
    change6(
      vm,
      file,
      (source ? Membership.joinSource6 : Membership.join6) + +!joins,
      group,
      index,
      source,
    ),
  [`blockOrUnblock6(Z${FILE}[BI[B)I`]: (
    { vm },
    blocks: boolean,
    file: Ref,
    group: Ref,
    index: number,
    source: Ref,
  ) => change6(vm, file, Membership.block6 + +!blocks, group, index, source),

  [`setInterface4(${FILE}I)V`]: ({ vm }, file: Ref, address: number) =>
    set(vm, file, Option.multicastInterface4, ipv4Of(address)),
  [`getInterface4(${FILE})I`]: ({ vm }, file: Ref) =>
    ints(get(vm, file, Option.multicastInterface4)).reduce((bits, byte) => (bits << 8) | byte),
  [`setInterface6(${FILE}I)V`]: ({ vm }, file: Ref, index: number) =>
    set(vm, file, Option.multicastInterface6, ints(index)),
  [`getInterface6(${FILE})I`]: ({ vm }, file: Ref) => get(vm, file, Option.multicastInterface6),
});
