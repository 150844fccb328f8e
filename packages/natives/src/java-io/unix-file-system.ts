import type { Ref } from '@zerospot/arena';
import {
  type ByteString,
  Errno,
  type FileStatus,
  javaField,
  natives,
  nonNull,
  nothingToDo,
  rootedPath,
  type Vm,
} from '@zerospot/runtime';
import { jdkOf, shownPath } from '../library/release.js';
import { platformBytes, platformString } from '../system/environment.js';
import { errnoOf, failureOf, ioException, orUndefined, succeeds } from '../system/errors.js';
import { FileType } from '../system/files.js';

/** The constants of `java.io.FileSystem`. */
const enum Attribute {
  exists = 1,
  regular = 2,
  directory = 4,
}
const enum Space {
  total,
  free,
  usable,
}

const NAME_MAX = 255n;
const NANOS_PER_MILLI = 1_000_000n;
const pathField = javaField('java/io/File', 'path');

function pathOf(vm: Vm, file: Ref): ByteString {
  return platformBytes(vm, pathField.get(vm, nonNull(file)));
}

function statusOf(vm: Vm, file: Ref): FileStatus | undefined {
  return orUndefined(() => vm.host.paths.status(pathOf(vm, file)));
}

function changeMode(vm: Vm, file: Ref, change: (mode: number) => number): boolean {
  const path = pathOf(vm, file);
  return succeeds(() =>
    vm.host.paths.setMode(path, change(vm.host.paths.status(path).mode & ~FileType.mask)),
  );
}

/** Resolves the longest part of an absolute path that exists, and tidies the rest as text. */
function canonicalize(vm: Vm, path: ByteString): ByteString {
  const names = (jdkOf(vm).hasDriveLetters ? rootedPath(path) : path).split('/');
  let known = names.length;
  let real = '';
  for (; known > 1; known--) {
    try {
      real = vm.host.paths.realPath(names.slice(0, known).join('/'));
      break;
    } catch (error) {
      const errno = errnoOf(error);
      const isAbsent = [Errno.ENOENT, Errno.ENOTDIR, Errno.EACCES].includes(errno);
      // The whole path may fail in any way; a part of it only by being out of reach.
      if (!isAbsent && known < names.length) throw ioException(failureOf(error).message);
    }
  }
  const result = real.split('/').filter((name) => name !== '');
  for (const name of names.slice(known)) {
    if (name === '..' && (result.length > 0 || !jdkOf(vm).canonicalPathsClimbAboveRoot))
      result.pop();
    else if (name !== '.' && name !== '') result.push(name);
  }
  return shownPath(vm, `/${result.join('/')}`);
}

export const unixFileSystemNatives = natives('java/io/UnixFileSystem', {
  'initIDs()V': nothingToDo,

  'canonicalize0(Ljava/lang/String;)Ljava/lang/String;': ({ vm }, _self: Ref, path: Ref) =>
    platformString(vm, canonicalize(vm, platformBytes(vm, path))),

  'getBooleanAttributes0(Ljava/io/File;)I': ({ vm }, _self: Ref, file: Ref) => {
    const mode = vm.host.paths.modeOf(pathOf(vm, file));
    const type = mode & FileType.mask;
    if (type === FileType.directory) return Attribute.exists | Attribute.directory;
    if (type === FileType.regular) return Attribute.exists | Attribute.regular;
    return mode === 0 ? 0 : Attribute.exists;
  },

  'checkAccess(Ljava/io/File;I)Z': ({ vm }, _self: Ref, file: Ref, access: number) =>
    succeeds(() => vm.host.paths.checkAccess(pathOf(vm, file), access)),

  'getLastModifiedTime(Ljava/io/File;)J': ({ vm }, _self: Ref, file: Ref) =>
    (statusOf(vm, file)?.modifiedNanos ?? 0n) / NANOS_PER_MILLI,

  'getLength(Ljava/io/File;)J': ({ vm }, _self: Ref, file: Ref) => statusOf(vm, file)?.size ?? 0n,

  'setPermission(Ljava/io/File;IZZ)Z': (
    { vm },
    _self: Ref,
    file: Ref,
    access: number,
    enable: boolean,
    ownerOnly: boolean,
  ) => {
    const bits = access * (ownerOnly ? 0o100 : 0o111);
    return changeMode(vm, file, (mode) => (enable ? mode | bits : mode & ~bits));
  },

  'setReadOnly(Ljava/io/File;)Z': ({ vm }, _self: Ref, file: Ref) =>
    changeMode(vm, file, (mode) => mode & ~0o222),

  'createFileExclusively(Ljava/lang/String;)Z': ({ vm }, _self: Ref, path: Ref) => {
    const { host } = vm;
    try {
      host.files.close(
        host.files.open(platformBytes(vm, path), {
          access: 'readWrite',
          create: true,
          exclusive: true,
        }) as number,
      );
      return true;
    } catch (error) {
      if (errnoOf(error) === Errno.EEXIST) return false;
      throw ioException(failureOf(error).message);
    }
  },

  'delete0(Ljava/io/File;)Z': ({ vm }, _self: Ref, file: Ref) => {
    const path = pathOf(vm, file);
    return (
      succeeds(() => vm.host.paths.unlink(path)) ||
      succeeds(() => vm.host.paths.removeDirectory(path))
    );
  },

  'list(Ljava/io/File;)[Ljava/lang/String;': ({ vm }, _self: Ref, file: Ref) => {
    const names = orUndefined(() => vm.host.paths.list(pathOf(vm, file)));
    if (names === undefined) return 0;
    return vm.objects.newObjectArray(
      'java/lang/String',
      names.map((name) => platformString(vm, name)),
    );
  },

  'createDirectory(Ljava/io/File;)Z': ({ vm }, _self: Ref, file: Ref) =>
    succeeds(() => vm.host.paths.makeDirectory(pathOf(vm, file), 0o777)),

  'rename0(Ljava/io/File;Ljava/io/File;)Z': ({ vm }, _self: Ref, from: Ref, to: Ref) =>
    succeeds(() => vm.host.paths.rename(pathOf(vm, from), pathOf(vm, to))),

  'setLastModifiedTime(Ljava/io/File;J)Z': ({ vm }, _self: Ref, file: Ref, millis: bigint) => {
    const { host } = vm;
    const path = pathOf(vm, file);
    return succeeds(() =>
      host.paths.setTimes(path, host.paths.status(path).accessedNanos, millis * NANOS_PER_MILLI),
    );
  },

  'getSpace(Ljava/io/File;I)J': ({ vm }, _self: Ref, file: Ref, kind: Space) => {
    const status = orUndefined(() => vm.host.paths.fileSystemStatus(pathOf(vm, file)));
    if (status === undefined) return 0n;
    const blocks = {
      [Space.total]: status.blocks,
      [Space.free]: status.freeBlocks,
      [Space.usable]: status.availableBlocks,
    };
    return BigInt(status.blockSize) * BigInt(blocks[kind]);
  },

  // Node has no `pathconf`, and this is what the library assumes when that fails.
  'getNameMax0(Ljava/lang/String;)J': () => NAME_MAX,
});
