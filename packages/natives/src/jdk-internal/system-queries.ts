import type { Ref } from '@zerospot/arena';
import { ArrayField } from '@zerospot/arena/constants';
import { natives, type NativeTable } from '@zerospot/runtime';
import { readSystemFile } from '../system/files.js';

/** The few natives by which the VM's own classes ask the operating system. */
export const systemQueryNatives: NativeTable[] = [
  natives('jdk/internal/misc/VM', {
    'getuid()J': ({ vm }) => BigInt(vm.host.platform().userIds[0]),
    'geteuid()J': ({ vm }) => BigInt(vm.host.platform().userIds[1]),
    'getgid()J': ({ vm }) => BigInt(vm.host.platform().groupIds[0]),
    'getegid()J': ({ vm }) => BigInt(vm.host.platform().groupIds[1]),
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
