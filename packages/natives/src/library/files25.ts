import type { Ref } from '@zerospot/arena';
import { ArrayField } from '@zerospot/arena/constants';
import {
  type FileStatus,
  type NativeTable,
  natives,
  nothingToDo,
  type Vm,
} from '@zerospot/runtime';
import { descriptorOf } from '../java-io/file-descriptor.js';
import { unixNatives } from '../sun-nio-fs/unix-exception.js';
import { pathIn, targetIn } from '../sun-nio-fs/unix-native-dispatcher.js';
import { orIoException, orUndefined } from '../system/errors.js';
import { FileType, typeOf } from '../system/files.js';

const FILE = 'Ljava/io/FileDescriptor;';
const ORDINARY_TYPES = [FileType.regular, FileType.directory, FileType.link];

function statusOf(vm: Vm, file: Ref): FileStatus {
  return vm.host.paths.status(descriptorOf(vm, file));
}

/** How release 25's natives of files and channels differ from 21's. */
export const fileNatives25: NativeTable[] = [
  natives('java/io/FileInputStream', {
    [`isRegularFile0(${FILE})Z`]: ({ vm }, _: Ref, file: Ref) =>
      orUndefined(() => typeOf(statusOf(vm, file))) === FileType.regular,
  }),
  natives('java/nio/MappedMemoryUtils', { 'registerNatives()V': nothingToDo }),
  natives('sun/nio/ch/FileKey', {
    [`init(${FILE}[J)V`]: ({ vm }, file: Ref, result: Ref) => {
      const { device, inode } = orIoException(() => statusOf(vm, file));
      vm.arena.i64.set([device, inode], (result + ArrayField.elements) >> 1);
    },
  }),
  natives('sun/nio/ch/UnixFileDispatcherImpl', {
    // Unlike a stream, a channel has nothing left once its position is past the end.
    [`available0(${FILE})I`]: ({ vm }, file: Ref) => {
      const count = orIoException(() => vm.host.files.available(descriptorOf(vm, file)));
      return Math.max(0, Math.min(count, 2 ** 31 - 1));
    },
    [`isOther0(${FILE})Z`]: ({ vm }, file: Ref) =>
      !ORDINARY_TYPES.includes(typeOf(orIoException(() => statusOf(vm, file)))),
  }),
  unixNatives('sun/nio/fs/UnixNativeDispatcher', {
    // So the library opens a file whose link it must not follow, and passes no flag here.
    'fchmodatNoFollowSupported0()Z': () => false,
    'fchmodat0(IJII)V': ({ vm }, directory: number, path: bigint, mode: number) =>
      vm.host.paths.setMode(pathIn(vm, directory, path), mode),
    'utimensat0(IJJJI)V': (
      { vm },
      directory: number,
      path: bigint,
      accessed: bigint,
      modified: bigint,
      flags: number,
    ) => vm.host.paths.setTimes(targetIn(vm, directory, path, flags), accessed, modified),
  }),
];
