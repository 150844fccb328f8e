import { readFileSync } from 'node:fs';
import {
  AddressFamily,
  type ByteString,
  type InterfaceAddress,
  type InterfaceStatus,
} from '@zerospot/runtime';
import { attempt, ignoreFailure } from '../host/system.js';
import { cFunction, copyFrom, pointerAt, stringAt, systemCall } from './libc.js';

const getAddresses = systemCall('int getifaddrs(void *)');
const freeAddresses = cFunction<void>('void freeifaddrs(intptr_t)');

/** The members of `struct ifaddrs`, each in 8 bytes. */
const enum Member {
  next,
  name,
  flags,
  address,
  mask,
  broadcast,
}
const IFF_BROADCAST = 0x2n;

/** The `ioctl` requests that fill in a `struct ifreq`, after the name with which it begins. */
const enum Request {
  flags = 0x8913,
  mtu = 0x8921,
  hardwareAddress = 0x8927,
  index = 0x8933,
}
const NAME_BYTES = 16;
const REQUEST_BYTES = 40;

/** The address in the `struct sockaddr` at a pointer, if there is one, and of IPv4. */
function ipv4At(pointer: bigint): Uint8Array | undefined {
  const head = new Uint8Array(8);
  if (pointer !== 0n) copyFrom(head, pointer, head.length);
  return head[0] === AddressFamily.ipv4 ? head.slice(4) : undefined;
}

function ipv4Addresses(): InterfaceAddress[] {
  const addresses: InterfaceAddress[] = [];
  const first = new BigInt64Array(1);
  getAddresses(first);
  for (let entry = first[0]; entry !== 0n; entry = pointerAt(entry)) {
    const member = (index: Member): bigint => pointerAt(entry + BigInt(8 * index));
    const address = ipv4At(member(Member.address));
    if (address === undefined) continue;
    const mask = Buffer.from(ipv4At(member(Member.mask))!).readInt32BE();
    addresses.push({
      interfaceName: stringAt(member(Member.name)),
      address,
      prefixLength: Math.clz32(~mask),
      broadcast:
        member(Member.flags) & IFF_BROADCAST ? ipv4At(member(Member.broadcast)) : undefined,
    });
  }
  freeAddresses(first[0]);
  return addresses;
}

/** From the list that `java` reads, since `getifaddrs` has another order and programs take the first. */
function ipv6Addresses(): InterfaceAddress[] {
  const list = ignoreFailure(() => attempt(() => readFileSync('/proc/net/if_inet6', 'latin1')));
  return Array.from(list?.match(/.+/g) ?? [], (line) => {
    const [address, , prefixLength, , , interfaceName] = line.split(/ +/);
    return {
      interfaceName,
      address: Uint8Array.from(Buffer.from(address, 'hex')),
      prefixLength: parseInt(prefixLength, 16),
    };
  });
}

export function interfaceAddresses(): InterfaceAddress[] {
  return [...ipv4Addresses(), ...ipv6Addresses()];
}

export function interfaceStatus(
  name: ByteString,
  ioctl: (request: number, record: Buffer) => void,
): InterfaceStatus {
  const ask = (request: Request): Buffer => {
    const record = Buffer.alloc(REQUEST_BYTES);
    record.write(name, 0, NAME_BYTES - 1, 'latin1');
    ioctl(request, record);
    return record.subarray(NAME_BYTES);
  };
  return {
    index: ask(Request.index).readInt32LE(),
    flags: ask(Request.flags).readUInt16LE(),
    mtu: ask(Request.mtu).readInt32LE(),
    hardwareAddress: ask(Request.hardwareAddress).subarray(2, 8),
  };
}
