import { Global } from '@zerospot/arena/constants';
import { writeClassFile } from '@zerospot/classfile';
import { collect } from '../memory/collection.js';
import type { ClassLoaderData } from '../oops/class-loader-data.js';
import type { Klass } from '../oops/klass.js';
import type { Universe } from '../oops/universe.js';
import type { JavaThread } from '../threads/java-thread.js';
import { encodeOutline } from './outlines.js';
import { prelink } from './prelink.js';
import { encodeSnapshot, type SavedBytes, type SavedClass, type SavedLoader } from './snapshot.js';

function keep({ arena }: Universe, bytes: Uint8Array): SavedBytes {
  const start = 4 * arena.metadata.allocate(Math.ceil(bytes.length / 4));
  arena.u8.set(bytes, start);
  return [start, start + bytes.length];
}

/** The class's row of the `classes` block. */
function saveClass(klass: Klass): number[] {
  const { universe: vm, name, address, nestHost, constants, loader, file } = klass;
  if (!loader.isBoot) throw new Error(`a snapshot cannot hold ${name}: it is no boot class`);
  if (!file) return [address, 0, 0];
  const isInImage = vm.dictionary.sources.image.find('java.base', `${name}.class`) !== undefined;
  const saved: SavedClass = {
    name,
    bytes: isInImage ? undefined : keep(vm, writeClassFile(file)),
    nestHost: klass.isHidden ? nestHost?.address : undefined,
    roots: constants.roots.size > 0 ? [...constants.roots] : undefined,
  };
  const json = JSON.stringify([saved, encodeOutline(klass)]);
  return [address, ...keep(vm, new TextEncoder().encode(json))];
}

function saveLoader({ root, unnamedModule, moduleNames, packages }: ClassLoaderData): SavedLoader {
  return {
    root,
    unnamedModule: unnamedModule.id,
    moduleNames: [...moduleNames],
    packages: Array.from(packages, ([name, { module, exportedTo }]) => [
      name,
      module.id,
      exportedTo,
    ]),
  };
}

/**
 * Takes a snapshot, after which the VM is good for nothing. `thread` must have no Java frame and
 * no lock, and no other thread may have begun to run.
 *
 * @param preloaded Further classes of java.base to load and link, though not to initialise.
 * @param consultedProperties The system properties whose values, or absence, the library has kept.
 */
export function takeSnapshot(
  thread: JavaThread,
  preloaded: readonly string[],
  consultedProperties: readonly string[],
): Uint8Array {
  const { vm } = thread;
  const { arena, heap, strings } = vm;
  const { i32, immortal } = arena;
  prelink(thread, preloaded);

  const others = [...vm.threads.list.values()].filter((each) => each !== thread);
  const threads = [thread, ...others].map(({ object }) => heap.newRoot(object));
  const stringTable = strings.archive();
  // What the first collection finds dead is dropped, or every run would begin by cleaning up.
  collect(vm, { cause: 'Snapshot', full: true });
  heap.pendingReferences = 0;
  collect(vm, { cause: 'Snapshot', full: true });

  const { blockOffsets, immortalReferences, ...heapState } = heap.save();
  const classes = Int32Array.from(vm.klasses.byId.flatMap((klass) => saveClass(klass!)));
  return encodeSnapshot(arena, {
    state: {
      heap: heapState,
      methodHandleForm: i32[Global.methodHandleForm],
      lambdaFormEntry: i32[Global.lambdaFormEntry],
      hashState: vm.objects.hashState,
      primitives: vm.klasses.primitives,
      classes: [...vm.loaders.boot.classes],
      loaders: vm.loaders.all.map(saveLoader),
      modules: vm.modules.all.map(({ root, description, reads }) => ({
        root,
        description,
        reads: [...reads],
      })),
      bootPackageSources: [...vm.dictionary.bootPackageSources],
      linkers: vm.methodHandles.all.map(({ name, descriptor, address }) => [
        name,
        descriptor,
        address,
      ]),
      threads,
      consultedProperties,
    },
    blocks: {
      immortal: i32.subarray(immortal.start, immortal.top),
      objects: i32.subarray(heapState.objects.start, heapState.objects.end),
      blockOffsets,
      immortalReferences,
      selectors: Int32Array.from(vm.selectors.meanings),
      strings: stringTable,
      classes,
    },
  });
}
