import type { NativeTable } from '@zerospot/runtime';
import { netConfigurationNatives } from './java-net/configuration.js';
import { inetAddressNatives } from './java-net/inet-address.js';
import { networkInterfaceNatives } from './java-net/network-interface.js';
import { linuxSocketOptionNatives } from './jdk-net/linux-socket-options.js';
import { datagramNatives } from './sun-nio-ch/datagram-channel-impl.js';
import { inheritedChannelNatives } from './sun-nio-ch/inherited-channel.js';
import { netOptionNatives } from './sun-nio-ch/net-options.js';
import { netNatives } from './sun-nio-ch/net.js';
import { selectorNatives } from './sun-nio-ch/selectors.js';
import { socketDispatcherNatives } from './sun-nio-ch/socket-dispatcher.js';
import { unixDomainSocketNatives } from './sun-nio-ch/unix-domain-sockets.js';

/** The natives of sockets, selectors and names, for every release: later ones only add a few. */
export const networkNatives: NativeTable[] = [
  ...netConfigurationNatives,
  ...inetAddressNatives,
  networkInterfaceNatives,
  linuxSocketOptionNatives,
  ...datagramNatives,
  inheritedChannelNatives,
  netOptionNatives,
  netNatives,
  ...selectorNatives,
  ...socketDispatcherNatives,
  unixDomainSocketNatives,
];
