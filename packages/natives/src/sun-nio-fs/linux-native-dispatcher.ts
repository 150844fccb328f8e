import type { Ref } from '@zerospot/arena';
import {
  type ByteString,
  Errno,
  HostError,
  natives,
  nothingToDo,
  type Vm,
} from '@zerospot/runtime';
import { newBytes } from '../system/environment.js';
import { setFields } from '../system/fields.js';
import { readSystemFile } from '../system/files.js';
import { HandleTable } from '../system/handle-table.js';
import { pathAt, unixNatives } from './unix-exception.js';

/** Open tables of mounted file systems, such as `/proc/mounts`. */
class MountTables extends HandleTable<{ lines: ByteString[]; next: number }> {}

/** Spaces and the like are written as three octal digits. */
function unescape(vm: Vm, word: ByteString = ''): Ref {
  return newBytes(
    vm,
    word.replace(/\\([0-7]{3})/g, (_, digits: string) => String.fromCharCode(parseInt(digits, 8))),
  );
}

export const linuxNativeDispatcherNatives = unixNatives('sun/nio/fs/LinuxNativeDispatcher', {
  'init()V': nothingToDo,

  'setmntent0(JJ)J': ({ vm }, path: bigint) => {
    const text = readSystemFile(vm.host, pathAt(vm, path));
    if (text === undefined) throw new HostError(Errno.ENOENT);
    return vm.attachment(MountTables).add({ lines: text.match(/^[^#\s].*/gm) ?? [], next: 0 });
  },

  'getmntent0(JLsun/nio/fs/UnixMountEntry;JI)I': ({ vm }, handle: bigint, entry: Ref) => {
    const table = vm.attachment(MountTables).get(handle);
    if (table.next === table.lines.length) return -1;
    const [name, dir, fstype, opts] = table.lines[table.next]
      .split(/[ \t]+/)
      .map((word) => unescape(vm, word));
    setFields(vm, entry, { name, dir, fstype, opts });
    table.next++;
    return 0;
  },

  'endmntent(J)V': ({ vm }, handle: bigint) => void vm.attachment(MountTables).remove(handle),
});

/** The library calls these two on nothing but a mount table. */
export const mountTableNatives = natives('sun/nio/fs/UnixNativeDispatcher', {
  'getlinelen(J)I': ({ vm }, handle: bigint) => {
    const table = vm.attachment(MountTables).get(handle);
    return table.next === table.lines.length ? -1 : table.lines[table.next++].length + 1;
  },

  'rewind(J)V': ({ vm }, handle: bigint) => {
    vm.attachment(MountTables).get(handle).next = 0;
  },
});
