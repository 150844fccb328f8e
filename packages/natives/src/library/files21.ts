import type { Ref } from '@zerospot/arena';
import { type NativeTable, natives, nothingToDo } from '@zerospot/runtime';
import { errnoOf } from '../system/errors.js';
import { mapFile, transferTo } from '../sun-nio-ch/file-channel-impl.js';
import { storeStatus } from '../sun-nio-fs/unix-file-attributes.js';
import { PAGE_BYTES } from '../system/file-mapping.js';
import { copyFile } from '../sun-nio-fs/unix-copy-file.js';
import { pathAt, unixNatives } from '../sun-nio-fs/unix-exception.js';
import { jdk17 } from './jdk17.js';
import { inherited, moved, suffixed } from './release.js';

const CHANNEL = 'sun/nio/ch/FileChannelImpl';
const FILE = 'Ljava/io/FileDescriptor;';
/** `IOStatus.UNSUPPORTED`, on which the library copies through a buffer of its own. */
const UNSUPPORTED = -4n;

function errnoAfter(action: () => void): number {
  try {
    action();
    return 0;
  } catch (error) {
    return errnoOf(error);
  }
}

/** How release 21's natives of files and channels differ from 17's. */
export const fileNatives21: NativeTable[] = [
  suffixed(jdk17, 'java/io/FileDescriptor', 'sync'),
  suffixed(jdk17, 'java/io/RandomAccessFile', 'length readBytes setLength writeBytes'),
  suffixed(
    jdk17,
    'java/io/UnixFileSystem',
    `checkAccess createDirectory createFileExclusively getLastModifiedTime getLength getSpace list
     setLastModifiedTime setPermission setReadOnly`,
  ),
  moved(jdk17, 'java/io/Console', 'jdk/internal/io/JdkConsoleImpl'),
  suffixed(jdk17, 'sun/nio/ch/NativeThread', 'current signal'),
  moved(jdk17, 'sun/nio/ch/FileDispatcherImpl', 'sun/nio/ch/UnixFileDispatcherImpl'),
  moved(jdk17, 'sun/nio/ch/FileDispatcherImpl', 'sun/nio/ch/UnixDispatcher'),
  natives('sun/nio/ch/UnixFileDispatcherImpl', {
    'allocationGranularity0()J': () => BigInt(PAGE_BYTES),
    [`map0(${FILE}IJJZ)J`]: (
      { vm },
      file: Ref,
      mode: number,
      start: bigint,
      size: bigint,
      isSync: boolean,
    ) => mapFile(vm, file, mode, start, size, isSync),
    'unmap0(JJ)I': inherited(jdk17, CHANNEL, 'unmap0(JJ)I'),
  }),
  natives('sun/nio/ch/FileDispatcherImpl', {
    'init0()V': nothingToDo,
    [`transferTo0(${FILE}JJ${FILE}Z)J`]: transferTo,
    [`transferFrom0(${FILE}${FILE}JJZ)J`]: () => UNSUPPORTED,
  }),
  natives('sun/nio/ch/IOUtil', { 'writevMax()J': () => 0x7fff_ffffn }),
  suffixed(
    jdk17,
    'sun/nio/fs/UnixNativeDispatcher',
    'fchmod fchown fstat futimens futimes read readdir write',
  ),
  natives('sun/nio/fs/UnixNativeDispatcher', {
    'stat0(JLsun/nio/fs/UnixFileAttributes;)I': ({ vm }, path: bigint, result: Ref) =>
      errnoAfter(() => storeStatus(vm, result, vm.host.paths.status(pathAt(vm, path)))),
    'access0(JI)I': ({ vm }, path: bigint, mode: number) =>
      errnoAfter(() => vm.host.paths.checkAccess(pathAt(vm, path), mode)),
  }),
  unixNatives('sun/nio/fs/LinuxNativeDispatcher', {
    // It is advice on the page cache, which may go unheeded.
    'posix_fadvise(IJJI)I': () => 0,
    *'directCopy0(IIJ)I'(thread, target: number, source: number, cancelFlag: bigint) {
      yield* copyFile(thread, target, source, cancelFlag);
      return 0;
    },
  }),
  unixNatives('sun/nio/fs/UnixFileSystem', {
    'bufferedCopy0(IIJIJ)V': (
      thread,
      target: number,
      source: number,
      _buffer: bigint,
      _size: number,
      cancelFlag: bigint,
    ) => copyFile(thread, target, source, cancelFlag),
  }),
];
