import type { Ref } from '@zerospot/arena';
import {
  AddressFamily,
  Errno,
  JavaError,
  type NativeTable,
  natives,
  Readiness,
  type Routine,
} from '@zerospot/runtime';
import { descriptorOf } from '../java-io/file-descriptor.js';
import { Layout } from '../java-net/addresses.js';
import { errnoOf, orIoException, withIoException } from '../system/errors.js';
import { orSocketException, whenSocketReady, withSocketException } from '../system/sockets.js';
import { transferNatives } from './transfers.js';

const FILE = 'Ljava/io/FileDescriptor;';
const LONGEST_DATAGRAM = 65536;

/** A refusal is the answer to an earlier datagram. */
function* withPortUnreachable(routine: Routine<number>): Routine<number> {
  try {
    return yield* routine;
  } catch (error) {
    throw errnoOf(error) === Errno.ECONNREFUSED
      ? new JavaError('java/net/PortUnreachableException')
      : error;
  }
}

/** A channel gets a new socket if `disconnect` has left the old one at another address. */
const replacement: NativeTable['methods'] = {
  [`dup0(${FILE}${FILE})V`]: ({ vm }, other: Ref, file: Ref) =>
    orIoException(() => vm.host.network.replace(descriptorOf(vm, file), descriptorOf(vm, other))),
};

/** UDP, for `DatagramChannel` and so for `DatagramSocket`. Java itself encodes its addresses. */
export const datagramNatives: NativeTable[] = [
  natives('sun/nio/ch/DatagramChannelImpl', {
    [`send0(${FILE}JIJI)I`]: (
      thread,
      file: Ref,
      data: bigint,
      length: number,
      target: bigint,
      targetLength: number,
    ) => {
      const { host, nativeMemory } = thread.vm;
      const socket = descriptorOf(thread.vm, file);
      const bytes = nativeMemory.read(Number(data), Math.min(length, LONGEST_DATAGRAM));
      const address = nativeMemory.read(Number(target), targetLength);
      const send = (): number | undefined => host.network.send(socket, bytes, address);
      return withSocketException(
        withPortUnreachable(whenSocketReady(thread, socket, Readiness.write, send)),
      );
    },

    [`receive0(${FILE}JIJZ)I`]: (
      thread,
      file: Ref,
      data: bigint,
      length: number,
      sender: bigint,
      isConnected: boolean,
    ) => {
      const { host, nativeMemory } = thread.vm;
      const socket = descriptorOf(thread.vm, file);
      const fill = (into: Uint8Array): number | undefined => {
        try {
          const datagram = host.network.receive(socket, into);
          if (datagram) nativeMemory.write(Number(sender), datagram.sender);
          return datagram?.count;
        } catch (error) {
          // It is left over from before a `disconnect`.
          if (!isConnected && errnoOf(error) === Errno.ECONNREFUSED) return fill(into);
          throw error;
        }
      };
      const receive = (): number | undefined =>
        nativeMemory.receive(Number(data), Math.min(length, LONGEST_DATAGRAM), fill);
      return withSocketException(
        withPortUnreachable(whenSocketReady(thread, socket, Readiness.read, receive)),
      );
    },

    // An address of no family dissolves the association.
    [`disconnect0(${FILE}Z)V`]: ({ vm }, file: Ref) =>
      void orSocketException(() =>
        vm.host.network.connect(descriptorOf(vm, file), new Uint8Array(Layout.ipv6Size)),
      ),
  }),

  natives('sun/nio/ch/DatagramDispatcher', {
    ...transferNatives((routine) => withIoException(withPortUnreachable(routine))),
    ...replacement,
  }),
  // Where release 17 has it.
  natives('sun/nio/ch/FileDispatcherImpl', replacement),

  natives('sun/nio/ch/NativeSocketAddress', {
    'AFINET()I': () => AddressFamily.ipv4,
    'AFINET6()I': () => AddressFamily.ipv6,
    'sizeofSockAddr4()I': () => Layout.ipv4Size,
    'sizeofSockAddr6()I': () => Layout.ipv6Size,
    'sizeofFamily()I': () => Layout.port - Layout.family,
    'offsetFamily()I': () => Layout.family,
    'offsetSin4Port()I': () => Layout.port,
    'offsetSin4Addr()I': () => Layout.ipv4,
    'offsetSin6Port()I': () => Layout.port,
    'offsetSin6Addr()I': () => Layout.ipv6,
    'offsetSin6ScopeId()I': () => Layout.scope,
    'offsetSin6FlowInfo()I': () => Layout.flow,
  }),
];
