import type { Ref } from '@zerospot/arena';
import {
  AddressFamily,
  type Handle,
  type IpAddress,
  JavaCalls,
  javaField,
  type JavaThread,
  type Routine,
  type SocketAddress,
  type Vm,
} from '@zerospot/runtime';

const holderField = javaField('java/net/InetAddress', 'holder');
const ipv4Field = javaField('java/net/InetAddress$InetAddressHolder', 'address');
export const holder6Field = javaField('java/net/Inet6Address', 'holder6');
const ipv6Field = javaField('java/net/Inet6Address$Inet6AddressHolder', 'ipaddress');
const scopeField = javaField('java/net/Inet6Address$Inet6AddressHolder', 'scope_id');

/** Byte offsets in `struct sockaddr_in` and `struct sockaddr_in6`, and their sizes. */
export const enum Layout {
  family = 0,
  port = 2,
  ipv4 = 4,
  ipv4Size = 16,
  flow = 4,
  ipv6 = 8,
  scope = 24,
  ipv6Size = 28,
}

/** How an IPv6 socket names an IPv4 address: these bytes, and then its four. */
const MAPPED_PREFIX = [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff];

/** An IP address, and for IPv6 the index of the interface that it belongs to, or 0. */
export interface ScopedAddress {
  readonly ip: IpAddress;
  readonly scope?: number;
}

/** One end of a connection. */
export interface Endpoint extends ScopedAddress {
  readonly port: number;
}

/** Java keeps an IPv4 address in an int. */
export function ipv4Of(bits: number): IpAddress {
  return Uint8Array.of(bits >> 24, bits >> 16, bits >> 8, bits);
}

export function sameAddress(one: IpAddress, other: IpAddress): boolean {
  return one.length === other.length && one.every((byte, index) => byte === other[index]);
}

/** The same address for an IPv6 socket. IPv4's wildcard becomes IPv6's, which covers both. */
export function mappedToIpv6(ip: IpAddress): IpAddress {
  if (ip.length === 16) return ip;
  return ip.some(Boolean) ? Uint8Array.of(...MAPPED_PREFIX, ...ip) : new Uint8Array(16);
}

export function encodeEndpoint({ ip, scope = 0, port }: Endpoint): SocketAddress {
  const isIpv4 = ip.length === 4;
  const address = new Uint8Array(isIpv4 ? Layout.ipv4Size : Layout.ipv6Size);
  address.set([isIpv4 ? AddressFamily.ipv4 : AddressFamily.ipv6, 0, port >> 8, port]);
  address.set(ip, isIpv4 ? Layout.ipv4 : Layout.ipv6);
  if (scope > 0) address.set([scope, scope >> 8, scope >> 16, scope >> 24], Layout.scope);
  return address;
}

export function decodeEndpoint(address: SocketAddress): Endpoint {
  const port = (address[Layout.port] << 8) | address[Layout.port + 1];
  if (address[Layout.family] === AddressFamily.ipv4)
    return { ip: address.slice(Layout.ipv4, Layout.ipv4 + 4), port };
  const isMapped = MAPPED_PREFIX.every((byte, index) => byte === address[Layout.ipv6 + index]);
  const ip = address.slice(Layout.ipv6 + (isMapped ? MAPPED_PREFIX.length : 0), Layout.scope);
  const scope = address.subarray(Layout.scope).reduceRight((bits, byte) => (bits << 8) | byte);
  return { ip, scope, port };
}

export function readInetAddress(vm: Vm, inetAddress: Ref): ScopedAddress {
  if (vm.objects.klassOf(inetAddress).name !== 'java/net/Inet6Address')
    return { ip: ipv4Of(ipv4Field.get(vm, holderField.get(vm, inetAddress))) };
  const holder = holder6Field.get(vm, inetAddress);
  return {
    ip: vm.objects.bytes(ipv6Field.get(vm, holder)).slice(),
    scope: scopeField.get(vm, holder),
  };
}

export function newInetAddress(
  thread: JavaThread,
  { ip, scope }: ScopedAddress,
  name?: string,
): Routine<Handle> {
  const { objects, strings } = thread.vm;
  const values = [strings.createOrNull(name), objects.newByteArray(ip)];
  return ip.length === 4
    ? JavaCalls.construct(thread, 'java/net/Inet4Address', '(Ljava/lang/String;[B)V', values)
    : JavaCalls.construct(thread, 'java/net/Inet6Address', '(Ljava/lang/String;[BI)V', [
        ...values,
        scope || -1,
      ]);
}

export function newArrayOf({ objects }: Vm, component: string, elements: readonly Handle[]): Ref {
  return objects.newObjectArray(
    component,
    elements.map(({ ref }) => ref),
  );
}
