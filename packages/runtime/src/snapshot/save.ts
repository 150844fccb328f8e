import type { Address } from '@zerospot/arena';
import { Global } from '@zerospot/arena/constants';
import { writeClassFile } from '@zerospot/classfile';
import { collect } from '../memory/collection.js';
import type { ClassLoaderData } from '../oops/class-loader-data.js';
import type { Klass } from '../oops/klass.js';
import type { JavaThread } from '../threads/java-thread.js';
import { encodeImage } from './image.js';
import { encodeOutline } from './outlines.js';
import { prelink } from './prelink.js';
import { saveBytes, saveClass, SavedClass } from './saved-classes.js';
import { type SavedLoader, type SavedState, SNAPSHOT_BLOCKS } from './snapshot.js';

function saveBootClass(klass: Klass): Address {
  const { universe: vm, name, loader, file } = klass;
  if (!loader.isBoot) throw new Error(`a snapshot cannot hold ${name}: it is no boot class`);
  if (!file) return 0;
  const { arena } = vm;
  const saved = saveClass(klass);
  const outline = new TextEncoder().encode(JSON.stringify(encodeOutline(klass)));
  arena.i32[saved + SavedClass.outline] = saveBytes(arena, outline);
  if (!vm.dictionary.sources.image.find('java.base', `${name}.class`)) {
    arena.i32[saved + SavedClass.file] = saveBytes(arena, writeClassFile(file));
  }
  return saved;
}

/** FNV-1a, a unit at a time. */
function fingerprintOf(units: Int32Array): number {
  let hash = units.length;
  for (let at = 0; at < units.length; at++) hash = Math.imul(hash ^ units[at], 0x0100_0193);
  return hash;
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
  const { i32, immortal, metadata } = arena;
  prelink(thread, preloaded);

  const others = [...vm.threads.list.values()].filter((each) => each !== thread);
  const threads = [thread, ...others].map(({ object }) => heap.newRoot(object));
  const stringTable = strings.archive();
  // What the first collection finds dead is dropped, or every run would begin by cleaning up.
  collect(vm, { cause: 'Snapshot', full: true });
  heap.pendingReferences = 0;
  collect(vm, { cause: 'Snapshot', full: true });

  const { blockOffsets, immortalReferences, ...heapState } = heap.save();
  const classes = Int32Array.from(vm.klasses.byId, (klass) => saveBootClass(klass!));
  return encodeImage(arena, metadata.start, SNAPSHOT_BLOCKS, {
    state: {
      heap: heapState,
      methodHandleForm: i32[Global.methodHandleForm],
      lambdaFormEntry: i32[Global.lambdaFormEntry],
      hashState: vm.objects.hashState,
      primitives: vm.klasses.primitives,
      fingerprint: fingerprintOf(i32.subarray(metadata.start, metadata.top)),
      names: vm.klasses.byId.map((klass) => (klass!.isInstanceKlass ? klass!.name : '')),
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
    } satisfies SavedState,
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
