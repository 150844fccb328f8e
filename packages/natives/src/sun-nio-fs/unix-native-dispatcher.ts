import type { Ref } from '@zerospot/arena';
import {
  type ByteString,
  describeErrno,
  Errno,
  type FileTarget,
  HostError,
  initializeClass,
  javaField,
  type JavaThread,
  type OpenOptions,
  type Vm,
} from '@zerospot/runtime';
import { Channels } from '../system/channel-io.js';
import { newBytes } from '../system/environment.js';
import { succeeds } from '../system/errors.js';
import { openFile } from '../system/files.js';
import { HandleTable } from '../system/handle-table.js';
import { pathAt, unixNatives } from './unix-exception.js';
import { storeFileSystemStatus, storeStatus } from './unix-file-attributes.js';

const ATTRIBUTES = 'Lsun/nio/fs/UnixFileAttributes;';
const NANOS_PER_MICRO = 1000n;
/** `AT_FDCWD`. */
const WORKING_DIRECTORY = -100;

/** The bits of `UnixNativeDispatcher.capabilities`. To release 25, bit 3 means `attributes`. */
const enum Capability {
  openAt = 1 << 1,
  futimes = 1 << 2,
  futimens = 1 << 3,
  lutimes = 1 << 4,
  attributes = 1 << 5,
  birthTime = 1 << 16,
}

/** Flags as every Linux has them. `O_NOFOLLOW` and `O_DIRECT` depend on the processor. */
const enum Flag {
  accessMask = 0o3,
  create = 0o100,
  exclusive = 0o200,
  truncate = 0o1000,
  append = 0o2000,
  dataSync = 0o10000,
  sync = 0o4000000,
  atNoFollow = 0x100,
  atRemoveDirectory = 0x200,
}
const noFollowFlag = javaField('sun/nio/fs/UnixConstants', 'O_NOFOLLOW');
const directFlag = javaField('sun/nio/fs/UnixConstants', 'O_DIRECT');
const ACCESS_MODES = ['read', 'write', 'readWrite'] as const;

/** A `DIR`: the names that are left, last first, and the descriptor that it was made from. */
class Directories extends HandleTable<{ names: ByteString[]; descriptor?: number }> {}

function openOptions(vm: Vm, flags: number, mode: number): OpenOptions {
  const has = (flag: number): boolean => (flags & flag) !== 0;
  return {
    access: ACCESS_MODES[flags & Flag.accessMask],
    create: has(Flag.create),
    exclusive: has(Flag.exclusive),
    truncate: has(Flag.truncate),
    append: has(Flag.append),
    sync: has(Flag.sync),
    dataSync: has(Flag.dataSync),
    noFollow: has(noFollowFlag.getStatic(vm)),
    direct: has(directFlag.getStatic(vm)),
    mode,
  };
}

/** A path as the `*at` calls take it: relative to an open directory. */
export function pathIn(vm: Vm, directory: number, address: bigint): ByteString {
  const path = pathAt(vm, address);
  return path.startsWith('/') || directory === WORKING_DIRECTORY
    ? path
    : `${vm.host.paths.descriptorPath(directory)}/${path}`;
}

/** The same, for a call whose flags may say that a last link is not to be followed. */
export function targetIn(vm: Vm, directory: number, address: bigint, flags: number): FileTarget {
  const path = pathIn(vm, directory, address);
  return flags & Flag.atNoFollow ? { link: path } : path;
}

function openDirectory(vm: Vm, path: ByteString, descriptor?: number): bigint {
  return vm
    .attachment(Directories)
    .add({ names: [...vm.host.paths.list(path)].reverse(), descriptor });
}

function nameOf(kind: 'user' | 'group'): (thread: JavaThread, id: number) => Ref {
  return ({ vm }, id) => {
    const name = vm.host.accounts.nameOf(kind, id);
    if (name === undefined) throw new HostError(Errno.ENOENT);
    return newBytes(vm, name);
  };
}

function idOf(kind: 'user' | 'group'): (thread: JavaThread, name: bigint) => number {
  return ({ vm }, name) => vm.host.accounts.idOf(kind, pathAt(vm, name)) ?? -1;
}

function unlessBlocked(count: number): number {
  if (count < 0) throw new HostError(Errno.EAGAIN);
  return count;
}

