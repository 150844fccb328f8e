import { Errno } from '@zerospot/runtime';
import type * as Koffi from 'koffi';
import type { EventQueue } from '../host/event-queue.js';
import { unless } from '../host/system.js';
import { close, koffi, O_CLOEXEC, systemCall } from './libc.js';

export const epollCreate = systemCall('int epoll_create1(int)');
const epollControl = systemCall('int epoll_ctl(int, int, int, void *)');
export const epollWait = systemCall('int epoll_wait(int, void *, int, int)');

const enum Operation {
  add = 1,
  modify = 3,
}
const EPOLLONESHOT = 1 << 30;
/** `struct epoll_event` in ints. Its data are its last two, and only x86-64 packs it. */
export const EVENT_INTS = process.arch === 'x64' ? 3 : 4;
const BATCH = 256;

interface Interest {
  readonly events: number;
  readonly onReady: () => void;
}

/**
 * Tells when descriptors are ready, by one epoll descriptor. A VM that runs asks it at every slice,
 * and for one that is idle Node's event loop watches it.
 */
export class Poller {
  private readonly interests = new Map<number, Interest>();
  private readonly records = new Int32Array(BATCH * EVENT_INTS);
  private readonly request = new Int32Array(new ArrayBuffer(4 * EVENT_INTS));
  /** Made at the first need. */
  private epoll: { descriptor: number; handle: Koffi.node.PollHandle } | undefined;

  constructor(events: EventQueue) {
    events.refresh = () => {
      if (this.interests.size > 0) this.dispatch();
    };
  }

  /** Calls back once. A second wish for a descriptor adds its events, and replaces the callback. */
  once(descriptor: number, wanted: number, onReady: () => void): void {
    const { request, interests } = this;
    const epoll = (this.epoll ??= this.open()).descriptor;
    const before = interests.get(descriptor)?.events;
    const events = wanted | (before ?? 0);
    if (events !== before) {
      request[0] = events | EPOLLONESHOT;
      request[EVENT_INTS - 2] = descriptor;
      const control = (operation: Operation): number =>
        epollControl(epoll, operation, descriptor, request);
      // epoll refuses a regular file, which is always ready.
      const result = unless(
        Errno.EPERM,
        () => unless(Errno.ENOENT, () => control(Operation.modify)) ?? control(Operation.add),
      );
      if (result === undefined) return onReady();
    }
    interests.set(descriptor, { events, onReady });
  }

  /** Calls back at once, if anyone waits for the descriptor. */
  release(descriptor: number): void {
    const interest = this.interests.get(descriptor);
    this.interests.delete(descriptor);
    interest?.onReady();
  }

  dispose(): void {
    this.interests.clear();
    this.epoll?.handle.close();
    if (this.epoll) close(this.epoll.descriptor);
    this.epoll = undefined;
  }

  private open(): NonNullable<Poller['epoll']> {
    const descriptor = epollCreate(O_CLOEXEC);
    const handle = koffi().node.poll(descriptor, { readable: true }, () => this.dispatch());
    handle.unref();
    return { descriptor, handle };
  }

  private dispatch(): void {
    const { records, epoll } = this;
    const count = epoll ? epollWait(epoll.descriptor, records, BATCH, 0) : 0;
    for (let index = 1; index <= count; index++) this.release(records[index * EVENT_INTS - 2]);
  }
}
