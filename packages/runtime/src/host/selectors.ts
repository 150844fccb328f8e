/** A descriptor, and what it is or should be ready for, in the bits of `poll(2)` and `epoll(7)`. */
export interface PollEntry {
  readonly descriptor: number;
  readonly events: number;
}

/**
 * Asks which of many descriptors are ready. Nothing here waits: an epoll descriptor is itself
 * readable while one of its members is ready, and `Files.notifyWhenReady` tells of that.
 */
export interface Selectors {
  openEpoll(): number;
  /** As `epoll_ctl(2)`. It gives 0 or an errno, since callers expect some to fail. */
  control(epoll: number, operation: number, descriptor: number, events: number): number;
  /** At most `limit` of the members that are ready. */
  ready(epoll: number, limit: number): readonly PollEntry[];
  /** As `poll(2)`: what each is ready for. */
  poll(entries: readonly PollEntry[]): readonly number[];
  /** As `eventfd(2)`: a descriptor that is readable while the sum of the longs written is not 0. */
  openCounter(): number;
}
