import type { PollEntry, Selectors } from '@zerospot/runtime';
import type { LinuxFiles } from './files.js';
import { cFunction, koffi, O_CLOEXEC, O_NONBLOCK, systemCall } from './libc.js';
import { epollCreate, epollWait, EVENT_INTS } from './poller.js';

const epollControl = cFunction('int epoll_ctl(int, int, int, void *)');
const poll = systemCall('int poll(void *, unsigned long, int)');
const eventfd = systemCall('int eventfd(unsigned int, int)');

/** As many as Java's selectors ask for. */
const BATCH = 1024;
const NONE: readonly PollEntry[] = [];

export class LinuxSelectors implements Selectors {
  /** Arrays of `struct epoll_event` and `struct pollfd`. */
  private records = new Int32Array(0);

  constructor(private readonly files: LinuxFiles) {}

  openEpoll(): number {
    return this.files.adopt(epollCreate(O_CLOEXEC));
  }

  control(epoll: number, operation: number, descriptor: number, events: number): number {
    const record = this.reserve(EVENT_INTS);
    record[0] = events;
    record[EVENT_INTS - 2] = descriptor;
    return epollControl(epoll, operation, descriptor, record) === 0 ? 0 : koffi().errno();
  }

  ready(epoll: number, limit: number): readonly PollEntry[] {
    const records = this.reserve(BATCH * EVENT_INTS);
    const count = epollWait(epoll, records, Math.min(limit, BATCH), 0);
    if (count === 0) return NONE;
    const entries: PollEntry[] = [];
    for (let at = 0; at < count * EVENT_INTS; at += EVENT_INTS)
      entries.push({ descriptor: records[at + EVENT_INTS - 2], events: records[at] });
    return entries;
  }

  poll(entries: readonly PollEntry[]): readonly number[] {
    const records = this.reserve(2 * entries.length);
    entries.forEach(({ descriptor, events }, index) => {
      records[2 * index] = descriptor;
      records[2 * index + 1] = events & 0xffff;
    });
    poll(records, entries.length, 0);
    return entries.map((_, index) => records[2 * index + 1] >>> 16);
  }

  openCounter(): number {
    return this.files.adopt(eventfd(0, O_CLOEXEC | O_NONBLOCK));
  }

  private reserve(ints: number): Int32Array {
    if (this.records.length < ints) this.records = new Int32Array(ints);
    return this.records;
  }
}
