import {
  AddressFamily,
  Errno,
  HostError,
  JavaError,
  type JavaThread,
  Readiness,
  type Routine,
  type SocketAddress,
  SocketType,
  type Vm,
} from '@zerospot/runtime';
import { Channels, IoStatus } from './channel-io.js';
import { failureOf, orUndefined, succeeds } from './errors.js';
import { intOption, Option } from './socket-options.js';

/** The bits of `poll(2)` that are reported unasked. */
export const enum PollEvent {
  error = 0x8,
  hangUp = 0x10,
  invalid = 0x20,
}

/** For the waits that no event ends. */
const LONGEST_RETRY_MILLIS = 20;
const backOff = (millis: number): number => Math.min(2 * millis, LONGEST_RETRY_MILLIS);

function exceptionFor(errno: number): string {
  if ([Errno.ECONNREFUSED, Errno.ETIMEDOUT, Errno.ENOTCONN].includes(errno)) return 'Connect';
  if ([Errno.EADDRINUSE, Errno.EADDRNOTAVAIL, Errno.EACCES].includes(errno)) return 'Bind';
  if (errno === Errno.EHOSTUNREACH) return 'NoRouteToHost';
  return errno === Errno.EPROTO ? 'Protocol' : 'Socket';
}

/** The exception of `java.net` that fits a Host's failure. */
export function socketException(error: unknown): JavaError {
  const { errno, message } = failureOf(error);
  return new JavaError(`java/net/${exceptionFor(errno)}Exception`, message);
}

export function orSocketException<Result>(call: () => Result): Result {
  try {
    return call();
  } catch (error) {
    throw socketException(error);
  }
}

export function* withSocketException<Result>(routine: Routine<Result>): Routine<Result> {
  try {
    return yield* routine;
  } catch (error) {
    throw socketException(error);
  }
}

/**
 * Repeats a poll of some descriptors until it gives other than 0, the time has passed (0) or a signal
 * comes (`interrupted`). A negative time has no end.
 */
export function* pollUntil(
  thread: JavaThread,
  timeoutMillis: number,
  poll: () => number,
  park: (millis: number) => Routine<boolean>,
): Routine<number> {
  let result = poll();
  if (result !== 0 || timeoutMillis === 0) return result;
  let millis = timeoutMillis < 0 ? Infinity : timeoutMillis;
  const deadline = thread.deadlineIn(millis);
  do {
    if (!(yield* park(millis))) return IoStatus.interrupted;
    result = poll();
  } while (
    result === 0 &&
    (millis === Infinity || (millis = deadline - thread.vm.uptimeMillis) > 0)
  );
  return result;
}

/** As `poll(2)` on one descriptor: what it is ready for. 0 after the time, or after a signal. */
export function* awaitEvents(
  thread: JavaThread,
  descriptor: number,
  events: Readiness,
  timeoutMillis: number,
): Routine<number> {
  const { vm } = thread;
  const channels = vm.attachment(Channels);
  const result = yield* pollUntil(
    thread,
    timeoutMillis,
    () =>
      channels.isShutDown(descriptor)
        ? PollEvent.hangUp
        : vm.host.selectors.poll([{ descriptor, events }])[0],
    (millis) => channels.await(thread, [descriptor], events, millis),
  );
  return Math.max(result, 0);
}

/** `Channels.whenReady`, for a call that fails on a socket that another thread is closing. */
export function whenSocketReady(
  thread: JavaThread,
  socket: number,
  readiness: Readiness,
  attempt: () => number | undefined,
): Routine<number> {
  const channels = thread.vm.attachment(Channels);
  return channels.whenReady(thread, socket, readiness, () => {
    if (channels.isShutDown(socket)) throw new HostError(Errno.EBADF);
    return attempt();
  });
}

/** Throws the failure that a socket has met since it was last asked, if any. */
export function checkSocket(vm: Vm, socket: number): void {
  const errno = intOption(vm, socket, Option.error);
  if (errno !== 0) throw new HostError(errno);
}

/** Whether a connection that is under way is made in time. Its failure is thrown. */
export function* finishConnect(
  thread: JavaThread,
  socket: number,
  timeoutMillis: number,
): Routine<boolean> {
  const events = yield* awaitEvents(thread, socket, Readiness.write, timeoutMillis);
  if (events === 0) return false;
  checkSocket(thread.vm, socket);
  if (events & PollEvent.hangUp) throw new HostError(Errno.ENOTCONN);
  return true;
}

/** As `connect(2)`, with 1 or an `IoStatus`. */
export function* connect(
  thread: JavaThread,
  socket: number,
  address: SocketAddress,
): Routine<number> {
  const channels = thread.vm.attachment(Channels);
  const blocks = channels.isBlocking(socket);
  for (let millis = 1; ; millis = backOff(millis)) {
    try {
      if (channels.isShutDown(socket)) throw new HostError(Errno.EBADF);
      if (thread.vm.host.network.connect(socket, address)) return 1;
      break;
    } catch (error) {
      const isQueueFull =
        failureOf(error).errno === Errno.EAGAIN && address[0] === AddressFamily.unix;
      if (!isQueueFull || !blocks) throw error;
    }
    // Only a close signals, which the next round finds.
    yield* channels.await(thread, [], Readiness.write, millis);
  }
  if (!blocks) return IoStatus.unavailable;
  return (yield* finishConnect(thread, socket, -1)) ? 1 : IoStatus.interrupted;
}

/** A VM's sockets, and what closing one involves. */
export class Sockets {
  /** The seconds of `SO_LINGER`, which the kernel is not told: its `close` would stop the VM. */
  private readonly lingerSeconds = new Map<number, number>();

  constructor(private readonly vm: Vm) {}

  add(socket: number): number {
    this.lingerSeconds.set(socket, 0);
    return socket;
  }

  lingerOf(socket: number): number {
    return this.lingerSeconds.get(socket) ?? 0;
  }

  setLinger(socket: number, seconds: number): void {
    this.lingerSeconds.set(socket, seconds);
  }

  /** Frees a socket's port and tells its peer at once, though another thread still has its number. */
  preClose(descriptor: number): void {
    if (!this.lingerSeconds.delete(descriptor)) return;
    const { network, files } = this.vm.host;
    // With no descriptor to spare, all that happens a little later.
    const blank = orUndefined(() => network.open(AddressFamily.unix, SocketType.stream));
    if (blank === undefined) return;
    network.replace(descriptor, blank);
    files.close(blank);
  }

  /** Before a descriptor is closed: waits, if it is a socket that lingers, until its peer has all that was written. */
  *linger(thread: JavaThread, descriptor: number): Routine {
    const seconds = this.lingerOf(descriptor);
    this.lingerSeconds.delete(descriptor);
    if (seconds === 0) return;
    const { network, files } = this.vm.host;
    // Closing a socket with unread data resets the connection at once.
    if (orUndefined(() => files.available(descriptor)) !== 0) return;
    if (orUndefined(() => network.peerAddress(descriptor))?.[0] === AddressFamily.unix) return;
    if (!succeeds(() => network.shutDown(descriptor, 1))) return;
    const deadline = thread.deadlineIn(1000 * seconds);
    for (let millis = 1; this.vm.uptimeMillis < deadline; millis = backOff(millis)) {
      if (
        network.unsentBytes(descriptor) === 0 ||
        !succeeds(() => checkSocket(this.vm, descriptor))
      )
        return;
      yield* thread.block(thread.deadlineIn(millis));
    }
  }
}
