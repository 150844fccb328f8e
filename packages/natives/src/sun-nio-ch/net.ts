import type { Ref } from '@zerospot/arena';
import {
  AddressFamily,
  Errno,
  JavaCalls,
  JavaError,
  type JavaThread,
  natives,
  nothingToDo,
  Readiness,
  type Routine,
  type SocketAddress,
  SocketType,
  type Vm,
} from '@zerospot/runtime';
import { descriptorField, descriptorOf } from '../java-io/file-descriptor.js';
import {
  decodeEndpoint,
  encodeEndpoint,
  type Endpoint,
  mappedToIpv6,
  newInetAddress,
  readInetAddress,
} from '../java-net/addresses.js';
import { isIpv6Available } from '../java-net/ip-stack.js';
import { jdkOf } from '../library/release.js';
import { errnoOf, succeeds, withIoException } from '../system/errors.js';
import { isSupported, Option, setIntOption } from '../system/socket-options.js';
import {
  awaitEvents,
  connect,
  finishConnect,
  orSocketException,
  PollEvent,
  socketException,
  Sockets,
  whenSocketReady,
  withSocketException,
} from '../system/sockets.js';

const FILE = 'Ljava/io/FileDescriptor;';
const ADDRESS = 'Ljava/net/InetAddress;';

function openSocket(vm: Vm, isIpv6: boolean, isStream: boolean, reusesAddress: boolean): number {
  const family = isIpv6 ? AddressFamily.ipv6 : AddressFamily.ipv4;
  const socket = vm.host.network.open(family, isStream ? SocketType.stream : SocketType.datagram);
  // A kernel that lacks one of these has no need of it.
  const set = (option: keyof typeof Option, value: number): boolean =>
    succeeds(() => setIntOption(vm, socket, Option[option], value));
  if (isIpv6) set('ipv6Only', 0);
  if (reusesAddress) set('reuseAddress', 1);
  if (!isStream) {
    // Otherwise it would hear the groups that other sockets have joined.
    if (!isIpv6) set('multicastAll4', 0);
    else if (jdkOf(vm).release >= 25) set('multicastAll6', 0);
    if (isIpv6) set('multicastHops', 1);
  }
  return vm.attachment(Sockets).add(socket);
}

function socketAddressOf(vm: Vm, isIpv6: boolean, inetAddress: Ref, port: number): SocketAddress {
  const { ip, scope } = readInetAddress(vm, inetAddress);
  if (isIpv6 || ip.length === 4)
    return encodeEndpoint({ ip: isIpv6 ? mappedToIpv6(ip) : ip, scope, port });
  const subject = jdkOf(vm).release >= 25 ? 'IPv6 protocol' : 'Protocol';
  throw new JavaError('java/net/SocketException', `${subject} family unavailable`);
}

function endpointOf(vm: Vm, file: Ref, end: 'localAddress' | 'peerAddress'): Endpoint {
  return decodeEndpoint(orSocketException(() => vm.host.network[end](descriptorOf(vm, file))));
}

/** As `accept(2)`: puts the new socket into `newFile`, and gives its peer. Or else it gives an `IoStatus`. */
export function* accept(
  thread: JavaThread,
  file: Ref,
  newFile: Ref,
): Routine<SocketAddress | number> {
  const { vm } = thread;
  const [server, holder] = [descriptorOf(vm, file), thread.handle(newFile)];
  let peer: SocketAddress | undefined;
  const status = yield* withIoException(
    whenSocketReady(thread, server, Readiness.read, () => {
      const accepted = vm.host.network.accept(server);
      peer = accepted?.peer;
      return accepted?.socket;
    }),
  );
  if (peer) descriptorField.set(vm, holder.ref, vm.attachment(Sockets).add(status));
  return peer ?? status;
}

