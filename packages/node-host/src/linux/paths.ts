import type { ByteString, FileTarget } from '@zerospot/runtime';
import { resolvePath } from '../host/descriptors.js';
import { NodePaths } from '../host/node-paths.js';
import { cString, systemCall } from './libc.js';

const setPathTimes = systemCall('int utimensat(int, void *, void *, int)');
const setDescriptorTimes = systemCall('int futimens(int, void *)');
/** `mknod` became a symbol of glibc only in 2.33. */
const makeNode = systemCall('long syscall(long, long, void *, long, uint64_t)');

const SYS_MKNODAT = process.arch === 'x64' ? 259 : 33;
const AT_FDCWD = -100;
const AT_SYMLINK_NOFOLLOW = 0x100;
const NANOS_PER_SECOND = 1_000_000_000n;

/** `struct timespec`, whose nanoseconds are never negative. */
function timespec(nanos: bigint): bigint[] {
  const fraction = ((nanos % NANOS_PER_SECOND) + NANOS_PER_SECOND) % NANOS_PER_SECOND;
  return [(nanos - fraction) / NANOS_PER_SECOND, fraction];
}

/** Adds what Node has no exact call for. */
export class LinuxPaths extends NodePaths {
  override setTimes(target: FileTarget, accessedNanos: bigint, modifiedNanos: bigint): void {
    const times = BigInt64Array.from([accessedNanos, modifiedNanos].flatMap(timespec));
    if (typeof target === 'number') setDescriptorTimes(this.files.system(target), times);
    else if (typeof target === 'string') setPathTimes(AT_FDCWD, this.cPath(target), times, 0);
    else setPathTimes(AT_FDCWD, this.cPath(target.link), times, AT_SYMLINK_NOFOLLOW);
  }

  override makeNode(path: ByteString, mode: number, device: bigint): void {
    makeNode(SYS_MKNODAT, AT_FDCWD, this.cPath(path), mode, device);
  }

  private cPath(path: ByteString): Buffer {
    return cString(resolvePath(this.context, path));
  }
}
