import type { Klass, Vm } from '@zerospot/runtime';
import type { JavaObject } from './api.js';

/** Gives the elements of a Java object, asking for each only when it is wanted. */
export type Iteration = (source: JavaObject) => AsyncGenerator<unknown, void>;

async function* ofIterator(iterator: JavaObject): AsyncGenerator<unknown, void> {
  while (await iterator.call('hasNext()')) yield await iterator.call('next()');
}

/** Iterates over what a method of the source returns. */
async function* through(
  source: JavaObject,
  method: string,
  iteration: Iteration,
): AsyncGenerator<unknown, void> {
  const view = await source.call<JavaObject>(method);
  try {
    yield* iteration(view);
  } finally {
    view.release();
  }
}

const ofIterable: Iteration = (iterable) => through(iterable, 'iterator()', ofIterator);

async function* ofStream(stream: JavaObject): AsyncGenerator<unknown, void> {
  try {
    yield* ofIterable(stream);
  } finally {
    await stream.call('close()');
  }
}

async function* ofEntries(entries: JavaObject): AsyncGenerator<unknown, void> {
  for await (const entry of ofIterable(entries) as AsyncIterable<JavaObject>) {
    yield [await entry.call('getKey()'), await entry.call('getValue()')];
    entry.release();
  }
}

const ITERATIONS: readonly (readonly [className: string, Iteration])[] = [
  ['java/util/stream/BaseStream', ofStream],
  ['java/lang/Iterable', ofIterable],
  ['java/util/Iterator', ofIterator],
  ['java/util/Enumeration', (source) => through(source, 'asIterator()', ofIterator)],
  ['java/util/Map', (map) => through(map, 'entrySet()', ofEntries)],
];

/** How `for await` goes through the objects of a class, if it can. */
export function iterationOf(vm: Vm, klass: Klass): Iteration | undefined {
  return ITERATIONS.find(([name]) => klass.isSubtypeOf(vm.dictionary.bootClass(name)))?.[1];
}
