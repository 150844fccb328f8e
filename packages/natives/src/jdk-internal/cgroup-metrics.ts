import { type JavaThread, natives } from '@zerospot/runtime';
import { readSystemFile } from '../system/files.js';

function memoryFigure(name: string): (thread: JavaThread) => bigint {
  return ({ vm }) => {
    const line = new RegExp(`^${name}: *(\\d+) kB`, 'm').exec(
      readSystemFile(vm.host, '/proc/meminfo') ?? '',
    );
    return line ? BigInt(line[1]) * 1024n : -1n;
  };
}

/** As for HotSpot: the control groups are mounted read-only, or they limit memory or processors. */
function isContainerized({ vm }: JavaThread): boolean {
  const read = (path: string): string => readSystemFile(vm.host, path) ?? '';
  const mounts = [...read('/proc/self/mounts').matchAll(/^\S+ \S+ cgroup2? (r[ow])/gm)];
  const group = /^0::(.*)$/m.exec(read('/proc/self/cgroup'))?.[1] ?? '';
  return (
    (mounts.length > 0 && mounts.every(([, access]) => access === 'ro')) ||
    ['memory.max', 'cpu.max'].some((limit) => /^\d/.test(read(`/sys/fs/cgroup${group}/${limit}`)))
  );
}

/** The library reads the control groups' files itself. */
export const cgroupMetricsNatives = natives('jdk/internal/platform/CgroupMetrics', {
  'isUseContainerSupport()Z': () => true,
  'isContainerized0()Z': isContainerized,
  'getTotalMemorySize0()J': memoryFigure('MemTotal'),
  'getTotalSwapSize0()J': memoryFigure('SwapTotal'),
});
