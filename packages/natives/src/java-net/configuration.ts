import {
  JavaError,
  type JavaThread,
  type NativeTable,
  natives,
  nothingToDo,
} from '@zerospot/runtime';
import { platformString } from '../system/environment.js';
import { readSystemFile } from '../system/files.js';

/** One end of the range of ephemeral ports, or -1 for the library's default. */
function ephemeralPort(end: 0 | 1): (thread: JavaThread) => number {
  return ({ vm }) =>
    Number(
      readSystemFile(vm.host, '/proc/sys/net/ipv4/ip_local_port_range')?.split(/\s+/)[end] ?? -1,
    );
}

function refuse(property: string): () => never {
  return () => {
    const message = `zerospot does not support the sockets of JDK 12 and earlier: remove -D${property}`;
    throw new JavaError('java/net/SocketException', message);
  };
}

/** What `java.net` asks of the system's settings, and the old implementations that 17 can be told to use. */
export const netConfigurationNatives: NativeTable[] = [
  natives('sun/net/PortConfig', {
    'getLower0()I': ephemeralPort(0),
    'getUpper0()I': ephemeralPort(1),
  }),
  natives('sun/net/dns/ResolverConfigurationImpl', {
    'fallbackDomain0()Ljava/lang/String;': ({ vm }) => {
      const domain = /\.(.*)/.exec(vm.host.hostName())?.[1];
      return domain === undefined ? 0 : platformString(vm, domain);
    },
  }),
  // As on a machine with no GNOME libraries, the desktop's proxy settings are not read.
  natives('sun/net/spi/DefaultProxySelector', { 'init()Z': () => false }),
  natives('java/net/DatagramPacket', { 'init()V': nothingToDo }),
  natives('java/net/PlainSocketImpl', {
    'initProto()V': nothingToDo,
    'socketCreate(ZZ)V': refuse('jdk.net.usePlainSocketImpl'),
  }),
  natives('java/net/PlainDatagramSocketImpl', {
    'init()V': nothingToDo,
    'datagramSocketCreate()V': refuse('jdk.net.usePlainDatagramSocketImpl'),
  }),
];
