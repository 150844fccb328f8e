import {
  Errno,
  HostError,
  JavaError,
  javaLang,
  type NativeTable,
  natives,
  type SocketOption,
} from '@zerospot/runtime';
import { failureOf } from '../system/errors.js';
import { intOption, isSupported, Option, setIntOption } from '../system/socket-options.js';

/** `IP_PMTUDISC_DO`. Its opposite, `IP_PMTUDISC_DONT`, is 0. */
const NEVER_FRAGMENT = 2;

function orException<Result>(call: () => Result): Result {
  try {
    return call();
  } catch (error) {
    const { errno, message } = failureOf(error);
    if (errno !== Errno.ENOPROTOOPT) throw new JavaError('java/net/SocketException', message);
    throw javaLang('UnsupportedOperationException', 'unsupported socket option');
  }
}

/** The getter and the setter of an option that is an int or a boolean. */
function accessors(name: string, type: 'I' | 'Z', option: SocketOption): NativeTable['methods'] {
  return {
    [`get${name}0(I)${type}`]: ({ vm }, socket: number) =>
      orException(() => intOption(vm, socket, option)),
    [`set${name}0(I${type})V`]: ({ vm }, socket: number, value: number | boolean) =>
      orException(() => setIntOption(vm, socket, option, +value)),
  };
}

const discoverMtu = (isIpv6: boolean): SocketOption =>
  isIpv6 ? Option.discoverMtu6 : Option.discoverMtu4;

/** `jdk.net.ExtendedSocketOptions`. */
export const linuxSocketOptionNatives = natives('jdk/net/LinuxSocketOptions', {
  'keepAliveOptionsSupported0()Z': ({ vm }) => isSupported(vm, Option.keepAliveTime),
  ...accessors('TcpKeepAliveTime', 'I', Option.keepAliveTime),
  ...accessors('TcpKeepAliveIntvl', 'I', Option.keepAliveInterval),
  ...accessors('TcpKeepAliveProbes', 'I', Option.keepAliveProbes),
  'quickAckSupported0()Z': ({ vm }) => isSupported(vm, Option.quickAck),
  ...accessors('QuickAck', 'Z', Option.quickAck),
  'incomingNapiIdSupported0()Z': ({ vm }) => isSupported(vm, Option.incomingNapiId),
  'getIncomingNapiId0(I)I': ({ vm }, socket: number) =>
    orException(() => intOption(vm, socket, Option.incomingNapiId)),

  'getIpDontFragment0(IZ)Z': ({ vm }, socket: number, isIpv6: boolean) =>
    orException(() => intOption(vm, socket, discoverMtu(isIpv6))) === NEVER_FRAGMENT,
  'setIpDontFragment0(IZZ)V': ({ vm }, socket: number, isOn: boolean, isIpv6: boolean) =>
    orException(() => {
      // An IPv6 socket sends to IPv4's addresses too.
      for (const option of new Set([discoverMtu(isIpv6), Option.discoverMtu4]))
        setIntOption(vm, socket, option, isOn ? NEVER_FRAGMENT : 0);
    }),

  'getSoPeerCred0(I)J': ({ vm }, socket: number) =>
    orException(() => {
      const [, user, group] = vm.host.network.option(socket, Option.peerCredentials, 3);
      if (user === -1) throw new HostError(Errno.ENOTCONN);
      return (BigInt(user) << 32n) | BigInt(group >>> 0);
    }),
});
