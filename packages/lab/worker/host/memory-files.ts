import {
  Errno,
  type Files,
  HostError,
  type Job,
  type OpenOptions,
  unsupported,
  type Whence,
} from '@zerospot/runtime';
import { type FileTree, FileType, type Inode, nanosNow } from './file-tree.js';
import type { Terminal } from './terminal.js';

const DESCRIPTOR_LIMIT = 1024;
const NULL_DEVICE = '/dev/null';
/** The most that `getRandomValues` gives at once. */
const ENTROPY_BYTES = 65536;

interface OpenFile {
  readonly inode: Inode;
  readonly path: string;
  readonly options: OpenOptions;
  /** Which of the Terminal's streams it is, if any. */
  readonly stream?: 'in' | 'out' | 'err';
  position: number;
}

/** The Host's `files` over a FileTree, with a Terminal for the standard streams. */
export class MemoryFiles implements Files {
  private readonly files = new Map<number, OpenFile>();

  constructor(
    private readonly tree: FileTree,
    private readonly terminal: Terminal,
  ) {
    tree.makeDirectories('/dev');
    for (const path of [NULL_DEVICE, '/dev/random', '/dev/urandom'])
      tree.create(path, FileType.device, 0o666);
    for (const stream of ['in', 'out', 'err'] as const) this.add({ ...this.nullFile(), stream });
  }

  at(descriptor: number): OpenFile {
    const file = this.files.get(descriptor);
    if (!file) throw new HostError(Errno.EBADF);
    return file;
  }

  open(name: string, options: OpenOptions): number {
    const { tree } = this;
    if (options.direct) throw unsupported('direct I/O');
    const { path, inode: existing } = tree.find(name);
    const isNew = options.create && (!existing || options.exclusive);
    const inode = isNew
      ? tree.create(path, FileType.regular, options.mode ?? 0o666)
      : tree.get(path);
    const isDirectory = inode.type === FileType.directory;
    if (isDirectory && options.access !== 'read') throw new HostError(Errno.EISDIR);
    if (!isDirectory && options.directory) throw new HostError(Errno.ENOTDIR);
    if (!isNew) inode.checkAccess({ read: 4, write: 2, readWrite: 6 }[options.access]);
    if (options.truncate && options.access !== 'read') tree.resize(inode, 0);
    return this.add({ inode, path, options, position: 0 });
  }

  duplicate(descriptor: number): number {
    return this.add(this.at(descriptor));
  }

  close(descriptor: number): void {
    this.at(descriptor);
    if (descriptor <= 2) this.files.set(descriptor, this.nullFile());
    else this.files.delete(descriptor);
  }

  read(descriptor: number, into: Uint8Array, position?: bigint): number | undefined {
    const file = this.at(descriptor);
    const { inode, options, stream, path } = file;
    if (stream === 'in') return this.terminal.read(into);
    if (stream || options.access === 'write') throw new HostError(Errno.EBADF);
    if (inode.type === FileType.directory) throw new HostError(Errno.EISDIR);
    const bytes =
      inode.type === FileType.device && path !== NULL_DEVICE
        ? crypto.getRandomValues(new Uint8Array(Math.min(into.length, ENTROPY_BYTES)))
        : inode.read(Number(position ?? file.position), into.length);
    into.set(bytes);
    if (position === undefined) file.position += bytes.length;
    return bytes.length;
  }

  write(descriptor: number, bytes: Uint8Array, position?: bigint): number {
    const file = this.at(descriptor);
    const { inode, options, stream } = file;
    if (stream === 'in' || options.access === 'read') throw new HostError(Errno.EBADF);
    if (stream) this.terminal.write(stream, bytes);
    if (inode.type === FileType.device) return bytes.length;
    const start = options.append ? inode.size : Number(position ?? file.position);
    this.tree.resize(inode, Math.max(inode.size, start + bytes.length));
    inode.bytes.set(bytes, start);
    inode.modifiedNanos = nanosNow();
    if (position === undefined) file.position = start + bytes.length;
    return bytes.length;
  }

  /** Only standard input ever blocks. */
  notifyWhenReady(descriptor: number): void {
    this.terminal.notifyWhenReady(descriptor);
  }

  available(descriptor: number): number {
    const { inode, position, stream } = this.at(descriptor);
    return stream === 'in' ? this.terminal.available : Math.max(0, inode.size - position);
  }

  seek(descriptor: number, offset: bigint, from: Whence): bigint {
    const file = this.at(descriptor);
    if (file.stream) throw new HostError(Errno.ESPIPE);
    const target =
      Number(offset) + { start: 0, current: file.position, end: file.inode.size }[from];
    if (target < 0) throw new HostError(Errno.EINVAL);
    return BigInt((file.position = target));
  }

  truncate(descriptor: number, size: bigint): void {
    const { inode, options } = this.at(descriptor);
    if (size < 0n || options.access === 'read' || inode.type !== FileType.regular)
      throw new HostError(Errno.EINVAL);
    this.tree.resize(inode, Number(size));
  }

  /** There is no device, so the job is done already. */
  sync(descriptor: number): Job<void> {
    this.at(descriptor);
    return { channel: descriptor };
  }

  isAppending(descriptor: number): boolean {
    return this.at(descriptor).options.append ?? false;
  }

  isTerminal(): boolean {
    return false;
  }

  openPipe(): never {
    throw unsupported('pipes');
  }

  setEcho(): never {
    throw unsupported("turning a terminal's echo off");
  }

  limit(): number {
    return DESCRIPTOR_LIMIT;
  }

  private nullFile(): OpenFile {
    return {
      inode: this.tree.get(NULL_DEVICE),
      path: NULL_DEVICE,
      options: { access: 'readWrite' },
      position: 0,
    };
  }

  private add(file: OpenFile): number {
    let descriptor = 0;
    while (this.files.has(descriptor)) descriptor++;
    if (descriptor === DESCRIPTOR_LIMIT) throw new HostError(Errno.EMFILE);
    this.files.set(descriptor, file);
    return descriptor;
  }
}
