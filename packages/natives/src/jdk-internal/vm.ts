import { type JavaThread, natives, nothingToDo } from '@zerospot/runtime';

/** The time since an epoch second in nanoseconds, or -1 if that second is too far away. */
function nanoTimeAdjustment({ vm }: JavaThread, seconds: bigint): bigint {
  const now = vm.host.epochNanos();
  const isNear = Math.abs(Number(now / 1_000_000_000n - seconds)) < 2 ** 32;
  return isNear ? now - seconds * 1_000_000_000n : -1n;
}

export const vmNatives = [
  natives('jdk/internal/misc/VM', {
    'initialize()V': nothingToDo,
    'getNanoTimeAdjustment(J)J': nanoTimeAdjustment,
    'getRuntimeArguments()[Ljava/lang/String;': ({ vm }) =>
      vm.strings.createArray(vm.options.vmArguments ?? []),
  }),
  // The library's own archives are HotSpot's, and never in use here.
  natives('jdk/internal/misc/CDS', {
    'isDumpingClassList0()Z': () => false,
    'isDumpingArchive0()Z': () => false,
    'isSharingEnabled0()Z': () => false,
    'initializeFromArchive(Ljava/lang/Class;)V': nothingToDo,
    // It decides the order of `Set.of`. For 0 the library takes the clock.
    'getRandomSeedForDumping()J': ({ vm }) => BigInt(vm.flags.seed),
  }),
  natives('jdk/internal/misc/ScopedMemoryAccess', { 'registerNatives()V': nothingToDo }),
  natives('java/util/concurrent/atomic/AtomicLong', { 'VMSupportsCS8()Z': () => true }),
];
