import type { Ref } from '@zerospot/arena';
import type { FileStatus, FileSystemStatus, Vm } from '@zerospot/runtime';
import { setFields } from '../system/fields.js';

const NANOS_PER_SECOND = 1_000_000_000n;

/** A `timespec` as two fields. The nanoseconds are never negative. */
function time(name: string, nanos: bigint): Record<string, bigint> {
  const fraction = ((nanos % NANOS_PER_SECOND) + NANOS_PER_SECOND) % NANOS_PER_SECOND;
  return { [`${name}_sec`]: (nanos - fraction) / NANOS_PER_SECOND, [`${name}_nsec`]: fraction };
}

/** Fills a UnixFileAttributes. */
export function storeStatus(vm: Vm, attributes: Ref, status: FileStatus): void {
  setFields(vm, attributes, {
    st_mode: status.mode,
    st_ino: status.inode,
    st_dev: status.device,
    st_rdev: status.representedDevice,
    st_nlink: status.links,
    st_uid: status.user,
    st_gid: status.group,
    st_size: status.size,
    ...time('st_atime', status.accessedNanos),
    ...time('st_mtime', status.modifiedNanos),
    ...time('st_ctime', status.changedNanos),
  });
  // Not every file system knows when a file was made, and earlier updates lack the nanoseconds.
  const { st_birthtime_sec, st_birthtime_nsec } = time(
    'st_birthtime',
    status.createdNanos || status.modifiedNanos,
  );
  setFields(vm, attributes, { st_birthtime_sec });
  const klass = vm.objects.klassOf(attributes);
  klass.findField('st_birthtime_nsec')?.set(attributes, st_birthtime_nsec);
  klass.findField('birthtime_available')?.set(attributes, 1);
}

/** Fills a UnixFileStoreAttributes. */
export function storeFileSystemStatus(vm: Vm, attributes: Ref, status: FileSystemStatus): void {
  setFields(vm, attributes, {
    f_frsize: BigInt(status.blockSize),
    f_blocks: BigInt(status.blocks),
    f_bfree: BigInt(status.freeBlocks),
    f_bavail: BigInt(status.availableBlocks),
  });
}
