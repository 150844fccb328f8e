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

/** The library reads the control groups' files itself. */
export const cgroupMetricsNatives = natives('jdk/internal/platform/CgroupMetrics', {
  'isUseContainerSupport()Z': () => true,
  'getTotalMemorySize0()J': memoryFigure('MemTotal'),
  'getTotalSwapSize0()J': memoryFigure('SwapTotal'),
});
