import { describe, expect, test, vi } from 'vitest';
import { deterministicHost } from '../src/hosts/deterministic-host.js';
import { DepartureError, Recording } from '../src/hosts/recording.js';

function fakeHost() {
  let reads = 0;
  return {
    events: [],
    files: {
      open: (path) => {
        if (path === 'missing') throw new Error('ENOENT');
        return 3;
      },
      read: (_, into) => into.fill(++reads, 0, 1) && 1,
      write: vi.fn((_, bytes) => bytes.length),
      close() {},
    },
    monotonicNanos() {},
    takeEvents() {
      return this.events.splice(0);
    },
    wait: vi.fn(async () => {}),
  };
}

function read(host, descriptor, length) {
  const bytes = new Uint8Array(length);
  return [...bytes.subarray(0, host.files.read(descriptor, bytes))];
}

describe('a recording', () => {
  const program = (host) => [
    read(host, 3, 1),
    read(host, 3, 1),
    host.files.write(1, Uint8Array.of(7)),
  ];

  test('a replay can go on live where it ends, and that is recorded too', () => {
    const recording = new Recording();
    const live = recording.record(fakeHost());
    const reads = (count) => {
      const host = recording.replay(live);
      return Array.from({ length: count }, () => read(host, 3, 1)[0]);
    };
    expect([reads(2), reads(1), reads(3), reads(3)]).toEqual([[1, 2], [1], [1, 2, 3], [1, 2, 3]]);
  });

  test('replays answers any number of times, with no effects', async () => {
    const [host, recording] = [fakeHost(), new Recording()];
    expect(program(recording.record(host))).toEqual([[1], [2], 1]);
    for (const replay of [recording.replay(), await Promise.resolve(recording.replay())]) {
      await replay.wait(Infinity);
      expect(program(replay)).toEqual([[1], [2], 1]);
    }
    expect(host.files.write).toHaveBeenCalledOnce();
    expect(host.wait).not.toHaveBeenCalled();
  });

  test('replays a failure', () => {
    const recording = new Recording();
    expect(() => recording.record(fakeHost()).files.open('missing')).toThrow('ENOENT');
    expect(() => recording.replay().files.open('missing')).toThrow('ENOENT');
  });

  test('refuses another call, other output, and a call past its end', () => {
    const recording = new Recording();
    recording.record(fakeHost()).files.write(1, Uint8Array.of(7));
    expect(() => read(recording.replay(), 3, 1)).toThrow(DepartureError);
    expect(() => recording.replay().files.write(1, Uint8Array.of(8))).toThrow(DepartureError);
    const replay = recording.replay();
    replay.files.write(1, Uint8Array.of(7));
    expect(() => replay.takeEvents()).toThrow('the recording has ended');
  });
});

describe('the deterministic Host', () => {
  test('lets a whole wait pass, unless an event ends it', async () => {
    const inner = fakeHost();
    const host = deterministicHost(inner, 0);
    await host.wait(250);
    expect(inner.wait).toHaveBeenCalledWith(250);
    expect(host.monotonicNanos()).toBe(250_001_000n);
    inner.events.push({ kind: 'ready', channel: 0 });
    await host.wait(250);
    expect(host.monotonicNanos()).toBe(250_002_000n);
    expect(host.takeEvents()).toEqual([{ kind: 'ready', channel: 0 }]);
    expect(host.takeEvents()).toEqual([]);
  });

  test('tells a busy VM of events at fixed slices', () => {
    const inner = fakeHost();
    const host = deterministicHost(inner, 0);
    const counts = Array.from({ length: 600 }, (_, slice) => {
      if (slice === 3 || slice === 200 || slice === 300)
        inner.events.push({ kind: 'ready', channel: 0 });
      return host.takeEvents().length;
    });
    expect(counts.flatMap((count, slice) => (count ? [[slice, count]] : []))).toEqual([
      [255, 2],
      [511, 1],
    ]);
  });

  test('draws entropy from the seed, and leaves other files alone', () => {
    const draw = (seed) => {
      const host = deterministicHost(fakeHost(), seed);
      const descriptor = host.files.open('/dev/urandom');
      const draws = [read(host, descriptor, 8), read(host, descriptor, 8)];
      host.files.close(descriptor);
      expect(read(host, host.files.open('file'), 8)).toEqual([1]);
      return draws;
    };
    expect(draw(1)).toEqual(draw(1));
    expect(draw(1)[0]).not.toEqual(draw(1)[1]);
    expect(draw(1)[0]).not.toEqual(draw(2)[0]);
  });
});
