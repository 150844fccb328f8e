import {
  AddressFamily,
  type ByteString,
  Errno,
  HostError,
  type InterfaceAddress,
  type InterfaceStatus,
  type Network,
  type SocketAddress,
  type SocketOption,
  SocketType,
} from '@zerospot/runtime';
import { type HostContext, resolvePath } from '../host/descriptors.js';
import { unless } from '../host/system.js';
import type { LinuxFiles } from './files.js';
import { close, nonBlockingCall, O_CLOEXEC, O_NONBLOCK, systemCall } from './libc.js';
import { interfaceAddresses, interfaceStatus } from './network-interfaces.js';

const openSocket = systemCall('int socket(int, int, int)');
const duplicate = systemCall('int dup3(int, int, int)');
const ioctl = systemCall('int ioctl(int, unsigned long, void *)');
const bind = systemCall('int bind(int, void *, uint32_t)');
const listen = systemCall('int listen(int, int)');
const accept = nonBlockingCall('int accept4(int, void *, void *, int)');
const connect = systemCall('int connect(int, void *, uint32_t)');
const shutDown = systemCall('int shutdown(int, int)');
const getLocalAddress = systemCall('int getsockname(int, void *, void *)');
const getPeerAddress = systemCall('int getpeername(int, void *, void *)');
const getOption = systemCall('int getsockopt(int, int, int, void *, void *)');
const setOption = systemCall('int setsockopt(int, int, int, void *, uint32_t)');
const send = nonBlockingCall('long sendto(int, void *, size_t, int, void *, uint32_t)');
const receive = nonBlockingCall('long recvfrom(int, void *, size_t, int, void *, void *)');

/** SOCK_CLOEXEC and SOCK_NONBLOCK. */
const FLAGS = O_CLOEXEC | O_NONBLOCK;
const MSG_OOB = 0x1;
const MSG_DONTWAIT = 0x40;
const FIONBIO = 0x5421;
const SIOCOUTQ = 0x5411;
/** Of `struct sockaddr_storage`, and of `struct sockaddr_un`. */
const ADDRESS_BYTES = 128;
const UNIX_ADDRESS_BYTES = 110;

/** Sockets by libc. None of them blocks in the kernel. */
export class LinuxNetwork implements Network {
  /** Where the kernel leaves an address, and its length. */
  private readonly address = new Uint8Array(ADDRESS_BYTES);
  private readonly length = new Int32Array(1);

  constructor(
    private readonly context: HostContext,
    private readonly files: LinuxFiles,
  ) {}

  open(family: AddressFamily, type: SocketType, protocol: number = 0): number {
    return this.files.adopt(openSocket(family, type | FLAGS, protocol));
  }

  adopt(socket: number): void {
    ioctl(socket, FIONBIO, Int32Array.of(1));
    this.files.adopt(socket);
  }

  replace(socket: number, other: number): void {
    duplicate(other, socket, O_CLOEXEC);
    this.files.poller.release(socket);
  }

  bind(socket: number, address: SocketAddress): void {
    const resolved = this.resolve(address);
    bind(socket, resolved, resolved.length);
  }

  listen(socket: number, backlog: number): void {
    listen(socket, backlog);
  }

  accept(socket: number): ReturnType<Network['accept']> {
    // A connection that ended while it was queued is no failure of the server's.
    const accepted = unless(Errno.ECONNABORTED, () =>
      accept(socket, this.address, this.room(), FLAGS),
    );
    if (accepted === undefined) return undefined;
    return { socket: this.files.adopt(accepted), peer: this.taken() };
  }

  connect(socket: number, address: SocketAddress): boolean {
    const resolved = this.resolve(address);
    return unless(Errno.EINPROGRESS, () => connect(socket, resolved, resolved.length)) === 0;
  }

  shutDown(socket: number, how: number): void {
    shutDown(socket, how);
  }

  localAddress(socket: number): SocketAddress {
    getLocalAddress(this.files.system(socket), this.address, this.room());
    return this.taken();
  }

  peerAddress(socket: number): SocketAddress {
    getPeerAddress(socket, this.address, this.room());
    return this.taken();
  }

  option(socket: number, [level, name]: SocketOption, ints: number): readonly number[] {
    const value = new Int32Array(ints);
    getOption(socket, level, name, value, this.room(value.byteLength));
    return [...value];
  }

  setOption(socket: number, [level, name]: SocketOption, value: Uint8Array): void {
    setOption(socket, level, name, value, value.length);
  }

  send(socket: number, bytes: Uint8Array, target: SocketAddress): number | undefined {
    return send(socket, bytes, bytes.length, 0, target, target.length);
  }

  sendUrgent(socket: number, byte: number): number | undefined {
    return send(socket, Uint8Array.of(byte), 1, MSG_OOB | MSG_DONTWAIT, null, 0);
  }

  receive(socket: number, into: Uint8Array): ReturnType<Network['receive']> {
    const count = receive(socket, into, into.length, 0, this.address, this.room());
    return count === undefined ? undefined : { count, sender: this.taken() };
  }

  unsentBytes(socket: number): number {
    ioctl(socket, SIOCOUTQ, this.length);
    return this.length[0];
  }

  interfaceAddresses(): readonly InterfaceAddress[] {
    return interfaceAddresses();
  }

  interfaceStatus(name: ByteString): InterfaceStatus {
    // Any socket will do to ask through.
    const socket = openSocket(AddressFamily.unix, SocketType.datagram | FLAGS, 0);
    try {
      return interfaceStatus(name, (request, record) => ioctl(socket, request, record));
    } finally {
      close(socket);
    }
  }

  private room(bytes: number = ADDRESS_BYTES): Int32Array {
    this.length[0] = bytes;
    return this.length;
  }

  private taken(): SocketAddress {
    return this.address.slice(0, this.length[0]);
  }

  /** A Unix-domain socket's relative path starts from the VM's working directory. */
  private resolve(address: SocketAddress): SocketAddress {
    if (address[0] !== AddressFamily.unix) return address;
    const bytes = Buffer.from(address).toString('latin1');
    const resolved = Buffer.from(
      bytes.slice(0, 2) + resolvePath(this.context, bytes.slice(2)),
      'latin1',
    );
    if (resolved.length > UNIX_ADDRESS_BYTES) throw new HostError(Errno.ENAMETOOLONG);
    return resolved;
  }
}
