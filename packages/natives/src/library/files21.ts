import type { Ref } from '@zerospot/arena';
import { type NativeTable, natives, nothingToDo } from '@zerospot/runtime';
import { errnoOf } from '../system/errors.js';
import { storeStatus } from '../sun-nio-fs/unix-file-attributes.js';
import { pathAt } from '../sun-nio-fs/unix-exception.js';
import { jdk17 } from './jdk17.js';
import { moved, suffixed } from './release.js';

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
  natives('sun/nio/ch/FileDispatcherImpl', { 'init0()V': nothingToDo }),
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
];
