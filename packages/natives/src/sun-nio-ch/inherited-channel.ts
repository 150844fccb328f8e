import type { Ref } from '@zerospot/arena';
import {
  AddressFamily,
  Errno,
  natives,
  nothingToDo,
  type SocketAddress,
  SocketType,
  type Vm,
} from '@zerospot/runtime';
import { closeDescriptor } from '../java-io/file-descriptor.js';
import { decodeEndpoint, newInetAddress } from '../java-net/addresses.js';
import { platformBytes } from '../system/environment.js';
import { errnoOf, ioException, failureOf, orIoException, orUndefined } from '../system/errors.js';
import { intOption, Option } from '../system/socket-options.js';
import { newPath } from './unix-domain-sockets.js';

const UNKNOWN = -1;
/** The class numbers them from 1. */
const FAMILIES = [AddressFamily.ipv4, AddressFamily.ipv6, AddressFamily.unix];

function peerOf(vm: Vm, socket: number): SocketAddress | undefined {
  return orUndefined(() => vm.host.network.peerAddress(socket));
}

/** `System.inheritedChannel`: the socket that inetd or systemd has given as standard input. */
export const inheritedChannelNatives = natives('sun/nio/ch/InheritedChannel', {
  'initIDs()V': nothingToDo,

  'open0(Ljava/lang/String;I)I': ({ vm }, nullDevice: Ref) =>
    orIoException(
      () => vm.host.files.open(platformBytes(vm, nullDevice), { access: 'readWrite' }) as number,
    ),
  'dup(I)I': ({ vm }, descriptor: number) => {
    try {
      return vm.host.files.duplicate(descriptor);
    } catch (error) {
      // A stream that leads to JavaScript has no descriptor, and is no socket.
      if ([Errno.ESPIPE, Errno.ENOTSUP].includes(errnoOf(error))) return UNKNOWN;
      throw ioException(failureOf(error).message);
    }
  },
  // It only ever makes a standard stream the null device, which is how the Host closes one.
  'dup2(II)V': ({ vm }, _nullDevice: number, stream: number) => closeDescriptor(vm, stream),
  'close0(I)V': ({ vm }, descriptor: number) => closeDescriptor(vm, descriptor),

  'soType0(I)I': ({ vm }, socket: number) =>
    orUndefined(() => {
      const type = intOption(vm, socket, Option.type);
      // A connection stays as it is, since it is also standard output, and children may inherit it.
      if (type === SocketType.datagram || intOption(vm, socket, Option.isListening))
        vm.host.network.adopt(socket);
      return type;
    }) ?? UNKNOWN,

  'addressFamily(I)I': ({ vm }, socket: number) =>
    FAMILIES.indexOf(orIoException(() => vm.host.network.localAddress(socket))[0]) + 1 || UNKNOWN,
  'isConnected(I)Z': ({ vm }, socket: number) => peerOf(vm, socket) !== undefined,

  *'inetPeerAddress0(I)Ljava/net/InetAddress;'(thread, socket: number) {
    const peer = peerOf(thread.vm, socket);
    return peer ? (yield* newInetAddress(thread, decodeEndpoint(peer))).ref : 0;
  },
  'peerPort0(I)I': ({ vm }, socket: number) => {
    const peer = peerOf(vm, socket);
    return peer ? decodeEndpoint(peer).port : UNKNOWN;
  },
  'unixPeerAddress0(I)[B': ({ vm }, socket: number) => {
    const peer = peerOf(vm, socket);
    return peer ? newPath(vm, peer) : 0;
  },
});
