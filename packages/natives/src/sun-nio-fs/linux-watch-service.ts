import type { Ref } from '@zerospot/arena';
import { ArrayField } from '@zerospot/arena/constants';
import { Readiness } from '@zerospot/runtime';
import { Channels } from '../system/channel-io.js';
import { pathAt, unixNatives } from './unix-exception.js';

/** Where `struct inotify_event` has its watch, mask, cookie, length of name, and name. */
const EVENT_OFFSETS = [0, 4, 8, 12, 16];

export const linuxWatchServiceNatives = unixNatives('sun/nio/fs/LinuxWatchService', {
  'eventSize()I': () => EVENT_OFFSETS[4],
  'eventOffsets()[I': ({ vm }) => vm.objects.newIntArray(EVENT_OFFSETS),
  'inotifyInit()I': ({ vm }) => vm.host.watches.open(),
  'inotifyAddWatch(IJI)I': ({ vm }, watcher: number, path: bigint, mask: number) =>
    vm.host.watches.add(watcher, pathAt(vm, path), mask),
  'inotifyRmWatch(II)V': ({ vm }, watcher: number, watch: number) =>
    vm.host.watches.remove(watcher, watch),
  'configureBlocking(IZ)V': ({ vm }, descriptor: number, isBlocking: boolean) =>
    vm.attachment(Channels).setBlocking(descriptor, isBlocking),

  // The pair carries wake-ups one way only, so a pipe will do.
  'socketpair([I)V': ({ vm }, ends: Ref) =>
    vm.arena.i32.set(vm.host.files.openPipe(), ends + ArrayField.elements),

  *'poll(II)I'(thread, watcher: number, wakeUps: number) {
    const { vm } = thread;
    for (;;) {
      const ready = [watcher, wakeUps].filter(
        (descriptor) => vm.host.files.available(descriptor) > 0,
      );
      if (ready.length > 0) return ready.length;
      yield* vm.attachment(Channels).await(thread, [watcher, wakeUps], Readiness.read);
    }
  },
});
