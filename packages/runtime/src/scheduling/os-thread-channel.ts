/**
 * What the VM thread and one OSThread share beside the arena: a few ints, through which they hand
 * a Java thread to and fro. Whoever has it may touch its record and its stack.
 */
export const enum ChannelField {
  /** An OSThreadState. */
  state,
  /** The address of the Java thread's record. */
  thread,
  /** Why the OSThread handed it back. */
  trap,
  /** How far it has run since it was handed over. */
  ticks,
  /** Asks the OSThread to hand it back at its next poll. */
  stop,
  /** A zombie's last words follow, as UTF-16. */
  messageLength,
  message,
  size = 256,
}

/**
 * HotSpot's start handshake, and then the cycle of a RUNNABLE thread. The VM thread makes the
 * moves marked `v`, and the OSThread those marked `o`. Either may make it a zombie.
 *
 *   allocated -o→ initialized -v→ runnable -v→ posted -o→ running -o→ stopped -v→ runnable
 */
export const enum OSThreadState {
  allocated,
  initialized,
  runnable,
  posted,
  running,
  stopped,
  zombie,
}

/** The other side nearly always answers within this many looks, and a sleep costs far more. */
const SPINS = 4000;

/** Waits briefly for the state to change from `state`, then for `millis` at most. Gives the state. */
export function awaitChange(
  channel: Int32Array,
  state: OSThreadState,
  millis: number,
): OSThreadState {
  for (let spin = 0; spin < SPINS; spin++) {
    const now = Atomics.load(channel, ChannelField.state);
    if (now !== state) return now;
  }
  if (millis > 0) Atomics.wait(channel, ChannelField.state, state, millis);
  return Atomics.load(channel, ChannelField.state);
}

/** Makes a move and wakes the other side. False if the state was not `from`. */
export function move(channel: Int32Array, from: OSThreadState, to: OSThreadState): boolean {
  if (Atomics.compareExchange(channel, ChannelField.state, from, to) !== from) return false;
  Atomics.notify(channel, ChannelField.state);
  return true;
}

/** Ends the channel for good. The first message stands. */
export function close(channel: Int32Array, message: string): void {
  if (Atomics.load(channel, ChannelField.state) === OSThreadState.zombie) return;
  const text = message.slice(0, ChannelField.size - ChannelField.message);
  channel.set(
    text.split('').map((unit) => unit.charCodeAt(0)),
    ChannelField.message,
  );
  channel[ChannelField.messageLength] = text.length;
  Atomics.store(channel, ChannelField.stop, 1);
  Atomics.store(channel, ChannelField.state, OSThreadState.zombie);
  Atomics.notify(channel, ChannelField.state);
}

export function closingMessage(channel: Int32Array): string {
  const end = ChannelField.message + channel[ChannelField.messageLength];
  return String.fromCharCode(...channel.subarray(ChannelField.message, end));
}
