import type { Ref } from '@zerospot/arena';
import { JavaError, type NativeTable, natives, nothingToDo } from '@zerospot/runtime';
import { platformBytes } from '../system/environment.js';
import { orIoException } from '../system/errors.js';

export function noSockets(): never {
  throw new JavaError('java/net/SocketException', 'zerospot does not support sockets');
}

function absent(): boolean {
  return false;
}

/**
 * Sockets and selectors are not supported. Their classes initialise, so that programs which only
 * mention them run, and opening one throws an IOException that says why.
 */
export const socketNatives: NativeTable[] = [
  natives('sun/nio/ch/Net', {
    'initIDs()V': nothingToDo,
    'pollinValue()S': () => 0x1,
    'polloutValue()S': () => 0x4,
    'pollconnValue()S': () => 0x4,
    'pollerrValue()S': () => 0x8,
    'pollhupValue()S': () => 0x10,
    'pollnvalValue()S': () => 0x20,
    'isExclusiveBindAvailable()I': () => -1,
    'isIPv6Available0()Z': absent,
    'isReusePortAvailable0()Z': absent,
    'shouldShutdownWriteBeforeClose0()Z': absent,
    'socket0(ZZZZ)I': noSockets,
  }),
  natives('sun/nio/ch/UnixDomainSockets', { 'init()Z': () => true, 'socket0()I': noSockets }),
  // Standard input is never taken for a socket, so no channel is inherited.
  natives('sun/nio/ch/InheritedChannel', {
    'initIDs()V': nothingToDo,
    'dup(I)I': ({ vm }, descriptor: number) =>
      orIoException(() => vm.host.files.duplicate(descriptor)),
    'open0(Ljava/lang/String;I)I': ({ vm }, path: Ref) =>
      orIoException(
        () => vm.host.files.open(platformBytes(vm, path), { access: 'readWrite' }) as number,
      ),
    'soType0(I)I': () => -1,
    'close0(I)V': ({ vm }, descriptor: number) =>
      orIoException(() => vm.host.files.close(descriptor)),
  }),
  natives('sun/nio/ch/EPoll', {
    'eventSize()I': () => 12,
    'eventsOffset()I': () => 0,
    'dataOffset()I': () => 4,
    'create()I': noSockets,
  }),
  natives('java/net/DatagramPacket', { 'init()V': nothingToDo }),
  natives('java/net/PlainSocketImpl', {
    'initProto()V': nothingToDo,
    'socketCreate(ZZ)V': noSockets,
  }),
  natives('java/net/PlainDatagramSocketImpl', {
    'init()V': nothingToDo,
    'datagramSocketCreate()V': noSockets,
  }),
  natives('jdk/net/LinuxSocketOptions', {
    'keepAliveOptionsSupported0()Z': absent,
    'quickAckSupported0()Z': absent,
    'incomingNapiIdSupported0()Z': absent,
  }),
  natives('sun/net/spi/DefaultProxySelector', { 'init()Z': absent }),
];