/** TCP's sockets, and what UDP's share with them. */
export const netNatives = natives('sun/nio/ch/Net', {
  'initIDs()V': nothingToDo,
  'pollinValue()S': () => Readiness.read,
  'polloutValue()S': () => Readiness.write,
  'pollconnValue()S': () => Readiness.write,
  'pollerrValue()S': () => PollEvent.error,
  'pollhupValue()S': () => PollEvent.hangUp,
  'pollnvalValue()S': () => PollEvent.invalid,
  'isIPv6Available0()Z': isIpv6Available,
  'isReusePortAvailable0()Z': ({ vm }) => isSupported(vm, Option.reusePort),
  // Only Windows has the one, and needs the other.
  'isExclusiveBindAvailable()I': () => -1,
  'shouldShutdownWriteBeforeClose0()Z': () => false,

  'socket0(ZZZZ)I': ({ vm }, isIpv6: boolean, isStream: boolean, reusesAddress: boolean) =>
    orSocketException(() => openSocket(vm, isIpv6, isStream, reusesAddress)),

  [`bind0(${FILE}ZZ${ADDRESS}I)V`]: (
    { vm },
    file: Ref,
    isIpv6: boolean,
    _isExclusive: boolean,
    address: Ref,
    port: number,
  ) =>
    orSocketException(() =>
      vm.host.network.bind(descriptorOf(vm, file), socketAddressOf(vm, isIpv6, address, port)),
    ),

  [`listen(${FILE}I)V`]: ({ vm }, file: Ref, backlog: number) =>
    orSocketException(() => vm.host.network.listen(descriptorOf(vm, file), backlog)),

  *[`accept(${FILE}${FILE}[Ljava/net/InetSocketAddress;)I`](
    thread,
    file: Ref,
    newFile: Ref,
    result: Ref,
  ) {
    const array = thread.handle(result);
    const peer = yield* accept(thread, file, newFile);
    if (typeof peer === 'number') return peer;
    const endpoint = decodeEndpoint(peer);
    const values = [(yield* newInetAddress(thread, endpoint)).ref, endpoint.port];
    const address = yield* JavaCalls.construct(
      thread,
      'java/net/InetSocketAddress',
      `(${ADDRESS}I)V`,
      values,
    );
    thread.vm.objects.setElement(array.ref, 0, address.ref);
    return 1;
  },

  [`connect0(Z${FILE}${ADDRESS}I)I`]: (
    thread,
    isIpv6: boolean,
    file: Ref,
    address: Ref,
    port: number,
  ) => {
    const { vm } = thread;
    return withSocketException(
      connect(thread, descriptorOf(vm, file), socketAddressOf(vm, isIpv6, address, port)),
    );
  },

  [`pollConnect(${FILE}J)Z`]: (thread, file: Ref, millis: bigint) =>
    withSocketException(finishConnect(thread, descriptorOf(thread.vm, file), Number(millis))),

  [`poll(${FILE}IJ)I`]: (thread, file: Ref, events: number, millis: bigint) =>
    withSocketException(awaitEvents(thread, descriptorOf(thread.vm, file), events, Number(millis))),

  [`shutdown(${FILE}I)V`]: ({ vm }, file: Ref, how: number) => {
    try {
      vm.host.network.shutDown(descriptorOf(vm, file), how);
    } catch (error) {
      if (errnoOf(error) !== Errno.ENOTCONN) throw socketException(error);
    }
  },

  [`localPort(${FILE})I`]: ({ vm }, file: Ref) => endpointOf(vm, file, 'localAddress').port,
  [`remotePort(${FILE})I`]: ({ vm }, file: Ref) => endpointOf(vm, file, 'peerAddress').port,
  *[`localInetAddress(${FILE})${ADDRESS}`](thread, file: Ref) {
    return (yield* newInetAddress(thread, endpointOf(thread.vm, file, 'localAddress'))).ref;
  },
  *[`remoteInetAddress(${FILE})${ADDRESS}`](thread, file: Ref) {
    return (yield* newInetAddress(thread, endpointOf(thread.vm, file, 'peerAddress'))).ref;
  },

  [`available(${FILE})I`]: ({ vm }, file: Ref) =>
    orSocketException(() => vm.host.files.available(descriptorOf(vm, file))),

  [`sendOOB(${FILE}B)I`]: (thread, file: Ref, byte: number) => {
    const socket = descriptorOf(thread.vm, file);
    const send = (): number | undefined => thread.vm.host.network.sendUrgent(socket, byte);
    return withIoException(whenSocketReady(thread, socket, Readiness.write, send));
  },
});
