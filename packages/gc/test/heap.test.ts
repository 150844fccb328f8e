import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { isReference, type Kind, layout, type Model, World } from './world.js';

function steps(kinds: Kind[]) {
  const pick = fc.nat(1000);
  const create = fc.record({
    kind: fc.constantFrom(...kinds),
    length: fc.oneof(fc.nat(6), fc.nat(700), fc.nat(20_000)),
    way: fc.constantFrom('tryAllocate' as const, 'allocate' as const),
    thread: fc.nat(1),
    place: pick,
    index: fc.nat(),
    target: pick,
  });
  const step = fc.oneof(
    { weight: 6, arbitrary: create },
    { weight: 3, arbitrary: fc.record({ place: pick, index: fc.nat(), target: pick }) },
    fc.record({ full: fc.boolean(), clearSoftReferences: fc.constant(false) }),
    fc.constant({ full: false, clearSoftReferences: false }),
    fc.constant({ full: true, clearSoftReferences: true }),
  );
  return fc.array(step, { minLength: 20, maxLength: 120, size: 'max' });
}

function collectAndCheck(world: World, options) {
  const keeps = ({ kind }: Model) => kind === 'soft' && !options.clearSoftReferences;
  const alive = world.reachable(keeps);
  const { full } = world.collect(options);
  const pending = world.takePending();
  expect(new Set(pending).size).toBe(pending.length);
  for (const reference of pending) {
    expect(reference.referent && !alive.has(reference.referent)).toBe(true);
    reference.referent = undefined;
  }
  const bytes = world.check();
  if (!full) return;
  expect(world.reachable(() => true).size).toBe(alive.size);
  expect(world.addresses.size).toBe(alive.size);
  expect(world.heap.usedBytes).toBe(bytes);
}

function play(script) {
  const world = new World();
  for (const step of script) {
    if ('full' in step) {
      collectAndCheck(world, step);
      continue;
    }
    const objects = [...world.reachable()];
    let value: Model | undefined = objects[step.target % (objects.length + 1)];
    if ('kind' in step) {
      const target = value;
      value = world.create(step.kind, step.length, step.way, step.thread);
      if (!value) collectAndCheck(world, { neededUnits: step.length + 6 });
      else if (target && isReference(step.kind)) world.setReferent(value, target);
    }
    const holder = objects[step.place % (objects.length + 4)];
    if (holder?.fields.length) world.setField(holder, step.index % holder.fields.length, value);
    else world.setRoot(step.index % 8, value);
  }
  collectAndCheck(world, {});
  return world;
}

describe('against a model', () => {
  test('collections keep the reachable graph, and a full one keeps nothing else', () => {
    const script = steps(['node', 'array', 'ints']);
    fc.assert(fc.property(script, (script) => void play(script)));
  });

  test('a Reference is queued once, and only when its referent has died', () => {
    const script = steps(['node', 'array', 'soft', 'weak', 'phantom']);
    fc.assert(fc.property(script, (script) => void play(script)));
  });

  test('the same calls give the same addresses', () => {
    const addresses = (script) => [...play(script).addresses.values()];
    const [script] = fc.sample(steps(['node', 'array', 'weak']), 1);
    expect(addresses(script)).toEqual(addresses(script));
  });
});

describe.each([{ full: false }, { full: true }])('references, %o', (options) => {
  test('weak ones are cleared before finalization, and phantom ones after it', () => {
    const world = new World();
    const [object, inner] = [world.create('node')!, world.create('node')!];
    world.setField(object, 0, inner);
    const [weak, final, phantom] = (['weak', 'final', 'phantom'] as const).map((kind, root) => {
      const reference = world.create(kind)!;
      world.setReferent(reference, kind === 'final' ? object : inner);
      world.setRoot(root, reference);
      return reference;
    });
    world.collect(options);
    expect(world.takePending()).toEqual([final, weak]);
    weak.referent = undefined;
    world.check();

    world.collect({ full: true });
    expect(world.takePending()).toEqual([]);
    world.setRoot(1, undefined);
    world.collect({ full: true });
    expect(world.takePending()).toEqual([phantom]);
    expect(world.addresses.has(inner)).toBe(false);
  });

  test('the pending list survives later collections', () => {
    const world = new World();
    const references = [0, 1, 2].map((root) => {
      const reference = world.create('weak')!;
      world.setReferent(reference, world.create('node')!);
      world.setRoot(root, reference);
      world.collect(options);
      world.setRoot(root, undefined);
      return reference;
    });
    world.collect(options);
    expect(world.takePending()).toEqual(references.reverse());
  });
});

test('a soft reference lasts a second for each free MiB since its last use', () => {
  const world = new World();
  const [used, idle] = [0, 1].map((root) => {
    const reference = world.create('soft')!;
    world.setReferent(reference, world.create('node')!);
    world.setRoot(root, reference);
    return reference;
  });
  world.collect({ full: true, nowMillis: 5000 });
  world.arena.i64[(world.addressOf(used) + layout.softTimestamp) >> 1] = 4000n;
  world.collect({ full: true, nowMillis: 5000 });
  expect(world.takePending()).toEqual([idle]);
});

describe('sizes', () => {
  /** Grows a list until the heap is full. */
  function fill(world: World) {
    let fullCollections = 0;
    for (let failures = 0; failures < 2;) {
      const node = world.create('node');
      if (node) {
        failures = 0;
        world.setField(node, 0, world.roots[0]);
        world.setRoot(0, node);
      } else if (world.collect({ full: failures++ > 0 }).full) fullCollections++;
    }
    return fullCollections;
  }

  test('live objects can fill the heap, all but a reserve, in few full collections', () => {
    const world = new World(4 << 20);
    expect(fill(world)).toBeLessThan(8);
    expect(world.heap.maximumBytes - world.check()).toBeLessThan(130 << 10);
    expect(world.create('ints', 20_000, 'allocate')).toBeUndefined();
    expect(world.create('node', 0, 'allocate')).toBeDefined();
    expect(world.heap.collectionRequested).toBe(true);
  });

  test('one array can take nearly all of the heap, again and again', () => {
    const world = new World(64 << 20, { youngBytes: 8 << 20 });
    const units = 50 << 18;
    for (let round = 0; round < 3; round++) {
      world.collect({ neededUnits: units });
      expect(world.heap.tryAllocate(world.threads[0], units)).toBe(world.arena.heap.start);
    }
  });

  test('garbage does not make the heap grow', () => {
    const world = new World(256 << 20, {});
    const committed = world.heap.committedBytes;
    for (let round = 0; round < 20; round++) {
      while (world.heap.tryAllocate(world.threads[0], 1000) !== 0);
      expect(world.collect()).toMatchObject({ full: false, usedAfter: 0, capacity: committed });
    }
  });
});

test('saved objects can be restored into a heap of another size', () => {
  const world = new World();
  const array = world.create('array', 500)!;
  world.setRoot(4, array);
  expect(() => world.heap.save()).toThrow('young');
  world.collect({ full: true });
  const state = structuredClone(world.heap.save());

  const other = new World(8 << 20);
  for (const { start, end } of [state.objects, world.arena.immortal]) {
    other.arena.i32.set(world.arena.i32.subarray(start, end), start);
  }
  other.heap.restore(state);
  other.roots[4] = array;
  other.addresses.set(array, world.addressOf(array));
  other.setField(array, 400, other.create('node'));
  other.collect();
  other.check();
  other.collect({ full: true });
  expect(other.check()).toBe(other.heap.usedBytes);
});
