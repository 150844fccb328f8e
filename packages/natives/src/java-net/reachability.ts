import {
  AddressFamily,
  Errno,
  type JavaThread,
  Readiness,
  type Routine,
  SocketType,
} from '@zerospot/runtime';
import { errnoOf, orUndefined } from '../system/errors.js';
import { Option, setIntOption } from '../system/socket-options.js';
import {
  awaitEvents,
  finishConnect,
  orSocketException,
  socketException,
} from '../system/sockets.js';
import { decodeEndpoint, encodeEndpoint, sameAddress, type ScopedAddress } from './addresses.js';

/** The arguments of `InetAddress.isReachable`. */
interface Probe {
  readonly target: ScopedAddress;
  readonly source: ScopedAddress | undefined;
  readonly timeoutMillis: number;
  /** 0 for the system's default. */
  readonly hops: number;
}

/** RFC 792 and RFC 4443. */
const IPV4 = { family: AddressFamily.ipv4, icmp: 1, request: 8, reply: 0, hops: Option.timeToLive };
const IPV6 = { family: AddressFamily.ipv6, icmp: 58, request: 128, reply: 129, hops: Option.hops };
type Version = typeof IPV4 | typeof IPV6;

const ECHO_PORT = 7;
const RESEND_MILLIS = 1000;
const UNREACHABLE = [
  Errno.ENETUNREACH,
  Errno.EHOSTUNREACH,
  Errno.EAFNOSUPPORT,
  Errno.EADDRNOTAVAIL,
  Errno.EINVAL,
  Errno.ETIMEDOUT,
];

/** A type, a code, a checksum (RFC 1071, which for IPv6 the kernel replaces), an id and a sequence number. */
function echoRequest(type: number, id: number, sequence: number): Uint8Array {
  const checksum = 0xffff - (((type << 8) + id + sequence) % 0xffff);
  return Uint8Array.of(type, 0, checksum >> 8, checksum, id >> 8, id, sequence >> 8, sequence);
}

function* answersEcho(
  thread: JavaThread,
  socket: number,
  version: Version,
  probe: Probe,
): Routine<boolean> {
  const { vm } = thread;
  const { network } = vm.host;
  const { target } = probe;
  const id = vm.host.platform().processId & 0xffff;
  const packet = new Uint8Array(128);
  const deadline = thread.deadlineIn(probe.timeoutMillis);
  let sequence = 0;
  do {
    const request = echoRequest(version.request, id, ++sequence & 0xffff);
    network.send(socket, request, encodeEndpoint({ ...target, port: 0 }));
    const until = Math.min(deadline, thread.deadlineIn(RESEND_MILLIS));
    // A raw socket sees all of the machine's ICMP, and IPv4's with the header.
    while (
      yield* awaitEvents(thread, socket, Readiness.read, Math.max(0, until - vm.uptimeMillis))
    ) {
      const sender = network.receive(socket, packet)?.sender;
      const at = version === IPV4 ? 4 * (packet[0] & 0xf) : 0;
      if (
        sender &&
        packet[at] === version.reply &&
        ((packet[at + 4] << 8) | packet[at + 5]) === id
      ) {
        if (!target.ip.some(Boolean) || sameAddress(decodeEndpoint(sender).ip, target.ip))
          return true;
      }
      if (vm.uptimeMillis >= until) break;
    }
  } while (vm.uptimeMillis < deadline);
  return false;
}

/** Pings if the process may, and else tries TCP's echo port, where a refusal is an answer too. */
export function* isReachable(thread: JavaThread, probe: Probe): Routine<boolean> {
  const { vm } = thread;
  const { network, files } = vm.host;
  const { target, source, hops, timeoutMillis } = probe;
  const version = target.ip.length === 4 ? IPV4 : IPV6;
  const raw = orUndefined(() => network.open(version.family, SocketType.raw, version.icmp));
  const socket = raw ?? orSocketException(() => network.open(version.family, SocketType.stream));
  try {
    if (hops > 0) setIntOption(vm, socket, version.hops, hops);
    if (source)
      orSocketException(() => network.bind(socket, encodeEndpoint({ ...source, port: 0 })));
    if (raw !== undefined) return yield* answersEcho(thread, raw, version, probe);
    const isConnected = network.connect(socket, encodeEndpoint({ ...target, port: ECHO_PORT }));
    return isConnected || (yield* finishConnect(thread, socket, timeoutMillis));
  } catch (error) {
    if (errnoOf(error) === Errno.ECONNREFUSED) return true;
    if (UNREACHABLE.includes(errnoOf(error))) return false;
    throw socketException(error);
  } finally {
    files.close(socket);
  }
}
