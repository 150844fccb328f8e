import { Errno, type FileTarget, HostError, type Paths, unsupported } from '@zerospot/runtime';
import { DISK_BYTES, type FileTree, FileType, type Inode } from './file-tree.js';
import type { MemoryFiles } from './memory-files.js';

const BLOCK_BYTES = 4096;

const refuse = (what: string) => (): never => {
  throw unsupported(what);
};

/** The Host's `paths` over a FileTree. */
export function memoryPaths(tree: FileTree, files: MemoryFiles): Paths {
  const inodeOf = (target: FileTarget): Inode =>
    typeof target === 'number'
      ? files.at(target).inode
      : tree.get(typeof target === 'string' ? target : target.link);

  /** Removes a directory, or else anything but one. */
  const remove = (path: string, isDirectory: boolean): void => {
    if ((tree.get(path).type === FileType.directory) !== isDirectory) {
      throw new HostError(isDirectory ? Errno.ENOTDIR : Errno.EISDIR);
    }
    tree.remove(tree.find(path));
  };

  return {
    status: (target) => inodeOf(target).status,
    modeOf(path) {
      try {
        return inodeOf(path).status.mode;
      } catch {
        return 0;
      }
    },
    checkAccess: (path, mode) => tree.get(path).checkAccess(mode),
    setMode: (target, mode) => void (inodeOf(target).permissions = mode & 0o7777),
    setTimes: (target, accessedNanos, modifiedNanos) =>
      void Object.assign(inodeOf(target), { accessedNanos, modifiedNanos }),
    makeDirectory: (path, mode) => void tree.create(path, FileType.directory, mode),
    removeDirectory: (path) => remove(path, true),
    unlink: (path) => remove(path, false),
    descriptorPath: (descriptor) => files.at(descriptor).path,
    setOwner: refuse('other users'),
    makeNode: refuse('pipes and devices'),
    link: refuse('links'),
    symbolicLink: refuse('links'),

    fileSystemStatus() {
      const free = Math.floor((DISK_BYTES - tree.usedBytes) / BLOCK_BYTES);
      return {
        blockSize: BLOCK_BYTES,
        blocks: DISK_BYTES / BLOCK_BYTES,
        freeBlocks: free,
        availableBlocks: free,
      };
    },

    list(path) {
      const { type, children } = tree.get(path);
      if (type !== FileType.directory) throw new HostError(Errno.ENOTDIR);
      return [...children.keys()];
    },

    rename(from, to) {
      const inode = tree.get(from);
      const [source, target] = [tree.find(from), tree.find(to)];
      if (target.inode === inode) return;
      if (inode === source.directory || target.path.startsWith(`${source.path}/`))
        throw new HostError(Errno.EINVAL);
      if (target.inode) remove(to, inode.type === FileType.directory);
      source.directory.children.delete(source.name);
      target.directory.children.set(target.name, inode);
    },

    readLink(path) {
      tree.get(path);
      throw new HostError(Errno.EINVAL);
    },

    realPath(path) {
      tree.get(path);
      return tree.find(path).path;
    },
  };
}
