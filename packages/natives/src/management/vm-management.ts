import type { Ref } from '@zerospot/arena';
import { type JavaThread, natives, type Vm } from '@zerospot/runtime';

const VM_MANAGEMENT = 'sun/management/VMManagementImpl';

/** The optional parts of java.lang.management that this VM has. The others' fields stay false. */
const SUPPORTED = [
  'currentThreadCpuTimeSupport',
  'otherThreadCpuTimeSupport',
  'gcNotificationSupport',
  'objectMonitorUsageSupport',
  'synchronizerUsageSupport',
  'threadContentionMonitoringSupport',
];

/** The threads that Java can see. */
export function liveThreads(vm: Vm): JavaThread[] {
  return [...vm.threads.list.values()].filter(({ object }) => object !== 0);
}

export const vmManagementNatives = natives(VM_MANAGEMENT, {
  'getVersion0()Ljava/lang/String;': ({ vm }) => vm.strings.create('3.0'),
  'initOptionalSupportFields()V': (thread) => {
    const klass = thread.vm.dictionary.bootClass(VM_MANAGEMENT);
    for (const name of SUPPORTED) klass.findField(name)!.set(klass.mirror, 1);
    thread.vm.scheduler.measuresCpuTime = true;
    thread.statistics.startClock();
  },
  'isThreadCpuTimeEnabled()Z': ({ vm }) => vm.scheduler.measuresCpuTime,
  'isThreadContentionMonitoringEnabled()Z': ({ vm }) => vm.threads.measuresContention,
  'isThreadAllocatedMemoryEnabled()Z': () => false,

  'getTotalClassCount()J': ({ vm }) => BigInt(vm.klasses.loadedCount),
  'getUnloadedClassCount()J': ({ vm }) => BigInt(vm.klasses.unloadedCount),
  'getVerboseClass()Z': ({ vm }) => vm.flags.verboseClass,
  'getVerboseGC()Z': ({ vm }) => vm.flags.verboseGc,

  'getProcessId()I': ({ vm }) => vm.host.platform().processId,
  'getVmArguments0()[Ljava/lang/String;': ({ vm }) =>
    vm.strings.createArray(vm.options.vmArguments ?? []),
  'getStartupTime()J': ({ vm }) =>
    vm.host.epochNanos() / 1_000_000n - BigInt(Math.floor(vm.uptimeMillis)),
  'getUptime0()J': ({ vm }) => BigInt(Math.floor(vm.uptimeMillis)),
  'getAvailableProcessors()I': ({ vm }) => vm.availableProcessors,

  'getTotalThreadCount()J': ({ vm }) => BigInt(vm.threads.startedCount),
  'getLiveThreadCount()I': ({ vm }) => liveThreads(vm).length,
  'getPeakThreadCount()I': ({ vm }) => vm.threads.peakCount,
  'getDaemonThreadCount()I': ({ vm }) => liveThreads(vm).filter(({ isDaemon }) => isDaemon).length,
});

export const classLoadingNatives = natives('sun/management/ClassLoadingImpl', {
  'setVerboseClass(Z)V': ({ vm }, isOn: boolean) => void (vm.flags.verboseClass = isOn),
});

export const memoryLoggingNatives = natives('sun/management/MemoryImpl', {
  'setVerboseGC(Z)V': ({ vm }, _: Ref, isOn: boolean) => void (vm.flags.verboseGc = isOn),
});
