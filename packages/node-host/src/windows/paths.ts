import {
  type ByteString,
  Errno,
  type FileStatus,
  type FileTarget,
  HostError,
  rootedPath,
} from '@zerospot/runtime';
import { NodePaths } from '../host/node-paths.js';
import { ignoreFailure, isErrno } from '../host/system.js';
import { DEVICES, type WindowsFiles } from './files.js';

const enum Mode {
  typeMask = 0o170000,
  directory = 0o040000,
  characterDevice = 0o020000,
  searchable = 0o111,
}

const DEVICE_STATUS: FileStatus = {
  mode: Mode.characterDevice | 0o666,
  device: 0n,
  inode: 0n,
  representedDevice: 0n,
  links: 1,
  user: 0,
  group: 0,
  size: 0n,
  accessedNanos: 0n,
  modifiedNanos: 0n,
  changedNanos: 0n,
  createdNanos: 0n,
};

/** Paths on Windows, with the few files of Linux's that the class library counts on. */
export class WindowsPaths extends NodePaths {
  declare protected readonly files: WindowsFiles;

  override modeOf(path: ByteString): number {
    return ignoreFailure(() => this.status(path).mode) ?? 0;
  }

  override status(target: FileTarget): FileStatus {
    const file = typeof target === 'object' ? target.link : target;
    const isDevice =
      typeof file === 'number' ? this.files.devices.has(file) : DEVICES.includes(file);
    if (isDevice) return DEVICE_STATUS;
    const status = super.status(target);
    const isDirectory = (status.mode & Mode.typeMask) === Mode.directory;
    return isDirectory ? { ...status, mode: status.mode | Mode.searchable } : status;
  }

  override checkAccess(path: ByteString, mode: number): void {
    if (!DEVICES.includes(path)) super.checkAccess(path, mode);
  }

  override readLink(path: ByteString): ByteString {
    if (path === '/etc/localtime') {
      return `/usr/share/zoneinfo/${Intl.DateTimeFormat().resolvedOptions().timeZone}`;
    }
    try {
      return rootedPath(super.readLink(path));
    } catch (error) {
      // libuv has no name for "this is no link".
      throw isErrno(error, Errno.EIO) ? new HostError(Errno.EINVAL) : error;
    }
  }

  override realPath(path: ByteString): ByteString {
    return DEVICES.includes(path) ? path : rootedPath(super.realPath(path));
  }
}
