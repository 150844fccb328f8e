import type { Ref } from '@zerospot/arena';
import { ArrayField } from '@zerospot/arena/constants';
import { Channels } from '../system/channel-io.js';
import { pathAt, unixNatives } from './unix-exception.js';

/** Where `struct inotify_event` has its watch, mask, cookie, length of name, and name. */
const EVENT_OFFSETS = [0, 4, 8, 12, 16];

export const linuxWatchServiceNatives = unixNatives('sun/nio/fs/LinuxWatchService', {
  'eventSize()I': () => EVENT_OFFSETS[4],
  'eventOffsets()[I': ({ vm }) => vm.objects.newIntArray(EVENT_OFFSETS),
  'inotifyInit()I': ({ vm }) => vm.host.openWatcher(),
  'inotifyAddWatch(IJI)I': ({ vm }, watcher: number, path: bigint, mask: number) =>
    vm.host.addWatch(watcher, pathAt(vm, path), mask),
  'inotifyRmWatch(II)V': ({ vm }, watcher: number, watch: number) =>
    vm.host.removeWatch(watcher, watch),
  'configureBlocking(IZ)V': ({ vm }, descriptor: number, isBlocking: boolean) =>
    vm.attachment(Channels).setBlocking(descriptor, isBlocking),

  // The pair carries wake-ups one way only, so a pipe will do.
  'socketpair([I)V': ({ vm }, ends: Ref) =>
    vm.arena.i32.set(vm.host.openPipes(1)[0], ends + ArrayField.elements),

  *'poll(II)I'(thread, watcher: number, wakeUps: number) {
    const { vm } = thread;
    const { pollers } = vm.attachment(Channels);
    for (;;) {
      const ready = [watcher, wakeUps].filter((descriptor) => vm.host.available(descriptor) > 0);
      if (ready.length > 0) return ready.length;
      pollers.add(thread);
      yield* thread.awaitHost(watcher);
      pollers.delete(thread);
    }
  },
});
