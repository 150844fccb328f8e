import { type NativeTable, natives, Readiness, type Routine } from '@zerospot/runtime';
import { Channels, IoStatus } from '../system/channel-io.js';
import { orIoException, withIoException } from '../system/errors.js';
import { pollUntil } from '../system/sockets.js';

/** Java learns the layout of an epoll event from the natives: here the events, and then the descriptor. */
const EVENT_BYTES = 8;
/** `struct pollfd`: the descriptor, the events wanted as a short, and those found as another. */
const POLL_BYTES = 8;
const ONE = Uint8Array.of(1, 0, 0, 0, 0, 0, 0, 0);

/** What selectors, asynchronous channels and the pollers of virtual threads wait with. */
export const selectorNatives: NativeTable[] = [
  natives('sun/nio/ch/EPoll', {
    'eventSize()I': () => EVENT_BYTES,
    'eventsOffset()I': () => 0,
    'dataOffset()I': () => 4,
    'create()I': ({ vm }) => orIoException(() => vm.host.selectors.openEpoll()),
    'ctl(IIII)I': ({ vm }, epoll: number, operation: number, descriptor: number, events: number) =>
      vm.host.selectors.control(epoll, operation, descriptor, events),

    'wait(IJII)I': (thread, epoll: number, array: bigint, limit: number, millis: number) => {
      const { vm } = thread;
      const poll = (): number => {
        const entries = vm.host.selectors.ready(epoll, limit);
        // The library has allocated the array, so it lies in the arena.
        const { i32 } = vm.arena;
        let at = Number(array) / 4;
        for (const { events, descriptor } of entries) {
          i32[at++] = events;
          i32[at++] = descriptor;
        }
        return entries.length;
      };
      const park = (left: number): Routine<boolean> =>
        vm.attachment(Channels).await(thread, [epoll], Readiness.read, left);
      return withIoException(pollUntil(thread, millis, poll, park));
    },
  }),

  natives('sun/nio/ch/EventFD', {
    'eventfd0()I': ({ vm }) => orIoException(() => vm.host.selectors.openCounter()),
    'set0(I)I': ({ vm }, counter: number) =>
      orIoException(() => vm.host.files.write(counter, ONE)) ?? IoStatus.unavailable,
  }),

  natives('sun/nio/ch/PollSelectorImpl', {
    'poll(JII)I': (thread, array: bigint, count: number, millis: number) => {
      const { vm } = thread;
      const { i32 } = vm.arena;
      const at = (index: number): number => (Number(array) + index * POLL_BYTES) / 4;
      const entries = Array.from({ length: count }, (_, index) => ({
        descriptor: i32[at(index)],
        events: i32[at(index) + 1] & 0xffff,
      }));
      const poll = (): number => {
        const found = vm.host.selectors.poll(entries);
        found.forEach(
          (events, index) => (i32[at(index) + 1] = entries[index].events | (events << 16)),
        );
        return found.filter(Boolean).length;
      };
      const park = (left: number): Routine<boolean> => {
        for (const { descriptor, events } of entries)
          vm.host.files.notifyWhenReady(descriptor, events);
        // Each has just been asked for its own events, and this adds none.
        const descriptors = entries.map(({ descriptor }) => descriptor);
        return vm.attachment(Channels).await(thread, descriptors, 0 as Readiness, left);
      };
      return withIoException(pollUntil(thread, millis, poll, park));
    },
  }),
];
