import type { Ref } from '@zerospot/arena';
import {
  AddressFamily,
  JavaError,
  natives,
  type SocketAddress,
  SocketType,
  type Vm,
} from '@zerospot/runtime';
import { descriptorOf } from '../java-io/file-descriptor.js';
import { connect, orSocketException, Sockets, withSocketException } from '../system/sockets.js';
import { accept } from './net.js';

const FILE = 'Ljava/io/FileDescriptor;';
/** In `struct sockaddr_un` the path follows the family. `java` leaves two of its 108 bytes unused. */
const PATH_OFFSET = 2;
const LONGEST_PATH = 106;

function addressOf(vm: Vm, path: Ref): SocketAddress {
  const bytes = vm.objects.bytes(path);
  if (bytes.length > LONGEST_PATH)
    throw new JavaError('java/net/SocketException', 'Unix domain path too long');
  return Uint8Array.of(AddressFamily.unix, 0, ...bytes, 0);
}

/** The bytes of an address's path: none if the socket is unnamed. */
export function newPath(vm: Vm, address: SocketAddress): Ref {
  const end = address.indexOf(0, PATH_OFFSET);
  return vm.objects.newByteArray(address.subarray(PATH_OFFSET, end < 0 ? undefined : end));
}

export const unixDomainSocketNatives = natives('sun/nio/ch/UnixDomainSockets', {
  'init()Z': () => true,

  'socket0()I': ({ vm }) =>
    vm
      .attachment(Sockets)
      .add(orSocketException(() => vm.host.network.open(AddressFamily.unix, SocketType.stream))),

  [`bind0(${FILE}[B)V`]: ({ vm }, file: Ref, path: Ref) =>
    orSocketException(() => vm.host.network.bind(descriptorOf(vm, file), addressOf(vm, path))),

  [`connect0(${FILE}[B)I`]: (thread, file: Ref, path: Ref) =>
    withSocketException(connect(thread, descriptorOf(thread.vm, file), addressOf(thread.vm, path))),

  *[`accept0(${FILE}${FILE}[Ljava/lang/Object;)I`](thread, file: Ref, newFile: Ref, result: Ref) {
    const array = thread.handle(result);
    const peer = yield* accept(thread, file, newFile);
    if (typeof peer === 'number') return peer;
    thread.vm.objects.setElement(array.ref, 0, newPath(thread.vm, peer));
    return 1;
  },

  [`localAddress0(${FILE})[B`]: ({ vm }, file: Ref) =>
    newPath(
      vm,
      orSocketException(() => vm.host.network.localAddress(descriptorOf(vm, file))),
    ),
});
