import type { Ref } from '@zerospot/arena';
import {
  AddressFamily,
  type Handle,
  type IpAddress,
  JavaError,
  javaField,
  type JavaThread,
  type NativeTable,
  natives,
  nonNull,
  nothingToDo,
  type Routine,
} from '@zerospot/runtime';
import { platformString } from '../system/environment.js';
import { failureOf } from '../system/errors.js';
import { awaitJob } from '../system/jobs.js';
import { newArrayOf, newInetAddress, sameAddress } from './addresses.js';
import { IpStack, isIpv6Available } from './ip-stack.js';
import { isReachable } from './reachability.js';

const INET_ADDRESS = 'java/net/InetAddress';
const UNKNOWN_HOST = 'java/net/UnknownHostException';
const LOOK_UP = `lookupAllHostAddr(Ljava/lang/String;)[L${INET_ADDRESS};`;

/** The bits of `InetAddressResolver.LookupPolicy`. */
const enum Policy {
  ipv4 = 1,
  ipv6 = 2,
  both = 3,
  ipv4First = 4,
  ipv6First = 8,
}

/** Release 17 has no policies. Its field is 0 for IPv4 first, 1 for IPv6 first and 2 for the system's order. */
const preferenceField = javaField(INET_ADDRESS, 'preferIPv6Address');
const ORDERS = [Policy.ipv4First, Policy.ipv6First, 0];

function familyOf(policy: number): AddressFamily {
  if ((policy & Policy.both) === Policy.both) return AddressFamily.unspecified;
  return policy & Policy.ipv4 ? AddressFamily.ipv4 : AddressFamily.ipv6;
}

function* lookUp(thread: JavaThread, host: Ref, policy: number): Routine<Ref> {
  const { vm } = thread;
  const name = vm.strings.read(nonNull(host));
  let found: readonly IpAddress[];
  try {
    found = yield* awaitJob(thread, vm.host.names.addressesOf(name, familyOf(policy)));
  } catch (error) {
    throw new JavaError(UNKNOWN_HOST, `${name}: ${failureOf(error).message}`);
  }
  const order = policy & Policy.ipv4First ? 1 : policy & Policy.ipv6First ? -1 : 0;
  const distinct = found
    .filter((ip, index) => found.findIndex((other) => sameAddress(ip, other)) === index)
    .sort((one, other) => order * (one.length - other.length));
  const addresses: Handle[] = [];
  for (const ip of distinct) addresses.push(yield* newInetAddress(thread, { ip }, name));
  return newArrayOf(vm, INET_ADDRESS, addresses);
}

const eitherVersion: NativeTable['methods'] = {
  'getLocalHostName()Ljava/lang/String;': ({ vm }) => platformString(vm, vm.host.hostName()),

  *'getHostByAddr([B)Ljava/lang/String;'(thread, _self: Ref, bytes: Ref) {
    const { host, objects, strings } = thread.vm;
    try {
      return strings.create(
        yield* awaitJob(thread, host.names.nameOf(objects.bytes(bytes).slice())),
      );
    } catch (error) {
      failureOf(error);
      throw new JavaError(UNKNOWN_HOST);
    }
  },
};

const copyOf = ({ vm }: JavaThread, bytes: Ref): IpAddress => vm.objects.bytes(bytes).slice();

export const inetAddressNatives: NativeTable[] = [
  natives(INET_ADDRESS, {
    'init()V': nothingToDo,
    'isIPv4Available()Z': ({ vm }) => vm.attachment(IpStack).has(AddressFamily.ipv4),
    'isIPv6Supported()Z': isIpv6Available,
  }),
  natives('java/net/Inet4Address', { 'init()V': nothingToDo }),
  natives('java/net/Inet6Address', { 'init()V': nothingToDo }),
  natives('java/net/InetAddressImplFactory', { 'isIPv6Supported()Z': isIpv6Available }),

  natives('java/net/Inet4AddressImpl', {
    ...eitherVersion,
    [LOOK_UP]: (thread, _self: Ref, host: Ref) => lookUp(thread, host, Policy.ipv4),
    'isReachable0([BI[BI)Z': (
      thread,
      _self: Ref,
      ip: Ref,
      timeoutMillis: number,
      source: Ref,
      hops: number,
    ) =>
      isReachable(thread, {
        target: { ip: copyOf(thread, ip) },
        source: source ? { ip: copyOf(thread, source) } : undefined,
        timeoutMillis,
        hops,
      }),
  }),

  natives('java/net/Inet6AddressImpl', {
    ...eitherVersion,
    [LOOK_UP]: (thread, _self: Ref, host: Ref) =>
      lookUp(thread, host, Policy.both | ORDERS[preferenceField.getStatic(thread.vm)]),
    [`lookupAllHostAddr(Ljava/lang/String;I)[L${INET_ADDRESS};`]: (
      thread,
      _self: Ref,
      host: Ref,
      policy: number,
    ) => lookUp(thread, host, policy),
    'isReachable0([BII[BII)Z': (
      thread,
      _self: Ref,
      ip: Ref,
      scope: number,
      timeoutMillis: number,
      source: Ref,
      hops: number,
      sourceScope: number,
    ) =>
      isReachable(thread, {
        target: { ip: copyOf(thread, ip), scope },
        source: source ? { ip: copyOf(thread, source), scope: sourceScope } : undefined,
        timeoutMillis,
        hops,
      }),
  }),
];