export const unixNativeDispatcherNatives = unixNatives('sun/nio/fs/UnixNativeDispatcher', {
  *'init()I'(thread) {
    const { vm } = thread;
    // Its constants are inlined wherever they are used, so nothing else would give them values.
    yield* initializeClass(thread, noFollowFlag.resolve(vm).holder);
    const hasOpenAt = succeeds(() => vm.host.paths.checkAccess('/proc/self/fd', 0));
    const times =
      Capability.futimes | Capability.futimens | Capability.lutimes | Capability.birthTime;
    return times | Capability.attributes | (hasOpenAt ? Capability.openAt : 0);
  },
  'getcwd()[B': ({ vm }) => newBytes(vm, vm.host.paths.realPath('.')),
  'strerror(I)[B': ({ vm }, errno: number) => newBytes(vm, describeErrno(errno)),

  'open0(JII)I': (thread, path: bigint, flags: number, mode: number) =>
    openFile(thread, pathAt(thread.vm, path), openOptions(thread.vm, flags, mode)),
  'openat0(IJII)I': (thread, directory: number, path: bigint, flags: number, mode: number) =>
    openFile(thread, pathIn(thread.vm, directory, path), openOptions(thread.vm, flags, mode)),
  'dup(I)I': ({ vm }, descriptor: number) => vm.host.files.duplicate(descriptor),
  'close0(I)V': ({ vm }, descriptor: number) => vm.attachment(Channels).close(descriptor),
  *'read(IJI)I'(thread, descriptor: number, address: bigint, length: number) {
    const { vm } = thread;
    return unlessBlocked(
      yield* vm.attachment(Channels).read(thread, descriptor, Number(address), length),
    );
  },
  *'write(IJI)I'(thread, descriptor: number, address: bigint, length: number) {
    const { vm } = thread;
    const bytes = vm.nativeMemory.read(Number(address), length);
    return unlessBlocked(yield* vm.attachment(Channels).write(thread, descriptor, bytes));
  },

  'link0(JJ)V': ({ vm }, existing: bigint, path: bigint) =>
    vm.host.paths.link(pathAt(vm, existing), pathAt(vm, path)),
  'symlink0(JJ)V': ({ vm }, target: bigint, path: bigint) =>
    vm.host.paths.symbolicLink(pathAt(vm, target), pathAt(vm, path)),
  'readlink0(J)[B': ({ vm }, path: bigint) =>
    newBytes(vm, vm.host.paths.readLink(pathAt(vm, path))),
  'realpath0(J)[B': ({ vm }, path: bigint) =>
    newBytes(vm, vm.host.paths.realPath(pathAt(vm, path))),
  'unlink0(J)V': ({ vm }, path: bigint) => vm.host.paths.unlink(pathAt(vm, path)),
  'unlinkat0(IJI)V': ({ vm }, directory: number, path: bigint, flags: number) =>
    flags & Flag.atRemoveDirectory
      ? vm.host.paths.removeDirectory(pathIn(vm, directory, path))
      : vm.host.paths.unlink(pathIn(vm, directory, path)),
  'rename0(JJ)V': ({ vm }, from: bigint, to: bigint) =>
    vm.host.paths.rename(pathAt(vm, from), pathAt(vm, to)),
  'renameat0(IJIJ)V': (
    { vm },
    fromDirectory: number,
    from: bigint,
    toDirectory: number,
    to: bigint,
  ) => vm.host.paths.rename(pathIn(vm, fromDirectory, from), pathIn(vm, toDirectory, to)),
  'mkdir0(JI)V': ({ vm }, path: bigint, mode: number) =>
    vm.host.paths.makeDirectory(pathAt(vm, path), mode),
  'rmdir0(J)V': ({ vm }, path: bigint) => vm.host.paths.removeDirectory(pathAt(vm, path)),
  'mknod0(JIJ)V': ({ vm }, path: bigint, mode: number, device: bigint) =>
    vm.host.paths.makeNode(pathAt(vm, path), mode, device),

  'opendir0(J)J': ({ vm }, path: bigint) => openDirectory(vm, pathAt(vm, path)),
  'fdopendir(I)J': ({ vm }, descriptor: number) =>
    openDirectory(vm, vm.host.paths.descriptorPath(descriptor), descriptor),
  'readdir(J)[B': ({ vm }, directory: bigint) => {
    const { names } = vm.attachment(Directories).get(directory);
    // The name goes only once its array is made, since that may have to be tried again.
    const name = names.length === 0 ? 0 : newBytes(vm, names[names.length - 1]);
    names.pop();
    return name;
  },
  'closedir(J)V': ({ vm }, directory: bigint) => {
    const { descriptor } = vm.attachment(Directories).remove(directory);
    if (descriptor !== undefined) vm.host.files.close(descriptor);
  },

  [`stat0(J${ATTRIBUTES})V`]: ({ vm }, path: bigint, result: Ref) =>
    storeStatus(vm, result, vm.host.paths.status(pathAt(vm, path))),
  [`lstat0(J${ATTRIBUTES})V`]: ({ vm }, path: bigint, result: Ref) =>
    storeStatus(vm, result, vm.host.paths.status({ link: pathAt(vm, path) })),
  [`fstat(I${ATTRIBUTES})V`]: ({ vm }, descriptor: number, result: Ref) =>
    storeStatus(vm, result, vm.host.paths.status(descriptor)),
  [`fstatat0(IJI${ATTRIBUTES})V`]: (
    { vm },
    directory: number,
    name: bigint,
    flags: number,
    result: Ref,
  ) => storeStatus(vm, result, vm.host.paths.status(targetIn(vm, directory, name, flags))),
  'stat1(J)I': ({ vm }, path: bigint) => vm.host.paths.modeOf(pathAt(vm, path)),
  'statvfs0(JLsun/nio/fs/UnixFileStoreAttributes;)V': ({ vm }, path: bigint, result: Ref) =>
    storeFileSystemStatus(vm, result, vm.host.paths.fileSystemStatus(pathAt(vm, path))),
  'access0(JI)V': ({ vm }, path: bigint, mode: number) =>
    vm.host.paths.checkAccess(pathAt(vm, path), mode),
  'exists0(J)Z': ({ vm }, path: bigint) =>
    succeeds(() => vm.host.paths.checkAccess(pathAt(vm, path), 0)),

  'chown0(JII)V': ({ vm }, path: bigint, user: number, group: number) =>
    vm.host.paths.setOwner(pathAt(vm, path), user, group),
  'lchown0(JII)V': ({ vm }, path: bigint, user: number, group: number) =>
    vm.host.paths.setOwner({ link: pathAt(vm, path) }, user, group),
  'fchown(III)V': ({ vm }, descriptor: number, user: number, group: number) =>
    vm.host.paths.setOwner(descriptor, user, group),
  'chmod0(JI)V': ({ vm }, path: bigint, mode: number) =>
    vm.host.paths.setMode(pathAt(vm, path), mode),
  'fchmod(II)V': ({ vm }, descriptor: number, mode: number) =>
    vm.host.paths.setMode(descriptor, mode),

  'utimes0(JJJ)V': ({ vm }, path: bigint, accessed: bigint, modified: bigint) =>
    vm.host.paths.setTimes(
      pathAt(vm, path),
      accessed * NANOS_PER_MICRO,
      modified * NANOS_PER_MICRO,
    ),
  'lutimes0(JJJ)V': ({ vm }, path: bigint, accessed: bigint, modified: bigint) =>
    vm.host.paths.setTimes(
      { link: pathAt(vm, path) },
      accessed * NANOS_PER_MICRO,
      modified * NANOS_PER_MICRO,
    ),
  'futimes(IJJ)V': ({ vm }, descriptor: number, accessed: bigint, modified: bigint) =>
    vm.host.paths.setTimes(descriptor, accessed * NANOS_PER_MICRO, modified * NANOS_PER_MICRO),
  'futimens(IJJ)V': ({ vm }, descriptor: number, accessed: bigint, modified: bigint) =>
    vm.host.paths.setTimes(descriptor, accessed, modified),

  'getpwuid(I)[B': nameOf('user'),
  'getgrgid(I)[B': nameOf('group'),
  'getpwnam0(J)I': idOf('user'),
  'getgrnam0(J)I': idOf('group'),

  'fgetxattr0(IJJI)I': ({ vm }, descriptor: number, name: bigint, value: bigint, length: number) =>
    vm.nativeMemory.receive(Number(value), length, (into) =>
      vm.host.attributes.read(descriptor, pathAt(vm, name), into),
    ),
  'flistxattr(IJI)I': ({ vm }, descriptor: number, list: bigint, length: number) =>
    vm.nativeMemory.receive(Number(list), length, (into) =>
      vm.host.attributes.readNames(descriptor, into),
    ),
  'fsetxattr0(IJJI)V': ({ vm }, descriptor: number, name: bigint, value: bigint, length: number) =>
    vm.host.attributes.write(
      descriptor,
      pathAt(vm, name),
      vm.nativeMemory.read(Number(value), length),
    ),
  'fremovexattr0(IJ)V': ({ vm }, descriptor: number, name: bigint) =>
    vm.host.attributes.remove(descriptor, pathAt(vm, name)),
});
