import type { ByteString } from './bytes.js';
import type { Job } from './job.js';

/** The kinds of socket address, as Linux numbers them. */
export enum AddressFamily {
  unspecified = 0,
  unix = 1,
  ipv4 = 2,
  ipv6 = 10,
}

/** The kinds of socket, as Linux numbers them. */
export enum SocketType {
  stream = 1,
  datagram = 2,
  raw = 3,
}

/** A `struct sockaddr` of any family, as Linux lays it out. `java.nio` reads and writes those itself. */
export type SocketAddress = Uint8Array;

/** Four bytes or sixteen. */
export type IpAddress = Uint8Array;

/** The level and the name of one of Linux's socket options. */
export type SocketOption = readonly [level: number, name: number];

/** One address of one of the machine's network interfaces. */
export interface InterfaceAddress {
  /** An alias has a name such as `eth0:1`. */
  readonly interfaceName: ByteString;
  readonly address: IpAddress;
  readonly prefixLength: number;
  readonly broadcast?: IpAddress;
}

/** What the kernel knows of a network interface. */
export interface InterfaceStatus {
  readonly index: number;
  /** Linux's `IFF_` flags. */
  readonly flags: number;
  readonly mtu: number;
  /** Six bytes, all 0 if it has none. */
  readonly hardwareAddress: Uint8Array;
}

/**
 * Sockets. They are descriptors, which `Files` reads, writes, waits for and closes. A call that would
 * block gives undefined.
 */
export interface Network {
  open(family: AddressFamily, type: SocketType, protocol?: number): number;
  /** Prepares a socket that the process has inherited for `accept`, or for datagrams. */
  adopt(socket: number): void;
  /** As `dup2(2)`: closes a socket, and makes its number lead to another. */
  replace(socket: number, other: number): void;
  bind(socket: number, address: SocketAddress): void;
  listen(socket: number, backlog: number): void;
  accept(socket: number): { readonly socket: number; readonly peer: SocketAddress } | undefined;
  /**
   * False if it is under way: the socket becomes writable at its end. It fails with EAGAIN while a
   * Unix-domain server's queue is full.
   */
  connect(socket: number, address: SocketAddress): boolean;
  /** 0 ends reading, 1 writing and 2 both. */
  shutDown(socket: number, how: number): void;
  localAddress(socket: number): SocketAddress;
  peerAddress(socket: number): SocketAddress;
  /** An option's value, as so many ints. */
  option(socket: number, option: SocketOption, ints: number): readonly number[];
  setOption(socket: number, option: SocketOption, value: Uint8Array): void;
  /** Sends one datagram, and gives its length. */
  send(socket: number, bytes: Uint8Array, target: SocketAddress): number | undefined;
  /** Sends one byte of TCP's urgent data, and gives 1. */
  sendUrgent(socket: number, byte: number): number | undefined;
  /** Takes one datagram. What does not fit is lost. */
  receive(
    socket: number,
    into: Uint8Array,
  ): { readonly count: number; readonly sender: SocketAddress } | undefined;
  /** How many of the bytes that were written the peer has yet to acknowledge. */
  unsentBytes(socket: number): number;
  /** In the kernel's order, IPv4's first. */
  interfaceAddresses(): readonly InterfaceAddress[];
  interfaceStatus(name: ByteString): InterfaceStatus;
}

/** The system's resolver. The message of a failure is `gai_strerror`'s. */
export interface Names {
  /** As `getaddrinfo(3)`, in its order. */
  addressesOf(name: string, family: AddressFamily): Job<readonly IpAddress[]>;
  /** As `getnameinfo(3)`. It fails if the address has no name. */
  nameOf(address: IpAddress): Job<string>;
}
