import { AddressFamily, type SocketOption, SocketType, type Vm } from '@zerospot/runtime';
import { succeeds } from './errors.js';

/** The levels of Linux's options. */
export const enum Level {
  ipv4 = 0,
  socket = 1,
  tcp = 6,
  ipv6 = 41,
}

/** The options that natives name. The class library knows the numbers of the standard ones. */
export const Option = {
  reuseAddress: [Level.socket, 2],
  type: [Level.socket, 3],
  error: [Level.socket, 4],
  sendBuffer: [Level.socket, 7],
  receiveBuffer: [Level.socket, 8],
  linger: [Level.socket, 13],
  reusePort: [Level.socket, 15],
  peerCredentials: [Level.socket, 17],
  isListening: [Level.socket, 30],
  incomingNapiId: [Level.socket, 56],
  keepAliveTime: [Level.tcp, 4],
  keepAliveInterval: [Level.tcp, 5],
  keepAliveProbes: [Level.tcp, 6],
  quickAck: [Level.tcp, 12],
  timeToLive: [Level.ipv4, 2],
  discoverMtu4: [Level.ipv4, 10],
  multicastInterface4: [Level.ipv4, 32],
  multicastAll4: [Level.ipv4, 49],
  hops: [Level.ipv6, 16],
  multicastInterface6: [Level.ipv6, 17],
  multicastHops: [Level.ipv6, 18],
  discoverMtu6: [Level.ipv6, 23],
  ipv6Only: [Level.ipv6, 26],
  multicastAll6: [Level.ipv6, 29],
} satisfies Record<string, SocketOption>;

/** C's ints, as the bytes of an option's value. */
export function ints(...values: number[]): Uint8Array {
  return new Uint8Array(Int32Array.from(values).buffer);
}

export function intOption({ host }: Vm, socket: number, option: SocketOption): number {
  return host.network.option(socket, option, 1)[0];
}

export function setIntOption(
  { host }: Vm,
  socket: number,
  option: SocketOption,
  value: number,
): void {
  host.network.setOption(socket, option, ints(value));
}

/** Whether this kernel's TCP sockets have an option. */
export function isSupported(vm: Vm, option: SocketOption): boolean {
  return succeeds(() => {
    const socket = vm.host.network.open(AddressFamily.ipv4, SocketType.stream);
    try {
      intOption(vm, socket, option);
    } finally {
      vm.host.files.close(socket);
    }
  });
}
