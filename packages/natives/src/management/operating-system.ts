import { type NativeFunction, natives, nothingToDo, type Vm } from '@zerospot/runtime';
import { succeeds } from '../system/errors.js';
import { readSystemFile } from '../system/files.js';

// The figures come from Linux's /proc. Where that is missing they are -1, for "not available".

/** Linux counts processor time in hundredths of a second. */
const NANOS_PER_TICK = 10_000_000;

function numberIn(path: string, pattern: RegExp, scale: number): NativeFunction {
  return ({ vm }) => {
    const found = pattern.exec(readSystemFile(vm.host, path) ?? '');
    return found ? BigInt(found[1]) * BigInt(scale) : -1n;
  };
}

function kibibytes(path: string, label: string): NativeFunction {
  return numberIn(path, new RegExp(`^${label}:\\s*(\\d+)`, 'm'), 1024);
}

function processTicks(vm: Vm): number | undefined {
  const text = readSystemFile(vm.host, '/proc/self/stat');
  // The command's name may hold spaces. The user and system times are fields 14 and 15.
  const fields = text?.slice(text.lastIndexOf(')') + 2).split(' ');
  return fields && Number(fields[11]) + Number(fields[12]);
}

/** Of all processors, or of one. */
function machineTicks(
  vm: Vm,
  processor: number | '' = '',
): { busy: number; total: number } | undefined {
  const line = new RegExp(`^cpu${processor} +(.*)`, 'm').exec(
    readSystemFile(vm.host, '/proc/stat') ?? '',
  );
  if (!line) return undefined;
  const ticks = line[1].split(' ').slice(0, 8).map(Number);
  const total = ticks.reduce((sum, each) => sum + each);
  const [, , , idle, waiting] = ticks;
  return { busy: total - idle - waiting, total };
}

/** A load is a share of the time since the same one was last asked for. */
class LoadSamples {
  readonly last = new Map<string, { busy: number; total: number }>();
}

function load(vm: Vm, whose: 'process' | 'machine' | number): number {
  const machine = machineTicks(vm, typeof whose === 'number' ? whose : '');
  const busy = whose === 'process' ? processTicks(vm) : machine?.busy;
  if (!machine || busy === undefined) return -1;
  const { last } = vm.attachment(LoadSamples);
  const before = last.get(String(whose)) ?? { busy: 0, total: 0 };
  last.set(String(whose), { busy, total: machine.total });
  return Math.min(1, (busy - before.busy) / Math.max(1, machine.total - before.total));
}

const processorCount: NativeFunction = ({ vm }) =>
  readSystemFile(vm.host, '/proc/stat')?.match(/^cpu\d/gm)?.length ?? -1;

export const operatingSystemNatives = natives('com/sun/management/internal/OperatingSystemImpl', {
  'initialize0()V': nothingToDo,
  'getCommittedVirtualMemorySize0()J': kibibytes('/proc/self/status', 'VmSize'),
  'getTotalMemorySize0()J': kibibytes('/proc/meminfo', 'MemTotal'),
  'getFreeMemorySize0()J': kibibytes('/proc/meminfo', 'MemFree'),
  'getTotalSwapSpaceSize0()J': kibibytes('/proc/meminfo', 'SwapTotal'),
  'getFreeSwapSpaceSize0()J': kibibytes('/proc/meminfo', 'SwapFree'),
  'getMaxFileDescriptorCount0()J': numberIn('/proc/self/limits', /^Max open files +(\d+)/m, 1),
  'getOpenFileDescriptorCount0()J': ({ vm }) =>
    succeeds(() => vm.host.paths.checkAccess('/proc/self/fd', 0))
      ? BigInt(vm.host.paths.list('/proc/self/fd').length)
      : -1n,
  'getProcessCpuTime0()J': ({ vm }) => {
    const ticks = processTicks(vm);
    return ticks === undefined ? -1n : BigInt(ticks * NANOS_PER_TICK);
  },
  'getProcessCpuLoad0()D': ({ vm }) => load(vm, 'process'),
  'getCpuLoad0()D': ({ vm }) => load(vm, 'machine'),
  'getSingleCpuLoad0(I)D': ({ vm }, _: number, processor: number) => load(vm, processor),
  'getHostOnlineCpuCount0()I': processorCount,
  'getHostConfiguredCpuCount0()I': processorCount,
  'getHostTotalCpuTicks0()J': ({ vm }) => {
    const machine = machineTicks(vm);
    return machine ? BigInt(machine.total) * BigInt(NANOS_PER_TICK) : -1n;
  },
});
