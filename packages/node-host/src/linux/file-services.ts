import { type Attributes, Errno, type Locks, type Watches } from '@zerospot/runtime';
import { type HostContext, resolvePath } from '../host/descriptors.js';
import { unless } from '../host/system.js';
import type { LinuxFiles } from './files.js';
import { cString, O_CLOEXEC, O_NONBLOCK, systemCall } from './libc.js';

const fcntl = systemCall('int fcntl(int, int, void *)');
const getAttribute = systemCall('long fgetxattr(int, void *, void *, size_t)');
const listAttributes = systemCall('long flistxattr(int, void *, size_t)');
const setAttribute = systemCall('int fsetxattr(int, void *, void *, size_t, int)');
const removeAttribute = systemCall('int fremovexattr(int, void *)');
const openInotify = systemCall('int inotify_init1(int)');
const addWatch = systemCall('int inotify_add_watch(int, void *, uint32_t)');
const removeWatch = systemCall('int inotify_rm_watch(int, int)');

/**
 * Such a lock belongs to the open file and not to the process, so two VMs in one process exclude
 * each other. It conflicts with the ordinary locks that `java` takes.
 */
const F_OFD_SETLK = 37;
const LOCK_TYPES = { shared: 0n, exclusive: 1n, none: 2n };

export function linuxLocks(files: LinuxFiles): Locks {
  return {
    set(descriptor, kind, start, length) {
      const flock = BigInt64Array.of(LOCK_TYPES[kind], start, length, 0n);
      const lock = (): number => fcntl(files.system(descriptor), F_OFD_SETLK, flock);
      return unless(Errno.EAGAIN, () => unless(Errno.EACCES, lock)) !== undefined;
    },
  };
}

export function linuxAttributes(files: LinuxFiles): Attributes {
  return {
    read: (descriptor, name, into) =>
      getAttribute(files.system(descriptor), cString(name), into, into.length),
    readNames: (descriptor, into) => listAttributes(files.system(descriptor), into, into.length),
    write: (descriptor, name, bytes) =>
      void setAttribute(files.system(descriptor), cString(name), bytes, bytes.length, 0),
    remove: (descriptor, name) => void removeAttribute(files.system(descriptor), cString(name)),
  };
}

export function linuxWatches(context: HostContext, files: LinuxFiles): Watches {
  return {
    open: () => files.adopt(openInotify(O_CLOEXEC | O_NONBLOCK)),
    add: (descriptor, directory, mask) =>
      addWatch(descriptor, cString(resolvePath(context, directory)), mask),
    remove: (descriptor, watch) => void removeWatch(descriptor, watch),
  };
}
