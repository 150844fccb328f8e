import {
  Errno,
  type NativeTable,
  natives,
  Readiness,
  type Routine,
  type Vm,
} from '@zerospot/runtime';
import { Channels, IoStatus } from '../system/channel-io.js';
import { errnoOf, ioException, orIoException, withIoException } from '../system/errors.js';
import { pollUntil } from '../system/sockets.js';

/** Java learns the layout of an epoll event from the natives: here the events, and then the descriptor. */
const EVENT_BYTES = 8;
/** `struct pollfd`: the descriptor, the events wanted as a short, and those found as another. */
const POLL_BYTES = 8;
const ONE = Uint8Array.of(1, 0, 0, 0, 0, 0, 0, 0);

/**
 * The Host watches an epoll descriptor through two more, and the deeper they nest, the fewer Linux
 * lets one channel be in. It tells so by EINVAL.
 */
const tooManySelectors = (): unknown =>
  ioException('zerospot does not support one channel in so many selectors');

/** An array that the library has allocated, which need not lie in the arena. */
function intsAt({ nativeMemory }: Vm, address: bigint, bytes: number): Int32Array {
  const { buffer, byteOffset } = nativeMemory.view(Number(address), bytes)!;
  return new Int32Array(buffer, byteOffset, bytes / 4);
}

/** What selectors, asynchronous channels and the pollers of virtual threads wait with. */
export const selectorNatives: NativeTable[] = [
  natives('sun/nio/ch/EPoll', {
    'eventSize()I': () => EVENT_BYTES,
    'eventsOffset()I': () => 0,
    'dataOffset()I': () => 4,
    'create()I': ({ vm }) => orIoException(() => vm.host.selectors.openEpoll()),
    'ctl(IIII)I': (
      { vm },
      epoll: number,
      operation: number,
      descriptor: number,
      events: number,
    ) => {
      const errno = vm.host.selectors.control(epoll, operation, descriptor, events);
      // A selector ignores the result, and would never hear of the channel.
      if (errno === Errno.EINVAL) throw tooManySelectors();
      return errno;
    },

    'wait(IJII)I': (thread, epoll: number, array: bigint, limit: number, millis: number) => {
      const { vm } = thread;
      const poll = (): number => {
        const entries = vm.host.selectors.ready(epoll, limit);
        const records = intsAt(vm, array, entries.length * EVENT_BYTES);
        entries.forEach(({ events, descriptor }, index) => {
          records[2 * index] = events;
          records[2 * index + 1] = descriptor;
        });
        return entries.length;
      };
      function* park(left: number): Routine<boolean> {
        try {
          return yield* vm.attachment(Channels).await(thread, [epoll], Readiness.read, left);
        } catch (error) {
          throw errnoOf(error) === Errno.EINVAL ? tooManySelectors() : error;
        }
      }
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
      const records = intsAt(vm, array, count * POLL_BYTES);
      const entries = Array.from({ length: count }, (_, index) => ({
        descriptor: records[2 * index],
        events: records[2 * index + 1] & 0xffff,
      }));
      const poll = (): number => {
        const found = vm.host.selectors.poll(entries);
        found.forEach(
          (events, index) => (records[2 * index + 1] = entries[index].events | (events << 16)),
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
