import type { Ref } from '@zerospot/arena';
import { ArrayField } from '@zerospot/arena/constants';
import { type NativeTable, natives } from '@zerospot/runtime';
import { ownIds } from '../system/accounts.js';
import { readSystemFile } from '../system/files.js';

/** The few natives by which the VM's own classes ask the operating system. */
export const systemQueryNatives: NativeTable[] = [
  natives('jdk/internal/misc/VM', {
    'getuid()J': ({ vm }) => ownIds(vm.host, 'Uid')[0] ?? -1n,
    'geteuid()J': ({ vm }) => ownIds(vm.host, 'Uid')[1] ?? -1n,
    'getgid()J': ({ vm }) => ownIds(vm.host, 'Gid')[0] ?? -1n,
    'getegid()J': ({ vm }) => ownIds(vm.host, 'Gid')[1] ?? -1n,
  }),

  natives('jdk/internal/misc/Unsafe', {
    'getLoadAverage0([DI)I': ({ vm }, _: Ref, array: Ref, count: number) => {
      const loads = readSystemFile(vm.host, '/proc/loadavg')?.split(' ', count).map(Number);
      if (loads === undefined) return -1;
      vm.arena.f64.set(loads, (array + ArrayField.elements) / 2);
      return loads.length;
    },
  }),

  natives('jdk/internal/vm/VMSupport', {
    'getVMTemporaryDirectory()Ljava/lang/String;': ({ vm }) => vm.strings.create('/tmp'),
  }),
];
