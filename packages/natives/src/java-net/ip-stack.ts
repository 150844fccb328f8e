import {
  AddressFamily,
  Errno,
  JavaCalls,
  type JavaThread,
  type Routine,
  SocketType,
  type Vm,
} from '@zerospot/runtime';
import { errnoOf, orUndefined } from '../system/errors.js';

/** Which versions of IP the class library is to use. */
export class IpStack {
  private usesIpv6: boolean | undefined;

  constructor(private readonly vm: Vm) {}

  has(family: AddressFamily): boolean {
    const { network, files } = this.vm.host;
    try {
      files.close(network.open(family, SocketType.stream));
      return true;
    } catch (error) {
      // A Host with no sockets still looks up IPv4's addresses.
      return family === AddressFamily.ipv4 && errnoOf(error) !== Errno.EAFNOSUPPORT;
    }
  }

  /** The first answer stays, whatever becomes of the property. */
  *isIpv6Available(thread: JavaThread): Routine<boolean> {
    if (this.usesIpv6 === undefined) {
      const property = this.vm.strings.create('java.net.preferIPv4Stack');
      const prefersIpv4 = yield* JavaCalls.callStatic(
        thread,
        'java/lang/Boolean',
        'getBoolean',
        '(Ljava/lang/String;)Z',
        [property],
      );
      this.usesIpv6 ??= !prefersIpv4 && this.canUseIpv6();
    }
    return this.usesIpv6;
  }

  private canUseIpv6(): boolean {
    const { network } = this.vm.host;
    // A socket that was inherited as standard input decides the family.
    if (orUndefined(() => network.localAddress(0))?.[0] === AddressFamily.ipv4) return false;
    const addresses = orUndefined(() => network.interfaceAddresses()) ?? [];
    return addresses.some(({ address }) => address.length === 16) && this.has(AddressFamily.ipv6);
  }
}

export const isIpv6Available = (thread: JavaThread): Routine<boolean> =>
  thread.vm.attachment(IpStack).isIpv6Available(thread);
